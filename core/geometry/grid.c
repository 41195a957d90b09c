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

/* A search tests this many points at once, and so may read a few points after the last. */
enum { RUN_POINTS = 4 };

typedef struct {
    double at[VEC_WIDTH];
    Handle entity;
} GridPoint;

static const GridPoint gap = {{INFINITY, INFINITY, INFINITY}, 0};

static inline Cell *array_of(const Grid *grid, size_t array) {
    return &grid->points[array * grid->array_length];
}

static inline void put_point(const Grid *grid, size_t index, GridPoint point) {
    for (size_t axis = 0; axis < VEC_WIDTH; axis++) array_of(grid, axis)[index].f = point.at[axis];
    array_of(grid, GRID_ENTITIES)[index].entity = point.entity;
}

/* Truncation makes cell 0 twice as wide as the others. That is harmless, because only the order of
 * the cells matters. */
static inline int64_t cell_of(double coordinate, double scale) {
    double cell = coordinate * scale;
    if (UNLIKELY(fabs(cell) > 0x1p60)) cell = copysign(0x1p60, cell);
    return (int64_t)cell;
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
    for (size_t axis = 0; axis < VEC_WIDTH && grid->point_count; axis++) {
        double least = points->at[axis], most = least;
        for (size_t i = 0; i < grid->point_count; i++) {
            least = least < points[i].at[axis] ? least : points[i].at[axis];
            most = most > points[i].at[axis] ? most : points[i].at[axis];
        }
        low[axis] = least;
        high[axis] = most;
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
    GridPoint *points = TAKE_ARRAY(scratch, GridPoint, members->count + 1);
    size_t count = 0;
    for (size_t i = 0; i < members->count; i++) {
        Handle entity = members->cells[i].entity;
        Shape shape = entity_shape(entities, handle_slot(entity));
        points[count] = (GridPoint){{shape.point[0].f, shape.point[1].f, shape.point[2].f}, entity};
        count += !shape.polygon;
    }
    points[count] = gap;
    grid->point_count = count;
    choose_layout(grid, points);
    size_t most_gaps = grid->bucket_count / BUCKETS_PER_GAP + 1 + count / POINTS_PER_GAP;
    grid->array_length = count + most_gaps + RUN_POINTS;
    grid->points = resize_buffer(heap, grid->points, &grid->point_capacity,
                                 GRID_ARRAYS * grid->array_length * sizeof(Cell));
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
    uint32_t total = 0, *order = TAKE_ARRAY(scratch, uint32_t, layout.array_length);
    for (size_t first = 0; first < layout.bucket_count; first += BUCKETS_PER_GAP) {
        size_t end = first + BUCKETS_PER_GAP < layout.bucket_count ? first + BUCKETS_PER_GAP
                                                                   : layout.bucket_count;
        uint32_t before = total;
        for (size_t i = first; i < end; i++) starts[i] = total += starts[i];
        for (uint32_t gaps = 1 + (total - before) / POINTS_PER_GAP; gaps; gaps--)
            order[total++] = (uint32_t)count;
    }
    starts[layout.bucket_count] = total;
    for (size_t i = 0; i < RUN_POINTS; i++) order[total + i] = (uint32_t)count;
    for (size_t i = 0; i < count; i++) order[--starts[buckets[i]]] = (uint32_t)i;
    for (size_t i = 0; i < total + RUN_POINTS; i++) put_point(&layout, i, points[order[i]]);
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
    const Cell *entities = array_of(grid, GRID_ENTITIES);
    size_t end = grid->starts[grid->bucket_count];
    for (size_t step = 0; step < from || from + step < end; step++) {
        if (step < from && !entities[from - 1 - step].entity) return from - 1 - step;
        if (from + step < end && !entities[from + step].entity) return from + step;
    }
    return SIZE_MAX;
}

static void move_points(const Grid *grid, size_t to, size_t from, size_t count) {
    for (size_t i = 0; i < GRID_ARRAYS; i++)
        memmove(&array_of(grid, i)[to], &array_of(grid, i)[from], count * sizeof(Cell));
}

/* Moves the gap at the index `at` into the bucket, and returns its new index. */
static size_t move_gap(Grid *grid, size_t at, size_t bucket) {
    uint32_t *starts = grid->starts;
    size_t from = starts[bucket], to = starts[bucket + 1];
    if (at >= to) {
        move_points(grid, to + 1, to, at - to);
        for (size_t i = bucket + 1; starts[i] <= at; i++) starts[i]++;
        return to;
    }
    if (at >= from) return at;
    move_points(grid, at, at + 1, from - 1 - at);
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
    put_point(grid, move_gap(grid, found, bucket), (GridPoint){{at[0], at[1], at[2]}, entity});
    grid->point_count++;
    grid->has_outliers |= is_outside;
    /* Outliers that pile up in one bucket make the searches there slow, so they count as work. */
    count_edit_work(grid, (found > to ? found - to : to - found) + (is_outside ? to - from : 0));
}

void grid_remove(Grid *grid, const double *at, Handle entity) {
    bool is_outside = false;
    size_t first = grid->starts[bucket_at(grid, at, &is_outside)], index = first;
    while (array_of(grid, GRID_ENTITIES)[index].entity != entity) index++;
    put_point(grid, index, gap);
    grid->point_count--;
    count_edit_work(grid, index - first);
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
    if (!grid->is_hashed) {
        uint32_t first = bucket_of(grid, low[0], low[1]), width = (uint32_t)(high[0] - low[0]) + 1;
        uint32_t row_length = (uint32_t)(grid->high[0] - grid->low[0]) + 1, rows = 0;
        for (int64_t row = low[1]; row <= high[1]; row++, first += row_length) {
            __builtin_prefetch(&grid->starts[first]);
            ranges->from[rows] = first;
            ranges->to[rows++] = first + width;
        }
        ranges->count = rows;
        return;
    }
    int64_t segment_end = ((low[0] - grid->low[0]) | ((1 << SEGMENT_BITS) - 1)) + grid->low[0];
    for (int64_t row = low[1]; row <= high[1]; row++) {
        uint32_t first = bucket_of(grid, low[0], row);
        __builtin_prefetch(&grid->starts[first]);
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
        for (size_t array = 0; array < GRID_ARRAYS; array++)
            __builtin_prefetch(&array_of(grid, array)[ranges->from[i]]);
    }
}

/* What testing a point needs to know of a probe. */
typedef struct {
    double at[VEC_WIDTH], most_squared;
    Handle excluded;
    size_t array_length; /* of its grid */
} Centre;

/* RUN_POINTS adjacent points that one probe tests. */
typedef struct {
    const Cell *points; /* in the first array */
    uint32_t wanted;    /* one bit for each point that is within the probe's range */
    uint32_t probe;
} Run;

/* Most ranges have at most this many runs. That many are always written, so that no branch depends
 * on the length of a range. */
enum { USUAL_RUNS = 4 };
/* This many runs are measured together. */
enum { BATCH_RUNS = 128 };

/* Cuts a range into runs, and returns their end. */
static inline Run *add_runs(Run *runs, const Cell *points, size_t count, uint32_t probe) {
    size_t whole = count / RUN_POINTS, rest = count % RUN_POINTS, i = 0;
    const uint32_t all = (1 << RUN_POINTS) - 1;
    for (; i < USUAL_RUNS; i++) runs[i] = (Run){points + i * RUN_POINTS, all, probe};
    for (; i <= whole; i++) runs[i] = (Run){points + i * RUN_POINTS, all, probe};
    runs[whole].wanted = (1U << rest) - 1;
    return runs + whole + (rest != 0);
}

#define RUN_VECTOR(Type)                                                                           \
    __attribute__((vector_size(RUN_POINTS * sizeof(Type)), aligned(1), may_alias))
typedef double Doubles RUN_VECTOR(double);
typedef int64_t Words RUN_VECTOR(int64_t);
typedef uint32_t Indexes RUN_VECTOR(uint32_t);

/* Measures all points of the runs, and clears the `wanted` bits of those outside the radius. The
 * sum is in the order of squared_length, so every instruction set gives the same bits. */
FOR_EACH_ISA static void measure_runs(Run *run, const Run *last, const Centre *centres,
                                      IdRecord *measured) {
    for (; run < last; run++, measured += RUN_POINTS) {
        const Centre *centre = &centres[run->probe];
        const Cell *points = run->points;
        size_t length = centre->array_length;
        Doubles x = centre->at[0] - *(const Doubles *)points,
                y = centre->at[1] - *(const Doubles *)&points[length],
                z = centre->at[2] - *(const Doubles *)&points[2 * length];
        Words entities = *(const Words *)&points[GRID_ENTITIES * length];
        Doubles squared = x * x + y * y + z * z;
        Words bits = (squared <= centre->most_squared) & ~(entities == (int64_t)centre->excluded) &
                     (Words){1, 2, 4, 8};
        bits |= SHUFFLE(bits, bits, 2, 3, 0, 1);
        bits |= SHUFFLE(bits, bits, 1, 0, 3, 2);
        run->wanted &= (uint32_t)bits[0];
        *(Words *)measured = SHUFFLE((Words)squared, entities, 0, 4, 1, 5);
        *(Words *)&measured[2] = SHUFFLE((Words)squared, entities, 2, 6, 3, 7);
    }
}

/* Appends the wanted points of the runs to `results`, and notes where each probe's results end.
 * This is apart from measuring, because a CPU may delay each load until the addresses of all
 * earlier stores are known. */
static void append_wanted(const Run *run, const Run *last, const IdRecord *measured,
                          IdRecords *results, size_t *ends, Arena *arena) {
    /* For each set of points, the positions of its bits. `sizes` has their number, in 4 bits. */
    static const Indexes positions[] = {
        {0}, {0},    {1},    {0, 1},    {2},    {0, 2},    {1, 2},    {0, 1, 2},
        {3}, {0, 3}, {1, 3}, {0, 1, 3}, {2, 3}, {0, 2, 3}, {1, 2, 3}, {0, 1, 2, 3}};
    const uint64_t sizes = 0x4332322132212110;
    Indexes first = {0};
    uint32_t listed[BATCH_RUNS * RUN_POINTS];
    size_t count = 0, before = results->count;
    for (; run < last; run++, first += RUN_POINTS) {
        uint32_t wanted = run->wanted, probe = run->probe;
        *(Indexes *)&listed[count] = first + positions[wanted];
        count += sizes >> 4 * wanted & 15;
        ends[probe] = before + count;
    }
    RESERVE_IN(arena, *results, count + MAX_RANKED);
    IdRecord *items = &results->items[before];
    for (size_t i = 0; i < count; i++) items[i] = measured[listed[i]];
    results->count += count;
}

IdRecord *grid_collect(const Grid *const *grids, const Probe *probes, const GridRanges *ranges,
                       size_t count, size_t *starts, Arena *arena) {
    size_t points = 0, range_count = 0;
    for (size_t i = 0; i < count; i++) {
        points += grids[i] ? grid_ranges_length(&ranges[i]) : 0;
        range_count += grids[i] ? ranges[i].count : 0;
    }
    Run *runs = TAKE_ARRAY(arena, Run, points / RUN_POINTS + range_count + USUAL_RUNS), *end = runs;
    Centre centres[LANE_COUNT];
    for (uint32_t i = 0; i < count; i++) {
        const Grid *grid = grids[i];
        const Probe *probe = &probes[i];
        if (!grid) continue;
        centres[i] = (Centre){
            {probe->from.point[0].f, probe->from.point[1].f, probe->from.point[2].f},
            probe->radius == grid->reach ? grid->squared_reach : squared_reach(probe->radius),
            probe->excluded,
            grid->array_length};
        for (uint32_t k = 0; k < ranges[i].count; k++)
            end = add_runs(end, &grid->points[ranges[i].from[k]],
                           ranges[i].to[k] - ranges[i].from[k], i);
    }
    IdRecords results = {0};
    RESERVE_IN(arena, results, count * MAX_RANKED / 2 + MAX_RANKED);
    memset(starts, 0, (count + 1) * sizeof *starts);
    for (Run *last; runs < end; runs = last) {
        IdRecord measured[BATCH_RUNS * RUN_POINTS];
        last = end - runs > BATCH_RUNS ? runs + BATCH_RUNS : end;
        measure_runs(runs, last, centres, measured);
        append_wanted(runs, last, measured, &results, starts + 1, arena);
    }
    /* A probe without runs ends where it starts. */
    for (size_t i = 0; i < count; i++)
        starts[i + 1] = starts[i + 1] > starts[i] ? starts[i + 1] : starts[i];
    return results.items;
}
