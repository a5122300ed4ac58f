"""Picks from a file with a row a panel, or a row a response."""

from __future__ import annotations

import re

import numpy as np
import pandas as pd

from ..checks import check_count
from ..errors import InputError
from ..io.cells import RIGHT, WRONG, first_cell, listing
from ..io.formats import Source
from ..io.table import Table
from .checks import MAX_PANELS, MAX_PICKS
from .columns import open_table, read_labels, read_numbers, without_summaries
from .lineup import check_targets
from .picks import ALL, LineupPicks, Picks
from .picks_roles import USUAL_NAMES, check_roles, find_roles

USUAL_PANELS = 20
MAX_LINEUPS, MAX_GROUPS = 20_000, 1_000
_SEPARATORS = r"[,;|/&+\s]+"


def read_picks(
    source: Source | Table,
    *,
    panel: str | None = None,
    count: str | None = None,
    lineup: str | None = None,
    target: str | None = None,
    observer: str | None = None,
    group: str | None = None,
    panels: int | None = None,
    rorschach: bool = False,
    sheet: str | None = None,
) -> Picks:
    """Read a DataFrame, or a file in any format that `read_data` opens.

    A column that is not named is found by its usual names. Give "" to say that there is none.

    Parameters
    ----------
    panel
        The panel that was picked, from 1. A response may list several, as in "3, 17".
    count
        The panel's picks, if a row is a panel. Without it, a row is a response.
    lineup
        Which lineup was shown.
    target
        The target's panel, or several; blank or 0 for none. With counts it may be yes or no.
    observer
        Who picked. An observer's k picks in one lineup count 1/k each.
    group
        Lineups that share an alpha, such as a study.
    panels
        In each lineup. By default, from a column `panels`; or as many as the file lists counts
        for; or else 20.
    rorschach
        No lineup has a target, so the file needs no column of them.
    sheet
        The sheet of a workbook, or the object in an R file.
    """
    table, left_out = without_summaries(open_table(source, sheet))
    table.require_rows()
    named = {"panel": panel, "count": count, "lineup": lineup, "target": target}
    roles = find_roles(table, **named, observer=observer, group=group)
    if panels is not None:
        roles.pop("panels", None)
    check_roles(table, roles, rorschach)
    # Studies may number their lineups alike, so the study tells them apart under any grouping.
    study = find_roles(table).get("group")
    keys = list(dict.fromkeys(filter(None, (roles.get("group"), study, roles.get("lineup")))))
    names, rows = _lineups(table, keys)
    picked = _panel_lists(table, roles["panel"], least=1)
    if "count" in roles:
        picks = _counted(table, roles, rows, picked)
    else:
        picks = _responses(table, roles, rows, picked)
    sizes: np.ndarray | None
    if panels is not None:
        sizes = np.full(len(names), check_count("panels", panels, 2, MAX_PANELS))
    elif "panels" in roles:
        sizes = _stated_sizes(table, roles["panels"], rows)
    else:
        sizes = _listed_sizes(table, picks) if "count" in roles else None
    assumed = sizes is None
    if sizes is None:
        sizes = np.full(len(names), USUAL_PANELS)
    if (beyond := picks["panel"] > sizes[picks["lineup"]]).any():
        text = table.text(roles["panel"])
        size = sizes[picks["lineup"][beyond].iloc[0]]
        raise InputError(
            f"{first_cell(text, text.index.isin(picks.index[beyond]))}, but its lineup has "
            f"{size} panels. Correct it, or give the number of panels."
        )
    counts = np.zeros((len(names), sizes.max()))
    np.add.at(counts, (picks["lineup"], picks["panel"] - 1), picks["weight"])
    targets = _targets(table, roles, rows, picked)
    if rorschach and targets:
        raise InputError(
            f"Column {roles['target']!r} gives targets, so these are not all Rorschach lineups. "
            "Leave that setting out; a lineup whose target is blank is read as one."
        )
    found = (
        LineupPicks(
            labels.get(roles.get("group"), ALL),
            labels.get(roles.get("lineup"), "1"),
            counts[index, : sizes[index]],
            check_targets(targets.get(index, ()), int(sizes[index])),
        )
        for index, labels in enumerate(names)
    )
    return Picks(tuple(found), _notes(table, roles, picks, sizes, assumed) + left_out)


