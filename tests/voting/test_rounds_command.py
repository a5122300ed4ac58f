import json

import pytest
from scipy import stats

from explorer.cli import main
from stan_free_models import lineups


def test_rounds_are_listed_with_an_open_rounds_target_hidden(store, open_round, capsys):
    assert main(["rounds"]) == 0
    assert "No rounds yet" in capsys.readouterr().out
    store.reveal(open_round(counts=[1, 0, 6]).number)
    still_open = open_round(targets=(17,), counts=[2])
    main(["rounds", "--json"])
    closed, other = json.loads(capsys.readouterr().out)["rounds"]
    cautious = max(stats.betabinom.sf(5, 7, alpha, 19 * alpha) for alpha in (0.05, 0.1))
    assert (closed["targets"], closed["p_value"]) == ([3], pytest.approx(cautious))
    assert (other["votes"], other["targets"], other["picks"]) == (2, None, None)
    main(["rounds", "2"])
    assert f"/vote/{still_open.code}" in capsys.readouterr().out


@pytest.mark.parametrize(
    "rounds",
    [
        [((1,), [3, 0, 1]), ((), [0, 2, 2]), ((2, 3), [1, 0, 0, 4])],
        [((), [5, 0, 1])],
        # With no zero, only the file can tell the reader that there are no further panels.
        [((2,), [1, 3, 1, 1])],
    ],
)
def test_exported_picks_read_back_the_same(store, open_round, tmp_path, capsys, rounds):
    for targets, counts in rounds:
        store.reveal(open_round(targets, len(counts), counts).number)
    open_round()
    assert main(["rounds", "-o", str(tmp_path / "picks.csv")]) == 0
    assert "Left out, as voting is still open" in capsys.readouterr().out
    read = lineups.read_picks(tmp_path / "picks.csv").lineups
    assert [(each.targets, each.counts.tolist()) for each in read] == rounds


def test_slips_lose_nothing(store, open_round, tmp_path, capsys):
    store.reveal(open_round(counts=[1]).number)
    open_round()
    for words, message in [
        (["1", "9" * 30, "--delete"], "no round 999"),
        (["--delete"], "Name the rounds"),
        (["2", "-o", str(tmp_path / "picks.csv")], "still open"),
        (["-o", str(store.path), "--overwrite"], "never replaced"),
    ]:
        assert main(["rounds", *words]) == 2
        assert message in capsys.readouterr().err
    assert main(["rounds", "2", "--delete"]) == 0
    assert [each.number for each in store.rounds()] == [1]
