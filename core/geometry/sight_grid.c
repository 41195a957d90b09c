#include "geometry/sight_grid.h"

/* These bound the work of one line. */
enum { MOST_LARGE = 16, MOST_PER_CELL = 32, MOST_CELLS_PER_LINE = 64, MOST_CELLS_PER_SIDE = 2 };

typedef struct {
    Box box;
    Handle entity;
    const Object *polygon;
} Boundary;

typedef VECTOR(Boundary) Boundaries;

struct SightGrid {
    double origin[2], scale; /* `scale` is in cells per unit */
    double widest[2];        /* no box in the cells is wider than this */
    double last[2];          /* the last column and row */
    size_t columns, cell_count;
    uint32_t *starts; /* of each cell's items, then of the large items, and then their end */
    Boundary *items;
};

static size_t cell_along(const SightGrid *grid, size_t axis, double coordinate) {
    double cell = (coordinate - grid->origin[axis]) * grid->scale;
    cell = cell > 0 ? cell : 0;
    return (size_t)(int64_t)(cell < grid->last[axis] ? cell : grid->last[axis]);
}

/* ---- Building ---- */

static double extent(const Box *box, size_t axis) { return box->high[axis] - box->low[axis]; }
static double longest_side(const Box *box) { return fmax(extent(box, 0), extent(box, 1)); }

/* A large box has the place after the last cell. */
static size_t place_of(const SightGrid *grid, const Box *box) {
    if (longest_side(box) * grid->scale > MOST_CELLS_PER_SIDE) return grid->cell_count;
    return cell_along(grid, 1, box->low[1]) * grid->columns + cell_along(grid, 0, box->low[0]);
}

/* There is about one cell per boundary, but a cell is no smaller than the average boundary. */
static bool choose_cells(SightGrid *grid, const Boundaries *all) {
    Box bounds = EMPTY_BOX;
    double count = (double)all->count, sides = 0;
    for (const Boundary *item = all->items; item < all->items + all->count; item++) {
        box_widen(&bounds, item->box.low, item->box.high);
        sides += longest_side(&item->box);
    }
    double cell = fmax(sqrt(extent(&bounds, 0) * extent(&bounds, 1) / count),
                       fmax(sides, longest_side(&bounds)) / count);
    if (!(cell > 0x1p-100 && cell < 0x1p100)) return false;
    grid->scale = 1 / cell;
    for (size_t axis = 0; axis < 2; axis++) {
        grid->origin[axis] = bounds.low[axis];
        grid->last[axis] = floor(extent(&bounds, axis) * grid->scale);
    }
    grid->columns = (size_t)grid->last[0] + 1;
    grid->cell_count = grid->columns * ((size_t)grid->last[1] + 1);
    return true;
}

/* A counting sort by place. Returns false if a place has too many boundaries. */
static bool fill_cells(SightGrid *grid, Arena *arena, const Boundaries *all) {
    grid->starts = NEW_ARRAY(arena, uint32_t, grid->cell_count + 2);
    for (const Boundary *item = all->items; item < all->items + all->count; item++) {
        size_t place = place_of(grid, &item->box);
        bool is_large = place == grid->cell_count;
        if (++grid->starts[place] > (is_large ? MOST_LARGE : MOST_PER_CELL)) return false;
        /* The factor makes up for the rounding of the extent. */
        for (size_t axis = 0; !is_large && axis < 2; axis++)
            grid->widest[axis] = fmax(grid->widest[axis], extent(&item->box, axis) * (1 + 0x1p-50));
    }
    for (size_t place = 0; place <= grid->cell_count; place++)
        grid->starts[place + 1] += grid->starts[place];
    grid->items = TAKE_ARRAY(arena, Boundary, all->count);
    for (const Boundary *item = all->items; item < all->items + all->count; item++)
        grid->items[--grid->starts[place_of(grid, &item->box)]] = *item;
    return true;
}

const SightGrid *sight_grid_build(Arena *arena, const Entities *entities, const Object *members) {
    Boundaries all = {0};
    for (size_t i = 0; i < object_count(members); i++) {
        Handle entity = members->cells[i].entity;
        Shape shape = entity_shape(entities, handle_slot(entity));
        if (shape.polygon) PUSH_IN(arena, all, (Boundary){box_of(shape), entity, shape.polygon});
    }
    SightGrid *grid = NEW(arena, SightGrid);
    return all.count && choose_cells(grid, &all) && fill_cells(grid, arena, &all) ? grid : NULL;
}

/* ---- Searching ---- */

/* Adds the items of these places that overlap the line's box. It has no branch on the overlap,
 * which a CPU could not predict. */
static inline const Boundary **collect(const SightGrid *grid, size_t first, size_t last,
                                       const SightLine *line, const Boundary **found) {
    const Boundary *end = &grid->items[grid->starts[last + 1]];
    for (const Boundary *item = &grid->items[grid->starts[first]]; item < end; item++) {
        *found = item;
        found += sight_overlaps_box(line, &item->box) ? 1 : 0;
    }
    return found;
}

bool sight_grid_test(const SightGrid *grid, SightLine *line) {
    size_t first[2], last[2];
    for (size_t axis = 0; axis < 2; axis++) {
        first[axis] = cell_along(grid, axis, line->low[axis] - grid->widest[axis]);
        last[axis] = cell_along(grid, axis, line->high[axis]);
    }
    if ((last[0] - first[0] + 1) * (last[1] - first[1] + 1) > MOST_CELLS_PER_LINE) return false;
    const Boundary *found[MOST_LARGE + MOST_CELLS_PER_LINE * MOST_PER_CELL];
    const Boundary **end = collect(grid, grid->cell_count, grid->cell_count, line, found);
    for (size_t row = first[1]; row <= last[1]; row++)
        end =
            collect(grid, row * grid->columns + first[0], row * grid->columns + last[0], line, end);
    const Boundary **kept = found;
    for (const Boundary **item = found; item < end; item++) {
        *kept = *item;
        kept += sight_divides_box(line, &(*item)->box) ? 1 : 0;
    }
    for (const Boundary **item = found; item < kept; item++)
        sight_test(line, (*item)->entity, (*item)->polygon);
    return true;
}
