"""The students' pages, over HTTP on loopback."""

import asyncio
import gzip
import http.client
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import pytest
import tornado.httpserver
import tornado.netutil
import tornado.web

from explorer.voting.handlers import routes


@pytest.fixture
def port():
    sockets = tornado.netutil.bind_sockets(0, "127.0.0.1")
    done = threading.Event()

    async def serve():
        server = tornado.httpserver.HTTPServer(tornado.web.Application(routes()))
        server.add_sockets(sockets)
        await asyncio.to_thread(done.wait)
        server.stop()
        await server.close_all_connections()

    thread = threading.Thread(target=lambda: asyncio.run(serve()))
    thread.start()
    yield sockets[0].getsockname()[1]
    done.set()
    thread.join()


class Phone:
    def __init__(self, port, code):
        self.port, self.path, self.headers = port, f"/vote/{code}", {}

    def request(self, method="GET", body=None, path=None):
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)) as link:
            link.request(method, path or self.path, body, self.headers)
            response = link.getresponse()
            response.body = response.read()
        if cookie := response.getheader("Set-Cookie"):
            self.headers["Cookie"] = cookie.split(";")[0]
        return response

    def vote(self, panel):
        if "Cookie" not in self.headers:
            self.request()
        return self.request("POST", f"panel={panel}")


def test_100_simultaneous_voters_lose_no_vote(port, store, open_round):
    opened, together = open_round(), threading.Barrier(100)
    picks = [voter**2 % 20 + 1 for voter in range(100)]

    def vote(panel):
        phone = Phone(port, opened.code)
        together.wait(120)
        phone.request()
        together.wait(120)
        # Each also taps twice, while the teacher's page counts.
        return phone.vote(panel).status, phone.vote(panel).status, store.round(1).votes > 0

    with ThreadPoolExecutor(100) as phones:
        assert set(phones.map(vote, picks)) == {(303, 303, True)}
    assert store.reveal(1).counts == tuple(Counter(picks)[panel] for panel in range(1, 21))
    assert b"127.0.0.1" not in store.path.read_bytes()


def test_what_students_get_does_not_depend_on_the_targets(port, store, open_round):
    seen = set()
    for targets in [(3,), (17,), (2, 9), ()]:
        opened = open_round(targets, counts=[1] * len(targets))
        phone = Phone(port, opened.code)
        answers = [phone.request(), phone.vote(3), phone.request(), phone.vote(4)]
        store.reveal(opened.number)
        answers += [phone.request(), Phone(port, opened.code).request()]
        seen.add(tuple((each.status, each.body, *each.headers.keys()) for each in answers))
    assert len(seen) == 1
    assert answers[0].body.count(b'type="radio"') == 20
    assert b"already voted, for panel 3" in answers[3].body
    assert b"Voting has closed" in answers[5].body


def test_the_form_is_compressed_for_browsers_that_ask(port, open_round):
    phone = Phone(port, open_round().code)
    plain = phone.request().body
    phone.headers["Accept-Encoding"] = "gzip, br"
    assert gzip.decompress(phone.request().body) == plain


def test_a_link_typed_with_capitals_works_and_nothing_else_is_there(port, open_round):
    code = open_round().code
    phone = Phone(port, code)
    assert phone.request(path=f"/vote/{code.upper()}/").getheader("Location") == phone.path
    for path in ("", "/", "/1", f"/{code}/reveal", f"/{code}/../rounds.sqlite3", "/%3Cscript%3E"):
        answer = phone.request(path=f"/vote{path}")
        assert answer.status == 404
        assert b"no such round" in answer.body
        assert b"<script" not in answer.body
    assert phone.request("DELETE").status == 405


def test_a_vote_that_is_not_counted_says_so(port, store, open_round, caplog):
    phone = Phone(port, open_round().code)
    assert b"needs a cookie" in phone.request("POST", "panel=1").body
    for panel in ("", "0", "21", "-1", "1.5", "1&panel=2", "9" * 30, "%FF"):
        assert phone.vote(panel).status == 400
    # The server hangs up on an oversized request, perhaps before it has all been sent.
    with suppress(ConnectionError):
        assert phone.vote("1" + " " * 10_000).getheader("Content-Type") is None
    assert store.reveal(1).votes == 0
    assert b"came too late" in phone.vote(1).body

    store.path.write_text("spoilt" * 100)
    answer = phone.vote(1)
    assert answer.status == 500
    assert b"not counted" in answer.body
    assert store.path.name.encode() not in answer.body
    assert "not a database" in caplog.text
    assert "127.0.0.1" not in caplog.text
