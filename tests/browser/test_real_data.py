"""The paper's experiment through the dashboard, against independently computed values."""

import pytest
from driver import Dashboard

# (afc, naming): elpd with shared effects.
REFERENCE = {
    ("Word < CFS", "CFS < Word"): -6668,
    ("Word < CFS", "Word < CFS"): -6677,
    ("CFS < Word", "CFS < Word"): -6673,
    ("CFS < Word", "Word < CFS"): -6684,
}


def test_the_papers_data_are_non_monotonic(shared_data, dashboard, page):
    app = Dashboard(page).open(dashboard.url)
    app.upload(shared_data / "sadil2019" / "scored.csv")
    app.pin("Not Studied", "Binocular")
    app.unfold("Priors and correlations")
    app.unfold("Priors for comparing orders")
    app.choose("Effects", "Shared by all subjects")

    assert app.fit() == "non-monotonic"
    assert app.p_monotonic() == pytest.approx(0.003, abs=0.007)
    elpd = {(row["afc"], row["naming"]): float(row["elpd (WAIC)"]) for row in app.order_table()}
    assert elpd == pytest.approx(REFERENCE, abs=4)
    assert next(iter(elpd)) == ("Word < CFS", "CFS < Word")
    accuracy = dict(zip(app.drawn("points", "title"), app.drawn("points", "x"), strict=True))
    assert accuracy == pytest.approx(
        {"Not Studied": 0.4794, "Word": 0.7317, "CFS": 0.7742, "Binocular": 0.8361}, abs=1e-4
    )
