/* Builds, edits and searches the uniform grid. */
#include "geometry/grid.h"

#include "base/hash.h"

enum {
    SLICES = 4,          /* narrower cells in a row add no ranges, and leave fewer points to test */
    CELLS_PER_POINT = 8, /* the largest array of cells, per point */
    SEGMENT_BITS = 3     /* 2^3 cells of a row stay adjacent when hashed */
};

/* After each run of this many buckets, a build leaves one gap, and one more for this many points.
 */
enum { BUCKETS_PER_GAP = 64, POINTS_PER_GAP = 32 };

static const GridPoint gap = {{INFINITY, INFINITY, INFINITY}, 0};

/* Truncation makes cell 0 twice as wide as the others. That is harmless, because only the order of
 * the cells matters. */
static inline int64_t cell_of(double coordinate, double scale) {
    double cell = coordinate * scale;
    return (int64_t)(cell > 0x1p60 ? 0x1p60 : cell < -0x1p60 ? -0x1p60 : cell);
}

static inline uint32_t bucket_of(const Grid *grid, int64_t column, int64_t row) {
    uint64_t x = (uint64_t)(column - grid->low[0]), y = (uint64_t)(row - grid->low[1]);
    if (!grid->is_hashed) return (uint32_t)(y * (uint64_t)(grid->high[0] - grid->low[0] + 1) + x);
    uint64_t segment = scramble(y * GOLDEN_RATIO_64 + (x >> SEGMENT_BITS));
    return (uint32_t)((segment << SEGMENT_BITS | (x & ((1 << SEGMENT_BITS) - 1))) &
                      (grid->bucket_count - 1));
}

/* Returns how many cells there are within the bounds. */
static double set_scales(Grid *grid, const double *low, const double *high, double slices) {
    double cells = 1;
    for (size_t i = 0; i < 2; i++) {
        grid->scales[i] = (i ? 1 : slices) / grid->reach;
        grid->low[i] = cell_of(low[grid->axes[i]], grid->scales[i]);
        grid->high[i] = cell_of(high[grid->axes[i]], grid->scales[i]);
        cells *= (double)(grid->high[i] - grid->low[i] + 1);
    }
    return cells;
}

static void choose_layout(Grid *grid, const GridPoint *points) {
    double low[VEC_WIDTH] = {0}, high[VEC_WIDTH] = {0};
    for (size_t axis = 0; axis < VEC_WIDTH && grid->point_count; axis++)
        low[axis] = high[axis] = points->at[axis];
    for (size_t i = 0; i < grid->point_count; i++) {
        for (size_t axis = 0; axis < VEC_WIDTH; axis++) {
            double at = points[i].at[axis];
            low[axis] = at < low[axis] ? at : low[axis];
            high[axis] = at > high[axis] ? at : high[axis];
        }
    }
    unsigned flattest = 2;
    for (unsigned axis = 0; axis < 2; axis++)
        flattest = high[axis] - low[axis] < high[flattest] - low[flattest] ? axis : flattest;
    grid->axes[0] = flattest == 0;
    grid->axes[1] = flattest == 2 ? 1 : 2;
    double most = (double)grid->point_count * CELLS_PER_POINT + 64,
           cells = set_scales(grid, low, high, SLICES);
    if (cells > most) cells = set_scales(grid, low, high, 1);
    grid->is_hashed = cells > most;
    grid->bucket_count = grid->is_hashed ? 64 : (size_t)cells;
    while (grid->is_hashed && grid->bucket_count < 4 * grid->point_count) grid->bucket_count *= 2;
}

/* The largest number whose square root is at most the radius. Because of rounding, that number can
 * be one or two doubles above radius * radius. */
static double squared_reach(double radius) {
    Cell most = {.f = radius * radius};
    for (int step = 0; step < 2; step++)
        most.bits += sqrt(((Cell){.bits = most.bits + 1}).f) <= radius;
    return most.f;
}

/* Keeps the old buffer if it has about the right size. */
static void *resize_buffer(Heap *heap, void *memory, size_t *room, size_t needed) {
    if (memory && needed <= *room && needed >= *room / 4) return memory;
    heap_free(heap, memory, *room);
    *room = needed + needed / 8;
    return heap_zeroed(heap, *room);
}

