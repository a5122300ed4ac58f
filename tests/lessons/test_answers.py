"""The folded answers say what the exhibits show. If one fails, the lesson's text must change."""

import math
import re

import numpy as np
import pytest
from scipy.special import ndtr

import stan_free_models as sfm
from explorer import lessons
from explorer.lessons import setups
from explorer.lessons.files import lesson_files


def says(lesson, *phrases):
    text = lesson_files()[lesson - 1].read_text(encoding="utf-8")
    return all(phrase in text for phrase in phrases)


def numbers(widget):
    return re.findall(r"(?<![\w#])\d+(?:\.\d+)?%?", re.sub("<.*?>", " ", widget.value))


def verdict(state):
    return state.model.preview().verdict


def test_lesson_1():
    mind = lessons.Dissociation()
    mind.gap.value = 4
    assert numbers(mind.reading) == ["53", "0", "0", "53"]
    assert says(1, "gains 53 percentage points and recall gains 0")
    mind.gap.value, mind.extra.value = 0, 2
    assert "Monotonic" in mind.reading.value
    mind.extra.value = 2.25
    assert "B and C cross" in mind.reading.value

    one, two = setups.ONE_VARIABLE.state(), setups.TWO_VARIABLES.state()
    tied = one.simulate(means=one.simulation.means | {"B": (-0.3, 0.1)})
    found = [verdict(state).conclusion for state in (one, tied, two, two.simulate(subjects=4))]
    assert found == ["monotonic", "inconclusive", "non-monotonic", "inconclusive"]


def test_lesson_2():
    clouds = lessons.Clouds()

    def misses(correlation):
        clouds.correlation.value = correlation
        return numbers(clouds.ignoring.reading) + numbers(clouds.allowing.reading)

    assert misses(0.9) + misses(-0.9) == ["2.0", "6.3", "2.0", "1.5"]
    clouds.claim.index = 1
    assert set(misses(0.9) + misses(-0.9) + misses(0)) == {"1.4"}
    clouds.claim.index, clouds.means.value = 0, [[1, 1], [2.3, 2.7], [2.7, 2.3], [4, 4]]
    assert misses(0.9) == ["0.8", "2.5"]
    assert says(2, "6.3 at +0.9, and 1.5 at −0.9", "stays at 1.4", "by 0.8", "miss is 2.5")

    repeats = lessons.Repeats()

    def shares(size, correlation):
        repeats.size.value, repeats.correlation.value = size, correlation
        return numbers(repeats.reading)

    assert [shares(0, 0), shares(0, -0.9)] == [["50%", "0.1%"], ["86%", "3.0%"]]
    assert shares(0, 0.9)[0] == "14%"
    assert [shares(2.5, rho)[1] for rho in (-0.9, 0, 0.9)] == ["64%", "50%", "41%"]
    assert says(2, "in 14%", "in 86%", "from 0.1%", "to 3.0%", "64%, 50% and 41%")


def test_lesson_3_on_pins_and_priors():
    free = setups.CLOSE_ENDS.state()
    before, after = verdict(free), verdict(free.revise(lowest="A", highest="D"))
    assert (before.conclusion, after.conclusion) == ("inconclusive", "monotonic")
    assert before.p_monotonic == pytest.approx(0.4, abs=0.04)
    assert after.p_monotonic > 0.99
    assert "contradict" in verdict(free.revise(lowest="D")).headline
    assert "contradict" not in verdict(free.revise(lowest="B")).headline

    crossed = setups.CLEAR_CROSSING.state()
    found = [verdict(crossed.revise(priors=sfm.Priors(effect_sd=sd))) for sd in (3, 0.5, 0.05)]
    assert [each.conclusion for each in found] == ["non-monotonic"] * 2 + ["inconclusive"]
    assert says(3, f"{crossed.model.data.n_trials:,} trials")


def test_lesson_3_on_people():
    few = setups.FEW_PEOPLE.state()
    many, alike = few.simulate(subjects=128, items=16), few.simulate(deviation_scale=(0, 0))
    preview = few.model.preview()
    assert preview.verdict.conclusion == "inconclusive"
    for state in (many, alike, alike.simulate(subject_scale=(1, 1))):
        assert verdict(state).conclusion == "non-monotonic"

    def bars(state):
        return state.model.data.summary().eval("x_high - x_low + y_high - y_low").mean()

    assert bars(many) < bars(few) / 2
    widths = preview.posterior.correlations().set_index("level").eval("high - low")
    assert widths.drop("deviation", errors="ignore").idxmax() == "subject"


def test_lesson_4(shared_data, monkeypatch):
    monkeypatch.setenv("STATE_TRACE_DATA", str(shared_data))
    model = setups.PAPER_DATA.state().model
    means, preview = model.data.summary(), model.preview()
    assert says(
        4,
        f"afc, {means.x_mean.CFS:.0%} against {means.x_mean.Word:.0%}",
        f"naming, {means.y_mean.Word:.0%} against {means.y_mean.CFS:.0%}",
        f"{model.data.n_trials:,} observations",
    )
    assert (preview.verdict.pair, preview.verdict.p_crossing > 0.99) == (("CFS", "Word"), True)
    rho = (
        preview.posterior.correlations().query("level == 'trial'").set_index("condition")["median"]
    )
    assert abs(rho.pop("Not Studied")) < 0.1
    assert rho.between(0.35, 0.55).all()


def test_lesson_4_offline(tmp_path, monkeypatch):
    monkeypatch.setenv("STATE_TRACE_DATA", str(tmp_path))
    analysis = lessons.Analysis()
    analysis.opener.open(setups.PAPER_UNPINNED, "The data set")
    assert "Get it from https://" in analysis.opener.message.text
    assert analysis.jobs is None
    assert set(setups.STAND_IN.data().conditions) == set(
        sfm.datasets.info("sadil2019").orders.conditions
    )


def test_lesson_5():
    truth = setups.PLANNING.simulation.spread()
    accuracy = ndtr(truth.mean[:, 0] / np.sqrt(truth.covariance[:, 0, 0]))
    assert says(
        5,
        f"differ by {truth.mean[2, 0] - truth.mean[1, 0]:.2f} probits",
        f"about {100 * (accuracy[2] - accuracy[1]):.0f} percentage points",
    )


def test_lesson_6():
    game = lessons.Lineup()
    (target,) = game.lineup.targets
    slopes = game.lineup.data.groupby(".sample").apply(lambda panel: panel.x.corr(panel.y))
    assert slopes.idxmax() == target
    game.buttons[target - 1].click()
    assert "You found it" in game.reading.value

    crowd = lessons.Crowd()
    crowd.alpha.value = 0.07
    assert numbers(crowd.reading) == ["5", "11%", "5%", "14"]
    most = [
        sfm.lineups.simulate_picks(36, 20, alpha, random_seed=1).max() for alpha in (0.07, 1000)
    ]
    assert says(6, f"gets {most[0]} of the 36", f"more than {most[1]}.", "in 11%", "needs 14")

    p = sfm.lineups.p_value
    assert p(14, 36, alpha=math.inf) < 1e-9
    assert says(
        6,
        f"It is {p(14, 36):.4f}",
        f"is {p(14, 36, alpha=0.05):.3f}, and at 0.1 it is {p(14, 36, alpha=0.1):.3f}",
        f"from {p(14, 36):.3f} to {p(140, 360):.3f}",
    )
    estimate = sfm.lineups.estimate_alpha([1, 11, 1, 1], panels=20)
    assert says(
        6, f"about {estimate.alpha:.1g}", "about {:.1g} to {:.1g}".format(*estimate.interval)
    )
