"""The runner, with a toy study whose answer is known."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import psutil
import pytest

import stan_free_models as sfm
from stan_free_models.executors import ProcessPool, dask_cluster, run_calls
from stan_free_models.studies.checkpoint import Checkpoint
from stan_free_models.studies.runner import Study, StudyResult, task_seed

SAMPLE = Path(__file__).with_name("samples") / "checkpoint-v1.jsonl"


def draw(seed):
    return [{"value": np.random.default_rng(seed).random(), "none": np.nan, "flag": np.True_}]


@dataclass(frozen=True)
class Draws(Study):
    name = "draws"
    count: int = 6
    random_seed: int = 0

    def tasks(self):
        return [partial(draw, task_seed(self.random_seed, index)) for index in range(self.count)]

    def summarise(self, rows):
        return StudyResult(self, rows, rows, "Done.")


class Stop(Exception):
    pass


def stop_after_one(progress):
    if progress.fraction:
        raise Stop


def squares_with_one_death(marker):
    """Built of builtins, which any worker can unpickle. The fourth kills its worker, once."""
    code = (
        f"(os.mkdir({str(marker)!r}), os.kill(os.getpid(), 9)) "
        f"if not os.path.exists({str(marker)!r}) else 9"
    )
    calls = [partial(pow, number, 2) for number in range(8)]
    calls[3] = partial(eval, f"(lambda os: {code})(__import__('os'))", {})
    return calls


def test_results_keep_their_order_whatever_finishes_first():
    calls = [partial(lambda n: time.sleep(0.01 * (5 - n)) or n, n) for n in range(5)]
    with ThreadPoolExecutor(5) as pool:
        assert run_calls(calls, pool) == list(range(5))


def test_a_failing_call_raises_its_own_error():
    with ThreadPoolExecutor(2) as pool, pytest.raises(ZeroDivisionError):
        run_calls([partial(divmod, 1, 0)], pool)


@pytest.mark.parametrize(
    "make", [ProcessPool, partial(ProcessPoolExecutor, mp_context=get_context("spawn"))]
)
def test_a_process_pool_survives_a_killed_worker(make, tmp_path):
    with make(1) as pool:
        found = run_calls(squares_with_one_death(tmp_path / "died"), pool)
    assert (tmp_path / "died").exists()
    assert found == [number**2 for number in range(8)]


def test_a_call_that_always_kills_its_worker_is_given_up():
    with ProcessPool(1) as pool, pytest.raises(sfm.InputError, match="keep stopping"):
        run_calls([partial(os._exit, 1)], pool)


def test_cancelling_kills_the_calls_that_have_begun():
    def cancel():
        raise Stop

    with pytest.raises(Stop), ProcessPool(1) as pool:
        worker = pool.submit(os.getpid).result()
        run_calls([partial(time.sleep, 600)] * 9, pool, on_wait=cancel)
    assert not psutil.pid_exists(worker)


def test_workers_end_with_a_killed_parent():
    code = (
        "import os, time; from stan_free_models.executors import ProcessPool; pool = ProcessPool(1)"
        "\nprint(pool.submit(os.getpid).result(), flush=True); pool.submit(time.sleep, 60).result()"
    )
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([sys.executable, "-c", code], **pipes) as parent:
        worker = psutil.Process(int(parent.stdout.readline()))
        parent.send_signal(signal.SIGKILL)
        parent.stdout.read()  # Ends once the worker, which shares the pipe, has gone.
    assert not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE


def test_a_dask_cluster_survives_a_killed_worker_and_agrees(tmp_path):
    distributed = pytest.importorskip("distributed")
    study = sfm.studies.CMRPower(noise_sds=[1.5], levels=["trial"], studies=8, samples=100)
    with distributed.LocalCluster(
        n_workers=1,
        threads_per_worker=2,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
    ) as cluster:
        address = cluster.scheduler_address
        with dask_cluster(address) as executor:
            found = run_calls(squares_with_one_death(tmp_path / "died"), executor)
            remote = study.run(executor)
    assert (tmp_path / "died").exists()
    assert found == [number**2 for number in range(8)]
    assert remote.rows.equals(study.run(workers=1).rows)
    assert remote.rows.equals(study.run(workers=2).rows)
    with pytest.raises(sfm.InputError, match="No Dask scheduler"), dask_cluster(address, 0.2):
        pass


def test_a_study_resumes_from_a_checkpoint_cut_at_any_byte(tmp_path):
    study, path = Draws(3), tmp_path / "draws.jsonl"
    expected = study.run(workers=1, checkpoint=path).rows
    assert expected.equals(study.run(workers=1).rows)
    whole = path.read_bytes()
    for length in range(whole.index(b"\n"), len(whole), 7):
        path.write_bytes(whole[:length])
        assert study.finished_share(path) == whole[:length].count(b"}]}") / 3
        assert study.run(workers=1, checkpoint=path).rows.equals(expected)
        assert study.finished_share(path) == 1


def test_a_cancelled_study_resumes_from_the_cache_and_then_clears_it(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    study, seen = Draws(), []
    with pytest.raises(Stop):
        study.run(workers=1, checkpoint=True, progress=stop_after_one)
    assert replace(study, random_seed=1).finished_share() == 0
    resumed = study.run(workers=1, checkpoint=True, progress=seen.append)
    assert [seen[0].fraction, seen[-1].fraction] == [1 / 6, 1]
    assert resumed.rows.equals(study.run(workers=1).rows)
    assert not list(tmp_path.rglob("*.jsonl"))


def test_other_files_are_refused_and_left_alone(tmp_path):
    path = tmp_path / "file"
    Draws().run(workers=1, checkpoint=path)
    newer = json.dumps(json.loads(path.read_text().splitlines()[0]) | {"version": 2})
    for content, message in [
        (path.read_text(), "differs in random_seed"),
        (newer, "format 2"),
        ("subject,x,y\n1,0,1\n", "not a study's checkpoint"),
    ]:
        path.write_text(content)
        with pytest.raises(sfm.InputError, match=message):
            Draws(random_seed=1).run(workers=1, checkpoint=path)
        assert path.read_text() == content


def test_the_version_1_sample_opens(tmp_path):
    settings = {"study": "draws", "software": "0.1.0", "count": 3, "random_seed": 0}
    finished = Checkpoint(settings, Path(shutil.copy(SAMPLE, tmp_path))).read()
    assert {task: rows[0]["value"] for task, rows in finished.items()} == {2: 0.25, 0: 0.5}
