"""Tables whose rows come from CSV files. A daemon's queries tell what the table holds."""

import csv
import io

from harness import CliTest

TYPES = """\
enum Element { fire, ice_cold }
table Spell { id: int } { bite(id: 1)  fire_bolt(id: 2) }
record Loot { item: string, chance: float = 1 }
"""
COLUMNS = "speed: float, max_hp: int = 10, boss: bool = false, title: string, spells: list<Spell>"
ROWS = [
    ["name", "speed", "max_hp", "boss", "title", "spells"],
    ["wolf", "4.5", "1200", "true", "Jötunn, the große", "bite, fire_bolt"],
    ["rat", "0.25", "", "false", "Araignée", ""],
]
TABLE = {
    "name": ["wolf", "rat"],
    "speed": [4.5, 0.25],
    "max_hp": [1200, 10],
    "boss": [True, False],
    "title": ["Jötunn, the große", "Araignée"],
    "spells": [["bite", "fire_bolt"], []],
}


def saved(rows, separator=",", line_end="\r\n", **options):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator=line_end, **options).writerows(rows)
    return text.getvalue()


def edited(changes):
    return [[changes.get(cell, cell) for cell in row] for row in ROWS]


class SheetTest(CliTest):
    def write_brain(self, content, columns):
        self.write("ai/b.brain", f'{TYPES}table Foe from "data/foes.csv" {{ {columns} }}\n')
        self.write("ai/data/foes.csv", content)


