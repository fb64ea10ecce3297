"""The toolkits that windows are built in, and a built window with its log."""

import json
import os
import select
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from calls import Event
from session import Session
from windows import Json, Part

BUILDERS = Path(__file__).resolve().with_name("builders")
# Where ./dev puts PyPI's Qt, which is newer than any distribution's.
NEWEST_QT = BUILDERS.parents[2] / "target/pyqt"
START_SECONDS = 50
CHROMIUM = (
    "chromium",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE 127.0.0.1, EXCLUDE localhost",
)
QUIET_FIREFOX = """user_pref("datareporting.policy.dataSubmissionEnabled", false);
user_pref("browser.preonboarding.enabled", false);
user_pref("browser.aboutwelcome.enabled", false);
"""


@dataclass(frozen=True)
class Kit:
    command: tuple[str, ...]
    # The kinds of part that it cannot make.
    lacks: frozenset[str] = frozenset({"site"})
    env: tuple[str, ...] = ()
    is_browser: bool = False
    has_tree: bool = True


def built_by(script: str, *arguments: str) -> tuple[str, ...]:
    return ("/usr/bin/python3", "-B", str(BUILDERS / script), *arguments)


# With no tree, nothing tells of what is scrolled away, of a state, or that a widget is disabled.
UNTOLD = frozenset("site scroll disabled expander ticks spin slider combo toolbar".split())
KITS = {
    "gtk3": Kit(built_by("gtk.py", "3")),
    "gtk4": Kit(built_by("gtk.py", "4"), frozenset({"site", "tree"})),
    "qt5": Kit(built_by("qt.py", "5")),
    "qt6": Kit(built_by("qt.py", "6")),
    "quick": Kit(built_by("quick.py"), frozenset({"site", "tree"})),
    "newest-qt": Kit(built_by("qt.py", "6"), env=(f"PYTHONPATH={NEWEST_QT}",)),
    "newest-quick": Kit(built_by("quick.py"), frozenset({"site", "tree"}), (f"PYTHONPATH={NEWEST_QT}",)),
    "tk": Kit(built_by("tk.py"), UNTOLD, has_tree=False),
    "chromium": Kit(CHROMIUM, frozenset(), is_browser=True),
    "firefox": Kit(("firefox-esr", "--offline"), frozenset(), is_browser=True),
}


@dataclass(frozen=True)
class Setting:
    kit: str
    scale: float = 1
    is_right_to_left: bool = False
    is_on_x11: bool = False


def serve(description: Json, log: int) -> ThreadingHTTPServer:
    """Serves the page that builds a window, and passes on what that page logs."""

    class Handler(BaseHTTPRequestHandler):
        def answer(self, body: str) -> None:
            self.send_response(200)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.end_headers()
            self.wfile.write(body.encode())

        def do_GET(self) -> None:
            self.answer((BUILDERS / "page.html").read_text().replace("DESCRIPTION", json.dumps(description)))

        def do_POST(self) -> None:
            os.write(log, self.rfile.read(int(self.headers["Content-Length"])))
            self.answer("")

        def log_message(self, format: str, *arguments: object) -> None:
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server


class Built:
    """A window in a session of its own."""

    def __init__(self, aquarium: str, setting: Setting, window: Part, keeps_trees: bool = False) -> None:
        self.session = Session(aquarium, setting.scale, keeps_trees=keeps_trees)
        self.server, self.unread = None, b""
        kit, home = KITS[setting.kit], self.session.home
        os.mkfifo(home / "log")
        self.log = os.open(home / "log", os.O_RDWR | os.O_NONBLOCK)
        description = {"window": window.for_builder(), "rtl": setting.is_right_to_left}
        (home / "window.json").write_text(json.dumps(description))
        self.command = [*kit.command]
        self.env = [*kit.env, f"HUNT_FOLDER={home}"]
        if setting.is_on_x11:
            self.env += ["GDK_BACKEND=x11", "QT_QPA_PLATFORM=xcb"]
        if setting.kit == "firefox":
            (home / "firefox").mkdir()
            (home / "firefox/user.js").write_text(QUIET_FIREFOX)
            self.command += ["--profile", str(home / "firefox")]
        if kit.is_browser:
            self.server = serve(description, self.log)
            self.command.append(f"http://127.0.0.1:{self.server.server_port}/")

    def open(self) -> None:
        self.session.ok("open_app", command=self.command, env=self.env, timeout_ms=START_SECONDS * 1000)
        while events := self.events(START_SECONDS):
            if any(what == "ready" for what, _, _ in events):
                return
        raise RuntimeError(f"the window was not built: {self.session.call('list_apps')}")

    def events(self, seconds: float = 0) -> list[Event]:
        """What has been logged since. If nothing has, it waits this long for something."""
        while select.select([self.log], [], [], seconds)[0]:
            self.unread, seconds = self.unread + os.read(self.log, 1 << 16), 0
        *lines, self.unread = self.unread.split(b"\n")
        return [tuple(json.loads(line)) for line in lines]

    def close(self) -> None:
        self.session.close()
        if self.server:
            self.server.shutdown()
            self.server.server_close()
        os.close(self.log)
