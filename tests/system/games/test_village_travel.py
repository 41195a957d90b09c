"""The order of errands, and the way round lakes, against brute force."""

import cmath
import itertools
import math
import os
import random
import struct

from geometry import between, crosses, edges, is_inside, length_of, nearest_on_edge, pairs, shortest
from open_ground import holds, shortest_in_the_open
from village import DEER, ME, Village

LAYOUTS = int(os.environ.get("THICKET_LAYOUTS", "40"))
LAKE, SNARES = 70, range(80, 85)
REACH, COST_PER_CELL = 1, 0.1
SCALE = 10
HORSESHOE = [[10, 20], [30, 20], [30, 40], [10, 40], [10, 35], [24, 32], [24, 28], [10, 25]]


def single(point):
    """As a game with 32-bit floats has it."""
    return list(struct.unpack("2f", struct.pack("2f", *point)))


def star(chance):
    """A concave polygon, which goes round either way."""
    x, y, count = chance.uniform(25, 75), chance.uniform(25, 75), chance.randint(5, 9)
    corners = []
    for i in range(count):
        angle, radius = (i + chance.uniform(0, 0.8)) * math.tau / count, chance.uniform(5, 28)
        corners.append([x + radius * math.cos(angle), y + radius * math.sin(angle)])
    return corners[:: chance.choice([1, -1])]


PIECES = [
    [(0, 0), (1, 0), (1, 1), (0, 1)],
    [(0, 0), (2, 0), (4, 0), (4, 1), (0, 1)],
    [(0, 0), (3, 0), (3, 1), (1, 1), (1, 2), (0, 2)],
    [(0, 0), (3, 0), (3, 2), (2, 2), (2, 1), (1, 1), (1, 2), (0, 2)],
    [(0, 0), (1, 1), (0, 2), (-1, 1)],
    [(0, 0), (3, 0), (3, 1)],
    [(0, 0), (3, 1), (2, 2)],
    [(0, 0), (3, 2), (2, 0), (3, -2)],
]


def heap_of_pieces(chance):
    """Polygons with whole coordinates, most of which have a corner on one of another's."""
    heap = []
    for _ in range(chance.randint(3, 8)):
        x, y = chance.randint(-3, 3), chance.randint(-3, 3)
        if heap and chance.random() < 0.7:
            x, y = chance.choice(chance.choice(heap))
        east, north, order = (chance.choice([1, -1]) for _ in range(3))
        piece = [corner[::order] for corner in chance.choice(PIECES)]
        heap.append([[x + east * i, y + north * j] for i, j in piece])
    return heap


def spot_among(chance, polygons):
    """A corner, the middle of an edge, or any point of the grid."""
    if chance.random() < 0.5:
        return [chance.randint(-6, 6), chance.randint(-6, 6)]
    return between(*chance.choice(list(edges(chance.choice(polygons)))), chance.choice([0, 0.5]))


def placed(point, angle):
    """Scaled up, turned and rounded, so that what touched may now be a hair apart."""
    turned = cmath.rect(SCALE, angle) * complex(*point)
    return single([100 + turned.real, 100 + turned.imag])


