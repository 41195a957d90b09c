import contextlib
import os
import pty
import re
import shutil
import signal
import termios
from pathlib import Path

from harness import BIN, CliTest

COMMAND = re.compile(r"agent (\d+) (start|cancel) #(\d+) (\w+)")


def children(process):
    """The ids of the processes that `process` has started."""
    found = []
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            if stat.read_text().rsplit(")", 1)[1].split()[1] == str(process.pid):
                found.append(stat.parent.name)
    return found


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()[0] != "Z"
    except OSError:
        return False


def echoes(terminal):
    return termios.tcgetattr(terminal)[3] & termios.ECHO


class Story(CliTest):
    def test_piped_output_is_plain_and_ends_by_itself(self):
        out, err = self.thicket("demo")
        self.assertEqual(err, "")
        self.assertNotIn("\x1b", out)
        self.assertRegex(out.splitlines()[-1], r"^played 1200 ticks: [1-9]\d* starts, [1-9]\d* can")

    def test_the_seed_decides_the_game(self):
        first, again, other = (self.thicket("demo", "--seed", seed)[0] for seed in (5, 5, 6))
        self.assertEqual(first, again)
        self.assertNotEqual(first, other)

    def test_with_the_debugger_it_says_how_to_reach_its_daemon(self):
        self.env["TMPDIR"] = str(self.folder)
        demo = self.spawn("thicket", "demo", "guards", "--debug", "--ticks", 1)
        self.assertIn("http://", demo.stdout.readline())
        advice = re.search(r"inspect (\w+) ID`, add --address (\S+)$", demo.stdout.readline())
        self.assertTrue(any(line.startswith("played") for line in demo.stdout))
        out, _ = self.thicket("inspect", advice[1], 1, "--address", advice[2])
        self.assertIn("agent 1 at ", out)
        demo.terminate()
        self.finish(demo)

    def test_both_sides_have_their_successes(self):
        out, _ = self.thicket("demo", "guards", "--ticks", 4000)
        for news in (
            r'guard \d+ shouts "Halt!"',
            r'guard \d+ shouts "Stop, thief!"',
            r"raider \d+ falls",
            r'(?s)guard (\d+) shouts "I\'m hurt!".*guard \1 is healed',
            r"(?s)raider (\d+) takes gold.*raider \1 escapes with gold",
        ):
            self.assertRegex(out, news)
        self.assertIn(f"stolen {out.count('escapes with gold')} ", out)

    def test_the_trace_cancels_only_what_it_started_and_the_gone_stay_silent(self):
        out, _ = self.thicket("demo", "--ticks", 4000, "--trace")
        started, gone, actions = {}, set(), set()
        for line in out.splitlines():
            if departure := re.search(r"(\d+) (falls|escapes)", line):
                gone.add(departure[1])
            elif command := COMMAND.search(line):
                agent, verb, ticket, action = command.groups()
                self.assertNotIn(agent, gone, line)
                if verb == "start":
                    self.assertNotIn(ticket, started, line)
                    started[ticket] = agent, action
                    actions.add(action)
                else:
                    self.assertEqual(started.pop(ticket), (agent, action), line)
        declared = {"move_to", "chase", "strike", "look_around", "drink", "steal", "escape"}
        self.assertEqual(actions, declared)
        self.assertIn(f"{out.count(' cancel #')} cancels", out.splitlines()[-1])


class Daemon(CliTest):
    def start_endless_demo(self):
        demo = self.spawn("thicket", "demo", "--ticks", 10**12)
        demo.stdout.readline()
        (daemon,) = children(demo)
        return demo, daemon

    def test_ctrl_c_restores_the_terminal_and_stops_the_daemon(self):
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        demo = self.spawn("thicket", "demo", stdout=terminal)
        os.close(terminal)
        shown = b""
        while b"tick 3:" not in shown:
            shown += os.read(screen, 65536)
        (daemon,) = children(demo)
        self.assertFalse(echoes(screen))
        demo.send_signal(signal.SIGINT)
        with contextlib.suppress(OSError):  # how a terminal says that its last user has gone
            while chunk := os.read(screen, 65536):
                shown += chunk
        self.finish(demo)
        self.assertTrue(echoes(screen))
        self.assertTrue(shown.startswith(b"\x1b[?1049h\x1b[?25l"))
        self.assertIn(b"Guards and raiders", shown)
        self.assertRegex(shown, rb"\x1b\[\?25h\x1b\[\?1049lplayed \d+ ticks.*\n$")
        self.assertFalse(is_running(daemon))

    def test_the_daemon_ends_even_if_the_demo_is_killed(self):
        demo, daemon = self.start_endless_demo()
        self.assertTrue(is_running(daemon))
        demo.kill()
        self.wait_until(lambda: not is_running(daemon))

    def test_a_closed_pipe_ends_both(self):
        demo, daemon = self.start_endless_demo()
        demo.stdout.close()
        self.finish(demo)
        self.assertFalse(is_running(daemon))

    def test_losing_the_daemon_is_an_error(self):
        demo, daemon = self.start_endless_demo()
        os.kill(int(daemon), signal.SIGKILL)
        self.assertIn("thicketd ended: Killed", self.finish(demo, status=1)[1])

    def test_the_daemon_is_found_beside_the_command_or_on_path(self):
        alone = shutil.copy(BIN / "thicket", self.folder)
        self.finish(self.spawn(alone, "demo", "--ticks", 1))
        self.env["PATH"] = str(self.folder)
        self.finish(self.spawn(BIN / "thicket", "demo", "--ticks", 1))
        _, err = self.finish(self.spawn(alone, "demo", "--ticks", 1), status=1)
        self.assertIn("cannot run thicketd", err)
