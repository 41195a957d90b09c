"""world.save and world.restore."""

from storage_harness import EXAMPLE_PLUGIN, StorageTest
from wire import BRAIN, crowd, started


class Images(StorageTest):
    def move_to_a_new_daemon(self, *flags):
        image = self.saved()
        self.stop()
        self.data = self.folder / "other"
        self.start(*flags)
        return image

    def test_a_world_moves_with_its_brain_and_its_replies(self):
        self.serve()
        first = self.peer.tick(seq=1, update=crowd(2))
        image = self.move_to_a_new_daemon()
        summary = self.peer.call("world.restore", world="w", image=image)
        self.assertEqual((summary["brain"], summary["next_seq"], summary["agents"]), ("b", 2, 2))
        self.assert_fails("exists", '"w"', "world.restore", world="w", image=image)
        self.kill()
        self.start()
        self.assertEqual(self.peer.tick(seq=1, update=crowd(2)), first)
        reply = self.peer.tick(seq=2, update=[{"id": 2, "hp": 1}])
        self.assertEqual(reply["cancel"], [{"agent": 2, "ticket": 2}])

    def test_a_copy_shares_the_brain_and_goes_its_own_way(self):
        self.serve()
        self.peer.tick(update=crowd(1))
        self.peer.call("world.restore", world="copy", image=self.saved())
        self.assertEqual([brain["worlds"] for brain in self.peer.call("brain.list")], [2])
        hurt = self.peer.tick(world="copy", update=[{"id": 1, "hp": 1}])
        self.assertEqual((started(hurt), started(self.peer.tick())), ([(1, "flee")], []))

    def test_a_brain_name_that_other_source_has_taken(self):
        self.serve()
        image = self.saved()
        self.peer.call("brain.load", name="b", source=BRAIN + "tree extra { patrol }")
        self.assert_fails(
            "exists", "free name with `brain`", "world.restore", world="v", image=image
        )
        self.peer.call("world.restore", world="v", image=image, brain="old")
        brains = {
            brain["name"]: "extra" in brain["trees"] for brain in self.peer.call("brain.list")
        }
        self.assertEqual(brains, {"b": True, "old": False})

    def test_a_missing_plugin_is_named(self):
        self.serve(EXAMPLE_PLUGIN, brain="tree t { pause(1) }")
        image = self.move_to_a_new_daemon()
        self.assert_fails("compile", 'plugins "example"', "world.restore", world="w", image=image)
        self.assertEqual((self.stat("brains"), self.stat("worlds")), (0, 0))

    def test_limits_hold_for_an_image(self):
        self.serve()
        self.peer.tick(update=crowd(5))
        image = self.move_to_a_new_daemon("--max-source-bytes=9")
        self.assert_fails("limit", "source_bytes", "world.restore", world="w", image=image)
        self.stop()
        self.start("--max-entities=4")
        self.assert_fails("bad_request", "limit is 4", "world.restore", world="w", image=image)
        self.assertEqual(self.stat("brains"), 0)

    def test_any_damage_is_noticed(self):
        self.serve()
        self.peer.tick(seq=1, update=crowd(2))
        image = self.saved()
        for place in range(len(image)):
            flipped = image[:place] + bytes([image[place] ^ 1]) + image[place + 1 :]
            cause = "not a Thicket image" if place < 8 else "damaged or cut short"
            for damaged in flipped, image[:place]:
                self.assert_fails("bad_request", cause, "world.restore", world="v", image=damaged)
