import dataclasses
import io
import json
import os
import random
import subprocess
import sys
import zipfile

import numpy as np
import pandas as pd
import pytest

import stan_free_models as sfm
from stan_free_models.io import saved, saved_archive


def assert_same(first, second, where="result"):
    """Through every dataclass field, so that a field the format forgets fails here."""
    if dataclasses.is_dataclass(first):
        assert type(first) is type(second), where
        for field in dataclasses.fields(first):
            name = field.name
            assert_same(getattr(first, name), getattr(second, name), f"{where}.{name}")
    elif isinstance(first, pd.DataFrame):
        pd.testing.assert_frame_equal(
            first, second, obj=where, check_dtype=not first.empty, check_exact=True
        )
    elif isinstance(first, pd.Series):
        pd.testing.assert_series_equal(first, second, obj=where, check_exact=True)
    elif isinstance(first, dict):
        assert_same(list(first.items()), list(second.items()), where)
    elif isinstance(first, list | tuple):
        for index, pair in enumerate(zip(first, second, strict=True)):
            assert_same(*pair, f"{where}[{index}]")
    else:
        np.testing.assert_equal(first, second, err_msg=where)


def reopened(result, tried=()):
    stream = io.BytesIO()
    sfm.save(result, stream, tried)
    return saved.read(stream)


def with_document(change):
    def edit(members):
        document = json.loads(members["analysis.json"])
        change(document)
        members["analysis.json"] = json.dumps(document).encode()

    return edit


@pytest.mark.parametrize("version", range(1, saved.VERSION + 1))
def test_each_versions_sample_still_says_what_it_said(command, sample_path, version):
    sample_path = sample_path.with_stem(f"v{version}")
    expected = json.loads(sample_path.with_suffix(".json").read_text(encoding="utf-8"))

    def check(then, now):
        """Later releases may say more, but nothing else."""
        if isinstance(then, dict):
            for name in then:
                check(then[name], now[name])
        elif isinstance(then, list):
            for pair in zip(then, now, strict=True):
                check(*pair)
        else:
            assert now == (pytest.approx(then, rel=1e-5) if isinstance(then, float) else then)

    check(expected, command("show", sample_path, "--json"))


def test_every_array_of_the_sample_is_read(sample_path):
    with zipfile.ZipFile(sample_path) as archive:
        document = json.loads(archive.read("analysis.json"))
        result, tried = saved.read(sample_path)
        fits = [result.unconstrained, *result.fits, result.correlation_test.fit]
        records = [
            document["unconstrained"],
            *document["fits"],
            document["correlation_test"]["fit"],
        ]
        for fit, record in zip(fits, records, strict=True):
            for name, member in (record["draws"] | record["sample_stats"]).items():
                stored = np.load(io.BytesIO(archive.read(member)))
                assert_same(stored, (fit.posterior.draws | fit.sample_stats)[name])
    data = result.model.data
    assert data.factors.loc["Häuser / long"].to_dict() == {"stimulus": "Häuser", "time": "long"}
    assert data.dropped.to_numpy().tolist() == [[7, "no outcome"], [9, "no subject"]]
    assert data.simulation.trial_correlation == (0.2, 0.3, 0.4, 0.5)
    assert [orders.lowest for orders in tried] == [None, "Faces / short"]


def test_a_fresh_fit_comes_back_field_for_field():
    data = sfm.simulate(subjects=12, items=48)
    model = sfm.Model(data, sfm.Orders(data.conditions, "A", "D"))
    result = model.fit(3, sfm.Sampling(chains=2, min_draws=20, max_draws=20, max_pairs=2))
    again, tried = reopened(result, [sfm.Orders(["A", "B"], constraints=["B < A"])])
    assert_same(result, again)
    assert again.model.key == model.key
    assert tried[0].constraints == (("B", "A"),)


