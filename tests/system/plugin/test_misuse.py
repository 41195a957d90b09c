"""A plugin's mistake gives its agent an error, and the others think on."""

from plugins import PluginTest, errors
from wire import started

ANYWHERE = {
    "argument": "no such parameter",
    "null value": "null pointer",
    "null message": "null pointer",
    "child running": "no such child",
    "lane to read": "a lane that it wasn't given",
    "lane to fail": "a lane that it wasn't given",
}
IN_A_NODE = {
    **ANYWHERE,
    "null name": "null pointer",
    "null floats": "null pointer",
    "assign": "without 'var'",
    "give": "only a function",
    "get": "no 'absent'",
    "set a field": "only the game writes",
    "set a type": "expected a finite number",
    "set a NaN": "NaN",
    "recall": "no such memory",
    "remember": "expected an int",
    "child": "no such child",
    "test": "another type",
    "floats": "another type",
    "lane to recall": "a lane that it wasn't given",
    "loop": "fuel",
}
IN_A_FUNCTION = {
    **ANYWHERE,
    **dict.fromkeys(
        ("assign", "get", "set a type", "recall", "remember", "random", "child", "loop"),
        "only a node has",
    ),
    "give": "expected a bool",
    "test": "no such parameter",
    "floats": "no such parameter",
}


class Misuse(PluginTest):
    def check(self, node, mistakes):
        """Only agent 2 of three comes to `node`."""
        for how, message in mistakes.items():
            with self.subTest(how):
                self.replace_brain(
                    "field how: string  field hp: int  var score: float  event fine"
                    f' tree t {{ if(how != "") {{ {node} }}  fine }}'.replace("HOW", f'"{how}"')
                )
                reply = self.tick(update=[{"id": [1, 2, 3], "tree": "t", "how": ["", how, ""]}])
                ((agent, text),) = errors(reply)
                self.assertEqual((agent, started(reply)), (2, [(1, "fine"), (3, "fine")]))
                self.assertIn(message, text)

    def test_in_tick(self):
        self.check("misuse(how) { succeed }", {**IN_A_NODE, "status": "gave error"})

    def test_in_tick_lanes(self):
        self.check("misuse_lanes(how) { succeed }", IN_A_NODE)

    def test_in_open(self):
        early = dict.fromkeys(("first child", "loop"), "only 'tick' may")
        self.check("misuse_open(how) { succeed }", {**IN_A_NODE, **early})

    def test_in_a_function(self):
        self.check("check(misused(how))", IN_A_FUNCTION)

    def test_in_a_function_of_constants(self):
        self.check("check(misused(HOW))", IN_A_FUNCTION)

    def test_a_running_condition(self):
        self.check("restless", {"any": "a condition was running"})

    def test_lanes_that_were_not_given_are_ignored(self):
        self.replace_brain(
            'field on: bool  event fine tree t { when(on) { misuse_lanes("") { succeed } }  fine }'
        )
        reply = self.tick(update=[{"id": [1, 2], "tree": "t", "on": [False, True]}])
        self.assertEqual((started(reply), errors(reply)), ([(2, "fine")], []))
