"""The students' pages: a form of panels, and what became of the vote. They need no kernel."""

import asyncio
import gzip
import logging
import re
import secrets
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

import jinja2
import tornado.web

from explorer.voting.rounds import MAX_VOTES, QUESTION, image_address
from explorer.voting.store import Outcome, RoundStore, StoreError

MAX_BODY_BYTES = 256
COOKIE = "voter"
_T = TypeVar("_T")
_LOG = logging.getLogger(__name__)
_PAGES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).with_name("pages")), autoescape=True
)
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; img-src data:; style-src 'unsafe-inline'; form-action 'self'; "
        "base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}
# The status of a refused vote, then the heading and the text.
_ANSWERS = {
    Outcome.REPEATED: (
        409,
        "You have already voted, for panel {pick}",
        "That vote is counted. Each browser has one vote in a round.",
    ),
    Outcome.CLOSED: (409, "Voting has closed", "This round takes no more votes."),
    Outcome.FULL: (409, "This round is full", f"A round takes at most {MAX_VOTES:,} votes."),
    Outcome.NO_SUCH_PANEL: (400, "No panel was chosen", "Go back, choose a panel and vote again."),
    Outcome.NO_SUCH_ROUND: (
        404,
        "There is no such round",
        "Check the link against the one on your teacher's screen.",
    ),
}


def routes(store: RoundStore | None = None) -> list[tuple[str, type, dict[str, Any]]]:
    """Everything under /vote/, for a Tornado application. No login is asked for."""
    return [(r"/vote(?:/(.*))?", _VoteHandler, {"box": _BallotBox(store or RoundStore())})]


class _BallotBox:
    """The store, used from one thread: a slow disk then delays votes, but not the dashboard."""

    def __init__(self, store: RoundStore) -> None:
        self.store = store
        self._thread = ThreadPoolExecutor(1, "votes")
        # Everyone gets the same form, so it is built and compressed once a round.
        self.form = lru_cache(maxsize=4)(self._form)

    async def run(self, function: Callable[..., _T], *arguments: Any) -> _T:
        return await asyncio.wrap_future(self._thread.submit(function, *arguments))

    def _form(self, code: str, compressed: bool) -> bytes:
        images = map(image_address, self.store.svgs(code))
        page = _PAGES.get_template("ballot.html.j2").render(heading=QUESTION, images=images)
        return gzip.compress(page.encode(), 6, mtime=0) if compressed else page.encode()


# Streamed, since Tornado would otherwise hold 100 MB of a request before asking us about it.
@tornado.web.stream_request_body
class _VoteHandler(tornado.web.RequestHandler):
    def initialize(self, box: _BallotBox) -> None:
        self._box = box
        self._body = b""

    def set_default_headers(self) -> None:
        for name, value in _HEADERS.items():
            self.set_header(name, value)

    def check_xsrf_cookie(self) -> None:
        """A vote needs our SameSite cookie, which another site's form does not send."""

    def prepare(self) -> None:
        self.request.connection.set_max_body_size(MAX_BODY_BYTES)  # type: ignore[union-attr]

    def data_received(self, chunk: bytes) -> None:
        self._body += chunk

    async def get(self, typed: str | None) -> None:
        # As typed from a projector, perhaps with a capital or a last slash.
        code = (typed or "").strip("/ ").lower()
        browser = self.get_cookie(COOKIE)
        obstacle, pick = await self._box.run(self._box.store.standing, code, browser or "")
        if obstacle is Outcome.NO_SUCH_ROUND:
            self._refuse(obstacle)
        elif self.request.path != f"/vote/{code}":
            self.redirect(f"/vote/{code}")
        elif pick is not None:
            self._say(f"You voted for panel {pick}", "Your vote is counted. Watch the screen.")
        elif obstacle:
            self._say(*_ANSWERS[obstacle][1:])
        else:
            await self._send_form(code, browser)

    async def post(self, code: str | None) -> None:
        if not (browser := self.get_cookie(COOKIE)):
            self.set_status(403)
            self._say(
                "Your vote was not counted",
                "Voting needs a cookie, so that each browser votes once. "
                "Allow cookies for this page, then open the link again.",
            )
            return
        form = re.fullmatch(rb"panel=([0-9]{1,4})", self._body)
        panel = int(form[1]) if form else 0
        outcome, pick = await self._box.run(self._box.store.vote, code or "", browser, panel)
        # A double tap, or a phone sending the form again, is the same vote.
        if pick == panel:
            self.redirect(f"/vote/{code}", status=303)
        else:
            self._refuse(outcome, pick)

    def write_error(self, status_code: int, **details: Any) -> None:
        if status_code < 500:
            self._say("That request was not understood", "Open the voting link again.")
        else:
            self._say(
                "The server cannot reach its votes",
                "If you were voting, that vote was not counted. Tell your teacher, and try again.",
            )

    def log_exception(self, kind: Any, error: Any, trace: Any) -> None:
        # Tornado's own message would name the student's address.
        if isinstance(error, StoreError):
            _LOG.error("%s", error)
        elif not isinstance(error, tornado.web.HTTPError):
            _LOG.error("A voting page failed", exc_info=(kind, error, trace))

    def _log(self) -> None:
        """Keep students' addresses out of the access log."""

    async def _send_form(self, code: str, browser: str | None) -> None:
        compressed = "gzip" in self.request.headers.get("Accept-Encoding", "")
        page = await self._box.run(self._box.form, code, compressed)
        if not browser:
            self.set_cookie(
                COOKIE,
                secrets.token_urlsafe(18),
                path=f"/vote/{code}",
                expires_days=365,
                httponly=True,
                samesite="Lax",
            )
        if compressed:
            self.set_header("Content-Encoding", "gzip")
        self.finish(page)

    def _refuse(self, outcome: Outcome, pick: int | None = None) -> None:
        status, heading, text = _ANSWERS[outcome]
        if outcome is Outcome.CLOSED:
            text += " Yours came too late, and was not counted."
        self.set_status(status)
        self._say(heading.format(pick=pick), text)

    def _say(self, heading: str, text: str) -> None:
        self.finish(_PAGES.get_template("page.html.j2").render(heading=heading, text=text))
