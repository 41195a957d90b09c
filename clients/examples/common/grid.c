#include "grid.h"

#include <math.h>
#include <stdlib.h>

bool grid_is_open(const Grid *grid, Cell cell) {
    return cell.x >= 0 && cell.x < grid->width && cell.y >= 0 && cell.y < grid->height &&
           grid->rows[cell.y][cell.x] != '#';
}

double cell_distance(Cell a, Cell b) {
    return sqrt((a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y));
}

Cell cell_of(Argument vec) { return (Cell){(int)vec.x, (int)vec.y}; }

thk_value cell_value(Snapshot *snapshot, Cell cell) {
    return snapshot_vec(snapshot, cell.x, cell.y);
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
        if (!grid_is_open(grid, passed)) return false;
    }
    return true;
}

/* Searches breadth first from the goal, so the cell that reaches `from` is the step. Gives `from`
 * itself if there is no way. */
static Cell grid_step(const Grid *grid, Cell from, Cell to) {
    static const Cell moves[] = {{1, 0}, {-1, 0}, {0, 1},  {0, -1},
                                 {1, 1}, {1, -1}, {-1, 1}, {-1, -1}};
    if (!grid_is_open(grid, to)) return from;
    bool seen[GRID_MAX_HEIGHT][GRID_MAX_WIDTH] = {{false}};
    Cell queue[GRID_MAX_HEIGHT * GRID_MAX_WIDTH] = {to};
    seen[to.y][to.x] = true;
    for (int head = 0, tail = 1; head < tail && !seen[from.y][from.x]; head++) {
        Cell here = queue[head];
        for (size_t i = 0; i < sizeof moves / sizeof *moves; i++) {
            Cell next = {here.x + moves[i].x, here.y + moves[i].y};
            bool clears_corners = grid_is_open(grid, (Cell){next.x, here.y}) &&
                                  grid_is_open(grid, (Cell){here.x, next.y});
            if (!clears_corners || !grid_is_open(grid, next) || seen[next.y][next.x]) continue;
            if (next.x == from.x && next.y == from.y) return here;
            seen[next.y][next.x] = true;
            queue[tail++] = next;
        }
    }
    return from;
}

Progress grid_walk(const Grid *grid, Walker *walker, uint64_t tick, Cell goal,
                   double close_enough) {
    if (cell_distance(walker->cell, goal) <= close_enough) return SUCCEEDED;
    if (tick < walker->next_step) return RUNNING;
    Cell next = grid_step(grid, walker->cell, goal);
    if (cell_distance(next, walker->cell) == 0) return FAILED;
    walker->cell = next;
    walker->next_step = tick + walker->ticks_per_step;
    return RUNNING;
}

void cell_draw(Canvas *canvas, Cell cell, Style style, const char *glyphs) {
    canvas_write(canvas, 2 * cell.x, MAP_TOP + cell.y, style, "%s", glyphs);
}

void grid_draw(const Grid *grid, Canvas *canvas, const char *legend) {
    for (Cell cell = {0, 0}; cell.y < grid->height; cell.y++) {
        for (cell.x = 0; cell.x < grid->width; cell.x++) {
            char mark = grid->rows[cell.y][cell.x];
            if (mark == '#') cell_draw(canvas, cell, SOLID, "##");
            if (mark == ',') cell_draw(canvas, cell, GREEN, "\",");
        }
    }
    canvas_write(canvas, 0, MAP_TOP + grid->height, FAINT, "%s", legend);
}
