"""Debian's Firefox, driven over WebDriver BiDi. Playwright needs a build of its own, or commands that this lacks."""

import base64
import itertools
import json
import subprocess
import time
from contextlib import closing, contextmanager

import websocket

PREFERENCES = {
    "layout.css.prefers-color-scheme.content-override": 0,  # Dark.
    # Firefox otherwise calls its maker's servers as it starts. Without names, it reaches none.
    "network.dns.disabled": True,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
}


class FirefoxPage:
    """The few methods of Playwright's page that the tests of both browsers use."""

    def __init__(self, socket):
        self._socket, self._ids = socket, itertools.count()
        self._send("session.new", capabilities={})
        self._context = self._send("browsingContext.create", type="tab")["context"]

    def goto(self, url):
        self._send("browsingContext.navigate", context=self._context, url=url, wait="complete")

    def set_viewport_size(self, size):
        self._send("browsingContext.setViewport", context=self._context, viewport=size)

    def evaluate(self, expression):
        options = {"target": {"context": self._context}, "awaitPromise": False, "userActivation": True}
        reply = self._send("script.evaluate", expression=f"JSON.stringify(({expression}) ?? null)", **options)
        assert reply["type"] == "success", reply
        return json.loads(reply["result"]["value"])

    def wait_for_function(self, expression):
        for _ in range(300):
            time.sleep(0.1)
            if self.evaluate(expression):
                return
        raise TimeoutError(expression)

    def type(self, text):
        keys = [
            {"type": kind, "value": key.replace("\n", "\ue007")}
            for key in text
            for kind in ("keyDown", "keyUp")
        ]
        self._send(
            "input.performActions",
            context=self._context,
            actions=[{"type": "key", "id": "k", "actions": keys}],
        )

    def go_back(self):
        self._send("browsingContext.traverseHistory", context=self._context, delta=-1)

    def pdf(self):
        return base64.b64decode(
            self._send("browsingContext.print", context=self._context, shrinkToFit=False)["data"]
        )

    def _send(self, method, **params):
        self._socket.send(json.dumps({"id": next(self._ids), "method": method, "params": params}))
        reply = json.loads(self._socket.recv())
        assert reply["type"] == "success", reply
        return reply["result"]


@contextmanager
def firefox_page(executable, profile):
    lines = [f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in PREFERENCES.items()]
    (profile / "user.js").write_text("".join(lines))
    command = [executable, "--headless", "--profile", profile, "--remote-debugging-port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            address = next(line for line in process.stderr if "BiDi listening" in line).split()[-1]
            with closing(
                websocket.create_connection(f"{address}/session", 120, suppress_origin=True)
            ) as socket:
                yield FirefoxPage(socket)
        finally:
            process.terminate()
