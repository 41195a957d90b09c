import json
import subprocess

from harness import SENTRY, CliTest

NAME = 'a"\\\n\x1b{é'


class Log(CliTest):
    def log_of(self, *flags):
        """What a daemon logs that warns, loads a brain, refuses a request and stops."""
        self.write("token", "short")
        (self.folder / "token").chmod(0o600)
        self.env["THICKET_TOKEN_FILE"] = "token"
        daemon = self.start_daemon("--token-file=token", *flags, stderr=subprocess.PIPE)
        self.call("brain.load", name=NAME, source=SENTRY)
        self.call("world.drop", world="w", status=1)
        daemon.terminate()
        return self.finish(daemon)[1].splitlines()

    def test_a_level_includes_the_graver_ones(self):
        levels = ["error:", "warning:", "info:", "debug:"]
        for count, level in enumerate(levels, 1):
            lines = self.log_of("--log-level", level[:-1])
            self.assertEqual({line.split()[1] for line in lines}, set(levels[1:count]))
        self.assertEqual({line.split()[1] for line in self.log_of()}, {"warning:", "info:"})

    def test_json_says_the_same_as_text(self):
        text = self.log_of("--log-level", "debug")
        entries = [json.loads(e) for e in self.log_of("--log-level=debug", "--log-format=json")]
        self.assertEqual(
            [f"{entry['level']}: {entry['message']}" for entry in entries],
            [line.split(" ", 1)[1] for line in text],
        )
        self.assertIn('a"\\\\x0a\\x1b{é', "".join(text))
        for entry in entries:
            self.assertRegex(entry["time"], r"^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ$")

    def test_a_failure_to_start_is_an_error(self):
        flags = "--in-memory --http off --listen 127.0.0.1:0 --log-level error --log-format json"
        _, err = self.finish(self.spawn("thicketd", *flags.split(), "--plugin", "gone.so"), 1)
        self.assertEqual(json.loads(err)["level"], "error")
        self.assertIn("gone.so", json.loads(err)["message"])

    def test_bad_settings(self):
        for flag, choices in ("--log-level", "info or debug"), ("--log-format", "text or json"):
            _, err = self.finish(self.spawn("thicketd", flag, "loud"), 2)
            self.assertIn(f'{choices}, not "loud"', err)
