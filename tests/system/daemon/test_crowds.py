"""Many clients at once."""

import resource
import subprocess

from harness import SENTRY
from wire import DaemonTest, request

MIB = 1 << 20


class Crowds(DaemonTest):
    def test_5000_connections_are_held(self):
        _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
        self.serve()
        peers = [self.connect() for _ in range(4999)]
        for peer in peers:
            peer.send(request(1, "world.tick", world="w", dt=0.01))
        numbers = sorted(peer.receive()[3]["seq"] for peer in peers)
        self.assertEqual(numbers, list(range(1, 5000)))
        self.assertEqual(self.stat("connections"), 5000)
        for peer in peers:
            peer.socket.close()
        self.wait_until(lambda: self.stat("connections") == 1)

    def test_the_limits_on_connections_fit_the_limit_on_open_files(self):
        self.launcher = ("sh", "-c", 'ulimit -n 144 && exec "$@"', "sh")
        self.start_daemon(stderr=subprocess.DEVNULL)
        limits = self.call("hello")["limits"]
        self.assertEqual((limits["connections"], limits["pending_connections"]), (69, 11))

    def test_the_largest_of_too_many_unfinished_messages_is_refused(self):
        self.serve("--max-buffered-mebibytes", 3)
        large, small = self.connect(), self.connect()
        before = self.stat("bytes_in")
        large.send(request(1, "brain.load", name="c", source=" " * 2 * MIB)[:-1])
        self.wait_until(lambda: self.stat("bytes_in") > before + 2 * MIB)
        small.call("brain.load", name="c", source=SENTRY + " " * (3 * MIB // 2))
        self.assert_dismissed(large, "limit", "buffered_mebibytes (3)")

    def test_load_with_storage_compiles_and_reports(self):
        """Under the thread sanitizer, a race makes the daemon's exit status fail this."""
        self.serve("--threads", 4, storage=("--data", "data"))
        shape = ("--connections", 8, "--worlds", 4, "--agents", 200, "--rate", 0, "--ticks", 40)
        load = self.spawn("thicket", "load", *shape, "--quiet")
        own_ticks = 0
        while load.poll() is None:
            self.peer.call("world.list")
            self.peer.call("brain.load", name="c", source=f"{SENTRY}# {own_ticks}")
            own_ticks = self.peer.tick()["seq"]
        self.finish(load)
        self.assertEqual(self.stat("ticks"), 8 * 4 * 40 + own_ticks)
        self.stop_daemon(self.daemon)
