"""A daemon with an HTTP port, and a small game whose every tick is known."""

import base64
import http.client
import json
import re
import struct
import urllib.parse

from access_harness import AccessTest
from harness import PATIENCE

SENTRY = """\
field hp: int = 100
action flee(speed: float)
action patrol
action panic
event shout(hp: int)

tree sentry {
  reactive_selector {
    when(hp < 0) { panic }
    when(hp < 25) { shout(hp)  flee(1.5) }
    patrol
  }
}
"""

SUCCESS, FAILURE, RUNNING, ERROR, INTERRUPTED = range(5)
STORED = ("--data", "data")


def hp_at(tick):
    """Agent 1 is hurt in ticks 10 to 14 of every 50."""
    return 10 + tick % 5 if 10 <= tick % 50 < 15 else 100 + tick


def column(text, element):
    return [number for (number,) in struct.iter_unpack(f"<{element}", base64.b64decode(text))]


class HttpTest(AccessTest):
    def serve_http(self, *flags, storage=STORED):
        self.start_logging_daemon(*flags, storage=storage, http="127.0.0.1:0")
        self.find_url()

    def find_url(self):
        (self.url,) = re.findall(r"the debugger is at (\S+)", self.log())
        self.port = urllib.parse.urlsplit(self.url).port

    def start_game(self, *flags, storage=STORED, source=SENTRY, world="w"):
        self.serve_http(*flags, storage=storage)
        self.peer = self.connect()
        self.peer.call("brain.load", name="b", source=source)
        self.peer.call("world.create", world=world, brain="b")
        self.ticks = 0

    def play(self, count):
        """Returns the replies."""
        replies = []
        for _ in range(count):
            self.ticks += 1
            rows = [{"id": 1, "hp": hp_at(self.ticks), "pos": [self.ticks, 2]}]
            if self.ticks == 1:
                rows.append({"id": [1, 2], "tree": "sentry"})
            replies.append(self.peer.tick(update=rows))
        return replies

    def request(self, path, method="GET", body=None, tls=None, **headers):
        """Returns the response, with its `text`."""
        if tls:
            link = http.client.HTTPSConnection(
                "127.0.0.1", self.port, timeout=PATIENCE, context=tls
            )
        else:
            link = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)
        try:
            link.request(method, path, body, {k.replace("_", "-"): v for k, v in headers.items()})
            response = link.getresponse()
            response.text = response.read().decode()
            return response
        finally:
            link.close()

    def ask(self, topic, world="w", **arguments):
        query = urllib.parse.urlencode({"world": world, **arguments})
        response = self.request(f"/api/{topic}?{query}")
        self.assertEqual(response.status, 200, response.text)
        return json.loads(response.text)
