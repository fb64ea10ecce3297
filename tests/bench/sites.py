"""Real web apps on loopback: Django's admin, Python's manual, and Swagger UI in front of a small API."""

import importlib
import json
import logging
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from contenders import NODE_PEERS

MANUAL = Path("/usr/share/doc/python3/html")
USERS = 250
PASSWORD = "correct-horse-7"
PARAMETER = {"name": "sku", "in": "query", "schema": {"type": "string"}}
RESPONSES = {"200": {"description": "Found"}}
API = {
    "openapi": "3.0.0",
    "info": {"title": "Warehouse", "version": "1"},
    "paths": {
        f"/{noun}": {"get": {"summary": f"List {noun}", "parameters": [PARAMETER], "responses": RESPONSES}}
        for noun in ["bins", "carriers", "orders", "returns", "stock", "suppliers"]
    },
}
SWAGGER = """<!doctype html><meta charset="utf-8"><title>Warehouse</title><link rel="stylesheet" href="swagger-ui.css">
<div id="ui"></div><script src="swagger-ui-bundle.js"></script>
<script>SwaggerUIBundle({ dom_id: "#ui", spec: %s, validatorUrl: null })</script>"""

urlpatterns: list[object] = []


@dataclass
class Sites:
    admin: str
    database: Path
    manual: str = ""
    api: str = ""
    requests: list[str] = field(default_factory=list)


@contextmanager
def folder(path: Path, sites: Sites, pages: dict[str, str]) -> Iterator[str]:
    class Handler(SimpleHTTPRequestHandler):
        def do_GET(self) -> None:
            sites.requests.append(self.path)
            if (page := pages.get(self.path.partition("?")[0])) is None:
                return super().do_GET()
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(page.encode())

        def log_message(self, format: str, *arguments: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=str(path))) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@contextmanager
def serving(home: Path) -> Iterator[Sites]:
    database = home / "admin.sqlite"
    django = subprocess.Popen([sys.executable, "-B", __file__, database], stdout=subprocess.PIPE, text=True)
    try:
        assert django.stdout
        sites = Sites(f"http://127.0.0.1:{int(django.stdout.readline())}/admin", database)
        api = {"/": SWAGGER % json.dumps(API), "/stock": "17 in stock"}
        with folder(MANUAL, sites, {}) as sites.manual, folder(NODE_PEERS / "swagger-ui-dist", sites, api) as sites.api:
            yield sites
    finally:
        django.terminate()
        django.wait()


def serve_admin(database: str) -> None:
    """Prints its port, once it is ready."""
    django, contrib = importlib.import_module, "django.contrib"
    django("django.conf").settings.configure(
        SECRET_KEY="bench",
        ALLOWED_HOSTS=["127.0.0.1"],
        ROOT_URLCONF=__name__,
        STATIC_URL="/static/",
        LOGGING_CONFIG=None,
        DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": database}},
        INSTALLED_APPS=[
            f"{contrib}.{it}" for it in ["admin", "auth", "contenttypes", "messages", "sessions", "staticfiles"]
        ],
        MIDDLEWARE=[
            f"{contrib}.sessions.middleware.SessionMiddleware",
            f"{contrib}.auth.middleware.AuthenticationMiddleware",
            f"{contrib}.messages.middleware.MessageMiddleware",
        ],
        TEMPLATES=[
            {
                "BACKEND": "django.template.backends.django.DjangoTemplates",
                "APP_DIRS": True,
                "OPTIONS": {
                    "context_processors": [
                        "django.template.context_processors.request",
                        f"{contrib}.auth.context_processors.auth",
                        f"{contrib}.messages.context_processors.messages",
                    ]
                },
            }
        ],
    )
    app = django(f"{contrib}.staticfiles.handlers").StaticFilesHandler(
        django("django.core.wsgi").get_wsgi_application()
    )
    django("django.core.management").call_command("migrate", verbosity=0)
    user = django(f"{contrib}.auth.models").User
    user.objects.create_superuser("admin", password=PASSWORD)
    user.objects.bulk_create(user(username=f"user{it:03}", email=f"user{it:03}@example.test") for it in range(USERS))
    urlpatterns.append(django("django.urls").path("admin/", django(f"{contrib}.admin").site.urls))
    servers = django("django.core.servers.basehttp")
    server = servers.ThreadedWSGIServer(("127.0.0.1", 0), servers.WSGIRequestHandler)
    server.set_app(app)
    logging.disable()
    print(server.server_port, flush=True)
    server.serve_forever()


if __name__ == "__main__":
    serve_admin(sys.argv[1])
