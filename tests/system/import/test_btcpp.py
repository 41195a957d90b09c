"""What BehaviorTree.CPP's and Nav2's nodes command, tick by tick."""

from import_harness import ImportTest, xml

# A tick is "inputs > commands". Inputs: `A` succeeds, `!A` fails, `x=1` sets a bool.
CASES = {
    "<Sequence><A/><B/></Sequence>": ">+A | A>+B | !B> | >+A",
    "<ReactiveFallback><IsX/><A/></ReactiveFallback>": ">+A | IsX=1>-A",
    "<SequenceWithMemory><A/><B/></SequenceWithMemory>": ">+A | A>+B | !B> | >+B | B> | >+A",
    '<Parallel failure_count="2"><A/><B/></Parallel>': ">+A +B | !A>-B",
    "<Fallback><ParallelAll><A/><B/></ParallelAll><C/></Fallback>": ">+A +B | !A> | B>+C",
    "<IfThenElse><A/><B/><C/></IfThenElse>": ">+A | A>+B | !B> | >+A | !A>+C",
    "<WhileDoElse><IsX/><A/><B/></WhileDoElse>": ">+B | IsX=1>-B +A",
    "<TryCatch><A/><B/></TryCatch>": ">+A | A> | >+A | !A>+B",
    '<Switch2 variable="{x}" case_1="true" case_2="false"><A/><B/><C/></Switch2>': ">+B"
    " | x=1>-B +A",
    '<Sequence><Repeat num_cycles="2"><A/></Repeat><B/></Sequence>': ">+A | A>+A | A>+B",
    '<RetryUntilSuccessful num_attempts="2"><A/></RetryUntilSuccessful>': ">+A | !A>+A | !A>",
    '<Timeout msec="100"><A/></Timeout>': ">+A | > | >-A",
    '<Delay delay_msec="100"><A/></Delay>': "> | > | >+A",
    "<Fallback><RunOnce><A/></RunOnce><B/></Fallback>": ">+A | A> | >+B",
    '<Fallback><Inverter><A _skipIf="!x"/></Inverter><B/></Fallback>': ">+B | B x=1> | >+A",
    '<Sequence><A _while="!x"/><B/></Sequence>': ">+A | x=1>-A +B",
    '<Fallback><A _onFailure="n:=2" _post="n*=3"/><B _failureIf="n!=6"/></Fallback>': ">+A | !A>+B",
    '<Precondition if="x" else="RUNNING"><A/></Precondition>': "> | x=1>+A | x=0>",
    "<PipelineSequence><A/><B/></PipelineSequence>": ">+A | > | A>+B | >+A | !A>-B | >+A | A>+B"
    " | >+A | B>-A",
    '<PipelineSequence><RateController hz="5"><A/></RateController><B/></PipelineSequence>': ">+A"
    " | A>+B | > | > | > | >+A | A> | B> | >+A",
    "<RecoveryNode><A/><B/></RecoveryNode>": ">+A | !A>+B | B>+A | !A> | >+A | !A>+B | !B>",
    "<RoundRobin><A/><B/><C/></RoundRobin>": ">+A | A> | >+B | !B>+C | C> | >+A",
    '<RoundRobin wrap_around="true"><A/><B/></RoundRobin>': ">+A | A> | >+B | !B>+A | !A> | >+A",
}


