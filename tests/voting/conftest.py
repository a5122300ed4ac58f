import numpy as np
import pandas as pd
import pytest

from explorer import environment
from explorer.voting.rounds import Round
from explorer.voting.store import PATH_VARIABLE, RoundStore
from stan_free_models import lineups


@pytest.fixture(autouse=True)
def store(tmp_path, monkeypatch):
    """The default store, moved to a temporary folder, as a notebook with no server has it."""
    monkeypatch.setenv(PATH_VARIABLE, str(tmp_path / "data" / "rounds.sqlite3"))
    for name in (environment.ADDRESS, environment.ROLE):
        monkeypatch.delenv(name, raising=False)
    return RoundStore()


@pytest.fixture
def open_round(store):
    """Opens a round of plain panels, and casts `counts` votes for each."""

    def open_round(targets=(3,), panels=20, counts=(), plot="scatter"):
        svgs = [f'<svg xmlns="http://www.w3.org/2000/svg" id="p{n}"/>' for n in range(panels)]
        like = Round(plot, "y against x", f"Targets: {targets}", targets, (0,) * panels)
        opened = store.open(like, svgs)
        for panel, count in enumerate(counts, start=1):
            for voter in range(count):
                store.vote(opened.code, f"{panel}-{voter}", panel)
        return store.round(opened.number)

    return open_round


@pytest.fixture
def make_lineup():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(12, 2)), columns=["a", "<b>"])

    def make_lineup(plot="scatter", **options):
        x = "a" if plot == "scatter" else None
        return lineups.make(table, plot, x, "<b>", **{"random_seed": 1} | options)

    return make_lineup
