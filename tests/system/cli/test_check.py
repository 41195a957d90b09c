import re

from harness import SENTRY, CliTest

TWO_MISTAKES = """\
field hp: int
action patrol
tree sentry {
  check(hpp < 25)
  patroll
}
"""


def places(err):
    return re.findall(r"^(\S+:\d+:\d+): error: ", err, re.MULTILINE)


class Check(CliTest):
    def test_a_sound_brain_prints_nothing(self):
        self.assertEqual(self.thicket("check", self.write("a.brain", SENTRY)), ("", ""))

    def test_each_error_has_its_place_a_suggestion_and_a_caret(self):
        _, err = self.thicket("check", self.write("a.brain", TWO_MISTAKES), status=1)
        self.assertEqual(places(err), ["a.brain:4:9", "a.brain:5:3"])
        message, source, caret = err.splitlines()[:3]
        self.assertRegex(message, r"'hpp'.*'hp'")
        self.assertIn("check(hpp < 25)", source)
        self.assertEqual(caret.index("^"), source.index("hpp"))

    def test_a_byte_order_mark_and_crlf_change_nothing(self):
        for source, status in ((SENTRY, 0), (TWO_MISTAKES, 1), ("tree t { oops }\n", 1)):
            plain = self.thicket("check", self.write("a.brain", source), status=status)
            self.write("a.brain", "\ufeff" + source.replace("\n", "\r\n"))
            self.assertEqual(self.thicket("check", "a.brain", status=status), plain)

    def test_several_files_are_one_brain(self):
        self.write("actions.brain", "action patrol")
        self.write("trees.brain", "\ntree sentry { patrol }")
        self.thicket("check", "trees.brain", "actions.brain")
        self.write("other.brain", "action rest")
        _, err = self.thicket("check", "other.brain", "trees.brain", status=1)
        self.assertEqual(places(err), ["trees.brain:2:15"])

    def test_every_unreadable_file_is_named(self):
        (self.folder / "folder").mkdir()
        _, err = self.thicket("check", "absent.brain", "folder", "/dev/zero", status=1)
        self.assertIn("/dev/zero: it exceeds 64 MiB", err)
        self.assertIn("absent.brain: No such file", err)
        self.assertIn("folder: this folder has no .brain files", err)

    def test_a_binary_file_is_an_error(self):
        self.write("a.png", b"\x89PNG\r\n\x1a\n\0\0\xff")
        _, err = self.finish(self.spawn("thicket", "check", "a.png", errors="replace"), status=1)
        self.assertEqual(places(err)[0], "a.png:1:1")
