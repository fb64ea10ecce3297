"""The same work in a web page, by Aquarium and by Playwright."""

import importlib
import json
import queue
import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Protocol

from contenders import Aquarium
from timing import Stopwatch

PAGE = Path(__file__).with_name("table.html")
BROWSERS = {
    "Chromium": ["chromium", "--start-maximized", "--host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE 127.0.0.1"],
    "Firefox": ["firefox-esr", "--offline", "--profile", "{home}"],
}
FIREFOX_GREETINGS = ["datareporting.policy.dataSubmissionEnabled", "browser.preonboarding.enabled"]
events: queue.Queue[list[str]] = queue.Queue()


class Site(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(PAGE.read_bytes())

    def do_POST(self) -> None:
        events.put(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        self.send_response(204)
        self.end_headers()

    def log_message(self, format: str, *arguments: object) -> None:
        pass


@contextmanager
def serving(rows: int) -> Iterator[str]:
    with ThreadingHTTPServer(("127.0.0.1", 0), Site) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/?rows={rows}"
        server.shutdown()


class Page(Protocol):
    def click(self, role: str, name: str) -> object: ...
    def touch(self, button: str) -> object:
        """A click that reads nothing afterwards, and so leaves nothing in a cache."""

    def wait_for(self, text: str) -> object: ...


class InAquarium:
    def __init__(self, aquarium: Aquarium, command: list[str]) -> None:
        self.client = aquarium.client
        self.client.call("agent_open_app", command=command, timeout_ms=50_000)

    def click(self, role: str, name: str) -> object:
        answer = self.client.call("agent_click", target=f'{role} "{name}"')
        assert (b"Painted" if name == "Repaint" else b"[focused]") in answer, f"{answer!r} does not show the result"
        return answer

    def touch(self, button: str) -> object:
        return self.client.call("agent_click", target=f'button "{button}"', observe="none")

    def wait_for(self, text: str) -> object:
        return self.client.call("agent_wait", text=text)


class InPlaywright:
    """Its click returns once it has been sent. To see whatever came of it, a screenshot is quicker than a snapshot."""

    def __init__(self, url: str, looks: bool) -> None:
        self.looks = looks
        self.playwright = importlib.import_module("playwright.sync_api").sync_playwright().start()
        browser = self.playwright.chromium.launch(executable_path=shutil.which("chromium"))
        self.page = browser.new_page(viewport={"width": 1280, "height": 800})
        self.page.goto(url)

    def click(self, role: str, name: str) -> None:
        self.page.get_by_role(role, name=name, exact=True).click()
        if self.looks:
            self.page.screenshot()

    def touch(self, button: str) -> None:
        self.page.get_by_role("button", name=button, exact=True).click()

    def wait_for(self, text: str) -> None:
        self.page.get_by_text(text).wait_for()


def click(watch: Stopwatch, work: str, page: Page, role: str, name: str) -> None:
    watch.time(work, lambda: page.click(role, name))
    assert (got := events.get(timeout=10)) == ["click", name], f"the page got {got}, and not a click on {name}"


def work(page: Page, rows: int, rounds: int) -> Stopwatch:
    watch, untimed = Stopwatch(), Stopwatch()
    click(untimed, "", page, "button", "Repaint")
    for _ in range(rounds):
        click(watch, "Click, and see the result", page, "button", "Repaint")
    for turn in range(rounds):
        page.touch("Repaint")
        assert events.get(timeout=10) == ["click", "Repaint"]
        watch.time("Wait for a text in view", partial(page.wait_for, f"Painted {rounds + turn + 2} times"))
    for turn in range(rounds):
        # Another row each time, so that nothing is gained by remembering the last.
        click(watch, "Click the link of a far row", page, "link", f"Open {rows * 9 // 10 + turn}")
        click(untimed, "", page, "button", "Repaint")
    watch.samples["The first such click, ms"] = watch.samples["Click the link of a far row, ms"][:1]
    return watch


def in_aquarium(env: dict[str, str], browser: str, rows: int, rounds: int) -> Stopwatch:
    Path(env["HOME"], "user.js").write_text("".join(f'user_pref("{it}", false);\n' for it in FIREFOX_GREETINGS))
    aquarium = Aquarium(env)
    with serving(rows) as url:
        try:
            command = [*(word.format(home=env["HOME"]) for word in BROWSERS[browser]), url]
            return work(InAquarium(aquarium, command), rows, rounds)
        finally:
            aquarium.client.close()


def in_playwright(rows: int, rounds: int, looks: bool) -> Stopwatch:
    with serving(rows) as url:
        page = InPlaywright(url, looks)
        try:
            return work(page, rows, rounds)
        finally:
            page.playwright.stop()