void grid_build(Grid *grid, Heap *heap, Arena *scratch, const Entities *entities,
                const Object *members) {
    GridPoint *points = TAKE_ARRAY(scratch, GridPoint, members->count);
    size_t count = 0;
    for (size_t i = 0; i < members->count; i++) {
        Handle entity = members->cells[i].entity;
        Shape shape = entity_shape(entities, handle_slot(entity));
        points[count] = (GridPoint){{shape.point[0].f, shape.point[1].f, shape.point[2].f}, entity};
        count += !shape.polygon;
    }
    grid->point_count = count;
    choose_layout(grid, points);
    size_t most_gaps = grid->bucket_count / BUCKETS_PER_GAP + 1 + count / POINTS_PER_GAP;
    grid->points = resize_buffer(heap, grid->points, &grid->point_capacity,
                                 (count + most_gaps) * sizeof(GridPoint));
    grid->starts = resize_buffer(heap, grid->starts, &grid->start_capacity,
                                 (grid->bucket_count + 1) * sizeof(uint32_t));

    /* A counting sort. Each bucket's end counts down to its start as its points are placed. */
    const Grid layout = *grid;
    uint32_t *starts = memset(grid->starts, 0, (grid->bucket_count + 1) * sizeof(uint32_t));
    uint32_t *buckets = TAKE_ARRAY(scratch, uint32_t, count);
    for (size_t i = 0; i < count; i++) {
        buckets[i] = bucket_of(&layout, cell_of(points[i].at[layout.axes[0]], layout.scales[0]),
                               cell_of(points[i].at[layout.axes[1]], layout.scales[1]));
        starts[buckets[i]]++;
    }
    uint32_t total = 0;
    for (size_t first = 0; first < layout.bucket_count; first += BUCKETS_PER_GAP) {
        size_t end = first + BUCKETS_PER_GAP < layout.bucket_count ? first + BUCKETS_PER_GAP
                                                                   : layout.bucket_count;
        uint32_t before = total;
        for (size_t i = first; i < end; i++) starts[i] = total += starts[i];
        for (uint32_t gaps = 1 + (total - before) / POINTS_PER_GAP; gaps; gaps--)
            layout.points[total++] = gap;
    }
    starts[layout.bucket_count] = total;
    for (size_t i = 0; i < count; i++) layout.points[--starts[buckets[i]]] = points[i];
    grid->squared_reach = squared_reach(grid->reach);
    grid->edit_work = 0;
    grid->has_outliers = false;
    grid->is_built = true;
}

void grid_free(Grid *grid, Heap *heap) {
    heap_free(heap, grid->points, grid->point_capacity);
    heap_free(heap, grid->starts, grid->start_capacity);
    heap_free(heap, grid, sizeof *grid);
}

/* ---- Editing ---- */

static int64_t clamp_cell(const Grid *grid, size_t axis, int64_t cell) {
    return cell < grid->low[axis]    ? grid->low[axis]
           : cell > grid->high[axis] ? grid->high[axis]
                                     : cell;
}

static uint32_t bucket_at(const Grid *grid, const double *at, bool *is_outside) {
    int64_t cells[2];
    *is_outside = false;
    for (size_t i = 0; i < 2; i++) {
        int64_t cell = cell_of(at[grid->axes[i]], grid->scales[i]);
        cells[i] = clamp_cell(grid, i, cell);
        *is_outside |= cells[i] != cell;
    }
    return bucket_of(grid, cells[0], cells[1]);
}

static void count_edit_work(Grid *grid, size_t points) {
    enum { USUAL_WORK = 4 * POINTS_PER_GAP, WORK_PER_BUILT_POINT = 8 };
    if (points > USUAL_WORK) grid->edit_work += points;
    if (grid->edit_work > grid->point_count * WORK_PER_BUILT_POINT) grid->is_built = false;
}

/* Returns the index of the gap that is nearest to the index `from`, or SIZE_MAX. */
static size_t find_gap(const Grid *grid, size_t from) {
    size_t end = grid->starts[grid->bucket_count];
    for (size_t step = 0; step < from || from + step < end; step++) {
        if (step < from && !grid->points[from - 1 - step].entity) return from - 1 - step;
        if (from + step < end && !grid->points[from + step].entity) return from + step;
    }
    return SIZE_MAX;
}

/* Moves the gap at the index `at` into the bucket, and returns its new index. */
static size_t move_gap(Grid *grid, size_t at, size_t bucket) {
    GridPoint *points = grid->points;
    uint32_t *starts = grid->starts;
    size_t from = starts[bucket], to = starts[bucket + 1];
    if (at >= to) {
        memmove(&points[to + 1], &points[to], (at - to) * sizeof *points);
        for (size_t i = bucket + 1; starts[i] <= at; i++) starts[i]++;
        return to;
    }
    if (at >= from) return at;
    memmove(&points[at], &points[at + 1], (from - 1 - at) * sizeof *points);
    for (size_t i = bucket; starts[i] > at; i--) starts[i]--;
    return from - 1;
}

void grid_add(Grid *grid, const double *at, Handle entity) {
    bool is_outside = false;
    uint32_t bucket = bucket_at(grid, at, &is_outside);
    size_t from = grid->starts[bucket], to = grid->starts[bucket + 1], found = find_gap(grid, to);
    if (found == SIZE_MAX) {
        grid->is_built = false;
        return;
    }
    grid->points[move_gap(grid, found, bucket)] = (GridPoint){{at[0], at[1], at[2]}, entity};
    grid->point_count++;
    grid->has_outliers |= is_outside;
    /* Outliers that pile up in one bucket make the searches there slow, so they count as work. */
    count_edit_work(grid, (found > to ? found - to : to - found) + (is_outside ? to - from : 0));
}

