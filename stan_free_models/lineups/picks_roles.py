"""Which column of a file of picks holds what."""

from __future__ import annotations

from ..errors import InputError
from ..io.cells import listing
from ..io.column_names import is_named
from ..io.table import Table

# What each role's column is usually called, the likeliest first.
USUAL_NAMES = {
    "panel": "response_no panel panel_no panel_number pick picked choice response selected picks",
    "count": "n count counts picks votes n_picks n_votes frequency freq",
    "lineup": "pic_id lineup lineup_id plot_id round pic_name",
    "target": "obs_plot_location target targets target_panel is_target true_panel",
    "observer": "observer observer_id nick_name voter student",
    "group": "study group experiment",
    "panels": "panels n_panels number_of_panels lineup_size",
}


def find_roles(table: Table, **named: str | None) -> dict[str, str]:
    """The column of each role that has one."""
    roles = {role: table.column(name, role) for role, name in named.items() if name}
    for role, usual in USUAL_NAMES.items():
        if named.get(role) is None:
            found = [column for name in usual.split() for column in table.find(name)]
            if role == "observer":
                found += [c for c in table.columns if is_named(c, "subject") and c.lower() != "id"]
            if role == "group":
                found = [column for column in found if table.frame[column].notna().to_numpy().any()]
            if free := [column for column in found if column not in roles.values()]:
                roles[role] = free[0]
    if "count" in roles:
        roles.pop("observer", None)
    return roles


def check_roles(table: Table, roles: dict[str, str], rorschach: bool) -> None:
    choices = f"Name it, from {listing(table.columns, 30)}"
    if "panel" not in roles:
        raise InputError(f"{table.source} needs a column for the panel picked. {choices}.")
    if "target" not in roles and not rorschach:
        raise InputError(
            f"{table.source} needs a column for the target's panel. {choices}; "
            "or say that these are Rorschach lineups, which have none."
        )