class Reading(SheetTest):
    def setUp(self):
        super().setUp()
        self.start_daemon()

    def read(self, content, columns=COLUMNS, names=TABLE):
        self.write_brain(content, columns)
        self.messages = self.thicket("push", "ai")[1]
        self.call("world.create", world="w", brain="ai")
        queries = {name: "Foe" if name == "name" else f"[f.{name} for f in Foe]" for name in names}
        table = {n: self.call("world.query", world="w", expression=q) for n, q in queries.items()}
        self.call("world.drop", world="w")
        return {name: result["value"] for name, result in table.items()}

    def assert_cells(self, kind, cells, separator=","):
        rows = [["name", "v"], *([f"r{i}", cell] for i, cell in enumerate(cells))]
        values = self.read(saved(rows, separator), f"v: {kind}", ["v"])["v"]
        self.assertEqual(dict(zip(cells, values, strict=True)), cells)

    def test_each_way_of_saving_gives_the_same_table(self):
        german = edited({"4.5": "4,5", "0.25": "0,25", "1200": "1.200", "true": "WAHR"})
        cased = {"max_hp": " Max HP", "speed": "SPEED", "bite, fire_bolt": "Bite\nFire Bolt"}
        files = {
            "plain": saved(ROWS, line_end="\n"),
            "no last line end": saved(ROWS).rstrip(),
            "CR": saved(ROWS, line_end="\r"),
            "all quoted": saved(ROWS, quoting=csv.QUOTE_ALL),
            "semicolons": saved(german, ";"),
            "quoted decimal commas": saved(german),
            "thousands": saved(edited({"1200": "1,200"})),
            "sep": "\ufeffsep=;\r\n" + saved(german, ";"),
            "BOM": saved(ROWS).encode("utf-8-sig"),
            "UTF-16 with tabs": saved(ROWS, "\t").encode("utf-16"),
            "Windows-1252": saved(german, ";").encode("cp1252"),
            "title": saved([["Speed, and; more"], [], ["", ""], *ROWS[:2], [""] * 6, ROWS[2]]),
            "margin": saved([["", *row] for row in ROWS]),
            "no first heading": saved(edited({"name": ""})),
            "letter case": saved(edited({**cased, "true": "TRUE"})),
            "order": saved([[row[0], *row[:0:-1]] for row in ROWS]),
            "notes": saved([[*row, "notes"] for row in ROWS] + [[""] * 6 + ["x"], ["# bat", "1"]]),
        }
        for name, content in files.items():
            with self.subTest(name):
                self.assertEqual(self.read(content), TABLE)
                self.assertEqual("which is a guess" in self.messages, name == "Windows-1252")

    def test_numbers(self):
        self.assert_cells("int", {"+7": 7, "\u22123": -3, "12.0": 12, "1\u00a0200": 1200})
        self.assert_cells("int", {"-9223372036854775808": -(2**63), "1,234": 1234, "007": 7})
        self.assert_cells("float", {"1.234": 1.234, "3": 3})
        self.assert_cells("float", {"1,234": 1.234}, ";")
        self.assert_cells("float", {"1,234": 1234, ".5": 0.5, "1,234,567.5": 1234567.5})
        self.assert_cells("float", {"1.234": 1234, "1,5 s": 1.5, "200ms": 0.2}, "\t")
        self.assert_cells("float", {"1E+09": 1e9, "2.5e-3": 0.0025, "7%": 0.07, "1'000": 1000})

    def test_text_stays_text(self):
        texts = [
            '") } tree x { idle } #',
            "a\\",
            "\\n`",
            "two\nlines",
            "#1",
            "true",
            "1,5",
            "雪\t!",
        ]
        self.assert_cells("string", {text: text for text in texts})
        names = ["a` b", "x) y(", "back\\", "was", "table", "Dire Wolf"]
        content = saved([["", "v"], *([name, name] for name in names)])
        self.assertEqual(self.read(content, "v: Foe", ["name", "v"]), {"name": names, "v": names})

    def test_lists_vecs_and_expressions(self):
        self.assert_cells("Element", {"Ice cold": "ice_cold", "Element.fire": "fire"})
        self.assert_cells("list<int>", {"1,2": [1, 2], "[]": [], "1,234;": [1234], "1|2": [1, 2]})
        self.assert_cells("list<float>", {"1,5; 2": [1.5, 2], "1,5, 2": [1.5, 2]}, ";")
        self.assert_cells("list<string>", {'a b, "c, d"': ["a b", "c, d"], ":), x": [":)", "x"]})
        self.assert_cells("list<list<int>>", {"[1], [2, 3]": [[1], [2, 3]], "[[4]]": [[4]]})
        self.assert_cells("vec", {"1; 2,5": [1, 2.5, 0], "vec(1, 2, 3)": [1, 2, 3]}, ";")
        self.assert_cells("list<vec>", {"(1,2), (3, 4)": [[1, 2, 0], [3, 4, 0]]})
        self.assert_cells("map<Element, float>", {"{fire: 1 / 2, # half\n}": {"fire": 0.5}})
        both = {"fire": 1, "ice_cold": 2}
        self.assert_cells(
            "map<Element, int>", {"fire: 1, ice_cold: 2": both, "Fire:1;ice_cold:2": both}
        )
        self.assert_cells("map<string, int>", {'a b: 1,"c: d": 2': {"a b": 1, "c: d": 2}})
        halves = {
            "fire: 0,5": {"fire": 0.5},
            "fire: 0,5, ice_cold: 2": {"fire": 0.5, "ice_cold": 2},
        }
        self.assert_cells("map<Element, float>", halves, ";")
        pelt = {"item": "a; b", "chance": 1}
        self.assert_cells("list<Loot>", {'Loot(item: "a; b"); Loot("a; b")': [pelt, pelt]})

    def test_a_row_can_be_renamed(self):
        def push(content):
            self.write_brain(content, "hp: int")
            self.thicket("push", "ai", self.write("kind.brain", "field kind: Foe"))

        push("name,hp\nrat,1\ndog,2\n")
        self.call("world.create", world="w", brain="ai")
        self.call("world.tick", world="w", dt=1, update=[{"id": 1, "kind": "dog"}])
        push("name,hp,was\nrat,1,\nwolf,3,dog\n")
        self.assertEqual(self.thicket("query", "w", "--agent=1", "kind")[0], '"wolf"\n')

    def test_a_daemon_s_errors_name_the_cell(self):
        self.write_brain("name,hp\nä,1\n\ndog,101\n", "hp: int in 0..100")
        checked = self.thicket("check", "ai", status=1)[1]
        self.assertIn("ai/data/foes.csv:4:2: error: row 4 (dog), column B (hp): ", checked)
        self.assertIn(checked, self.thicket("push", "ai", status=1)[1])