def test_absent_parts_and_undefined_numbers_come_back(sample):
    bare = dataclasses.replace(
        sample,
        table=sample.table.assign(elpd_waic=np.nan),
        verdict=dataclasses.replace(sample.verdict, bayes_factor=np.inf, pair=None),
        **dict.fromkeys(("by_subject", "subject_log_odds", "subject_crossing", "correlation_test")),
    )
    assert_same(bare, reopened(bare).result)


def test_reopening_and_exporting_need_no_jax(sample_path):
    code = (
        "import sys, stan_free_models as sfm\n"
        "from explorer.report.exports import EXPORTS\n"
        "result = sfm.load(sys.argv[1])\n"
        "assert all(export.download(result, ())[1] for export in EXPORTS)\n"
        "assert not {'jax', 'numpyro', 'arviz'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code, sample_path], check=True)


def test_damage_is_refused_or_harmless(sample, sample_path):
    content, rng, refusals = sample_path.read_bytes(), random.Random(0), 0
    for _ in range(60):
        damaged = bytearray(content)
        damaged[rng.randrange(len(content))] ^= 1 << rng.randrange(8)
        try:
            assert_same(sample, sfm.load(io.BytesIO(damaged)))
        except sfm.InputError:
            refusals += 1
    assert refusals > 40
    for cut in (b"", b"subject,x\n1,0\n", content[:-30], content[: len(content) // 2]):
        with pytest.raises(sfm.InputError, match="damaged, or is not a saved analysis"):
            sfm.load(io.BytesIO(cut))


@pytest.mark.parametrize(
    "change",
    [
        lambda document: document.pop("priors"),
        lambda document: document["verdict"].update(conclusion='"><b>'),
        lambda document: document["fits"].reverse(),
        lambda document: document["orders"].update(lowest="absent"),
        lambda document: document.update(subject_crossing=document["subject_log_odds"]),
        lambda document: document.update(format="another program's"),
    ],
)
def test_inconsistent_content_is_refused(edited, change):
    with pytest.raises(sfm.InputError, match="damaged"):
        sfm.load(edited(with_document(change)))


def test_a_pickled_array_is_refused(edited):
    stream = io.BytesIO()
    np.save(stream, np.array([{}]), allow_pickle=True)
    with pytest.raises(sfm.InputError, match="damaged") as refusal:
        sfm.load(edited(lambda members: members.update({"arrays/0.npy": stream.getvalue()})))
    assert "allow_pickle" in str(refusal.value.__cause__)


def test_a_newer_file_says_to_upgrade(edited):
    with pytest.raises(sfm.InputError, match=r"newer.*Upgrade"):
        sfm.load(edited(with_document(lambda document: document.update(version=saved.VERSION + 1))))


def test_the_size_limit_counts_unpacked_bytes_and_binds_saving_too(edited, sample, monkeypatch):
    monkeypatch.setattr(saved_archive, "MAX_UNPACKED_BYTES", 10**6)
    with pytest.raises(sfm.InputError, match="unpacks to 5 MB"):
        sfm.load(edited(lambda members: members.update(padding=bytes(5 * 10**6))))
    monkeypatch.setattr(saved_archive, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(sfm.InputError, match="fewer draws"):
        sfm.save(sample, io.BytesIO())


@pytest.mark.fault
def test_a_failed_save_leaves_the_earlier_file(sample, awkward, tmp_path, monkeypatch):
    path = tmp_path / "study.stx"
    sfm.save(awkward, path)
    sfm.save(sample, str(path))

    def full_disk(_descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(sfm.InputError, match="No space left"):
        sfm.save(awkward, path)
    assert list(tmp_path.iterdir()) == [path]
    assert sfm.load(path).model.key == sample.model.key


def test_saving_never_replaces_a_data_file(sample, tmp_path):
    path = tmp_path / "study.csv"
    path.write_text("subject,x\n")
    with pytest.raises(sfm.InputError, match="not a saved analysis"):
        sfm.save(sample, path)
    assert path.read_text() == "subject,x\n"
