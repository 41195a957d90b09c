"""Scenarios for a brain with modules, records, tables and maps."""

from harness import CliTest

BRAIN = """\
module pack
record Sighting { who: entity, at: vec = vec(0, 0), tries: int = 1 }
table Call { pitch: int } { whine(1)  howl(9) }
tag prey
global call: Call
global latest: Sighting
field hunger: int
var seen: list<Sighting>
var counts: map<int, map<string, int>>
signal spotted(what: Sighting)
action chase(what: Sighting, pitch: int)
tree wolf {
  on(spotted) { add(seen, what)  add(counts[hunger]["seen"], 1)  chase(what, call.pitch) }
}
"""
HEAD = """\
brain "a.brain"
agent ann: pack.wolf with pack.hunger = -2
entity rat with tags = [pack.prey]
scenario "S"
set pack.call = pack.Call.howl, pack.latest = Sighting(ann)
send pack.spotted(pack.Sighting(rat, tries: 3)) to ann
tick
"""


class Values(CliTest):
    def play(self, line, status):
        self.write("a.brain", BRAIN)
        return "".join(self.thicket("test", self.write("s.txt", HEAD + line), status=status))

    def test_what_is_true_passes(self):
        for line in (
            "ann starts pack.chase(Sighting(who: rat), 9)",
            "ann.pack.seen == [Sighting(rat, vec(0, 0), 3)]",
            "ann.pack.seen[0].tries > 2",
            'ann.pack.counts == {-2: {"seen": 1}}',
            'ann.pack.counts[5]["seen"] == 0',
            "pack.latest.who == ann",
            "pack.call == howl",
        ):
            self.assertIn("1 passed", self.play(f"expect {line}", 0))

    def test_what_is_false_or_wrong_is_explained(self):
        for line, message in (
            ("ann starts pack.chase(Sighting(tries: 1))", "pack.Sighting(who: rat, at: vec(0, 0)"),
            ("ann.pack.seen[0].tries == 2", "it is 3"),
            ("ann.pack.seen[1].tries != 2", "it has no such item or key"),
            ("ann.pack.seen[0].trie == 2", "did you mean 'tries'"),
            ("ann.hunger == 2", "did you mean 'pack.hunger'"),
            ("ann.pack.counts == {1: {}, 1: {}}", "this key is given twice"),
        ):
            self.assertIn(message, self.play(f"expect {line}", 1))
