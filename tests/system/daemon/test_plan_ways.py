"""What travel costs: round obstacles that touch, and between places within reach."""

import math

from plan_brains import actions
from wire import DaemonTest

WALLS = """
tag wall, well
var drunk: bool
role source = from well
travel walk(to: vec) { around wall }
action drink { at source  effect drunk = true  cost 0 }
"""
POSTS = """
tag post, gate
var out: bool
var taps: int in 0..9
role next_post = each from post
role way_out = from gate
travel walk(to: vec) { reach 2  cost 10 }
action tap { at next_post  effect taps += 1  cost 0.5 }
action leave { at way_out  needs taps >= 1  effect out = true }
"""


def box(x, y, width=1, height=1):
    return [[x, y], [x + width, y], [x + width, y + height], [x, y + height]]


def length(*points):
    return sum(map(math.dist, points, points[1:]))


class Ways(DaemonTest):
    def cost(self, walls, start, well):
        entities = [{"id": 2, "tags": ["well"], "pos": well}]
        entities += [{"id": 3 + i, "tags": ["wall"], "boundary": b} for i, b in enumerate(walls)]
        plan = self.peer.call(
            "plan", brain="b", goal="drunk", entities=entities, state={"pos": start}
        )
        self.assertNotEqual(plan["status"], "budget")
        return plan["cost"] if plan["status"] == "found" else None

    def test_a_wall_of_tiles_is_as_one_wall(self):
        self.serve(brain=WALLS)
        for half in 1, 5, 50:
            tiles = [box(10, y)[:: 1 if y % 3 else -1] for y in range(-half, half)]
            for start, well in ([0, 0], [15, 0]), ([0, 0.5], [15, 0.25]), ([10, 0], [15, 0]):
                expected = length(start, [10, half], [11, half], well)
                self.assertAlmostEqual(self.cost(tiles, start, well), expected, 4)

    def test_obstacles_that_touch_at_a_point_leave_no_gap(self):
        self.serve(brain=WALLS)
        diamond = [box(x, y) for x in range(-3, 4) for y in range(-3, 4) if abs(x) + abs(y) == 3]
        for well in [9, 9], [9, 0], [-7, 4]:
            self.assertIsNone(self.cost(diamond, [0, 0], well))
        spike_on_wall = [[[5, 0], [4, 3], [6, 3]], box(-20, -1, 50)]
        expected = length([0, 1], [4, 3], [6, 3], [10, 1])
        self.assertAlmostEqual(self.cost(spike_on_wall, [0, 1], [10, 1]), expected, 4)

    def test_gaps_nooks_and_places_within_a_seam_can_be_reached(self):
        self.serve(brain=WALLS)
        self.assertEqual(self.cost([box(5, 0), box(5, -1.01)], [0, 0], [9, 0]), 9)
        self.assertEqual(self.cost([box(3, 0), box(5, -1)], [0, 0], [9, 0]), 9)
        self.assertEqual(self.cost([box(2, 4), box(3, 3)], [0, 0], [3, 4]), 5)
        self.assertEqual(self.cost([box(5, 0), box(5, -1)], [0, 0], [5.5, 0]), 5.5)

    def test_steps_within_reach_of_each_other_are_no_free_ride(self):
        self.serve(brain=POSTS)
        entities = [{"id": 1 + n, "tags": ["post"], "pos": [2 * n, 0]} for n in range(1, 6)]
        entities.append({"id": 9, "tags": ["gate"], "pos": [12, 0]})
        plan = self.peer.call("plan", brain="b", goal="out", entities=entities)
        self.assertEqual((actions(plan), plan["cost"]), (["tap", "leave"], 121.5))

    def test_reach_does_not_pass_through_a_wall(self):
        self.serve(brain=WALLS)
        start, well = [4.75, 0], [5.5, 0]
        expected = length(start, [5, 9], [5.25, 9], well)
        self.assertAlmostEqual(self.cost([box(5, -9, 0.25, 18)], start, well), expected, 4)

    def test_a_boundary_that_touches_itself_leaves_no_gap(self):
        self.serve(brain=WALLS)
        outside, inside = box(0, 0, 9, 9), box(3, 3, 3, 3)
        ring = [*outside, outside[0], inside[0], *inside[::-1]]
        self.assertIsNone(self.cost([ring], [-1, -1], [4, 4]))
        self.assertEqual(self.cost([ring], [0, -1], [0, 10]), 11)

    def test_a_line_that_just_misses_an_inner_corner_is_still_blocked(self):
        self.serve(brain=WALLS)
        bend = [[0, 0], [8, 0], [8, 8], [6, 8], [4 - 1e-7, 4], [0, 2]]
        expected = length([0, 0], [0, 2], [6, 8], [8, 8])
        self.assertAlmostEqual(self.cost([bend], [0, 0], [8, 8]), expected, 4)

    def test_a_walker_who_stops_at_a_tip_stays_outside_it(self):
        self.serve(brain=WALLS)
        blades = [[[0, 0], [9, 1], [9, 3]], [[0, 0], [9, -1], [9, -3]]]
        expected = length([0, 0], [9, 3], [9, 1], [8, 0])
        self.assertAlmostEqual(self.cost(blades, [0, 0], [8, 0]), expected, 4)
        self.assertAlmostEqual(self.cost(blades, [8, 0], [0, 0]), expected, 4)

    def test_obstacles_far_from_the_way_cost_no_work(self):
        self.serve(
            brain=WALLS.replace("tag wall", "field is_open: bool\ntag door, wall").replace(
                "around wall", "around wall + [d in door where not d.is_open]"
            )
        )
        near = [
            {"id": 2, "tags": ["well"], "pos": [4, 0]},
            {"id": 3, "tags": ["wall"], "boundary": box(1, -90, 1, 120)},
            # The way round the wall meets these, which are far from the straight line.
            {"id": 4, "tags": ["door"], "boundary": box(1, 30, 1, 10)},
            {"id": 5, "tags": ["door"], "boundary": box(1, 40, 1, 10), "is_open": True},
        ]
        far = [
            {"id": 6 + i, "tags": [("wall", "door")[i % 2]], "boundary": box(500 + 2 * i, 0)}
            for i in range(3000)
        ]
        alone, among = (
            self.peer.call("plan", brain="b", goal="drunk", entities=e) for e in (near, near + far)
        )
        self.assertAlmostEqual(alone["cost"], length([0, 0], [1, 40], [2, 40], [4, 0]), 4)
        self.assertEqual((among["cost"], among["work"]), (alone["cost"], alone["work"]))
