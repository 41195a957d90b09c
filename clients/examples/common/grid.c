#include "grid.h"

#include <math.h>
#include <stdlib.h>

static bool is_open(const Grid *grid, Cell cell) {
    return cell.x >= 0 && cell.x < grid->width && cell.y >= 0 && cell.y < grid->height &&
           grid->rows[cell.y][cell.x] != '#';
}

double cell_distance(Cell a, Cell b) {
    return sqrt((a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y));
}

Cell grid_find(const Grid *grid, char mark) {
    for (int y = 0; y < grid->height; y++) {
        const char *found = strchr(grid->rows[y], mark);
        if (found) return (Cell){(int)(found - grid->rows[y]), y};
    }
    abort();
}

bool grid_in_sight(const Grid *grid, Cell from, Cell to) {
    int dx = to.x - from.x, dy = to.y - from.y, steps = abs(dx) + abs(dy);
    for (int i = 1; i < steps; i++) {
        double share = (double)i / steps;
        Cell passed = {(int)lround(from.x + dx * share), (int)lround(from.y + dy * share)};
        if (!is_open(grid, passed)) return false;
    }
    return true;
}

/* Searches breadth first from the goal, so the cell that reaches `from` is the step. */
Cell grid_step(const Grid *grid, Cell from, Cell to) {
    static const Cell moves[] = {{1, 0}, {-1, 0}, {0, 1},  {0, -1},
                                 {1, 1}, {1, -1}, {-1, 1}, {-1, -1}};
    if (!is_open(grid, to)) return from;
    bool seen[GRID_MAX_HEIGHT][GRID_MAX_WIDTH] = {{false}};
    Cell queue[GRID_MAX_HEIGHT * GRID_MAX_WIDTH] = {to};
    seen[to.y][to.x] = true;
    for (int head = 0, tail = 1; head < tail && !seen[from.y][from.x]; head++) {
        Cell here = queue[head];
        for (size_t i = 0; i < sizeof moves / sizeof *moves; i++) {
            Cell next = {here.x + moves[i].x, here.y + moves[i].y};
            bool clears_corners =
                is_open(grid, (Cell){next.x, here.y}) && is_open(grid, (Cell){here.x, next.y});
            if (!clears_corners || !is_open(grid, next) || seen[next.y][next.x]) continue;
            if (next.x == from.x && next.y == from.y) return here;
            seen[next.y][next.x] = true;
            queue[tail++] = next;
        }
    }
    return from;
}
