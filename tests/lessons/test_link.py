"""A link gives back its settings exactly, or says why it cannot."""

import base64
import json
import zlib
from dataclasses import replace
from pathlib import Path

import ipywidgets as w
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import stan_free_models as sfm
from explorer.lessons.catalogue import LESSONS
from explorer.panels.link import LinkPanel
from explorer.state import State, Store, link
from explorer.state.setup import Setup

# Links that have been handed out must keep working, so this file is never made again.
SAMPLE = (Path(__file__).parent / "samples" / "link-v1.txt").read_text(encoding="utf-8")
SCENARIOS = [scenario for lesson in LESSONS for scenario in lesson.scenarios]


def content(fragment):
    return json.loads(zlib.decompress(base64.urlsafe_b64decode(fragment.split(".")[-1] + "==")))


def fragment(record):
    return (
        "#settings=1."
        + base64.urlsafe_b64encode(zlib.compress(json.dumps(record).encode())).decode()
    )


def page(data=None):
    store = Store(State.opening(data))
    tabs = w.Tab([w.VBox(), w.VBox()], titles=["State trace", "Lineups"])
    return store, tabs, LinkPanel(store, tabs)


def test_the_version_1_sample_restores_every_setting():
    store, tabs, panel = page()
    panel.open_link(SAMPLE)
    means = {"Zéro <b>": (-1, -0.9), "B": (-0.25, 0.3), "C": (0.35, -0.2), "D": (1, 1.1)}
    data = sfm.simulate(
        means | {"E": (1.5, 1.5)},
        subjects=12,
        items=20,
        subject_scale=(0.4, 0.6),
        deviation_scale=(0.1, 0.2),
        trial_correlation=(0.1, 0.2, 0.3, 0.4, 0.5),
        item_correlation=-0.3,
        random_seed=7,
    )
    expected = sfm.Model(
        data.select(means).reverse("y"),
        sfm.Orders(means, lowest="Zéro <b>", constraints=["B < D"], x_constraints=["B < C"]),
        "subject",
        sfm.Priors(effect_sd=0.7, item_scale=(3, 5), gap_sd=3, fix_first_gap=True),
        ["trial", "item"],
    )
    state = store.state
    assert state.model.key == expected.key
    assert (state.seed, state.sampling.max_draws, state.sampling.max_pairs) == (11, 900, 4)
    assert (state.cmr.options, tabs.selected_index) == (("continuous", 500, False), 1)
    assert link.decode(panel.address.fragment) == link.decode(SAMPLE)


def test_a_link_survives_an_email():
    wrapped = "<" + "\r\n".join(SAMPLE[at : at + 70] for at in range(0, len(SAMPLE), 70)) + ">."
    assert link.decode(wrapped) == link.decode(SAMPLE)


@pytest.mark.parametrize("scenario", SCENARIOS, ids=lambda scenario: scenario.name)
def test_every_scenario_can_be_handed_out(scenario):
    assert link.decode(link.encode(scenario.setup)) == scenario.setup
    if scenario.setup.simulation:
        assert Setup.of(scenario.setup.state(), scenario.setup.tab) == scenario.setup


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.integers(0, len(SAMPLE) - 2), st.sampled_from(["A", "z", "", "%", "é"]), st.booleans())
def test_a_mistyped_or_shortened_link_never_gives_other_settings(place, typed, cut):
    try:
        setup = link.decode(SAMPLE[:place] + typed + ("" if cut else SAMPLE[place + 1 :]))
    except sfm.InputError as error:
        assert "again" in str(error)
    else:
        assert setup == link.decode(SAMPLE)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"lowest": "Q"}, "no condition 'Q'"),
        ({"constraints": ["B < D < B"]}, "is a loop"),
        ({"left_out": list("BCDE")}, "at least two conditions"),
        ({"effects": "none"}, "effects cannot be 'none'"),
        ({"reverse_x": "no"}, "no valid value for reverse_x"),
        ({"seed": -1}, "random_seed is -1"),
        ({"priors": {"effect_sd": 0}}, "effect_sd is 0"),
        ({"priors": {"colour": 1}}, "no valid value for priors.colour"),
        ({"cmr": {"method": "magic"}}, "no method 'magic'"),
        ({"simulation": {"subjects": 2000, "items": 2000}}, "the limit is 200,000"),
        ({"simulation": {"kinds": ["binary", "rating"]}}, "simulation.kinds"),
        ({"published": "../secret"}, "There is no data set"),
        ({"tab": "x" * 300_000}, "damaged"),
    ],
)
def test_a_link_with_a_bad_setting_changes_nothing(changes, cause):
    store, _, panel = page()
    before = store.state
    panel.open_link(fragment(content(SAMPLE.strip()) | changes))
    assert cause in panel.opener.message.text
    assert store.state is before


def test_a_newer_link_asks_for_an_upgrade():
    with pytest.raises(sfm.InputError, match=r"format 2.*Upgrade"):
        link.decode(SAMPLE.replace("settings=1", "settings=2"))


def test_a_link_holds_nothing_of_a_users_own_data():
    own = sfm.simulate({"Secret": (0, 0), "Private": (1, 1)}, subjects=4, items=8)
    store, _, panel = page(replace(own, simulation=None, source="patients.csv"))
    store.update(lambda state: state.revise(lowest="Secret", priors=sfm.Priors(effect_sd=2)))
    held = json.dumps(content(panel.address.fragment))
    assert not any(word in held for word in ("Secret", "Private", "patients"))
    assert "never holds your own data" in panel.address.note

    other, _, reopened = page()
    reopened.open_link(panel.address.fragment)
    assert other.state.model.priors.effect_sd == 2
    assert "Load the data again" in reopened.opener.message.text
    panel.open_link(panel.address.fragment)
    assert store.state.model.orders.lowest == "Secret"


def test_data_that_a_simulation_would_not_give_again_are_not_passed_off_as_it():
    for altered in (sfm.simulate().reverse("x"), sfm.simulate().select("ABC")):
        assert not Setup.of(State.opening(altered)).has_data


def test_a_published_data_set_goes_by_its_name(shared_data, monkeypatch, tmp_path):
    monkeypatch.setenv("STATE_TRACE_DATA", str(shared_data))
    first, _, shared = page(sfm.datasets.load("dfie"))
    second, _, opened = page()
    opened.open_link(shared.address.fragment)
    assert second.state.model.key == first.state.model.key

    monkeypatch.setenv("STATE_TRACE_DATA", str(tmp_path))
    _, _, offline = page()
    offline.open_link(shared.address.fragment)
    assert "nothing has changed" in offline.opener.message.text