class Errands(Village):
    def test_five_errands_are_run_in_the_shortest_order(self):
        spots = list(itertools.product(range(0, 90, 3), repeat=2))
        for seed in range(LAYOUTS // 4):
            with self.subTest(seed=seed):
                start, *places = map(list, random.Random(seed).sample(spots, 6))
                self.done = []
                self.change(
                    {"id": ME, "tree": "trapper", "pos": start},
                    *(
                        {"id": snare, "tags": ["snare"], "pos": place, "is_sprung": True}
                        for snare, place in zip(SNARES, places)
                    ),
                )
                steps = self.plan("snares_left == 0")
                self.assertEqual([step["action"] for step in steps], ["set_snare"] * 5)
                for _ in range(10):
                    self.act()
                self.assertCountEqual(self.arguments("set_snare", "trap"), SNARES)
                walked = length_of([start, *(to[:2] for to in self.arguments("walk", "to"))])
                least = min(length_of([start, *order]) for order in itertools.permutations(places))
                self.assertAlmostEqual(walked, least)
                self.assertAlmostEqual(sum(step["cost"] for step in steps), 5 + least / 10)


class Lakes(Village):
    def test_a_fisher_goes_to_the_nearest_point_of_a_concave_shore(self):
        start = [14, 31]
        self.change(
            {"id": LAKE, "tags": ["lake"], "boundary": HORSESHOE},
            {"id": ME, "tree": "fisher", "pos": start, "kit": {"rod": True}},
        )
        self.assertEqual([step["action"] for step in self.plan("trout >= 2")], ["fish", "fish"])
        self.assertEqual(self.play_until("fish"), {"shore": LAKE})
        (to,) = self.arguments("walk", "to")
        self.assertAlmostEqual(math.dist(to[:2], nearest_on_edge(HORSESHOE, start)), 0)

    def set_out(self, lakes, start, end):
        gone = [thing for thing in self.things if thing == ME or thing >= LAKE]
        self.tick(remove=gone)
        for thing in gone:
            del self.things[thing]
        self.done = []
        self.change(
            *({"id": LAKE + i, "tags": ["lake"], "boundary": lake} for i, lake in enumerate(lakes)),
            {"id": DEER, "pos": end},
            {"id": ME, "tree": "hunter", "pos": start, "kit": {"bow": True}},
        )

    def test_one_bound_for_the_far_side_goes_round(self):
        self.set_out([HORSESHOE], [20, 29], [34, 26])
        self.play_until("hunt")
        turns = [to[:2] for to in self.arguments("walk", "to")]
        self.assertEqual(turns, [[10, 25], [10, 20], [30, 20], [34, 26]])

    def layout(self, seed):
        chance = random.Random(seed)
        while True:
            lakes = [star(chance) for _ in range(4)]
            start, end = ([chance.uniform(0, 100), chance.uniform(0, 100)] for _ in range(2))
            if seed % 3:  # on the shore, or at a corner of it
                start = between(*lakes[0][:2], chance.random() if seed % 3 == 1 else 0)
            if seed % 2:
                lakes, start = [list(map(single, lake)) for lake in lakes], single(start)
            is_wet = any(is_inside(lake, point) for lake in lakes for point in (start, end))
            if not is_wet and any(crosses(lake, start, end) for lake in lakes):
                return lakes, start, end

    def test_the_way_round_overlapping_lakes_is_the_shortest(self):
        for seed in range(LAYOUTS):
            with self.subTest(seed=seed):
                lakes, start, end = self.layout(seed)
                least = shortest(lakes, start, end)
                self.set_out(lakes, start, end)
                if least == math.inf:
                    self.assert_no_plan("meat > 0")
                    continue
                (hunt,) = self.plan("meat > 0")
                self.assertAlmostEqual((hunt["cost"] - 1) / COST_PER_CELL, least, places=3)
                self.play_until("hunt")
                way = [start, *(to[:2] for to in self.arguments("walk", "to"))]
                self.assertLessEqual(math.dist(way[-1], end), REACH)
                self.assertAlmostEqual(length_of([*way, end]), least, places=3)
                for leg in pairs(way):
                    self.assertFalse(any(crosses(lake, *leg) for lake in lakes), leg)

    def test_no_way_leads_between_lakes_that_touch(self):
        for seed in range(LAYOUTS * 5):
            chance = random.Random(seed)
            lakes, angle = heap_of_pieces(chance), chance.uniform(0, math.tau) * (seed % 2)
            start, end = spot_among(chance, lakes), spot_among(chance, lakes)
            if start == end:
                continue
            with self.subTest(seed=seed):
                least = SCALE * shortest_in_the_open(lakes, start, end)
                is_dry = not any(holds(lakes, lake, start) for lake in lakes)
                lakes = [[placed(corner, angle) for corner in lake] for lake in lakes]
                start, end = placed(start, angle), placed(end, angle)
                self.set_out(lakes, start, end)
                if least == math.inf:
                    self.assert_no_plan("meat > 0")
                else:
                    (hunt,) = self.plan("meat > 0")
                    self.assertAlmostEqual((hunt["cost"] - 1) / COST_PER_CELL, least, delta=1e-3)
                if least < math.inf and is_dry:  # a lake counts again for one who has left it
                    self.play_until("hunt")
                    way = [start, *(to[:2] for to in self.arguments("walk", "to")), end]
                    self.assertAlmostEqual(length_of(way), least, delta=1e-3)