def _lineups(table: Table, keys: list[str]) -> tuple[list[dict], pd.Series]:
    """Each lineup's labels by column, and each row's lineup."""
    if not keys:
        return [{}], pd.Series(0, table.frame.index)
    labels = pd.DataFrame({key: read_labels(table, key) for key in keys})
    for key, cells in labels.items():
        if cells.isna().any():
            raise InputError(f"Column {key!r} is blank in row {cells.isna().idxmax()}. Fill it in.")
    distinct = labels.drop_duplicates()
    groups = distinct[keys[0]].nunique() if len(keys) > 1 else 1
    if len(distinct) > MAX_LINEUPS or groups > MAX_GROUPS:
        raise InputError(
            f"{table.source} has {len(distinct):,} lineups in {groups:,} groups; the limits are "
            f"{MAX_LINEUPS:,} and {MAX_GROUPS:,}. Check the columns {listing(keys)}."
        )
    return distinct.to_dict("records"), labels.groupby(keys, sort=False).ngroup()


def _panel_lists(table: Table, column: str, least: int) -> pd.Series:
    """A tuple of panels a row; empty where the cell is blank."""
    text = read_labels(table, column).fillna("")
    parsed = {}
    for cell in text.unique():
        words = [word for word in re.split(_SEPARATORS, cell.strip("[]()")) if word]
        if not all(re.fullmatch("[0-9]{1,4}", word) and int(word) >= least for word in words):
            raise InputError(
                f"{first_cell(text, text == cell)}, where panels are expected. "
                "Number them from 1, with commas between several."
            )
        parsed[cell] = tuple(sorted({int(word) for word in words} - {0}))
    return text.map(parsed.get)


def _counted(
    table: Table, roles: dict[str, str], rows: pd.Series, picked: pd.Series
) -> pd.DataFrame:
    weight = read_numbers(table, roles["count"])
    if (wrong := ~weight.between(0, MAX_PICKS)).any():
        raise InputError(
            f"{first_cell(table.text(roles['count']), wrong)}, where a count of picks is "
            f"expected. Give a number from 0 to {MAX_PICKS:,}."
        )
    if (wrong := picked.map(len) != 1).any():
        raise InputError(
            f"{first_cell(table.text(roles['panel']), wrong)}. "
            f"Beside the counts in {roles['count']!r}, give one panel a row."
        )
    picks = pd.DataFrame({"lineup": rows, "panel": picked.str[0].astype(int), "weight": weight})
    if (again := picks.duplicated(["lineup", "panel"])).any():
        raise InputError(
            f"Row {again.idxmax()} of {table.source} counts panel {picks['panel'][again].iloc[0]} "
            "of its lineup a second time. Remove it, or name the column that tells lineups apart."
        )
    return picks


def _responses(
    table: Table, roles: dict[str, str], rows: pd.Series, picked: pd.Series
) -> pd.DataFrame:
    # A row with no observer is one of its own.
    observer = pd.Series(-1 - np.arange(len(rows)), rows.index)
    if "observer" in roles:
        codes = pd.factorize(read_labels(table, roles["observer"]))[0]
        observer = observer.where(codes < 0, codes)
    picks = pd.DataFrame({"lineup": rows, "observer": observer, "panel": picked})
    picks = picks.explode("panel").dropna().astype(int).drop_duplicates()
    if picks.empty:
        raise InputError(f"Column {roles['panel']!r} holds no picks. Choose the column that does.")
    listed = picks.groupby("lineup")["panel"].agg(["size", "nunique", "max"])
    if (listed.nunique(axis=1) == 1).all() and listed["size"].min() > 4:
        raise InputError(
            f"{table.source} lists every panel once, so a row seems to be a panel. "
            f"Name the column of counts, from {listing(table.columns, 30)}."
        )
    shares = picks.groupby(["lineup", "observer"])["panel"].transform("size")
    return picks.assign(weight=1 / shares.to_numpy())


