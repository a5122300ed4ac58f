"""Start the dashboard's server and a watched Chromium page. Shared by tests and benchmarks."""

import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from urllib.parse import urlsplit

from playwright.sync_api import expect, sync_playwright

PATIENCE_MS = 120_000
QUIET_FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]


@dataclass(frozen=True)
class Server:
    url: str
    process: subprocess.Popen


@contextmanager
def served(*arguments, command=("-m", "explorer.serve"), **popen):
    """Run a server until the block ends. It must print its address, token included."""
    process = subprocess.Popen(
        [sys.executable, *command, *map(str, arguments)], stdout=subprocess.PIPE, text=True, **popen
    )
    try:
        address = re.search(r"http://\S+", process.stdout.readline())
        assert address, "the server printed no address"
        yield Server(address.group(), process)
    finally:
        process.terminate()
        process.wait(timeout=60)
        process.stdout.close()


@contextmanager
def chromium():
    """The Chromium on PATH, or else the one that `playwright install chromium` fetched."""
    path = next(
        filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
    )
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=QUIET_FLAGS)
        yield browser
        browser.close()


@contextmanager
def watched_page(browser, width=1366, height=768):
    """A page that fails, at the end of the block, on any console error or outside request."""
    context = browser.new_context(viewport={"width": width, "height": height})
    context.set_default_timeout(PATIENCE_MS)
    page = context.new_page()
    faults = []

    def check_request(request):
        address = urlsplit(request.url)
        if address.scheme in ("http", "https") and address.hostname != "127.0.0.1":
            faults.append(f"outside request: {request.url}")

    def check_console(message):
        if message.type == "error":
            faults.append(f"console error: {message.text} ({message.location['url']})")

    page.on("request", check_request)
    page.on("console", check_console)
    page.on("pageerror", lambda error: faults.append(f"page error: {error.stack or error}"))
    try:
        yield page
        assert not faults, "\n".join(faults)
    finally:
        # Leaving the page, unlike closing it from outside, lets it stop its kernel.
        if not page.is_closed():
            page.goto("about:blank")
        context.close()


def served_class(max_tabs, **popen):
    """`url` is the class's link. The next line of the server's output has the teacher's."""
    options = ("--host", "127.0.0.1", "--port", 0, "--max-tabs", max_tabs, "--no-browser")
    return served(*options, command=("-m", "explorer.cli"), **popen)
