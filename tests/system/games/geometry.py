"""Shortest paths round polygons, by Dijkstra's algorithm on the whole visibility graph."""

import heapq
import itertools
import math

TOLERANCE = 1e-4  # how far inside a polygon a path may stray


def pairs(items):
    return zip(items, items[1:])


def edges(polygon):
    return pairs(polygon + polygon[:1])


def between(a, b, share):
    return [a[0] + (b[0] - a[0]) * share, a[1] + (b[1] - a[1]) * share]


def share_along(a, b, point):
    along = (point[0] - a[0]) * (b[0] - a[0]) + (point[1] - a[1]) * (b[1] - a[1])
    return min(1, max(0, along / math.dist(a, b) ** 2))


def nearest_on_edge(polygon, point):
    feet = (between(a, b, share_along(a, b, point)) for a, b in edges(polygon))
    return min(feet, key=lambda foot: math.dist(foot, point))


def is_inside(polygon, point):
    x, y = point
    crossings = sum(
        (a[1] > y) != (b[1] > y) and x < between(a, b, (y - a[1]) / (b[1] - a[1]))[0]
        for a, b in edges(polygon)
    )
    return crossings % 2 == 1 and math.dist(nearest_on_edge(polygon, point), point) > TOLERANCE


def crosses(polygon, start, end):
    """Cuts the line wherever an edge's line or a corner meets it, and tests each piece's middle."""
    if start == end:
        return False
    cuts = {0, 1}
    for a, b in edges(polygon):
        normal = a[1] - b[1], b[0] - a[0]
        near, far = (normal[0] * (p[0] - a[0]) + normal[1] * (p[1] - a[1]) for p in (start, end))
        cuts.add(share_along(start, end, a))
        if near * far < 0:
            cuts.add(near / (near - far))
    pieces = pairs(sorted(cuts))
    return any(is_inside(polygon, between(start, end, (low + high) / 2)) for low, high in pieces)


def shortest(polygons, start, end):
    points = [start, end, *itertools.chain(*polygons)]
    frontier, done = [(0, 0, 0)], set()
    while frontier:
        length, here, previous = heapq.heappop(frontier)
        if here in done or any(crosses(each, points[previous], points[here]) for each in polygons):
            continue
        if here == 1:
            return length
        done.add(here)
        for there in set(range(len(points))) - done:
            heapq.heappush(frontier, (length + math.dist(points[here], points[there]), there, here))
    return math.inf


def length_of(points):
    return sum(itertools.starmap(math.dist, pairs(points)))
