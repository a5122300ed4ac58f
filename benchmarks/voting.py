"""A class that all votes in the same instant, on the real server over loopback.

Each voter fetches the form, votes, and fetches the confirmation. The baseline commits as many
single rows to a bare SQLite table on the same disk, which is the least that a kept vote can cost.
"""

import asyncio
import os
import sqlite3
import sys
import tempfile
import time
from contextlib import closing, suppress
from pathlib import Path
from urllib.parse import urljoin

import numpy as np
import pandas as pd
import psutil
from tornado.httpclient import AsyncHTTPClient

from explorer.plots.lineup_svg import panel_svgs
from explorer.voting.rounds import Round
from explorer.voting.store import PATH_VARIABLE, RoundStore
from stan_free_models import lineups

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "browser"))

from serving import served_class

CLASS_SIZES = (100, 500)
POINTS = 200


async def vote_together(link, picks):
    """Each voter's seconds, and the bytes of the form."""
    patience = {"connect_timeout": 120, "request_timeout": 120}
    client = AsyncHTTPClient(force_instance=True, max_clients=len(picks), defaults=patience)
    start = time.perf_counter()

    async def vote(panel):
        form = await client.fetch(link)
        cookie = {"Cookie": form.headers["Set-Cookie"].split(";")[0]}
        answer = await client.fetch(
            link,
            method="POST",
            body=f"panel={panel}",
            headers=cookie,
            follow_redirects=False,
            raise_error=False,
        )
        assert answer.code == 303, answer.code
        await client.fetch(link, headers=cookie)
        return time.perf_counter() - start, int(form.headers["Content-Length"])

    with closing(client):
        return np.array(await asyncio.gather(*map(vote, picks))).T


def bare_commits(path, picks):
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        db.execute("CREATE TABLE votes (panel)")
        start = time.perf_counter()
        for panel in picks:
            db.execute("INSERT INTO votes VALUES (?)", (panel,))
        return time.perf_counter() - start


def settle(server):
    """Wait until the spare kernel has started, so that it takes no core from the votes."""
    while True:
        with suppress(psutil.NoSuchProcess):
            if (children := server.children()) and all(p.cpu_percent(1) < 5 for p in children):
                return
        time.sleep(0.2)


def measure(options, sizes=CLASS_SIZES):
    rng = np.random.default_rng(options.seed)
    table = pd.DataFrame(rng.normal(size=(POINTS, 2)), columns=["x", "y"])
    lineup = lineups.make(table, x="x", y="y", random_seed=options.seed)
    like = Round(lineup.plot, "", lineup.answer, lineup.targets, (0,) * lineup.panels)
    rows = {}
    with tempfile.TemporaryDirectory() as folder:
        store = RoundStore(Path(folder) / "rounds.sqlite3")
        with served_class(1, env=os.environ | {PATH_VARIABLE: str(store.path)}) as server:
            process = psutil.Process(server.process.pid)
            settle(process)
            for size in sizes:
                opened = store.open(like, panel_svgs(lineup))
                picks = rng.integers(1, lineup.panels + 1, size).tolist()
                children, memory = len(process.children()), process.memory_info().rss
                link = urljoin(server.url, f"/vote/{opened.code}")
                seconds, form_bytes = asyncio.run(vote_together(link, picks))
                cast = np.bincount(picks, minlength=lineup.panels + 1)[1:]
                baseline = bare_commits(Path(folder) / f"bare{size}.sqlite3", picks)
                rows[f"{size} voters"] = {
                    "votes lost": np.abs(cast - store.reveal(opened.number).counts).sum(),
                    "median s": np.median(seconds),
                    "last voter s": seconds.max(),
                    "bare commits s": baseline,
                    "times the baseline": seconds.max() / baseline,
                    "form kB": form_bytes[0] / 1000,
                    "new processes": len(process.children()) - children,
                    "added MB": (process.memory_info().rss - memory) / 1e6,
                }
    return pd.DataFrame.from_dict(rows, orient="index")
