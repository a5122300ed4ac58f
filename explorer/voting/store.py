"""Rounds and votes, in one SQLite file that the server and the teacher's kernel both open."""

import hashlib
import json
import os
import secrets
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from enum import Enum, auto
from pathlib import Path

from platformdirs import user_data_path

from explorer.voting.rounds import MAX_VOTES, Round
from stan_free_models.errors import InputError

FORMAT_VERSION = 1
APPLICATION_ID = int.from_bytes(b"STXR")
PATH_VARIABLE = "STATE_TRACE_ROUNDS"
MAX_DRAWING_BYTES = 16 * 2**20
# Nothing that is misread from a projector: no 0, o, 1, l or i.
CODE_LETTERS, CODE_LENGTH = "23456789abcdefghjkmnpqrstuvwxyz", 8

_SCHEMA = (
    # AUTOINCREMENT, so that a deleted round's number never comes to mean another round.
    """CREATE TABLE rounds (
        number INTEGER PRIMARY KEY AUTOINCREMENT, code TEXT NOT NULL UNIQUE, opened TEXT NOT NULL,
        plot TEXT NOT NULL, key TEXT NOT NULL, answer TEXT NOT NULL, panels INTEGER NOT NULL,
        targets TEXT NOT NULL, null_picks TEXT NOT NULL, revealed INTEGER NOT NULL DEFAULT 0)""",
    """CREATE TABLE drawings (
        round INTEGER NOT NULL REFERENCES rounds ON DELETE CASCADE, panel INTEGER NOT NULL,
        svg TEXT NOT NULL, PRIMARY KEY (round, panel))""",
    # With no row numbers and no times, the order in which people voted is not kept.
    """CREATE TABLE votes (
        round INTEGER NOT NULL REFERENCES rounds ON DELETE CASCADE, browser TEXT NOT NULL,
        panel INTEGER NOT NULL, PRIMARY KEY (round, browser)) WITHOUT ROWID""",
    f"PRAGMA application_id = {APPLICATION_ID}",
    f"PRAGMA user_version = {FORMAT_VERSION}",
)


class StoreError(InputError):
    """The file cannot be read or written. Whatever it held is unchanged."""


class Outcome(Enum):
    COUNTED = auto()
    REPEATED = auto()
    CLOSED = auto()
    FULL = auto()
    NO_SUCH_PANEL = auto()
    NO_SUCH_ROUND = auto()


def default_path() -> Path:
    usual = user_data_path("state-trace-explorer", appauthor=False) / "rounds.sqlite3"
    return Path(os.environ.get(PATH_VARIABLE) or usual).expanduser()


