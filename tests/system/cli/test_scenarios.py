import random

from harness import PLUGINS, ROOT, CliTest

BRAIN = """\
enum Item { wood, stone }
tag raider, ghost
field hp: int in 0..100 = 100
field weight: float = 1
field foe: entity
field bag: map<Item, int>
global night: bool
shared jobs: queue<entity>
var threat: map<entity, float>
var spot: vec
var why: string
var roll: int
signal hit(by: entity, amount: float = 1)
action patrol
action flee(speed: float)
action find_cover -> vec
action chase(live to: vec)
event say(text: string, item: Item = wood)

tree sentry { reactive_selector { when(hp < 25 or night) { say("Aïe")  flee(1.5) } patrol } }
tree mob { on(hit) { add(threat[by], amount) } }
tree soldier { selector { sequence { find_cover(into: spot, reason: why)  idle } say(why) } }
tree hound { chase(foe.pos) }
tree sleeper { wait(1s)  patrol }
tree divider { check(1 / weight > 0) }
tree gambler { set(roll, random_int(0, 1000000))  idle }
"""
HEAD = 'brain "a.brain"\nagent ann: sentry\nentity rat\n'
PASSED, FAILED = "1 passed, 0 failed\n", "0 passed, 1 failed\n"


class Scenarios(CliTest):
    def setUp(self):
        super().setUp()
        self.write("a.brain", BRAIN)

    def play(self, steps, *options, status=0):
        """The steps are divided by semicolons, and start on line 5."""
        text = HEAD + 'scenario "S"\n' + steps.replace("; ", "\n") + "\n"
        return self.thicket("test", self.write("s.txt", text), *options, status=status)

    def test_the_examples_pass(self):
        files = sorted((ROOT / "clients/examples").glob("*/*.scenarios"))
        count = sum(file.read_text("utf-8").count("\nscenario ") for file in files)
        self.assertEqual(self.thicket("test", *files), (f"{count} passed, 0 failed\n", ""))

    def test_each_expectation_passes_when_true_and_says_what_happened_when_not(self):
        hurt = "tick; set ann.hp = 10; tick"
        hits = "agent m: mob; send hit(rat, 0.1) to m; send hit(amount: 0.2, by: rat) to m; tick"
        cover = "agent s: soldier; tick"
        hound = "agent h: hound with foe = rat; tick; set rat.pos = vec(1, -2, 3); tick"
        deserted = "remove ann; remove rat; set night = true; tick"
        cases = [
            ("tick", "ann starts patrol", "ann starts nothing", "at 0.05s: ann starts patrol"),
            ("tick; tick", "nothing", "ann starts patrol", "since 0.05s: ann runs patrol"),
            ("tick 2", "ann runs patrol", "nothing", "at 0.05s: ann starts patrol"),
            (hurt, "ann cancels patrol", "ann cancels nothing", "at 0.1s: ann cancels patrol"),
            (hurt, "ann starts say, flee", "ann starts flee, say", "starts flee(speed: 1.5)"),
            (hurt, "ann starts flee, ...", "ann starts flee", 'say(text: "Aïe", item: wood)'),
            (hurt, "ann runs flee(1.5)", "ann runs flee(speed: 2)", "runs flee(speed: 1.5)"),
            (hurt, "ann never starts say(item: stone)", "ann never starts patrol, say", "Aïe"),
            ("set night = true; tick", "night == true", "night != true", "it is true"),
            ("tick", "ann.hp >= 100", "ann.hp > 100", "it is 100"),
            ("tick", "ann.hp < 101", "ann.hp <= -5", "it is 100"),
            ("tick", "ann.weight > 0.5", "ann.weight < 0.5", "it is 1"),
            ("tick", "ann.tree == sentry", "ann.tree == none", "it is sentry"),
            ("set ann.tree = none; tick", "ann.tree == none", "ann.tree == mob", "it is none"),
            ("set rat.tree = sentry; tick", "rat runs patrol", "rat runs nothing", "runs patrol"),
            ("set ann.think = 2s; tick", "ann.think == 2", "ann.think == 0", "it is 2"),
            (hits, "m.threat[rat] == 0.3", "m.threat[rat] == 0.30001", "it is 0.3"),
            (hits, "m.threat[ann] == 0", "m.threat == {ann: 0.3}", "it is {rat: 0.3}"),
            (
                "agent m: mob; send hit(rat) at vec(9, 0) within 5; "
                "send hit(ann) at rat within 5; tick",
                "m.threat == {ann: 1}",
                "m.threat == {}",
                "it is {ann: 1}",
            ),
            (
                "set ann.bag = {wood: 3, Item.stone: 1}; tick; set ann.bag = {wood: none}; tick",
                "ann.bag == {stone: 1}",
                "ann.bag == {stone: 1, wood: 3}",
                "it is {stone: 1}",
            ),
            (
                "set rat.tags = [raider, ghost]; tick",
                "rat.tags == [ghost, raider]",
                "rat.tags == [ghost]",
                "it is [raider, ghost]",
            ),
            (
                "set jobs = [rat, ann]; tick",
                "jobs == [rat, ann]",
                "jobs == [ann, rat]",
                "[rat, ann]",
            ),
            (
                "set rat.boundary = polygon([vec(0, 0), vec(4, 0), vec(0, 3)]); tick",
                "rat.boundary != polygon([])",
                "rat.boundary == polygon([])",
                "it is polygon([vec(0, 0), vec(4, 0), vec(0, 3)])",
            ),
            (
                f"{cover}; succeed s find_cover with vec(3, 4); tick",
                "s.spot == vec(3, 4, 0)",
                "s.spot == vec(3, 4, 1)",
                "it is vec(3, 4)",
            ),
            (
                f'{cover}; fail s find_cover with "none near"; tick',
                's starts say("none near")',
                's.why == ""',
                'it is "none near"',
            ),
            (hound, "h amends chase(vec(1, -2, 3))", "h amends nothing", "to: vec(1, -2, 3)"),
            (hound, "h runs chase(vec(1, -2, 3))", "h runs chase(vec(0, 0))", "vec(1, -2, 3)"),
            (f"{hound}; remove rat; tick", "h.foe == none", "rat.hp == 1", "has been removed"),
            ("set rat.hp = 1; remove rat; tick", "ann.hp == 100", "rat.hp == 1", "been removed"),
            (deserted, "night == true", "night != true", "is true"),
            ("agent z: sleeper; at 1s", "z starts nothing", "z starts patrol", "but by 1s:"),
            ("agent z: sleeper; wait 1.01s", "z starts patrol", "z runs nothing", "since 1.05s"),
            ("step 2s; agent z: sleeper; tick 2", "z runs patrol", "z runs nothing", "since 4s"),
        ]
        for steps, true, false, happened in cases:
            with self.subTest(steps=steps, true=true):
                self.assertEqual(self.play(f"{steps}; expect {true}"), (PASSED, ""))
                out, _ = self.play(f"{steps}; expect {false}", status=1)
                line = 6 + steps.count("; ")
                self.assertTrue(
                    out.startswith(f"s.txt:{line}: failed: S\n    expect {false}\n"), out
                )
                self.assertIn(happened, out.split("\n", 2)[2])
                self.assertTrue(out.endswith(FAILED))

    def test_what_cannot_be_played_fails_at_its_line(self):
        for steps, line, message in [
            ("set ann.hp = 500; set rat.hp = 5; tick", 5, "hp is rejected: 500 is outside"),
            ("tick; succeed ann flee; tick", 6, "since 0.05s: ann runs patrol"),
            ("tick; fail ann patrol; fail ann patrol; tick", 7, "ann runs nothing"),
            ("agent s: soldier; tick; succeed s find_cover; tick", 7, "the value for 'spot'"),
            ("agent d: divider with weight = 0; wait 1s", 6, "d has an error at a.brain:25: "),
            ("wait 2s; at 2s", 6, "that time has come"),
            ("remove rat; set rat.hp = 1; tick", 6, "it has been removed"),
            ("tick; expect rat never starts flee", 6, "it has never had a tree"),
            ("agent n: none; tick; expect n runs nothing", 7, "it has never had a tree"),
            ("wait 1e300", 5, "at most 1,000,000 ticks"),
        ]:
            with self.subTest(steps):
                out, _ = self.play(f"{steps}; expect ann.hp > 0", status=1)
                self.assertIn(f"s.txt:{line}: failed: S\n", out)
                self.assertIn(message, out)

    def test_mistakes_are_placed_and_get_suggestions(self):
        for step, column, message in [
            ("tcik", 1, "did you mean 'tick'?"),
            ("expect anne starts patrol", 8, "did you mean 'ann'?"),
            ("expect ann start patrol", 12, "did you mean 'starts'?"),
            ("expect ann never starts patrl", 25, "did you mean 'patrol'?"),
            ("expect ann starts flee(sped: 1)", 24, "did you mean 'speed'?"),
            ("expect ann starts flee(1, 2)", 27, "has 1 parameter"),
            ("expect ann starts flee(1, speed: 2)", 27, "given twice"),
            ("expect ann starts say(item: wod)", 29, "did you mean 'wood'?"),
            ("expect ann cancels say", 20, "is an event"),
            ("expect ann never runs flee", 18, "never starts"),
            ("expect ann.wieght == 1", 12, "did you mean 'weight'?"),
            ("expect ann.hp = 1", 15, "expected ==, !="),
            ("expect ann.foe < rat", 16, "only numbers"),
            ("expect ann.bag != {wood: none}", 26, "leave the key out"),
            ("expect ann.bag != {wood: 1, Item.wood: 2}", 34, "given twice"),
            ("expect nigth == true", 8, "did you mean 'night'?"),
            ("expect hp == 1", 8, "say whose 'hp'"),
            ("expect nothng", 8, "did you mean 'nothing'?"),
            ("expect", 7, "expected 'nothing'"),
            ("set ann.hp = 1.5", 14, "expected an int"),
            ("set ann.hp =", 13, "expected an int"),
            ("set ann.tags = [radier]", 17, "did you mean 'raider'?"),
            ("agent bob: sentri", 12, "did you mean 'sentry'?"),
            ("entity ann", 8, "this name is taken"),
            ("send hti to ann", 6, "did you mean 'hit'?"),
            ("succeed ann patrol with 1", 20, "gives no value"),
            ("tick 0", 6, "above 0"),
            ("wait 1s 2s", 9, "the end of the line"),
            ("seed 4", 1, "before the first scenario"),
            ("planning_budget 50000", 1, "before the first scenario"),
        ]:
            with self.subTest(step):
                out, err = self.play(f"tick; {step}; tick; expect nothing", status=1)
                self.assertEqual((out, err.count(": error: ")), ("", 1), err)
                self.assertRegex(err, rf"^s.txt:6:{column}: error: ")
                self.assertIn(message, err)

    def test_a_tree_of_parts_is_refused_with_the_reason(self):
        self.write("a.brain", BRAIN + "tree heal { task { patrol } }  tree medic { heal }")
        output = "".join(self.play("agent bob: medic", status=1))
        self.assertIn("no agent can run the tree 'medic': it holds 'task'", output)

    def test_a_file_that_would_check_nothing_is_refused(self):
        for text, message in [
            ("", "begins by naming its brain"),
            ('brain "b.brain"', "b.brain: No such file"),
            (HEAD, "has no 'scenario'"),
            (HEAD + 'scenario "S"\ntick', "must end with an 'expect'"),
            (HEAD + 'scenario "S"\nexpect nothing', "put a 'tick' before"),
            (HEAD + 'tick\nscenario "S"\nset night = true\nexpect nothing', "put a 'tick' before"),
            (HEAD.encode("utf-16"), "save the file as UTF-8"),
            ("#" * 5_000_000, "at most 4 MiB"),
        ]:
            with self.subTest(message):
                self.assertIn(message, self.thicket("test", self.write("s", text), status=1)[1])

    def test_scenarios_share_only_the_opening_and_all_are_played(self):
        text = HEAD + (
            'scenario "Hurt"\nentity own\nset ann.hp = 1\ntick\nexpect nothing\n'
            'scenario "Well"\nentity own\ntick\nexpect ann starts patrol\n'
        )
        out, _ = self.thicket("test", self.write("s", text), "missing", "s", status=1)
        self.assertTrue(out.endswith("2 passed, 2 failed, 1 file not played\n"), out)
        out, _ = self.thicket("test", "s", "--only", "well", "--trace")
        self.assertEqual(out, "Well\n    at 0.05s: ann starts patrol\n" + PASSED)
        self.assertIn("no scenario has 'x'", self.thicket("test", "s", "--only=x", status=1)[1])

    def test_the_seed_decides_the_draws(self):
        def roll(seed):
            text = f'{HEAD}seed {seed}\nscenario "S"\nagent g: gambler\ntick\nexpect g.roll < 0'
            return self.thicket("test", self.write("s", text), status=1)[0]

        self.assertEqual(roll(1), roll(1))
        self.assertNotEqual(roll(1), roll(2))

    def test_a_small_planning_budget_delays_a_plan(self):
        self.write(
            "walker.brain",
            "var x: int  var y: int  action east { effect x += 1 }\n"
            "action north { effect y += 1 }  tree walker { achieve(x * y == 400) }",
        )

        def play(setting, status):
            text = f'brain "walker.brain"\n{setting}\nscenario "S"\nagent w: walker\ntick 2\n'
            return self.thicket("test", self.write("s", text + "expect nothing"), status=status)

        self.assertIn("w starts", play("", status=1)[0])
        play("planning_budget 10000", status=0)
        self.assertIn("from 10000 to", play("planning_budget 5", status=1)[1])

    def test_a_file_as_people_save_it(self):
        (self.folder / "tests").mkdir()
        self.write("more.brain", "tree extra { patrol }")
        text = (
            'brain "../a.brain",\n\t"../more.brain"\nscenario "É" # a note\n'
            "\tagent zoé: extra with hp = 3,\n\t\tpos = vec(1,\n2)\n\ttick\n"
            "\texpect zoé.pos == vec(\n\t\t2, 1)\n"
        )
        clean = self.thicket("test", self.write("tests/s", text), status=1)
        self.assertIn("tests/s:8: failed: É", clean[0])
        self.write("tests/s", "\ufeff" + text.replace("\n", "\r\n"))
        self.assertEqual(self.thicket("test", "tests/s", status=1), clean)

    def test_control_characters_stay_out_of_reports(self):
        steps = 'set ann.why = "\x1b[2J\x9b"\ntick\nexpect ann.why == "\x07"'
        out, _ = self.thicket("test", self.write("s", f'{HEAD}scenario "\x1b"\n{steps}'), status=1)
        self.assertIn(r'it is "\x1b[2J\xc2\x9b"', out)
        self.assertNotRegex(out, "[\x1b\x07\x9b]")

    def test_plugins(self):
        self.write("a.brain", "action go\ntree sentry { pause(1s)  go }")
        steps = "wait 1s; expect nothing; wait 100ms; expect ann starts go"
        self.assertIn("pause", self.play(steps, status=1)[1])
        self.assertEqual(self.play(steps, "--plugin", PLUGINS / "example.so")[0], PASSED)

    def test_damaged_files_end_in_a_verdict(self):
        example = ROOT / "clients/examples/guards"
        self.write("guards.brain", (example / "guards.brain").read_bytes())
        words = (example / "guards.scenarios").read_text("utf-8").split(" ")
        chance = random.Random(1)
        for number in range(200):
            damaged = list(words)
            damaged[chance.randrange(8, len(words))] = chance.choice([*words, "(", ",", "\n"])
            cut = chance.randrange(len(words)) if number % 3 == 0 else None
            self.write(f"{number}", " ".join(damaged[:cut]))
        out, _ = self.thicket("test", *range(200), status=1)
        self.assertRegex(out, r"\d+ passed, \d+ failed, \d+ files not played\n$")