def _stated_sizes(table: Table, column: str, rows: pd.Series) -> np.ndarray:
    stated = read_numbers(table, column)
    first = stated.groupby(rows).transform("first")
    wrong = ~first.isin(range(2, MAX_PANELS + 1)) | (stated.fillna(first) != first)
    if wrong.any():
        raise InputError(
            f"{first_cell(table.text(column), wrong)}, where the number of panels is expected. "
            f"Give each lineup one number, from 2 to {MAX_PANELS:,}."
        )
    return first.groupby(rows).first().to_numpy(int)


def _listed_sizes(table: Table, picks: pd.DataFrame) -> np.ndarray | None:
    """None if the file seems to list only the panels that were picked."""
    listed = picks.groupby("lineup")["panel"].agg(["size", "max"])
    has_zeros = (picks["weight"] == 0).any()
    # By chance, the picked panels might be 1 and 2, but hardly a longer run.
    whole = listed["max"].between(2 if has_zeros else 3, MAX_PANELS)
    whole &= listed["size"] == listed["max"]
    if whole.all():
        return listed["max"].to_numpy()
    if has_zeros:
        raise InputError(
            f"{table.source} lists panels that nobody picked, but leaves some out of the lineup in "
            f"row {(picks['lineup'] == whole.idxmin()).idxmax()}. Check that lineup's labels and "
            "rows, or give the number of panels."
        )
    return None


def _targets(
    table: Table, roles: dict[str, str], rows: pd.Series, picked: pd.Series
) -> dict[int, tuple[int, ...]]:
    if "target" not in roles:
        return {}
    labels = read_labels(table, roles["target"])
    text = labels.fillna("0").str.casefold()
    flags = text.isin([*RIGHT, *WRONG]).all()
    if flags and "count" not in roles and (text[labels.notna()].groupby(rows).nunique() > 1).any():
        raise InputError(
            f"Column {roles['target']!r} seems to say whether each pick was right. "
            "Name a column that gives the target's panel."
        )
    # A lineup whose every row says 1 has its target in panel 1.
    if flags and "count" in roles and not text.isin(RIGHT).groupby(rows).all().any():
        return picked[text.isin(RIGHT)].str[0].groupby(rows).agg(tuple).to_dict()
    stated = pd.DataFrame(
        {"lineup": rows, "targets": _panel_lists(table, roles["target"], least=0)}
    )
    stated = stated[stated["targets"].map(len) > 0].drop_duplicates()
    if (again := stated["lineup"].duplicated()).any():
        cells = table.text(roles["target"])
        raise InputError(
            f"{first_cell(cells, cells.index == again.idxmax())}, but an earlier row gives that "
            "lineup another target. Correct it, or name the column that tells lineups apart."
        )
    return dict(zip(stated["lineup"], stated["targets"], strict=True))


def _notes(
    table: Table, roles: dict[str, str], picks: pd.DataFrame, sizes: np.ndarray, assumed: bool
) -> tuple[str, ...]:
    columns = ", ".join(f"{role} is {roles[role]!r}" for role in USUAL_NAMES if role in roles)
    notes = [
        f"Read with a row a {'panel' if 'count' in roles else 'response'}: {columns}.",
        f"{len(sizes):,} lineup{'s' * (len(sizes) > 1)} of "
        f"{' or '.join(map(str, np.unique(sizes)))} panels, "
        f"and {picks['weight'].sum():,.0f} picks.",
    ]
    if assumed and picks["panel"].max() < USUAL_PANELS:
        notes.append(f"The file does not give the number of panels; {USUAL_PANELS} are assumed.")
    if "count" not in roles:
        if several := round(picks["weight"][picks["weight"] < 1].sum()):
            notes.append(f"Responses with several picks, which share one vote: {several:,}.")
        if unused := len(table.frame) - picks.index.nunique():
            notes.append(f"Rows left out, with no pick or a repeated one: {unused:,}.")
    return tuple(notes)