class RoundStore:
    """Each call is one transaction on a connection of its own, so any thread may make it.

    The file is made when the first round is opened.
    """

    def __init__(self, path: Path | None = None) -> None:
        self.path = path or default_path()

    def open(self, like: Round, svgs: Sequence[str]) -> Round:
        """Store a new round of the same lineup, with no votes. Students can vote at once."""
        if (size := sum(map(len, svgs))) > MAX_DRAWING_BYTES:
            raise InputError(
                f"These panels take {size / 2**20:.0f} MB, and phones are sent at most "
                f"{MAX_DRAWING_BYTES // 2**20} MB. Use fewer rows or fewer panels."
            )
        cells = {
            "code": "".join(secrets.choice(CODE_LETTERS) for _ in range(CODE_LENGTH)),
            "opened": datetime.now(UTC).isoformat(timespec="seconds"),
            **{name: getattr(like, name) for name in ("plot", "key", "answer", "panels")},
            **{name: json.dumps(getattr(like, name)) for name in ("targets", "null_picks")},
        }
        insert = f"INSERT INTO rounds ({', '.join(cells)}) VALUES (:{', :'.join(cells)})"
        with self._transaction(write=True, create=True) as db:
            number = db.execute(insert, cells).lastrowid
            drawings = ((number, panel, svg) for panel, svg in enumerate(svgs, start=1))
            db.executemany("INSERT INTO drawings VALUES (?, ?, ?)", drawings)
            return _numbered(db, number)

    def rounds(self) -> list[Round]:
        """Newest first."""
        with self._transaction() as db:
            rows = db.execute("SELECT * FROM rounds ORDER BY number DESC").fetchall()
            return [_round(db, row) for row in rows]

    def round(self, number: int) -> Round:
        with self._transaction() as db:
            return _numbered(db, number)

    def reveal(self, number: int) -> Round:
        """Close voting. The round that comes back has every vote that was accepted."""
        with self._transaction(write=True) as db:
            db.execute("UPDATE rounds SET revealed = 1 WHERE number = ?", (number,))
            return _numbered(db, number)

    def delete(self, number: int) -> None:
        with self._transaction(write=True) as db:
            _numbered(db, number)
            db.execute("DELETE FROM rounds WHERE number = ?", (number,))

    # The students' pages use only what follows, and none of it reads a target.

    def svgs(self, code: str) -> tuple[str, ...]:
        with self._transaction() as db:
            query = "SELECT svg FROM drawings JOIN rounds ON round = number WHERE code = ?"
            return tuple(svg for (svg,) in db.execute(f"{query} ORDER BY panel", (code,)))

    def standing(self, code: str, browser: str) -> tuple[Outcome | None, int | None]:
        """Why this browser cannot vote (None if it can), and the panel that it has voted for."""
        with self._transaction() as db:
            return _standing(db, code, browser)

    def vote(self, code: str, browser: str, panel: int) -> tuple[Outcome, int | None]:
        """What became of the vote, and the panel that this browser has now voted for."""
        with self._transaction(write=True) as db:
            obstacle, earlier = _standing(db, code, browser)
            if obstacle:
                return obstacle, earlier
            added = db.execute(
                "INSERT INTO votes SELECT number, :browser, :panel FROM rounds "
                "WHERE code = :code AND :panel BETWEEN 1 AND panels",
                {"code": code, "browser": _digest(code, browser), "panel": panel},
            ).rowcount
            return (Outcome.COUNTED, panel) if added else (Outcome.NO_SUCH_PANEL, None)

    @contextmanager
    def _transaction(
        self, write: bool = False, create: bool = False
    ) -> Iterator[sqlite3.Connection]:
        try:
            if create:
                # It holds the targets, so other users of this computer may not read it.
                self.path.parent.mkdir(parents=True, exist_ok=True)
                if not self.path.exists():
                    self.path.touch(mode=0o600)
            # Until the first round, an empty database in memory answers every question.
            place = self.path if create or self._exists() else ":memory:"
            with closing(sqlite3.connect(place, timeout=20, isolation_level=None)) as db, db:
                db.row_factory = sqlite3.Row
                db.execute("PRAGMA foreign_keys = ON")
                db.execute("PRAGMA secure_delete = ON")
                # IMMEDIATE, so that no reveal comes between a vote's checks and its insert.
                db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
                self._check_format(db)
                yield db
        except (sqlite3.Error, OSError) as error:
            raise StoreError(
                f"The voting rounds in {self.path} cannot be used ({error}). Check the file and "
                f"the free space on its disk, or set {PATH_VARIABLE} to another file."
            ) from error

    def _exists(self) -> bool:
        return self.path.exists() and self.path.stat().st_size > 0

    def _check_format(self, db: sqlite3.Connection) -> None:
        application, version, changes = db.execute(
            "SELECT * FROM pragma_application_id, pragma_user_version, pragma_schema_version"
        ).fetchone()
        if not changes:
            for statement in _SCHEMA:
                db.execute(statement)
        elif application != APPLICATION_ID:
            raise StoreError(
                f"{self.path} is another program's database. Set {PATH_VARIABLE} to another file."
            )
        elif version != FORMAT_VERSION:
            raise StoreError(
                f"The voting rounds in {self.path} have format version {version}, and this "
                f"program reads version {FORMAT_VERSION}. Upgrade State-Trace Explorer."
            )


def _digest(code: str, browser: str) -> str:
    """What is stored in place of a browser's cookie. It differs from round to round."""
    return hashlib.sha256(f"{code} {browser}".encode()).hexdigest()[:32]


def _standing(db: sqlite3.Connection, code: str, browser: str) -> tuple[Outcome | None, int | None]:
    row = db.execute(
        """SELECT revealed, (SELECT count(*) FROM votes WHERE round = number),
            (SELECT panel FROM votes WHERE round = number AND browser = ?)
        FROM rounds WHERE code = ?""",
        (_digest(code, browser), code),
    ).fetchone()
    if row is None:
        return Outcome.NO_SUCH_ROUND, None
    revealed, votes, pick = row
    if pick is not None:
        return Outcome.REPEATED, pick
    if revealed:
        return Outcome.CLOSED, None
    return (Outcome.FULL if votes >= MAX_VOTES else None), None


def _numbered(db: sqlite3.Connection, number: int | None) -> Round:
    # As text, since a typed number may not fit SQLite's integers.
    row = db.execute("SELECT * FROM rounds WHERE number = ?", (str(number),)).fetchone()
    if row is None:
        raise InputError(f"There is no round {number}. `trace-explorer rounds` lists them.")
    return _round(db, row)


def _round(db: sqlite3.Connection, row: sqlite3.Row) -> Round:
    query = "SELECT panel, count(*) FROM votes WHERE round = ? GROUP BY panel"
    picks = dict(db.execute(query, (row["number"],)).fetchall())
    return Round(
        **{name: row[name] for name in ("number", "code", "plot", "key", "answer")},
        targets=tuple(json.loads(row["targets"])),
        counts=tuple(picks.get(panel, 0) for panel in range(1, row["panels"] + 1)),
        revealed=bool(row["revealed"]),
        null_picks=tuple(map(tuple, json.loads(row["null_picks"]))),
        opened=datetime.fromisoformat(row["opened"]),
    )
