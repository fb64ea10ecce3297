"""Serves the task pages on loopback, starts an episode in each, and hears its reward."""

import threading
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlsplit

# The pages may load and call nothing but this server.
POLICY = "default-src 'self' 'unsafe-inline' 'unsafe-eval' data:"
# A page asks for the next one at once, and is answered when there is one. That leaves it whatever state a failed
# episode has left it in.
FOLLOW = "fetch('/next?episode=%(number)d').then(answer => answer.text()).then(path => location.replace(path));"
START = r"""
addEventListener('load', async () => {
  const styles = [...document.querySelectorAll('style')].map(style => style.textContent).join('');
  window.loadedIcons = [...styles.matchAll(/url\((.+?)\)/g)].map(([, src]) => Object.assign(new Image(), {src}));
  await Promise.allSettled(loadedIcons.map(icon => icon.decode()));
  const tell = what => fetch('/' + what + '&episode=%(number)d', {method: 'POST'});
  const end = core.endEpisode;
  core.endEpisode = (...args) => {
    end(...args);
    tell('ended?reward=' + WOB_RAW_REWARD_GLOBAL);
  };
  Math.seedrandom(%(seed)d);
  core.EPISODE_MAX_TIME = 600000;
  core.startEpisodeReal();
  document.title = 'Episode %(number)d.';
});
"""


@dataclass
class Episode:
    task: str
    seed: int
    number: int
    reward: Future[float] = field(default_factory=Future)

    @property
    def path(self) -> str:
        return f"/miniwob/{self.task}.html?episode={self.number}"

    @property
    def title(self) -> str:
        """The page's title once the episode has started."""
        return f"Episode {self.number}."


class Pages(ThreadingHTTPServer):
    """The server of one browser, which shows one episode at a time."""

    def __init__(self, root: Path) -> None:
        super().__init__(("127.0.0.1", 0), partial(Handler, directory=str(root)))
        self.episodes: list[Episode] = []
        self.added = threading.Condition()
        self.url = f"http://127.0.0.1:{self.server_port}/"
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def show(self, task: str, seed: int) -> Episode:
        with self.added:
            self.episodes.append(Episode(task, seed, len(self.episodes)))
            self.added.notify_all()
            return self.episodes[-1]

    def after(self, number: int) -> Episode:
        with self.added:
            self.added.wait_for(lambda: len(self.episodes) > number + 1)
            return self.episodes[-1]


class Handler(SimpleHTTPRequestHandler):
    server: Pages

    def query(self) -> dict[str, str]:
        return dict(parse_qsl(urlsplit(self.path).query))

    def do_GET(self) -> None:
        path = urlsplit(self.path).path
        number = int(self.query().get("episode", -1))
        if path == "/":
            self.answer(f"<title>Waiting</title><script>{FOLLOW % {'number': -1}}</script>")
        elif path == "/next":
            self.answer(self.server.after(number).path)
        elif number >= 0:
            script = (FOLLOW + START) % {"number": number, "seed": self.server.episodes[number].seed}
            page = Path(self.translate_path(path)).read_text(encoding="utf-8")
            self.answer(f"{page}<script>{script}</script>")
        else:
            super().do_GET()

    def do_POST(self) -> None:
        reward = self.server.episodes[int(self.query()["episode"])].reward
        if not reward.done():
            reward.set_result(float(self.query()["reward"]))
        self.answer("")

    def answer(self, text: str) -> None:
        body = text.encode()
        self.send_response(200)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Content-Security-Policy", POLICY)
        self.send_header("Cache-Control", "no-store")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        pass