void grid_remove(Grid *grid, const double *at, Handle entity) {
    bool is_outside = false;
    GridPoint *first = &grid->points[grid->starts[bucket_at(grid, at, &is_outside)]],
              *point = first;
    while (point->entity != entity) point++;
    *point = gap;
    grid->point_count--;
    count_edit_work(grid, (size_t)(point - first));
}

/* ---- Searching ---- */

/* Two segments can hash to the same buckets. Their ranges are then merged, so that no point is
 * found twice. */
static void add_hashed_range(GridRanges *ranges, uint32_t from, uint32_t to) {
    uint32_t at = 0;
    while (at < ranges->count && ranges->from[at] >> SEGMENT_BITS != from >> SEGMENT_BITS) at++;
    bool is_new = at == ranges->count;
    ranges->from[at] = is_new || from < ranges->from[at] ? from : ranges->from[at];
    ranges->to[at] = is_new || to > ranges->to[at] ? to : ranges->to[at];
    ranges->count += is_new;
}

void grid_find_buckets(const Grid *grid, const Probe *probe, GridRanges *ranges) {
    /* Distances are rounded, so a point slightly beyond the radius along one axis may still count
     * as within the radius. */
    double reach = probe->radius * (1 + 0x1p-40) + 0x1p-500;
    int64_t low[2], high[2];
    for (size_t i = 0; i < 2; i++) {
        double centre = probe->from.point[grid->axes[i]].f;
        low[i] = cell_of(centre - reach, grid->scales[i]);
        high[i] = cell_of(centre + reach, grid->scales[i]);
        low[i] = low[i] < grid->low[i] ? grid->low[i] : low[i];
        high[i] = high[i] > grid->high[i] ? grid->high[i] : high[i];
    }
    for (size_t i = 0; UNLIKELY(grid->has_outliers) && i < 2; i++) {
        low[i] = clamp_cell(grid, i, low[i]);
        high[i] = clamp_cell(grid, i, high[i]);
    }
    ranges->count = 0;
    if (low[0] > high[0]) return;
    /* Only coordinates too large for their precision span so many cells. */
    if (high[1] - low[1] >= MAX_GRID_RANGES / 2 ||
        (grid->is_hashed && high[0] - low[0] >= 1 << SEGMENT_BITS)) {
        *ranges = (GridRanges){1, {0}, {(uint32_t)grid->bucket_count}};
        return;
    }
    int64_t segment_end = ((low[0] - grid->low[0]) | ((1 << SEGMENT_BITS) - 1)) + grid->low[0];
    for (int64_t row = low[1]; row <= high[1]; row++) {
        uint32_t first = bucket_of(grid, low[0], row);
        __builtin_prefetch(&grid->starts[first]);
        if (!grid->is_hashed) {
            ranges->from[ranges->count] = first;
            ranges->to[ranges->count++] = first + (uint32_t)(high[0] - low[0]) + 1;
            continue;
        }
        add_hashed_range(
            ranges, first,
            first + (uint32_t)((high[0] < segment_end ? high[0] : segment_end) - low[0]) + 1);
        if (high[0] <= segment_end) continue;
        first = bucket_of(grid, segment_end + 1, row);
        add_hashed_range(ranges, first, first + (uint32_t)(high[0] - segment_end));
    }
}

void grid_find_points(const Grid *grid, GridRanges *ranges) {
    for (uint32_t i = 0; i < ranges->count; i++) {
        ranges->from[i] = grid->starts[ranges->from[i]];
        ranges->to[i] = grid->starts[ranges->to[i]];
        for (size_t cache_line = 0; cache_line < 4; cache_line++)
            __builtin_prefetch((const char *)&grid->points[ranges->from[i]] + cache_line * 64);
    }
}

void grid_collect(const Grid *grid, const Probe *probe, const GridRanges *ranges,
                  IdRecords *results, Arena *arena) {
    size_t most = grid_ranges_length(ranges) + 1;
    RESERVE_IN(arena, *results, most);
    IdRecord *first = &results->items[results->count], *end = first;
    double x = probe->from.point[0].f, y = probe->from.point[1].f, z = probe->from.point[2].f;
    double most_squared =
        probe->radius == grid->reach ? grid->squared_reach : squared_reach(probe->radius);
    Handle excluded = probe->excluded;
    for (uint32_t i = 0; i < ranges->count; i++) {
        const GridPoint *point = &grid->points[ranges->from[i]],
                        *last = &grid->points[ranges->to[i]];
        for (; point < last; point++) {
            double squared = squared_length(x - point->at[0], y - point->at[1], z - point->at[2]);
            *end = query_result(squared, point->entity);
            end += (squared <= most_squared) & (point->entity != excluded);
        }
    }
    results->count += (size_t)(end - first);
}
