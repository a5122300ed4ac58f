"""The Studies tab: run, stop, resume, download, and go out of date."""

import pandas as pd
import pytest
from driver import Dashboard
from playwright.sync_api import expect

import stan_free_models as sfm


def interrupt(progress):
    if progress.fraction:
        raise InterruptedError


def test_an_interrupted_study_resumes_to_the_librarys_result(dashboard, page):
    study = sfm.studies.CMRPower(noise_sds=(1, 1.5), studies=40, samples=100)
    expected = study.run(workers=1, checkpoint=True)
    with pytest.raises(InterruptedError):
        study.run(workers=1, checkpoint=True, progress=interrupt)

    app = Dashboard(page).open(dashboard.url)
    page.get_by_role("tab", name="Studies").click()
    page.get_by_label("The power of CMR").check()
    status, reading = page.locator(".stx-study-status"), page.locator(".stx-study-reading")
    expect(reading).to_contain_text("Fig. 3")
    for label, text in {"Noise SDs": "1 1.5", "Resamples": "100000"}.items():
        app.fill(label, text)
    app.button("Run study").click()
    expect(status).to_contain_text("0 of 12")
    app.button("Stop study").click()
    expect(app.button("Run study")).to_be_enabled()

    for label, text in {"Studies each": "40", "Resamples": "100"}.items():
        app.fill(label, text)
    expect(status).to_contain_text("Stopped with 8% done")
    app.button("Resume study").click()
    expect(reading).to_contain_text(expected.headline)
    with page.expect_download() as download:
        app.button("Table (CSV)").click()
    table = pd.read_csv(download.value.path())
    assert table["power"].tolist() == pytest.approx(expected.table["power"].tolist())
    curves = table.query("correlation == 0").groupby("level")["power"].agg(list).tolist()
    assert app.drawn("correlation 0", "value") in curves

    app.fill("Noise SDs", "1,5")
    expect(page.locator(".stx-studies .stx-error")).to_contain_text("Noise SDs is “1,5”")
    expect(reading).to_contain_text("Out of date")
