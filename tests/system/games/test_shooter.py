"""What the shooter's scenarios cannot see: that its bots sleep."""

from games import Scene

BOTS, ENEMY = 64, 1000


class Sleep(Scene):
    game = "shooter"

    def sleepers(self):
        return sum(world["sleeping_agents"] for world in self.peer.call("world.list"))

    def test_bots_sleep_unless_they_see_an_enemy_and_wake_to_forget(self):
        bots = [{"id": n, "tree": "bot", "pos": [0, 100 * n]} for n in range(1, BOTS + 1)]
        self.tick(*bots, {"id": ENEMY, "tags": ["enemy"], "pos": [500, 100]}, times=20)
        self.assertEqual(self.sleepers(), BOTS)

        self.tick({"id": ENEMY, "pos": [20, 100]}, times=3)
        self.assert_doing(1, "shoot", ENEMY)
        self.assertEqual(self.sleepers(), BOTS - 1)

        self.tick({"id": ENEMY, "pos": [500, 100]}, times=199)
        self.assert_doing(1, "move_to", [20, 100, 0])
        self.assertEqual(self.sleepers(), BOTS)
        self.tick()
        self.assert_doing(1)
