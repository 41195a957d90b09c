"""Keeps the manual true.

Every ```brain block must compile. One that begins with `# NAME.brain` is saved under that name for
the page's ```console blocks, whose commands must print what is shown; `...` stands for anything.
"""

import re
import subprocess
from collections import Counter

from harness import PATIENCE, ROOT, CliTest

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
TRANSCRIBED = (
    "cli",
    "testing",
    "planning",
    "positions",
    "monitoring",
    "reloading",
    "spreadsheets",
    "look-ahead",
)


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```$", page.read_text("utf-8"), re.M | re.S)


def is_shown(shown, printed):
    return re.fullmatch(".*".join(map(re.escape, shown.split("..."))), printed, re.S)


def prose(page):
    return re.sub(r"^```.*?^```$", "", page.read_text("utf-8"), flags=re.M | re.S)


def links(page):
    """The relative ones, each as a file and an anchor, which may be empty."""
    for target in re.findall(r"\]\(([^)]*)\)", re.sub(r"`[^`]*`", "", prose(page))):
        if not re.match(r"\w+:", target):
            path, _, anchor = target.partition("#")
            yield (page.parent / path).resolve() if path else page, anchor


def anchors(page):
    """As GitHub makes them of headings: a repeated one is numbered from 1."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    counts = Counter(re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings)
    return {f"{name}-{n}" if n else name for name, count in counts.items() for n in range(count)}


class Docs(CliTest):
    def write_spreadsheets(self, page):
        """A page's ```csv blocks are the files that its tables name, in the same order."""
        names = re.findall(r'^table \S+ from "(.*?)"', "".join(blocks(page, "brain")), re.M)
        for name, sheet in zip(names, blocks(page, "csv"), strict=False):
            self.write(name, sheet)

    def test_every_brain_compiles(self):
        # The tutorial's begins with a typo, and has a test of its own.
        pages = [page for page in PAGES if page.name != "tutorial.md"]
        brains = [(page, brain) for page in pages for brain in blocks(page, "brain")]
        self.assertTrue(brains)
        for page, brain in brains:
            with self.subTest(page=page.name, brain=brain[:60]):
                self.write_spreadsheets(page)
                self.thicket("check", self.write("example.brain", brain))

    def run_transcript(self, transcript):
        for command, shown in re.findall(
            r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", transcript, re.M
        ):
            shell = self.spawn("sh", "-c", command, stderr=subprocess.STDOUT)
            printed, _ = shell.communicate(timeout=PATIENCE)
            self.assertTrue(is_shown(shown, printed), f"$ {command}\n{printed}")

    def test_transcripts_print_what_they_show(self):
        for page in (ROOT / "README.md", *(ROOT / f"docs/{name}.md" for name in TRANSCRIBED)):
            with self.subTest(page=page.name):
                self.start_daemon()
                self.write_spreadsheets(page)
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

    def test_links_lead_to_files_and_headings(self):
        found = [(page, *link) for page in (*PAGES, ROOT / "CHANGELOG.md") for link in links(page)]
        self.assertTrue(any(anchor for _, _, anchor in found))
        for page, file, anchor in found:
            with self.subTest(page=page.name, file=file.name, anchor=anchor):
                self.assertTrue(file.exists())
                if anchor:
                    self.assertIn(anchor, anchors(file))

    def test_the_readme_links_to_every_page(self):
        readme, *pages = PAGES
        self.assertEqual(set(pages) - {file for file, _ in links(readme)}, set())
