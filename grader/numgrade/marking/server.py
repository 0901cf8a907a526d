"""Serving the marking page: on loopback alone, and only below an address that nobody can guess."""

import logging
import os
import secrets
import signal
import socket
import sys
import threading
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from flask import Flask, Response, abort, g, request
from werkzeug.serving import make_server

from numgrade.course.paths import BUNDLED
from numgrade.course.templates import environment, render
from numgrade.grading.store import Store
from numgrade.marking.live_book import LiveBook
from numgrade.marking.views import pages
from numgrade.marks.decisions import FILE, as_toml
from numgrade.model.errors import UsageError
from numgrade.model.writing import write_whole

_HEADERS = {
    "Content-Security-Policy": "frame-ancestors 'none'",  # Each page states the rest of its policy itself.
    "Referrer-Policy": "no-referrer",  # The address holds the token.
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def make_app(live: LiveBook, token: str) -> Flask:
    turn = threading.Lock()
    app = Flask(__name__, static_folder=None)
    app.config.update(TRUSTED_HOSTS=["127.0.0.1", "localhost"], MAX_CONTENT_LENGTH=1 << 20)
    app.register_blueprint(pages, url_prefix="/<token>")

    @app.url_value_preprocessor
    def admit(endpoint: str | None, values: dict | None) -> None:
        """The token is not in a cookie, which a browser would also send to other ports of this machine."""
        if not secrets.compare_digest((values or {}).pop("token", "").encode(), token.encode()):
            abort(404)
        if request.method == "POST" and request.headers.get("Sec-Fetch-Site", "same-origin") != "same-origin":
            abort(403)

    @app.url_defaults
    def add_token(endpoint: str, values: dict) -> None:
        values["token"] = token

    @app.before_request
    def take_turn() -> None:
        request.get_data(parse_form_data=True)  # A slow sender must not hold up the others.
        g.has_turn = turn.acquire()
        g.live = live

    @app.teardown_request
    def end_turn(error: BaseException | None) -> None:
        if g.pop("has_turn", False):
            turn.release()

    @app.after_request
    def protect(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

    return app


@contextmanager
def serving(out: Path, port: int) -> Iterator[str]:
    """Gives the page's address, while threads serve it. With `port` 0, any free one is taken."""
    live, token = LiveBook(out), secrets.token_urlsafe(24)
    app = make_app(live, token)
    logging.getLogger("werkzeug").setLevel(logging.ERROR)  # It would print each address.
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise UsageError(
            f"Port {port} cannot be used ({error.strerror}). Give another with --port."
        ) from None
    with listener:
        server = make_server("127.0.0.1", port, app, threaded=True, fd=listener.fileno())
        threading.Thread(target=server.serve_forever, args=(0.1,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}/{token}/"
        finally:
            server.shutdown()
    live.refresh()
    if live.lost:
        print(f"These were saved on the page, and are no longer in {FILE}:", as_toml(live.lost), sep="\n")


def open_in_browser(address: str, out: Path) -> None:
    """Opens a private file that leads to `address`, since other users can read a browser's command line."""
    # With no screen, Python would start a browser for text in this terminal.
    if sys.stdout.isatty() and (
        sys.platform == "darwin" or {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys()
    ):
        file = Store(out.resolve()).private / "marking.html"
        write_whole(file, render(environment(BUNDLED, {}), "marking/open.html.j2", address=address).encode())
        webbrowser.open(file.as_uri())


def wait_until_stopped() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        threading.Event().wait()
