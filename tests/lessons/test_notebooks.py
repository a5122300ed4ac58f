import ast
import re

import nbclient
import nbformat
import pytest

from explorer.cli import main
from explorer.lessons.catalogue import LESSONS
from explorer.lessons.files import lesson_files
from explorer.lessons.menu import lesson_address

NOTEBOOKS = {path.name: nbformat.read(path, as_version=4) for path in lesson_files()}


def sources(notebook, kind):
    return [cell.source for cell in notebook.cells if cell.cell_type == kind]


def test_the_dashboard_lists_every_lesson_by_its_title():
    assert [lesson.notebook for lesson in LESSONS] == list(NOTEBOOKS)
    for number, lesson in enumerate(LESSONS, 1):
        assert NOTEBOOKS[lesson.notebook].metadata.title == f"Lesson {number}. {lesson.title}"


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_a_lesson_asks_before_it_tells_and_holds_no_logic(name):
    prose = "\n".join(sources(NOTEBOOKS[name], "markdown"))
    assert prose.index("**Predict.**") < prose.index("What happened?")
    assert prose.count("**Exercise") == prose.count("<summary>Answer") >= 3
    assert set(re.findall(r"\]\((.*?)\)", prose)) <= set(NOTEBOOKS)
    code = ast.parse("\n".join(sources(NOTEBOOKS[name], "code")))
    assert not any(isinstance(node, ast.Constant | ast.BinOp) for node in ast.walk(code))


def test_every_lesson_runs_with_no_data_and_no_jax(tmp_path, monkeypatch):
    monkeypatch.setenv("STATE_TRACE_DATA", str(tmp_path))
    # One kernel for them all, since starting it is most of the cost.
    lines = [line for each in NOTEBOOKS.values() for line in ("%reset -f", *sources(each, "code"))]
    lines.append("import sys; assert 'jax' not in sys.modules")
    whole = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, lines)))
    nbclient.execute(whole, timeout=600, store_widget_state=False)
    for cell in whole.cells:
        if cell.source.endswith("()"):
            (shown,) = cell.outputs
            assert "application/vnd.jupyter.widget-view+json" in shown.data


def test_copies_are_found_from_a_notebook_and_never_replace_a_students_work(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    first = LESSONS[0].notebook
    assert lesson_address(first) == ""
    assert main(["lessons"]) == 0
    assert lesson_address(first) == f"notebooks/{first}"
    (tmp_path / "notebooks" / first).write_text("my answers")
    assert main(["lessons"]) == 0
    assert (tmp_path / "notebooks" / first).read_text() == "my answers"
