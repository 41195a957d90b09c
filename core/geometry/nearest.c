/* Chooses between the box tree and the grid for each search for the nearest member. */
#include "geometry/nearest.h"

enum {
    LEAST_SAMPLES = 32,
    MEMBERS_PER_SAMPLE = 64, /* a grid is not worth building for a few searches */
    /* With uniform points, about 5 are in reach, and none in 1 of 150 searches. */
    REACH_IN_DISTANCES = 3,
    MAX_GRID_CANDIDATES = 64 /* with more points than this, the box tree is faster */
};

static Handle search_boxes(NearestIndex *index, Heap *heap, Arena *arena, const Entities *entities,
                           bool measures, const Probe *probe) {
    IdRecord room[2];
    IdRecords results = {room, 0, COUNT_OF(room)};
    boxes_search(&index->boxes, heap, entities, probe, 1, &results, arena);
    if (!results.count) return 0;
    if (measures) {
        index->sample_count += results.items->id != 0;
        index->sample_bits += (double)results.items->id;
    }
    return results.items->number;
}

static bool has_grid(const NearestIndex *index) { return index->grid && index->grid->is_built; }

static double measured_reach(const NearestIndex *index) {
    Cell usual = {.bits = (uint64_t)(index->sample_bits / (double)index->sample_count)};
    return usual.f * REACH_IN_DISTANCES;
}

bool nearest_wants_grid(const NearestIndex *index) {
    return !has_grid(index) && !index->boxes.polygon_count &&
           index->sample_count >= LEAST_SAMPLES + index->boxes.member_count / MEMBERS_PER_SAMPLE &&
           grid_supports_radius(measured_reach(index));
}

void nearest_build_grid(NearestIndex *index, Heap *heap, Arena *arena, const Entities *entities,
                        const Object *members) {
    if (!index->grid) index->grid = heap_zeroed(heap, sizeof *index->grid);
    index->grid->reach = measured_reach(index);
    grid_build(index->grid, heap, arena, entities, members);
    index->sample_count = 0;
    index->sample_bits = 0;
}

/* Returns 0 if the squared distances cannot decide which member is the nearest. */
static Handle pick_nearest(const IdRecord *found, size_t count) {
    IdRecord best = {UINT64_MAX};
    uint64_t second = UINT64_MAX;
    for (size_t i = 0; i < count; i++) {
        bool is_nearer = found[i].id < best.id;
        uint64_t further = is_nearer ? best.id : found[i].id;
        second = further < second ? further : second;
        best.number ^= (best.number ^ found[i].number) & -(uint64_t)is_nearer;
        best.id = is_nearer ? found[i].id : best.id;
    }
    /* Two squared distances this close may have the same root. Such a tie is decided by id, which
     * the box tree does. */
    return second - best.id > 4 ? best.number : 0;
}

/* Writes 0 where the grid cannot decide which member is the nearest. */
static void search_grid(const Grid *grid, Arena *arena, const Probe *probes, size_t count,
                        Handle *nearest) {
    if (!count) return;
    const Grid *grids[LANE_COUNT];
    Probe within[LANE_COUNT];
    GridRanges ranges[LANE_COUNT];
    size_t starts[LANE_COUNT + 1];
    for (size_t i = 0; i < count; i++) {
        within[i] = probes[i];
        within[i].radius = grid->reach;
        if (probes[i].from.polygon) ranges[i].count = 0;
        else grid_find_buckets(grid, &within[i], &ranges[i]);
    }
    for (size_t i = 0; i < count; i++) {
        grid_find_points(grid, &ranges[i]);
        grids[i] = grid_ranges_length(&ranges[i]) <= MAX_GRID_CANDIDATES ? grid : NULL;
    }
    const IdRecord *found = grid_collect(grids, within, ranges, count, starts, arena);
    for (size_t i = 0; i < count; i++)
        nearest[i] = pick_nearest(&found[starts[i]], starts[i + 1] - starts[i]);
}

void nearest_each(NearestIndex *index, Heap *heap, Arena *arena, const Entities *entities,
                  const Probe *probes, size_t count, Handle *nearest) {
    bool uses_grid = has_grid(index) && !index->boxes.polygon_count;
    if (uses_grid) search_grid(index->grid, arena, probes, count, nearest);
    for (size_t i = 0; i < count; i++) {
        if (!uses_grid || !nearest[i])
            nearest[i] = search_boxes(index, heap, arena, entities, !uses_grid, &probes[i]);
    }
}

void nearest_invalidate(NearestIndex *index, Heap *heap) {
    if (!index->boxes.is_built) boxes_free(&index->boxes, heap);
    if (index->grid && !index->grid->is_built) {
        grid_free(index->grid, heap);
        index->grid = NULL;
    }
    if (index->grid) index->grid->is_built = false;
    index->boxes.is_built = false;
    index->sample_count = 0;
    index->sample_bits = 0;
}

void nearest_free(NearestIndex *index, Heap *heap) {
    boxes_free(&index->boxes, heap);
    if (index->grid) grid_free(index->grid, heap);
}