class Mistakes(SheetTest):
    def assert_refused(self, content, columns, message):
        with self.subTest(message):
            self.write_brain(content, columns)
            self.assertIn(message, self.thicket("check", "ai", status=1)[1])

    def test_a_bad_cell_is_named_with_its_cause(self):
        cells = [
            ("int", "1.5", "not a whole number"),
            ("int", "1.2E+11", "digits may be lost"),
            ("int", "9" * 20, "too big"),
            ("int", "", "empty, and the column has no default"),
            ("float", "1,234", "two readings"),
            ("float", "2024-01-02", "not a number"),
            ("float", "0:30", "not a number"),
            ("bool", "-1", "not true or false"),
            ("string", "#REF!", "error of a formula"),
            ("string", "x" * 70000, "at most 65536 bytes"),
            ("Spell", "bute", "did you mean 'bite'"),
            ("vec", "1", "two or three numbers"),
            ("list<int>", "1,234", "one number or several"),
            ("list<int>", "1;;2", "empty item"),
            ("Loot", 'Loot("a")) } tree t { idle', "bracket that is not open"),
            ("Loot", 'Loot("a"), id: 3', "comma outside"),
            ("Loot", "Loot(“a”)", "straight double quotes"),
            ("Loot", "Loot(item: 3)", "string"),
            ("Loot", "Loot(item:)", "expected"),
            ("map<Element, int>", "fire: 1, ice", "'ice' is not a key and a value"),
            ("map<Element, int>", "{fier: 1}", "did you mean 'fire'"),
        ]
        for kind, cell, cause in cells:
            with self.subTest(cause):
                rows = [["Title"], ["name", "x", "V"], ["rat", "a\nb", cell]]
                self.write_brain(saved(rows), f"v: {kind}")
                first = self.thicket("check", "ai", status=1)[1].splitlines()[0]
                self.assertIn("ai/data/foes.csv:3:3: error: row 3 (rat), column C (V): ", first)
                self.assertIn(cause, first)

    def test_a_bad_layout_is_named_with_its_cause(self):
        files = [
            ("", "no row has the headings of the table Foe, which are: hp, speed"),
            (b"PK\3\4\x14\0\0\0", "save the sheet as CSV"),
            ("name,hp,speed\n", "no rows below"),
            ("name,speed\nrat,1\n", "row 1: no column has the heading 'hp'"),
            ("name,hp,sped\nrat,1,2\n", "column C (sped): no column has the heading 'speed'"),
            ("name,hp,speed (m/s)\nrat,1,2\n", "column C (speed (m/s)): no column"),
            ("name,hp,speed,HP\nrat,1,2,3\n", "column D (HP): an earlier column"),
            ("hp,name,speed\n1,rat,2\n", "the first column must name the rows"),
            (",name,hp,speed\n0,rat,1,2\n", "a name cannot be a number"),
            ("name,hp,speed\nrat,1,2\n,3,4\n", "row 3, column A (name): the row has values"),
            ("name,hp,speed\nrat,1,2\nrat,1,2\n", "row 2 has this name too"),
            ("name,hp,speed\nrat,1,2,5\n", "row 2 (rat), column D: the row has more cells"),
            ('name,hp,speed\nrat,"1,2\nbat,1,2\n', "row 2, column B (hp): a quote is not closed"),
            (
                "name;hp;speed\na;1;1,5\nb;1;2.5\nc;1;1.500\n",
                "row 4 (c), column C (speed): '1.500'",
            ),
        ]
        for content, message in files:
            self.assert_refused(content, "hp: int, speed: float = 1", message)

    def test_a_missing_column_with_a_default_is_a_warning(self):
        self.write_brain("name,hp\nrat,1\n", "hp: int, speed: float = 1")
        self.assertIn("so every row takes its default", self.thicket("check", "ai")[1])

    def test_errors_in_the_source_keep_their_places(self):
        line = 'table A from "a.csv" { v: int } let é = nope table B from "a.csv" { v: int }'
        self.write("b.brain", f"\ufeff# first\r\n{line}\r\nlet b = nor")
        self.assertIn("b.brain:2:14: error: a.csv: ", self.thicket("check", "b.brain", status=1)[1])
        self.write("a.csv", "name,v\nä,1\n")
        err = self.thicket("check", "b.brain", status=1)[1]
        self.assertIn(f"b.brain:2:{line.index('nope') + 1}: error: unknown name 'nope'", err)
        self.assertIn(f"\n{line}\n", err)
        self.assertIn("b.brain:3:9: error: unknown name 'nor'", err)
