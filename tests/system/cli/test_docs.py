"""Keeps the manual true.

Every ```brain block must compile. One that begins with `# NAME.brain` is saved under that name for
the page's ```console blocks, whose commands must print what is shown; `...` stands for anything.
"""

import re
import subprocess

from harness import PATIENCE, ROOT, CliTest

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
TRANSCRIBED = "cli", "testing", "monitoring"


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```$", page.read_text("utf-8"), re.M | re.S)


class Docs(CliTest):
    def test_every_brain_compiles(self):
        brains = [(page, brain) for page in PAGES for brain in blocks(page, "brain")]
        self.assertTrue(brains)
        for page, brain in brains:
            with self.subTest(page=page.name, brain=brain[:60]):
                self.thicket("check", self.write("example.brain", brain))

    def run_transcript(self, transcript):
        for command, shown in re.findall(
            r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", transcript, re.M
        ):
            shell = self.spawn("sh", "-c", command, stderr=subprocess.STDOUT)
            printed, _ = shell.communicate(timeout=PATIENCE)
            pattern = ".*".join(re.escape(part) for part in shown.split("..."))
            self.assertTrue(re.fullmatch(pattern, printed, re.S), f"$ {command}\n{printed}")

    def test_transcripts_print_what_they_show(self):
        for page in (ROOT / "README.md", *(ROOT / f"docs/{name}.md" for name in TRANSCRIBED)):
            with self.subTest(page=page.name):
                self.start_daemon()
                for file in blocks(page, "(?:brain|scenarios)"):
                    if name := re.match(r"# (\S+\.(?:brain|scenarios))\n", file):
                        self.write(name[1], file)
                self.assertTrue(blocks(page, "console"))
                for transcript in blocks(page, "console"):
                    self.run_transcript(transcript)

    def test_the_readme_starts_the_daemon_correctly(self):
        (flags,) = re.findall(r"^thicketd (.*?) *&", (ROOT / "README.md").read_text("utf-8"), re.M)
        self.start_daemon(*flags.split())
        self.assertIn("version", self.call("hello"))

    def test_dev_has_the_commands_that_the_pages_name(self):
        usage, _ = self.finish(self.spawn(ROOT / "dev", "--help"))
        for page in PAGES:
            for command in re.findall(r"\./dev (\w+)", page.read_text("utf-8")):
                self.assertIn(f"\n  {command} ", usage, page.name)

    def test_links_lead_to_files(self):
        for page in PAGES:
            for target in re.findall(r"\]\(([\w./-]+)(?:#[\w-]+)?\)", page.read_text("utf-8")):
                self.assertTrue((page.parent / target).exists(), f"{page.name}: {target}")
