"""The file of a Unix socket: who may use it, and when the daemon may replace or remove it."""

import socket
import stat
import subprocess
from pathlib import Path

from harness import CliTest


class SocketFile(CliTest):
    @property
    def path(self) -> Path:
        return self.folder / "s"

    def listen(self, *flags: str) -> subprocess.Popen[str]:
        daemon = self.start_daemon(*flags, address="unix:s")
        self.assertEqual(self.env["THICKET_ADDRESS"], "unix:s")
        self.assertIn("version", self.call("hello"))
        return daemon

    def refusal(self, *flags: str, address: str = "unix:s", status: int = 1) -> str:
        out, err = self.finish(self.launch_daemon(*flags, address=address), status)
        self.assertEqual(out, "")
        return err

    def test_the_mode_does_not_depend_on_the_umask(self) -> None:
        for umask, flags, mode in ("000", [], 0o600), ("077", ["--socket-mode=660"], 0o660):
            self.launcher = ("sh", "-c", f'umask {umask} && exec "$@"', "sh")
            daemon = self.listen(*flags)
            self.assertEqual(stat.S_IMODE(self.path.stat().st_mode), mode)
            self.stop_daemon(daemon)
            self.assertFalse(self.path.exists())

    def test_a_socket_that_a_crash_left_is_replaced(self) -> None:
        daemon = self.listen()
        daemon.kill()
        daemon.wait()
        self.assertTrue(self.path.is_socket())
        self.assertIn("is thicketd running", self.thicket("call", "hello", status=1)[1])
        self.listen()

    def test_a_running_daemon_keeps_its_socket(self) -> None:
        self.listen()
        self.assertIn("cannot listen on unix:s: another daemon", self.refusal())
        (self.folder / "s.lock").unlink()
        self.assertIn("another program is listening", self.refusal())
        self.assertIn("version", self.call("hello"))

    def test_only_one_of_several_daemons_takes_over_a_stale_socket(self) -> None:
        with socket.socket(socket.AF_UNIX) as stale:
            stale.bind(str(self.path))
        daemons = [self.launch_daemon(address="unix:s") for _ in range(6)]
        (winner,) = [daemon for daemon in daemons if daemon.stdout.readline()]
        self.thicket("call", "hello", "--address", "unix:s")
        self.stop_daemon(winner)

    def test_another_programs_socket_is_left_alone(self) -> None:
        for kind in socket.SOCK_STREAM, socket.SOCK_DGRAM:
            with socket.socket(socket.AF_UNIX, kind) as other:
                other.bind(str(self.path))
                if kind == socket.SOCK_STREAM:
                    other.listen()
                self.assertIn("another program is listening", self.refusal())
                self.path.unlink()

    def test_no_other_kind_of_file_is_removed(self) -> None:
        self.write("file", "kept")
        (self.folder / "folder").mkdir()
        (self.folder / "link").symlink_to("missing")
        for name in "file", "folder", "link":
            self.assertIn("is not a socket", self.refusal(address=f"unix:{name}"))
        self.assertEqual({path.name for path in self.folder.iterdir()}, {"file", "folder", "link"})
        self.assertEqual((self.folder / "file").read_text(), "kept")

    def test_a_file_that_has_taken_its_place_survives_the_daemon(self) -> None:
        daemon = self.listen()
        self.path.unlink()
        self.write("s", "kept")
        self.stop_daemon(daemon)
        self.assertEqual(self.path.read_text(), "kept")

    def test_the_longest_path_works_and_a_longer_one_is_not_cut(self) -> None:
        self.assertIn("at most 107 bytes", self.refusal(address="unix:" + "x" * 108, status=2))
        self.assertEqual(list(self.folder.iterdir()), [])
        self.start_daemon(address="unix:" + "x" * 107)
        self.assertTrue((self.folder / ("x" * 107)).is_socket())
        self.assertIn("version", self.call("hello"))

    def test_mistakes_are_explained(self) -> None:
        self.assertIn("its folder does not exist", self.refusal(address="unix:missing/s"))
        for address in "unix:", "unix:7411":
            self.assertIn("is no address", self.refusal(address=address, status=2))
        self.assertIn("is no address", self.refusal("--http=unix:h", status=2))
        for mode in "", "8", "1777", "-1", "u+rw":
            self.assertIn("octal", self.refusal(f"--socket-mode={mode}", status=2))
        err = self.refusal("--socket-mode=600", address="127.0.0.1:0", status=2)
        self.assertIn("needs --listen unix:PATH", err)
