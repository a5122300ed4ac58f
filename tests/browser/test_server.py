"""The server is private, and leaves nothing behind."""

import json
import signal
import socket
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import pytest
from driver import Dashboard
from inspection import get, kernel_id, kernel_process, survivors
from serving import served

import stan_free_models as sfm
from explorer.serve import serve

EXECUTE = """async ([kernel, code]) => {
    const socket = new WebSocket(`ws://${location.host}/api/kernels/${kernel}/channels`);
    await new Promise((resolve) => (socket.onopen = resolve));
    const send = (msg_type, content) => socket.send(JSON.stringify({
        channel: "shell", content, metadata: {}, parent_header: {},
        header: {msg_id: msg_type, msg_type, session: "test", username: "", version: "5.3"},
    }));
    send("execute_request", {code, silent: false});
    // Requests are answered in order, so this reply comes after any execution.
    send("comm_info_request", {});
    await new Promise((resolve) => {
        socket.onmessage = ({data}) => data.includes?.("comm_info_reply") && resolve();
    });
    socket.close();
}"""


def test_only_the_holder_of_the_token_gets_in_and_cannot_read_files(dashboard):
    address = urlsplit(dashboard.url)
    sockets = psutil.Process(dashboard.process.pid).net_connections()
    assert {each.laddr.ip for each in sockets if each.status == "LISTEN"} == {"127.0.0.1"}
    assert get(dashboard, "/") == get(dashboard, "/?token=wrong") == 302
    assert get(dashboard, f"/?{address.query}", Host="elsewhere.invalid") == 403
    for path in ("/voila/files/server.py", "/voila/static/../../../../../../pyproject.toml"):
        assert get(dashboard, f"{path}?{address.query}") in (403, 404)


def test_a_page_cannot_run_code_and_takes_its_processes_with_it(page, tmp_path):
    # Nor does a file in the working directory get to run.
    for name in ("voila.py", "pandas.py"):
        (tmp_path / name).write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    with served(command=("-P", "-m", "explorer.serve"), cwd=tmp_path) as server:
        app = Dashboard(page).open(server.url)
        app.wait_for("preview")
        page.evaluate(EXECUTE, [kernel_id(page), f"open({str(tmp_path / 'ran')!r}, 'w')"])
        assert not (tmp_path / "ran").exists()

        kernel = kernel_process(server, page)
        connection_file = Path(kernel.cmdline()[kernel.cmdline().index("-f") + 1])
        assert json.loads(connection_file.read_text())["curve_secretkey"]
        while not kernel.children():
            page.wait_for_timeout(100)
        family = [kernel, *kernel.children()]
        page.goto("about:blank")
        assert not survivors(family)

        family = psutil.Process(server.process.pid).children(recursive=True)
        server.process.send_signal(signal.SIGINT)
        assert server.process.wait(timeout=60) == 0
        assert not survivors(family)
        assert not connection_file.parent.exists()


def test_a_port_in_use_is_refused_plainly():
    taken = socket.create_server(("127.0.0.1", 0))
    with taken, pytest.raises(sfm.InputError, match="Choose another"):
        serve(taken.getsockname()[1], open_browser=False)


def test_a_cap_on_tabs_without_a_class_is_refused():
    with pytest.raises(sfm.InputError, match="only with --host"):
        serve(max_tabs=3)
