import subprocess
import sys
import zipfile
from pathlib import Path

from explorer.lessons.catalogue import LESSONS

ROOT = Path(__file__).parents[2]
SERVED = "from explorer.serve import routes; print(*routes.notebooks().values(), sep='\\n')"


def test_a_wheel_holds_every_source_file_and_serves_its_own_lessons(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path)
    for kind in ("py", "pyi", "js", "css", "html", "j2", "ipynb"):
        for path in ROOT.glob(f"explorer/**/*.{kind}"):
            assert (tmp_path / path.relative_to(ROOT)).is_file()
    served = subprocess.check_output([sys.executable, "-c", SERVED], cwd=tmp_path, text=True)
    folder = tmp_path / "explorer" / "lessons" / "notebooks"
    assert served.splitlines() == [str(folder / lesson.notebook) for lesson in LESSONS]
