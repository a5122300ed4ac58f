"""A class of two on one server, and what may go wrong for one of them.

The tests share their pages, since each costs a kernel. Those that end something come last.
"""

import json
import os
import re
import signal
import time
from urllib.parse import urljoin, urlsplit

import psutil
import pytest
from driver import Dashboard
from inspection import get, kernel_id, kernel_process, processes_with, survivors
from playwright.sync_api import expect
from serving import PATIENCE_MS, served_class

from explorer import environment

CONNECTS = """(kernel) => new Promise((resolve) => {
    const socket = new WebSocket(`ws://${location.host}/api/kernels/${kernel}/channels`);
    socket.onopen = () => { socket.close(); resolve(true); };
    socket.onerror = () => resolve(false);
})"""


@pytest.fixture(scope="module")
def server():
    # So little memory leaves room for one fit at a time.
    with served_class(2, env=os.environ | {"MEM_LIMIT": str(2 * 10**9)}) as server:
        yield server


@pytest.fixture(scope="module")
def visitor(browser):
    """Makes a page in a browser of its own."""

    def new_page():
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        page.set_default_timeout(PATIENCE_MS)
        return page

    return new_page


@pytest.fixture(scope="module")
def first(server, visitor):
    app = Dashboard(visitor()).open(server.url)
    app.wait_for("preview")
    return app


@pytest.fixture(scope="module")
def second(server, visitor):
    return Dashboard(visitor()).open(server.url)


def fit_worker(server):
    """The one worker that has loaded JAX, once it has."""

    def has_jax(process):
        try:
            return any("jaxlib" in region.path for region in process.memory_maps())
        except psutil.NoSuchProcess:
            return False

    for _ in range(PATIENCE_MS // 200):
        if workers := list(filter(has_jax, processes_with(server, "explorer.jobs.child"))):
            assert not any(map(has_jax, processes_with(server, "ipykernel")))
            (worker,) = workers
            return worker
        time.sleep(0.2)
    raise TimeoutError


def test_visitors_reach_only_their_own_kernel_and_no_files(server, first, second):
    own, other = kernel_id(second.page), kernel_id(first.page)

    def status(path, method="GET"):
        cookies = {each["name"]: each["value"] for each in second.page.context.cookies()}
        headers = {"X-XSRFToken": cookies["_xsrf"]}
        reply = second.page.request.fetch(urljoin(server.url, path), method=method, headers=headers)
        return reply.status

    assert status(f"/api/kernels/{own}") == 200
    assert second.page.evaluate(CONNECTS, own)
    assert not second.page.evaluate(CONNECTS, other)
    for path in (
        f"/api/kernels/{other}",
        f"/voila/query/{other}",
        "/api/kernels",
        "/api/contents",
        "/voila/files/dashboard.ipynb",
        "/voila/render/dashboard.ipynb",
        "/server.py",
    ):
        assert status(path) == 404, path
    assert status(f"/api/kernels/{other}", "DELETE") == 405
    status(f"/voila/api/shutdown/{other}", "POST")
    assert first.page.evaluate(CONNECTS, other)
    assert get(server, f"/api/kernels/{other}?{urlsplit(server.url).query}") == 404


def test_a_full_class_and_a_cut_link_are_explained_and_the_teacher_still_gets_in(
    server, first, second, visitor
):
    page = visitor()
    assert page.goto(urljoin(server.url, "/")).status == 403
    expect(page.get_by_role("heading")).to_have_text("This page needs its full link")
    assert page.goto(server.url).status == 503
    expect(page.get_by_role("heading")).to_have_text("The class is full for now")
    page.goto("about:blank")

    link = re.search(r"http://\S+", server.process.stdout.readline()).group()
    reply = page.request.get(link)
    assert reply.url == server.url != link
    (teachers,) = processes_with(server, re.search(r'"kernelId": "(.+?)"', reply.text())[1])
    students = kernel_process(server, first.page)
    roles = [kernel.environ()[environment.ROLE] for kernel in (teachers, students)]
    assert roles == [environment.TEACHER, environment.STUDENT]
    for process in processes_with(server, ""):
        assert link.partition("=")[2] not in json.dumps(process.environ())
    teachers.kill()


def test_fits_take_turns_and_cancel_passes_the_turn_on(server, first, second):
    first.button("Fit").click()
    worker = fit_worker(server)
    second.button("Fit").click()
    expect(second.status).to_contain_text("you are next in the queue")
    first.button("Cancel").click()
    expect(first.status).to_contain_text("Cancelled")
    assert not survivors([worker])
    expect(second.status).not_to_contain_text("queue")
    second.button("Cancel").click()
    expect(second.status).to_contain_text("Cancelled")


@pytest.mark.fault
def test_an_oversized_upload_is_refused_and_the_data_stay(first, tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(33 * 2**20)
    first.choose_file(tmp_path / "huge.csv")
    expect(first.page.locator(".stx-upload .stx-error")).to_contain_text("the limit is 32 MB")
    expect(first.verdict).to_contain_text("Simulated data")


@pytest.mark.fault
def test_fit_pressed_twice_runs_once_and_a_killed_worker_is_reported(server, first):
    first.button("Fit").dblclick()
    fit_worker(server).kill()
    # A second fit would now start, and take the message away.
    expect(first.errors).to_contain_text("stopped unexpectedly")
    expect(first.status).to_contain_text("Press Fit to try again")
    assert first.wait_for("preview") == "non-monotonic"


@pytest.mark.fault
def test_a_reload_in_mid_fit_stops_the_fit_and_keeps_the_settings(server, first):
    first.pin("A", "D")
    expect(first.counts).to_contain_text("2 monotonic 2 non-monotonic")
    first.button("Fit").click()
    expect(first.errors).to_have_count(0)
    family = [kernel_process(server, first.page), fit_worker(server)]
    first.page.reload()
    first.wait_for_plot().unfold("Conditions and order")
    expect(first.counts).to_contain_text("2 monotonic 2 non-monotonic")
    expect(first.button("Fit")).to_be_enabled()
    assert not survivors(family)


@pytest.mark.fault
def test_a_killed_kernel_is_reported(server, first):
    kernel_process(server, first.page).kill()
    expect(first.page.locator("#stx-connection")).to_contain_text("This page has stopped")
    expect(first.button("Reload")).to_be_focused()


def test_a_closed_tab_and_a_stopped_server_leave_no_process(server, second, first):
    kernel = kernel_process(server, second.page)
    second.page.close()  # As a phone does it, with no chance to say goodbye.
    assert not survivors([kernel])

    first.page.reload()  # So that there is a kernel and a worker to end.
    first.wait_for("preview")
    family = processes_with(server, "")
    server.process.send_signal(signal.SIGINT)
    assert server.process.wait(timeout=60) == 0
    assert family
    assert not survivors(family)
