"""The HTTP port: who is served, and what."""

import base64
import http.client
import re
import resource
import select
import socket
from contextlib import suppress

from access_harness import TOKEN, WITH_TLS, WITH_TOKEN
from harness import PATIENCE, ROOT
from http_harness import HttpTest

PATHS = "/", "/main.js", "/healthz", "/metrics", "/api/worlds"


class Serving(HttpTest):
    def test_every_file_of_the_page_is_built_in_and_held_to_itself(self):
        self.serve_http()
        files = [f for f in (ROOT / "server/http/page").iterdir() if f.name != "tsconfig.json"]
        self.assertTrue(files)
        for file in files:
            response = self.request("/" + file.name)
            self.assertEqual(response.text, file.read_text("utf-8"))
            policy = response.headers["Content-Security-Policy"]
            self.assertIn("default-src 'none'", policy)
            self.assertNotRegex(policy, r"unsafe|\*|:")
        for path in "/tsconfig.json", "/../http.c", "/api/", "/api/frames":
            self.assertEqual(self.request(path).status, 404, path)

    def test_health(self):
        self.serve_http()
        response = self.request("/healthz")
        self.assertEqual((response.status, response.text), (200, "ok\n"))
        self.assertEqual(self.request("/healthz", "HEAD").status, 200)

    def test_health_follows_storage(self):
        self.start_game()
        limit = resource.prlimit(self.daemon.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(self.daemon.pid, resource.RLIMIT_FSIZE, (8192, limit[1]))
        self.assert_fails("storage", "", "world.tick", world="w", dt=1)
        response = self.request("/healthz")
        self.assertEqual((response.status, response.text), (503, "storage is failing\n"))
        resource.prlimit(self.daemon.pid, resource.RLIMIT_FSIZE, limit)
        self.play(1)
        self.assertEqual(self.request("/healthz").status, 200)

    def test_it_is_read_only(self):
        self.serve_http()
        for method in "POST", "PUT", "DELETE", "OPTIONS":
            response = self.request("/api/worlds", method)
            self.assertEqual((response.status, response.headers["Allow"]), (405, "GET, HEAD"))

    def test_bad_questions_are_named(self):
        self.start_game()
        for query, status, text in (
            ("frame", 400, "`world` is missing"),
            ("frame?world=w%00", 404, "no world"),
            ("frame?world=w&tick=-1", 400, "`tick` must be a whole number"),
            ("frame?world=w&tick=", 400, "`tick` must be a whole number"),
            (f"frame?world=w&agent={2**64}", 400, "`agent` must be a whole number"),
            ("range?world=w", 400, "`agent` is missing"),
        ):
            response = self.request("/api/" + query)
            self.assertEqual(response.status, status, query)
            self.assertIn(text, response.text)

    def test_an_open_connection_does_not_delay_the_end(self):
        self.serve_http()
        with socket.create_connection(("127.0.0.1", self.port)) as idle:
            idle.sendall(b"GET / HTTP/1.1\r\n")
            self.assertEqual(self.request("/healthz").status, 200)
            self.stop_daemon(self.daemon)


class Ports(HttpTest):
    def hold(self, port):
        holder = socket.create_server(("127.0.0.1", port))
        self.addCleanup(holder.close)
        return holder.getsockname()[1]

    def refusal(self, *flags, status):
        out, err = self.finish(self.launch_daemon(*flags, http=None), status)
        self.assertEqual(out, "")
        return err

    def test_a_port_that_was_asked_for_must_be_free(self):
        address = f"127.0.0.1:{self.hold(0)}"
        self.assertIn(f"cannot serve HTTP on {address}", self.refusal("--http", address, status=1))

    def test_a_second_daemon_moves_off_the_default_port(self):
        try:
            self.hold(7412)
        except OSError:
            self.skipTest("another program has the default port")
        self.start_logging_daemon(http=None)
        self.find_url()
        self.assertIn("127.0.0.1:7412 is taken", self.log())
        self.assertEqual(self.request("/healthz").status, 200)

    def test_any_but_loopback_needs_a_token_and_tls(self):
        # Past this check the run would end at the missing plugin, before anything listens.
        open_to_all = ("--plugin=none", "--http=0.0.0.0:0")
        for flags in (), WITH_TOKEN, WITH_TLS:
            self.assertIn(
                "--http: 0.0.0.0:0 is not a loop", self.refusal(*open_to_all, *flags, status=2)
            )
        warned = self.refusal(*open_to_all, "--trusted-network", status=1)
        self.assertIn("whoever can reach the port is served", warned)


class Access(HttpTest):
    def assert_status(self, status, **options):
        for path in PATHS:
            self.assertEqual(self.request(path, **options).status, status, (path, options))

    def test_a_foreign_host_is_refused(self):
        self.serve_http("--http-host", "ai.test")
        for host in "localhost", "localhost:80", "127.0.0.1:1", "[::1]:7412", "AI.test:8":
            self.assert_status(200, Host=host)
        for host in "other.test", "localhost.other.test", "ai.test.other.test", "192.0.2.1", "":
            self.assert_status(403, Host=host)
        for host in "[", "localhost:1@other.test", "x" * 1000:
            self.assert_status(403, Host=host)

    def test_other_sites_are_refused_but_may_link(self):
        self.serve_http()
        self.assert_status(200, Origin=self.url.rstrip("/"))
        for origin in "http://other.test", "null", "http://127.0.0.1:1":
            self.assert_status(403, Origin=origin)
        self.assert_status(403, Sec_Fetch_Site="cross-site", Sec_Fetch_Dest="image")
        self.assert_status(200, Sec_Fetch_Site="cross-site", Sec_Fetch_Dest="document")

    def test_the_token_is_a_bearer_token_or_a_password(self):
        self.serve_http(*WITH_TOKEN)
        self.assert_status(401)
        self.assertRegex(self.request("/").headers["WWW-Authenticate"], "^Basic ")
        for token, status in (TOKEN, 200), (TOKEN[:-1], 401), ("", 401):
            password = base64.b64encode(f"anybody:{token}".encode()).decode()
            self.assert_status(status, Authorization=f"Bearer {token}")
            self.assert_status(status, Authorization=f"Basic {password}")

    def open_silently(self, host):
        link = socket.create_connection(("127.0.0.1", self.port), PATIENCE, (host, 0))
        self.addCleanup(link.close)
        return link

    def test_one_host_without_the_token_cannot_fill_the_port(self):
        self.serve_http(*WITH_TOKEN, "--max-http-connections=8", "--max-hello-seconds=1000")
        flood = [self.open_silently("127.0.0.2") for _ in range(20)]
        self.assertEqual(flood[-1].recv(1), b"")
        self.assertEqual(self.request("/healthz", Authorization=f"Bearer {TOKEN}").status, 200)

    def test_only_the_token_lets_a_connection_idle(self):
        self.serve_http(*WITH_TOKEN, "--max-hello-seconds=2")
        known = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)
        self.addCleanup(known.close)
        for _ in range(2):
            known.request("GET", "/healthz", headers={"Authorization": f"Bearer {TOKEN}"})
            self.assertEqual(known.getresponse().read(), b"ok\n")
            stranger = self.open_silently("127.0.0.2")
            stranger.settimeout(25)  # short of the idle time that the token gives
            self.assertEqual(stranger.recv(1), b"")

    def assert_is_closed_despite_a_trickle(self, opening):
        stranger = self.open_silently("127.0.0.1")
        stranger.sendall(opening)
        with suppress(ConnectionError):
            for _ in range(PATIENCE * 10):
                stranger.sendall(b"x")
                if select.select([stranger], [], [], 0.1)[0] and not stranger.recv(4096):
                    return
            self.fail("the connection is still open")

    def test_a_trickle_does_not_put_off_the_token(self):
        self.serve_http(*WITH_TOKEN, "--max-hello-seconds=1")
        self.assert_is_closed_despite_a_trickle(b"GET / HTTP/1.1\r\nUser-Agent: ")

    def test_a_trickle_does_not_put_off_the_handshake(self):
        self.make_certificate()
        self.serve_http(*WITH_TLS, "--max-hello-seconds=1")
        self.assert_is_closed_despite_a_trickle(b"\x16\x03\x01\x20\x00")  # a record of 8 KiB

    def test_a_refusal_is_logged_without_what_was_sent(self):
        self.serve_http(*WITH_TOKEN, "--log-level=debug")
        self.request("/", Authorization="Bearer nearly-right")
        self.assertIn("debug: refused a request (HTTP): this daemon needs its token", self.log())
        self.assertNotIn("nearly-right", self.log())

    def test_a_certificate_makes_it_https_under_its_names(self):
        self.make_certificate(hosts="DNS:ai.test,IP:127.0.0.1")
        self.serve_http(*WITH_TLS)
        self.assertTrue(re.match("https://", self.url))
        self.assert_status(200, tls=self.client_context(), Host="ai.test")
        self.assert_status(403, tls=self.client_context(), Host="other.test")
        with self.assertRaises(OSError):
            self.request("/healthz")
