import random
import shutil
import sqlite3
import stat
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import pytest

from explorer.voting import store as store_module
from explorer.voting.store import Outcome, RoundStore
from stan_free_models import InputError

SAMPLE = Path(__file__).with_name("samples") / "v1.sqlite3"


def test_nothing_is_written_until_a_round_opens_and_then_only_its_owner_reads_it(store, open_round):
    assert store.rounds() == []
    assert store.vote("abcdefgh", "browser", 1) == (Outcome.NO_SUCH_ROUND, None)
    assert not store.path.parent.exists()
    open_round()
    assert stat.S_IMODE(store.path.stat().st_mode) == 0o600


def test_each_browsers_first_valid_vote_in_each_round_is_the_one_counted(store, open_round):
    rng, first = random.Random(1), {}
    codes = [open_round(panels=6).code for _ in range(2)]
    for _ in range(120):
        code, browser, panel = rng.choice(codes), f"cookie{rng.randrange(25)}", rng.randrange(8)
        if 1 <= panel <= 6:
            first.setdefault((code, browser), panel)
        assert store.vote(code, browser, panel)[1] == first.get((code, browser))
    for stored in RoundStore().rounds():
        picks = Counter(panel for (code, _), panel in first.items() if code == stored.code)
        assert stored.counts == tuple(picks[panel] for panel in range(1, 7))
    assert b"cookie" not in store.path.read_bytes()


def test_a_reveal_amid_votes_holds_exactly_those_that_were_accepted(store, open_round):
    opened = open_round()
    with ThreadPoolExecutor(4) as threads:
        votes = [threads.submit(store.vote, opened.code, str(n), 1) for n in range(40)]
        votes[5].result()
        revealed = store.reveal(opened.number)
    outcomes = Counter(vote.result()[0] for vote in votes)
    assert revealed.votes == outcomes[Outcome.COUNTED] == 40 - outcomes[Outcome.CLOSED]
    assert store.vote(opened.code, "late", 1) == (Outcome.CLOSED, None)
    assert store.round(opened.number) == revealed


def test_a_round_has_limits(store, open_round, monkeypatch):
    monkeypatch.setattr(store_module, "MAX_VOTES", 3)
    full = open_round(counts=[5])
    assert full.votes == 3
    assert store.vote(full.code, "another", 2) == (Outcome.FULL, None)
    with pytest.raises(InputError, match="fewer rows"):
        store.open(full, ["x" * 2**20] * 20)


def test_a_deleted_round_leaves_no_trace_and_its_number_is_not_reused(store, open_round):
    kept, gone = open_round(counts=[2]), open_round(targets=(17,), panels=30, counts=[4])
    store.delete(gone.number)
    assert store.rounds() == [kept]
    for trace in (gone.code, gone.answer, 'id="p29"'):
        assert trace.encode() not in store.path.read_bytes()
    assert open_round().number == gone.number + 1


def test_the_version_1_sample_opens_and_takes_votes(store):
    store.path.parent.mkdir()
    shutil.copy(SAMPLE, store.path)
    two_targets, rorschach = store.rounds()
    assert (rorschach.status, rorschach.counts) == ("Rorschach", (7, 0, 2, 3))
    assert (two_targets.targets, two_targets.null_picks) == ((2, 4), ((7, 0, 2, 3),))
    assert two_targets.opened == datetime(2027, 1, 2, 9, 30, tzinfo=UTC)
    assert len(store.svgs(two_targets.code)) == 4
    assert store.vote(two_targets.code, "first", 1) == (Outcome.REPEATED, 2)
    assert store.vote(two_targets.code, "second", 4) == (Outcome.COUNTED, 4)
    assert store.reveal(2).counts == (0, 1, 0, 1)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ("PRAGMA user_version = 2", "Upgrade"),
        ("PRAGMA application_id = 0", "another program's"),
        (None, "not a database"),
    ],
)
def test_a_file_that_is_not_ours_is_refused_and_left_alone(store, open_round, change, words):
    open_round()
    if change:
        with closing(sqlite3.connect(store.path)) as db:
            db.execute(change)
    else:
        store.path.write_text("round,panel\n" * 100)
    before = store.path.read_bytes()
    for use in (store.rounds, open_round):
        with pytest.raises(InputError, match=words):
            use()
    assert store.path.read_bytes() == before
