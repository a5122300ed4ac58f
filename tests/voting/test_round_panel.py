import json
from dataclasses import replace

import pytest
import segno
from bs4 import BeautifulSoup
from scipy import stats

from explorer import environment
from explorer.panels.round import RoundPanel
from explorer.voting.session import Session
from stan_free_models import InputError, lineups

# Reserved for documentation. It is only printed.
LECTERN = "http://192.0.2.7:8866/"


def family(widget, hidden=False):
    if hidden or widget.layout.display != "none":
        yield widget
        for child in getattr(widget, "children", ()):
            yield from family(child, hidden)


def text(panel):
    pieces = (
        getattr(each, name, "") for each in family(panel) for name in ("value", "description")
    )
    return " ".join(piece for piece in pieces if isinstance(piece, str))


def control(panel, label, hidden=False):
    return next(w for w in family(panel, hidden) if getattr(w, "description", None) == label)


def sent(panel):
    """All that the page can learn, less the names that widgets have for each other."""
    states = [each.get_state() for each in family(panel, hidden=True)]
    plain = [{k: v for k, v in state.items() if "IPY_MODEL" not in str(v)} for state in states]
    return json.dumps(plain, default=str)


def choose_mode(panel, mode):
    panel._mode.value = mode


def tell(panel, **message):
    panel._grid._received(None, message, [])


def test_one_person_plays_with_no_server(make_lineup, store):
    panel, lineup = RoundPanel(), make_lineup()
    panel.offer(lineup)
    assert "&lt;b&gt; (up)" in text(panel)
    tell(panel, counts=[int(n in lineup.targets) for n in range(1, 21)])
    control(panel, "Reveal").click()
    assert "You found it" in text(panel)
    assert panel.evaluation.p_value == pytest.approx(1 / 20)
    choose_mode(panel, "class")
    assert "Phones cannot vote here" in text(panel)
    assert "Open voting" not in text(panel)
    assert not store.path.exists()


def test_a_show_of_hands_is_tested_and_a_slip_blocks_the_reveal(make_lineup):
    panel = RoundPanel()
    panel.offer(replace(make_lineup(), targets=(1,)))
    choose_mode(panel, "hands")
    tell(panel, counts=[9, 2] + [0] * 18)
    tell(panel, counts=[9, -2] + [0] * 18)
    control(panel, "Reveal").click()
    assert "A count of hands is -2" in text(panel)
    assert panel.evaluation is None
    tell(panel, counts=[9, 2] + [0] * 18)
    control(panel, "Reveal").click()
    cautious = max(stats.betabinom.sf(8, 11, alpha, 19 * alpha) for alpha in (0.05, 0.1))
    assert panel.evaluation.p_value == pytest.approx(cautious)


@pytest.mark.parametrize("mode", ["alone", "hands", "class"])
def test_the_page_is_the_same_wherever_the_targets_are(make_lineup, mode):
    pages = set()
    for targets in [(3,), (4, 18), ()]:
        panel = RoundPanel()
        choose_mode(panel, mode)
        panel.offer(replace(make_lineup(), targets=targets))
        pages.add(sent(panel))
    assert len(pages) == 1


def test_a_class_votes_on_two_targets_with_a_rorschach_rounds_alpha(
    make_lineup, store, monkeypatch, tmp_path
):
    monkeypatch.setenv(environment.ADDRESS, LECTERN)
    panel = RoundPanel()
    choose_mode(panel, "class")

    def play(lineup, picks):
        panel.offer(lineup)
        control(panel, "Open voting").click()
        code = store.rounds()[0].code
        for voter, pick in enumerate(picks):
            store.vote(code, str(voter), pick)
        tell(panel)
        assert f"{len(picks)} votes" in text(panel)
        assert panel._grid.view["counts"] == panel._grid.view["targets"] == []
        qr = segno.make_qr(f"{LECTERN}vote/{code}", error="m")
        drawn = BeautifulSoup(text(panel), "html.parser").img["src"]
        assert drawn == qr.svg_data_uri(light="#fff", omitsize=True)
        control(panel, "Close voting and reveal").click()

    # The talk's first null lineup.
    play(make_lineup(rorschach=True), [1, 1, 2, 3, 4, 4, 5, 6, 6, 7, 7, 7, 7, 7])
    assert panel.evaluation.estimate.alpha == pytest.approx(0.4236, abs=1e-4)
    control(panel, "Use this round's α in later rounds").value = True
    panel.offer(make_lineup("histogram"))
    assert "another kind of plot" in text(panel)

    play(replace(make_lineup(), targets=(2, 5)), [2, 2, 2, 5, 5, 5, 5])
    assert panel.evaluation.estimate.alpha == pytest.approx(0.4236, abs=1e-4)
    assert panel.evaluation.by_target.keys() == {2, 5}
    name, content = panel._picks_file()
    (tmp_path / name).write_bytes(content)
    [read] = lineups.read_picks(tmp_path / name).lineups
    assert (read.targets, read.counts.tolist()) == ((2, 5), [0, 3, 0, 0, 4] + [0] * 15)

    later = RoundPanel()
    control(later, "Rounds").value = 2
    assert later.evaluation.p_value == panel.evaluation.p_value
    control(later, "Open for another class").click()
    assert [(each.number, each.votes) for each in store.rounds()] == [(3, 0), (2, 7), (1, 14)]


def test_an_open_round_stays_on_the_screen_and_says_when_phones_cannot_reach_it(
    make_lineup, store, monkeypatch
):
    monkeypatch.setenv(environment.ADDRESS, "http://127.0.0.1:8866/")
    panel = RoundPanel()
    panel.offer(make_lineup())
    choose_mode(panel, "class")
    button = control(panel, "Open voting")
    button.click()
    button.click()
    assert "trace-explorer --host" in text(panel)
    assert "QR code of" not in text(panel)
    for mode in ("hands", "alone", "class"):
        choose_mode(panel, mode)
    assert store.round(1).code in text(panel)
    panel.offer(make_lineup(panels=9))
    assert len(panel._grid.images) == 20
    assert panel._picks_file() is None
    control(panel, "Show the new lineup").click()
    assert len(panel._grid.images) == 9
    assert [each.status for each in store.rounds()] == ["open"]


def test_a_visitor_with_the_class_link_cannot_touch_rounds(
    make_lineup, store, open_round, monkeypatch
):
    monkeypatch.setenv(environment.ADDRESS, LECTERN)
    monkeypatch.setenv(environment.ROLE, environment.STUDENT)
    opened, panel = open_round(counts=[2]), RoundPanel()
    panel.offer(make_lineup())
    choose_mode(panel, "class")
    assert "Only the teacher opens a round" in text(panel)
    assert control(panel, "Rounds", hidden=True).options == (("Past rounds…", 0),)
    for label in ("Open voting", "Reveal"):
        control(panel, label, hidden=True).click()
    with pytest.raises(InputError, match="teacher's link"):
        Session().recall(opened.number)
    assert store.rounds() == [opened]
    assert opened.code not in sent(panel)
