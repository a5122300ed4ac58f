import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from stan_free_models import InputError, lineups
from stan_free_models.io.formats import Upload


def read(text, **options):
    return lineups.read_picks(Upload("picks.csv", text.encode()), **options)


def test_the_real_studies(shared_data):
    picks = lineups.read_picks(shared_data / "lineups" / "turk-studies-summary.csv")
    table = picks.alpha_table().set_index("group").loc[["turk10", "turk14", "turk4"]]
    assert_allclose(table["alpha"], [0.1576, 0.3757, 0.7388], atol=5e-5)
    assert_allclose(table["plug_in"], [0.0688, 0.0994, 0.0702], atol=5e-5)
    assert len(picks.lineups) == 864


def test_a_row_a_response_gives_what_a_row_a_panel_does():
    counts = lineups.simulate_picks(25, 20, 0.4, lineups=6)
    lineup, panel = np.divmod(np.arange(counts.size), 20)
    panels = pd.DataFrame(
        {"study": lineup // 3, "lineup": lineup % 3, "target": 4, "panel": panel + 1}
    ).assign(n=counts.ravel())
    responses = panels.loc[panels.index.repeat(panels["n"])].drop(columns="n")
    first, second = (lineups.read_picks(table).p_values() for table in (panels, responses))
    pd.testing.assert_frame_equal(first, second)
    estimate = lineups.estimate_alpha(np.delete(counts[3:], 3, axis=1))
    assert_allclose(first["p_value"][3:], lineups.p_value(counts[3:, 3], 25, alpha=estimate))
    pooled = lineups.read_picks(panels, group="lineup").p_values(pooled=True)
    assert len(pooled) == 6
    assert_allclose(pooled["alpha"], lineups.estimate_alpha(np.delete(counts, 3, axis=1)).alpha)


@pytest.mark.parametrize(
    "text",
    [
        'observer,pick,target\na,"1,2",2\nb,2,2\nc,"2, 3, 10",2\nd,,2\n',
        "Observer;Pick;Target\na;1;2\nb;2;2\nA;2;2\n\nc;2 3;2\nc;10;2\nc;3;2\n",
    ],
)
def test_an_observers_picks_share_one_vote(text):
    [lineup] = read(text).lineups
    assert_allclose(lineup.counts[[0, 1, 2, 9]], [1 / 2, 11 / 6, 1 / 3, 1 / 3])
    assert (lineup.counts.sum(), len(lineup.counts), lineup.targets) == (pytest.approx(3), 20, (2,))


@pytest.mark.parametrize(
    ("cells", "targets"),
    [
        (["no", "Yes", "no"], (2,)),
        ([1, 0, 1], (1, 3)),
        ([1, 1, 1], (1,)),
        (["2 3"] * 3, (2, 3)),
        (["no"] * 3, ()),
        ([""] * 3, ()),
    ],
)
def test_ways_to_give_targets(cells, targets):
    table = pd.DataFrame({"panel": [1, 2, 3], "votes": [4, 0, 2], "target": cells})
    [lineup] = lineups.read_picks(table).lineups
    assert (lineup.targets, lineup.counts.tolist()) == (targets, [4, 0, 2])


def test_a_group_with_too_few_null_picks_has_no_estimate():
    picks = read("study,panel,n,target\na,1,9,1\na,2,3,1\nb,1,9,5\nb,2,8,5\n")
    assert picks.alpha_table()["alpha"].isna().tolist() == [True, False, False]
    first = picks.p_values().iloc[0]
    assert (first["alpha_basis"], first["panels"]) == ("usual range", 20)
    assert first["p_value"] == lineups.p_value(9, 12, alpha=0.05)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("pick,who\n1,a\n2,b\n", "target's panel.*Rorschach"),
        ("guess,target\n1,2\n3,2\n", "panel picked"),
        ("pick,target\n1,2\n21,2\n", "'21' in row 3.*20 panels"),
        ("pick,target\n0,2\n1,2\n", "from 1"),
        ("pick,target\n3.7,2\n1,2\n", "'3.7' in row 2"),
        ("pick,target\n1,2\n1,3\n", "another target"),
        ("pick,target\n1,25\n2,25\n", "25"),
        ("pick,is_target\n7,1\n3,0\n7,1\n", "whether each pick was right"),
        ("pick,target,panels\n1,2,6\n3,2,9\n", "'9' in row 3.*number of panels"),
        ("panel,n,target\n1,0,1\n2,5,1\n4,1,1\n", "leaves some out"),
        ("panel,n,target\n1,2,1\n1,3,1\n", "a second time"),
        ("panel,n,target\n1,2,1\n2,-3,1\n", "count of picks"),
        ("panel,tally,target\n" + "".join(f"{n},3,1\n" for n in range(1, 21)), "column of counts"),
    ],
)
def test_doubtful_files_are_refused(text, words):
    with pytest.raises(InputError, match=words):
        read(text)


@pytest.mark.parametrize(
    ("text", "sizes"),
    [
        ("round,Panels,pick,target\n1,6,2,2\n1,,3,2\n2,25,24,1\n", [6, 25]),
        ("panel,n,target\n" + "".join(f"{n},{n},6\n" for n in range(1, 7)), [6]),
    ],
)
def test_the_file_gives_the_number_of_panels(text, sizes):
    assert [len(lineup.counts) for lineup in read(text).lineups] == sizes
    assert {len(lineup.counts) for lineup in read(text, panels=30).lineups} == {30}


def test_an_assumed_number_of_panels_is_noted():
    assert "20 are assumed" in " ".join(read("pick,target\n1,2\n3,2\n").notes)


def test_a_total_row_is_no_observer():
    picks = read("observer,pick,target\na,3,3\nb,5,3\nTotal,8,\n")
    assert picks.lineups[0].counts.nonzero()[0].tolist() == [2, 4]
    assert "such as a total: 1" in picks.notes[-1]
