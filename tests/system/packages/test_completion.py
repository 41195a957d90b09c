"""Presses Tab in a real bash."""

import subprocess

from harness import PATIENCE, ROOT, CliTest


class Completion(CliTest):
    def completed(self, typed):
        """Gives the line after a Tab, which Ctrl-A and `echo` keep from running."""
        self.env.update(HISTFILE="", INPUTRC="/dev/null")
        # In a session of its own, it leaves the terminal alone.
        shell = self.spawn("bash", "--norc", "-i", stdin=subprocess.PIPE, start_new_session=True)
        keys = f"source '{ROOT}/packaging/completion.bash'\n{typed}\t\x01echo \n"
        return shell.communicate(keys, timeout=PATIENCE)[0].strip()

    def test_what_tab_adds(self):
        self.write("my sentry.brain", "")
        (self.folder / "my worlds").mkdir()
        for typed, added in [
            ("thicket insp", "ect"),
            ("thicket help repl", "ay"),
            ("thicket --v", "ersion"),
            ("thicket demo vil", "lage"),
            ("thicket demo --seed 2 --tic", "ks"),
            ("thicket demo --trace vil", "lage"),
            ("thicket demo --seed vil", ""),
            ("thicket check --tic", ""),
            ("thicket check my\\ s", "entry.brain"),
            ("thicket nodes --plugin my\\ s", "entry.brain"),
            ("thicket nodes --plugin=my\\ s", "entry.brain"),
            ("thicket push --name my\\ s", ""),
            ("thicket nonsense --h", ""),
            ("thicketd --vers", "ion"),
            ("thicketd --in-memory --max-resend-t", "icks"),
            ("thicketd --data my", " worlds/"),
        ]:
            with self.subTest(typed):
                self.assertEqual(self.completed(typed), typed.replace("\\", "") + added)
