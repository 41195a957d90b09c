"""Shortest paths that keep off polygons with whole coordinates, and so never pass where two touch.

Corners and ends are moved a hair into the open, and a leg may meet no edge at all.
"""

import heapq
import math

from geometry import edges, is_inside, nearest_on_edge, pairs

HAIR = 1e-7
SKEW = 0.003  # radians; keeps moved points off the lines of edges, where rounding would decide


def side(a, b, point):
    return (b[0] - a[0]) * (point[1] - a[1]) - (b[1] - a[1]) * (point[0] - a[0])


def touches(polygon, point):
    return math.dist(nearest_on_edge(polygon, point), point) < HAIR


def step(point, angle, length):
    angle += SKEW
    return point[0] + length * math.cos(angle), point[1] + length * math.sin(angle)


def openings(polygons, point):
    """The width and the middle of each angle round the point that no polygon fills."""
    rays = {
        round(math.atan2(end[1] - point[1], end[0] - point[0]), 9)
        for polygon in polygons
        for edge in edges(polygon)
        for end in edge
        if end != point and touches(list(edge), point)
    }
    rays = sorted(rays) or [0]
    angles = [(high - low, (low + high) / 2) for low, high in pairs([*rays, rays[0] + math.tau])]
    return [
        (width, middle)
        for width, middle in angles
        if not any(is_inside(polygon, step(point, middle, 0.02)) for polygon in polygons)
    ]


def outside(polygons, point):
    """Where a path can go round the point, if anywhere."""
    wide = (middle for width, middle in openings(polygons, point) if width > math.pi - 1e-6)
    return [step(point, middle, HAIR) for middle in wide]


def doors(polygons, point):
    return outside(polygons, point) or [step(point, m, HAIR) for _, m in openings(polygons, point)]


def holds(polygons, polygon, point):
    if not touches(polygon, point):
        return is_inside(polygon, point)
    return not openings([each for each in polygons if touches(each, point)], point)


def shortest_in_the_open(polygons, start, end):
    polygons = [p for p in polygons if not (holds(polygons, p, start) or holds(polygons, p, end))]
    walls = [edge for polygon in polygons for edge in edges(polygon)]
    goals = doors(polygons, end)
    left = {*goals, *(turn for corner, _ in walls for turn in outside(polygons, corner))}
    frontier = [(0, door, door) for door in doors(polygons, start)]
    left.update(door for _, door, _ in frontier)
    heapq.heapify(frontier)
    while frontier:
        length, here, last = heapq.heappop(frontier)
        if here not in left or any(
            (side(last, here, a) > 0) != (side(last, here, b) > 0)
            and (side(a, b, last) > 0) != (side(a, b, here) > 0)
            for a, b in walls
        ):
            continue
        if here in goals:
            return length
        left.remove(here)
        for there in left:
            heapq.heappush(frontier, (length + math.dist(here, there), there, here))
    return math.inf
