"""thicket record and thicket replay."""

import socket

import msgpack
import test_docs
from harness import PATIENCE, ROOT, SENTRY
from storage_harness import EXAMPLE_PLUGIN, StorageTest
from test_bounds import bulk
from wire import crowd

HAULER = """\
tag stack
action fetch
tree t { claim(nearest(stack)) { fetch } }
"""


class Recordings(StorageTest):
    def record_a_decline(self):
        """Agents 2 and 3 have 99 hp in tick 2, and lose one with each tick up to 600."""
        self.serve(brain=SENTRY)
        self.peer.tick(update=crowd(3))
        for hp in range(99, -500, -1):
            self.peer.tick(update=[{"id": [3, 2], "hp": hp}])
        self.assertIn("ticks: 600, reloads: 0", self.thicket("record", "w", "w.rec")[1])

    def replay_with(self, source, status):
        return self.thicket(
            "replay", "w.rec", "--brain", self.write("e.brain", source), status=status
        )

    def test_a_recording_replays_without_its_daemon(self):
        self.record_a_decline()
        self.stop()
        out, _ = self.thicket("replay", "w.rec")
        self.assertEqual(out, "ticks 1 to 600: every reply is as recorded\n")
        self.assertEqual((self.folder / "w.rec").stat().st_mode & 0o777, 0o600)

    def test_an_edited_brain(self):
        self.record_a_decline()
        out, _ = self.replay_with(SENTRY.replace("25", "50"), status=3)
        self.assertEqual(
            out,
            "tick 52: agent 2 decides differently\n  recorded:\n    nothing\n"
            "  edited:\n    cancel #2\n    start #4 flee speed=1.5\n",
        )
        self.assertIn("speed=2", self.replay_with(SENTRY.replace("1.5", "2"), status=3)[0])
        same = "# A comment.\n" + SENTRY.replace("hp < 25", "hp <= 24")
        self.assertIn("1 to 600: the edited brain decides the same", self.replay_with(same, 0)[0])
        self.assertIn("e.brain:1:", self.replay_with("tree {", status=1)[1])

    def test_an_edit_stands_in_for_the_last_brain(self):
        self.serve(brain=SENTRY.replace("25", "200"))
        self.peer.tick(update=crowd(1))
        self.peer.call("brain.load", name="b", source=SENTRY)
        self.peer.tick(succeeded=[1])
        self.thicket("record", "w", "w.rec")
        self.assertIn("decides the same", self.replay_with(SENTRY, status=0)[0])
        self.assertIn("tick 2: agent 1", self.replay_with(SENTRY.replace("25", "200"), 3)[0])

    def test_a_claim_is_a_decision(self):
        self.serve(brain=HAULER)
        self.peer.tick(update=[*crowd(1, "t"), {"id": 5, "tags": ["stack"]}])
        self.peer.tick()
        self.thicket("record", "w", "w.rec")
        out, _ = self.replay_with(HAULER.replace("(stack))", "(stack), amount: 1, of: 3)"), 3)
        self.assertRegex(out, r'(?s)agent 1 .*edited:.*claim {"agent": 1, .*"amount": 1')

    def test_from_a_later_tick(self):
        self.serve(brain=SENTRY)
        for _ in range(3):
            self.peer.tick(update=crowd(1))
            self.peer.tick()
            self.stop()
            self.start()
        for tick, said in (1, "ticks 1 to 6"), (2, "ticks 3 to 6"), (5, "ticks 5 to 6"), (9, "no "):
            self.thicket("record", "w", "w.rec", "--from", tick)
            self.assertIn(said, self.thicket("replay", "w.rec")[0])

    def test_history_that_is_trimmed_while_it_is_read(self):
        self.serve("--max-history-bytes=2000000")
        for _ in range(20):
            self.peer.tick(update=bulk(10000))
        with socket.create_server(("127.0.0.1", 0)) as relay:
            relay.settimeout(PATIENCE)
            address = f"--address=127.0.0.1:{relay.getsockname()[1]}"
            recorder = self.spawn("thicket", "record", "w", "w.rec", address)
            with relay.accept()[0] as end, end.makefile("rb", buffering=0) as requests:
                for page, (_, number, method, (params,)) in enumerate(
                    msgpack.Unpacker(requests, raw=True)
                ):
                    if page == 1:
                        for _ in range(100):
                            self.peer.tick(update=bulk(10000))
                        self.wait_until(
                            lambda: self.sql("SELECT min(position) FROM records")[0][0] > 20
                        )
                    params = {key.decode(): value for key, value in params.items()}
                    end.sendall(msgpack.packb([1, number, *self.peer.exchange(method, **params)]))
        self.finish(recorder)
        self.assertIn("to 120: every reply", self.thicket("replay", "w.rec")[0])

    def test_pipes_and_links(self):
        self.serve()
        self.peer.tick()
        (self.folder / "link.rec").symlink_to("w.rec")
        for line in (
            "thicket record w - | thicket replay -",
            "mkfifo pipe && { thicket record w pipe & thicket replay pipe; wait; test -p pipe; }",
            "thicket record w link.rec && thicket replay w.rec",
        ):
            self.assertIn("ticks 1 to 1", self.finish(self.spawn("sh", "-c", line))[0])

    def test_plugins(self):
        self.serve(EXAMPLE_PLUGIN, brain="action go\ntree t { pause(1)  go }")
        self.peer.tick(update=crowd(1, "t"))
        self.peer.tick(dt=1)
        self.thicket("record", "w", "w.rec")
        self.assertIn("--plugin missing", self.thicket("replay", "w.rec", status=1)[1])
        self.assertIn("ticks 1 to 2", self.thicket("replay", "w.rec", EXAMPLE_PLUGIN)[0])

    def test_what_cannot_be_recorded_leaves_the_file(self):
        self.serve()
        self.write("w.rec", "older")
        self.assertIn('no world "v"', self.thicket("record", "v", "w.rec", status=1)[1])
        self.assertIn("No such file", self.thicket("record", "w", "no/w.rec", status=1)[1])
        self.assert_fails("bad_request", "`page`", "world.history", world="w", page=b"\x09\x00\x00")
        self.assertEqual((self.folder / "w.rec").read_text(), "older")

    def test_without_storage_it_has_the_ticks_since_the_last_image(self):
        super(StorageTest, self).serve()
        self.peer.tick()
        self.thicket("record", "w", "w.rec")
        self.assertIn("ticks 1 to 1: every reply", self.thicket("replay", "w.rec")[0])

    def test_what_is_no_recording(self):
        self.serve()
        self.thicket("record", "w", "w.rec")
        for path, cause in (
            (self.write("cut.rec", (self.folder / "w.rec").read_bytes()[:-1]), "cut short"),
            (self.write("image.rec", self.saved()), "not a Thicket recording"),
            (self.write("empty.rec", ""), "not a Thicket recording"),
            (".", "not a Thicket recording"),
            ("absent.rec", "No such file"),
        ):
            self.assertRegex(self.thicket("replay", path, status=1)[1], f"{path}: .*{cause}")

    def test_the_manual_prints_what_it_shows(self):
        page = ROOT / "docs/storage.md"
        self.start()
        self.write("wolf.brain", *test_docs.blocks(page, "brain"))
        transcripts = test_docs.blocks(page, "console")
        self.assertTrue(transcripts)
        test_docs.Docs.run_transcript(self, "".join(transcripts))