class Nodes(ImportTest):
    def test_commands(self):
        for body, ticks in CASES.items():
            with self.subTest(body):
                self.load(xml(body))
                for number, tick in enumerate(ticks.split("|")):
                    inputs, commands = tick.split(">")
                    words = inputs.split()
                    done = " ".join(word for word in words if word.isalpha())
                    failed = " ".join(word[1:] for word in words if word[0] == "!")
                    values = {word[:-2]: word[-1] == "1" for word in words if "=" in word}
                    self.assertEqual(self.step(done, failed, **values), commands.strip(), number)

    def test_scripts(self):
        code = "a := 0x10; b := a / 32 + 1; "
        code += "c := 1 &lt; b &lt; 2 ? 'in' .. a : 'out'; d := !(a > 3)"
        self.load(xml(f'<Script code="{code}"/>'))
        self.step()
        self.assertEqual(
            self.inspect_agent(1)["vars"], {"a": 16, "b": 1.5, "c": "in16", "d": False}
        )

    def test_each_call_of_a_subtree_has_its_own_ports(self):
        more = '<BehaviorTree ID="Double"><Script code="out := in * 2"/></BehaviorTree>'
        calls = '<SubTree ID="Double" in="3" out="{a}"/><SubTree ID="Double" in="{a}" out="{b}"/>'
        self.load(xml(f"<Sequence>{calls}</Sequence>", more))
        self.step()
        self.assertEqual(self.inspect_agent(1)["vars"], {"a": 6, "b": 12})

    def test_version_3_remaps_without_braces(self):
        more = '<BehaviorTree ID="S"><SetBlackboard output_key="o" value="7"/></BehaviorTree>'
        self.load(xml('<Sequence><SubTree ID="S" o="n"/><A n="{n}"/></Sequence>', more, 3))
        self.step()
        self.assertEqual(self.reply["start"][0]["args"], {"n": 7})

    def test_version_3_takes_an_empty_port_for_none(self):
        more = '<BehaviorTree ID="S"><SetBlackboard output_key="o" value="7"/></BehaviorTree>'
        self.load(xml('<SubTree ID="S" o=""/>', more, 3))
        self.step()
        self.assertEqual(self.inspect_agent(1)["vars"], {"o": 7})

    def test_a_node_whose_types_have_no_translation_keeps_its_ports(self):
        body = """<Sleep msec="{n}" more="{late}"/><Script code="n := 'soon'"/>"""
        self.load(xml(f"<Sequence>{body}</Sequence>"))
        self.assertEqual(self.step(), "+Sleep")
        self.assertIn("Sleep(msec: n, more: late)", self.source)

    def test_a_constant_has_the_type_of_its_port(self):
        types = {"on": "bool", "off": "bool", "count": "int", "code": "std::string"}
        ports = "".join(f'<input_port name="{name}" type="{types[name]}"/>' for name in types)
        model = f'<TreeNodesModel><Action ID="A">{ports}</Action></TreeNodesModel>'
        self.load(xml('<A on="1" off="0" count="07" code="07"/>', model))
        self.step()
        self.assertIn("action A(on: bool, off: bool, count: int, code: string)", self.source)
        self.assertEqual(
            self.reply["start"][0]["args"], {"on": True, "off": False, "count": 7, "code": "07"}
        )

    def test_types_that_are_not_followed_to_the_end_are_warned_of(self):
        for length, is_warned in (8, False), (30, True):
            code = "".join(f"v{i} := v{i + 1};" for i in range(length)) + f"v{length} := 1"
            self.load(xml(f'<Script code="{code}"/>'))
            self.assertEqual("check the types" in self.warnings, is_warned)
            self.assertEqual("var v0: int" in self.source, not is_warned)

    def test_any_name_works(self):
        names = ["go home", "走る", "tree", "else", "a`b", "sequence"]
        actions = "".join(f'<Action ID="{name}" in="1"/>' for name in names)
        self.load(xml(f"<Parallel>{actions}</Parallel>"))
        self.assertEqual(self.step(), "+go home +走る +tree +else +a`b +sequence_2")
        self.assertIn("becomes 'sequence_2'", self.warnings)

    def test_what_is_not_kept_is_warned_of_and_marked(self):
        for body, text in {
            "<Odd><A/></Odd>": "'Odd' is not known",
            '<Decorator ID="Odd"/>': "'Odd' is a Decorator, but has no nodes under it",
            '<A _onHalted="x := 1"/>': "nothing runs on an interruption",
            '<Script code="x := 6 | 3"/>': "this script has no translation",
            "<ReactiveSequence><A/><B/></ReactiveSequence>": "child 1 has an action",
        }.items():
            self.load(xml(body))
            self.assertIn(f"in:2:25: warning: {text}", self.warnings)
            self.assertIn(f"# TODO: {text}", self.source)
