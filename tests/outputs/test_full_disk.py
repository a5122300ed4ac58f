"""A write that the system cuts short, as it does when the disk fills."""

import subprocess
import sys

import pytest

pytest.importorskip("resource")


@pytest.mark.fault
def test_a_command_that_runs_out_of_room_names_the_file_and_keeps_the_earlier_one(tmp_path):
    path = tmp_path / "study.csv"
    path.write_text("earlier work")
    program = (
        "import resource, sys; from explorer.cli import main;"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)); sys.exit(main())"
    )
    words = ["simulate", "--output", path, "--overwrite"]
    run = subprocess.run(
        [sys.executable, "-B", "-c", program, *words], capture_output=True, text=True
    )
    assert run.returncode == 2
    assert str(path) in run.stderr
    assert "Traceback" not in run.stderr
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_text() == "earlier work"
