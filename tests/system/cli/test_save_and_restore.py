from harness import SENTRY, CliTest


class SaveAndRestore(CliTest):
    def setUp(self):
        super().setUp()
        self.daemon = self.start_daemon()
        self.call("brain.load", name="b", source=SENTRY)
        self.call("world.create", world="w", brain="b")
        self.call("world.tick", world="w", dt=1, update=[{"id": 1, "tree": "sentry"}, {"id": 2}])
        self.thicket("save", "w", "w.image")

    def hurt(self, world):
        return self.call("world.tick", world=world, dt=1, update=[{"id": 1, "hp": 1}])

    def test_a_world_goes_on_in_another_daemon(self):
        self.assertEqual((self.folder / "w.image").stat().st_mode & 0o777, 0o600)
        expected = self.hurt("w")
        self.assertEqual(expected["cancel"], [{"agent": 1, "ticket": 1}])
        self.stop_daemon(self.daemon)
        self.start_daemon()
        out, _ = self.thicket("restore", "v", "w.image")
        self.assertEqual(out, "restored world 'v' with brain 'b'; agents: 1, entities: 2\n")
        self.assertEqual(self.hurt("v"), expected)

    def test_through_a_pipe_and_under_another_brain_name(self):
        self.call("brain.load", name="b", source=SENTRY + "tree extra { patrol }")
        self.assertIn("other source", self.thicket("restore", "v", "w.image", status=1)[1])
        self.assertIn("'old'", self.thicket("restore", "v", "w.image", "--brain", "old")[0])
        self.finish(self.spawn("sh", "-c", "thicket save v - | thicket restore u - --brain old"))
        self.assertEqual(self.hurt("u"), self.hurt("v"))

    def test_failures_are_named_and_spoil_no_file(self):
        image = (self.folder / "w.image").read_bytes()
        for arguments, message in [
            (("save", "x", "w.image"), '"x"'),
            (("save", "w", "none/w.image"), "none/w.image: No such file"),
            (("restore", "w", "w.image"), '"w"'),
            (("restore", "v", "none"), "none: No such file"),
            (("restore", "v", self.write("empty", "")), "not a Thicket image"),
            (("restore", "v", self.write("cut", image[:-1])), "damaged or cut short"),
        ]:
            with self.subTest(arguments):
                self.assertIn(message, self.thicket(*arguments, status=1)[1])
        self.assertEqual((self.folder / "w.image").read_bytes(), image)

    def test_an_image_above_the_daemons_limit_goes_in_parts(self):
        self.call("world.tick", world="w", dt=1, update=[{"id": list(range(3, 5000))}])
        self.thicket("save", "w", "w.image")
        expected = self.hurt("w")
        self.start_daemon("--max-message-bytes=2000")
        self.assertGreater((self.folder / "w.image").stat().st_size, 3 * 2000)
        self.assertIn("entities: 4999", self.thicket("restore", "w", "w.image")[0])
        self.assertEqual(self.hurt("w"), expected)
        self.assertIn('"w"', self.thicket("restore", "w", "w.image", status=1)[1])
