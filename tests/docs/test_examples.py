"""Run the examples of README.md and docs/, a page at a time and in order.

A block that follows the line `<!-- not run: REASON -->` is only parsed, its commands' options
included. So is a command that starts a server, or any program other than `trace-explorer`.
"""

import re
import shlex
import subprocess
from pathlib import Path

import pytest

import explorer
from explorer.cli import entry

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"(<!-- not run: [^\n]+ -->\s+)?^```(python|sh)\n(.*?)^```$", re.S | re.M)
LINK = re.compile(r"\]\((?!\w+:)([^)#]*)(?:#([^)]+))?\)")


def commands(script):
    """The arguments of each `trace-explorer` in a shell script."""
    lines = script.replace("\\\n", " ").splitlines()
    for line in lines:
        for command in re.split(r"\s(?:&&|\||>|&)(?:\s|$)", re.sub(r"(^|\s)#.*", "", line)):
            words = shlex.split(command)
            starts = [at for at, word in enumerate(words) if Path(word).name == "trace-explorer"]
            if starts:
                yield words[starts[0] + 1 :]


def check_shell(script, run):
    subprocess.run(["bash", "-n"], input=script, text=True, check=True)
    for words in commands(script):
        entry._parser(words).parse_args(words)
        if run and words and words[0] in entry.COMMANDS:
            assert entry.main(words) == 0, f"trace-explorer {shlex.join(words)}"


def has_examples(page):
    return BLOCK.search(page.read_text(encoding="utf-8"))


@pytest.mark.parametrize("page", list(filter(has_examples, PAGES)), ids=lambda page: page.name)
def test_the_examples_run(page, folder):
    text, names = page.read_text(encoding="utf-8"), {"__name__": "__main__"}
    try:
        for block in BLOCK.finditer(text):
            not_run, language, source = block.groups()
            if language == "sh":
                check_shell(source, run=not not_run)
                continue
            # Padded, so that a traceback gives the line of the page.
            code = compile("\n" * text.count("\n", 0, block.start(3)) + source, page, "exec")
            if not not_run:
                exec(code, names)
    finally:
        for value in names.values():
            if isinstance(value, explorer.Explorer):
                value.close()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings_that_exist(page):
    for path, anchor in LINK.findall(page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.M)
            slugs = [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]
            assert anchor in slugs, f"{path}#{anchor}"
