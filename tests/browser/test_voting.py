"""A teacher and several students play a round, across a crash of the server."""

import os
import re
from contextlib import ExitStack, suppress
from urllib.parse import urlsplit

import psutil
from driver import Dashboard
from playwright.sync_api import expect
from serving import served, served_class, watched_page

from explorer.voting.store import PATH_VARIABLE, RoundStore
from stan_free_models import lineups

PHONE, LAPTOP = (360, 640), (1366, 768)


def open_lineup(page, url):
    app = Dashboard(page)
    page.goto(url)
    page.get_by_role("tab", name="Lineups").click()
    expect(page.locator(".stx-lineup-panel")).to_have_count(20)
    return app


def tap(student, panel):
    student.get_by_role("radio", name=f"Panel {panel}", exact=True).click()
    student.get_by_role("button", name="Vote").click()
    expect(student.get_by_role("heading")).to_have_text(f"You voted for panel {panel}")


def crash(server):
    process = psutil.Process(server.process.pid)
    for each in (process, *process.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            each.kill()


def test_a_class_plays_a_round_and_its_votes_outlive_the_server(browser, tmp_path):
    store = RoundStore(tmp_path / "rounds.sqlite3")
    env = os.environ | {PATH_VARIABLE: str(store.path), "TMPDIR": str(tmp_path)}
    with ExitStack() as pages:
        phone, laptop, *others = (
            pages.enter_context(watched_page(browser, *size))
            for size in (PHONE, LAPTOP, PHONE, PHONE)
        )
        with served_class(4, env=env) as server:
            teachers_link = re.search(r"http://\S+", server.process.stdout.readline()).group()
            with watched_page(browser) as page:
                app = open_lineup(page, teachers_link)
                tally = page.locator(".stx-round-tally b")
                app.button("Class vote").click()
                app.button("Open voting").click()
                link = page.locator(".stx-vote-link").get_attribute("href")
                [target] = store.round(1).targets

                phone.goto(link)
                assert phone.evaluate("document.documentElement.scrollWidth") == PHONE[0]
                expect(phone.get_by_role("radio").last).to_be_in_viewport(ratio=1)
                tap(phone, target)
                expect(tally).to_have_text("1 vote")
                laptop.goto(link)
                for key in ("Tab", "Space", *["ArrowRight"] * (target % 20), "Enter"):
                    laptop.keyboard.press(key)
                expect(laptop.get_by_role("heading")).to_contain_text(f"panel {target % 20 + 1}")
                for student in others:
                    student.goto(link)
                    tap(student, target)
                expect(tally).to_have_text("4 votes")
                expect(page.locator(".stx-target, .stx-lineup-bar")).to_have_count(0)
                # The voting link is no way into the dashboard.
                assert phone.request.get(link.split("vote/")[0]).status == 403

                app.button("Close voting and reveal").click()
                expect(page.locator(".stx-target")).to_have_text(f"{target} ★ Target3 picks")
                with page.expect_download() as download:
                    app.button("Download the picks").click()
                download.value.save_as(tmp_path / "picks.csv")
                [read] = lineups.read_picks(tmp_path / "picks.csv").p_values().itertuples()
                assert (read.targets, read.hits, read.evaluations) == (str(target), 3, 4)
                outcome = page.locator(".stx-round .stx-lineup-outcome")
                expect(outcome).to_contain_text(f"p = {read.p_value:.3g}")
                page.wait_for_selector(".stx-round .bokeh-view[data-paints]")

                app.button("Open for another class").click()
                expect(tally).to_have_text("0 votes")
                link = page.locator(".stx-vote-link").get_attribute("href")
            phone.goto(link)
            tap(phone, 1)
            laptop.goto(link)
            crash(server)

        again = ("--port", urlsplit(link).port, "--no-browser")
        with served(*again, command=("-m", "explorer.cli"), env=env):
            phone.reload()
            expect(phone.get_by_role("heading")).to_have_text("You voted for panel 1")
            tap(laptop, 2)
    assert [each.votes for each in store.rounds()] == [2, 4]
