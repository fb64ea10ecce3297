"""A server with a session in it, and a real Chromium on the X display that the caller has started."""

import json
import os
import re
import select
import shutil
import signal
import socket
import subprocess
import tempfile
import threading
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

PROGRAM = os.environ["AQUARIUM_PROGRAM"]
FORM = Path(__file__).parents[1] / "apps/gtk3_form.py"
expect.set_options(timeout=20_000)


class Site:
    def __init__(self, log):
        self.log, self.port = log, 0
        self.serve("first")

    def serve(self, token, *flags):
        env = {**os.environ, "AQUARIUM_VIEWER_TOKEN": token}
        command = [PROGRAM, "serve", "--listen", f"127.0.0.1:{self.port}", *flags]
        self.server = subprocess.Popen(command, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        self.port = int(re.search(r":(\d+)/", next(line for line in self.server.stdout if "MCP:" in line))[1])

    def stop_serving(self):
        self.server.terminate()
        self.server.communicate()

    def begin(self, *words, session="work"):
        command = [PROGRAM, "--output", "json", "--session", session, *words]
        return subprocess.Popen(command, stdout=subprocess.PIPE, text=True)

    def end(self, call):
        return json.loads(call.communicate()[0])

    def ok(self, *words, session="work"):
        answer = self.end(self.begin(*words, session=session))
        assert answer["ok"], answer
        return answer["data"]

    def open_form(self):
        self.ok("open", "--env", f"FORM_LOG={self.log}", "--", "/usr/bin/python3", str(FORM))

    def got(self, event):
        entries = [json.loads(line) for line in self.log.read_text().splitlines()]
        return [value for name, value in entries if name == event]

    def notes_are(self, text):
        self.ok("wait", "Notes", "--equals", text, "--timeout-ms", "15000")
        assert self.got("notes")[-1] == text

    def view(self, page, origin=None, session="work"):
        page.goto(f"{origin or f'http://127.0.0.1:{self.port}'}/#key=first&session={session}")
        expect(page.get_by_role("button", name="Stop")).to_be_enabled()

    def place_of(self, page, target):
        """Where the page shows the middle of one of the session's elements."""
        bounds, frame = self.ok("wait", target)["element"]["bounds"], page.locator("#frame").bounding_box()
        x, y = bounds["x"] + bounds["width"] / 2, bounds["y"] + bounds["height"] / 2
        return frame["x"] + x * frame["width"] / 1280, frame["y"] + y * frame["width"] / 1280


class Proxy:
    """It can end TLS, and can go silent with its connections left open."""

    def __init__(self, port, tls=None):
        self.listener, self.is_passing = socket.create_server(("127.0.0.1", 0)), threading.Event()
        self.origin = f"{'https' if tls else 'http'}://localhost:{self.listener.getsockname()[1]}"
        self.is_passing.set()
        threading.Thread(target=self.accept, args=(port, tls), daemon=True).start()

    def accept(self, port, tls):
        while True:
            threading.Thread(target=self.relay, args=(self.listener.accept()[0], port, tls), daemon=True).start()

    def relay(self, browser, port, tls):
        try:
            browser = tls.wrap_socket(browser, server_side=True) if tls else browser
            with browser, socket.create_connection(("127.0.0.1", port)) as server:
                self.carry(browser, server)
        except OSError:
            pass

    def carry(self, browser, server):
        while True:
            for source in select.select([browser, server], [], [])[0]:
                data = source.recv(1 << 16)
                self.is_passing.wait()
                if not data:
                    return
                (server if source is browser else browser).sendall(data)


@pytest.fixture
def site(tmp_path, monkeypatch):
    with tempfile.TemporaryDirectory(dir="/tmp", ignore_cleanup_errors=True) as runtime:
        monkeypatch.setenv("XDG_RUNTIME_DIR", runtime)
        site = Site(tmp_path / "form.log")
        site.log.touch()
        site.ok("start", "--headless")
        yield site
        for session in site.ok("status")["sessions"]:
            daemon = os.pidfd_open(site.ok("status", session=session)["pid"])
            signal.pidfd_send_signal(daemon, signal.SIGTERM)
            select.select([daemon], [], [], 20)
        site.stop_serving()


@pytest.fixture
def proxy(site):
    return lambda tls=None: Proxy(site.port, tls)


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        flags = ["--host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE 127.0.0.1 , EXCLUDE localhost"]
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), headless=False, args=flags)


@pytest.fixture
def new_page(browser):
    contexts, faults = [], []

    def new_page(**options):
        contexts.append(browser.new_context(**{"viewport": {"width": 1280, "height": 880}, **options}))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda fault: faults.append(fault))
        return page

    yield new_page
    for context in contexts:
        context.close()
    assert faults == []
