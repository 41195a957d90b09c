/* Builds each group's spatial indexes on demand, and chooses an index for each search. */
#include "state/spatial_index.h"
#include "state/group_cache.h"

#include "geometry/nearest.h"

enum { MOST_SCANNED = 16, MOST_GRIDS = 8 };

struct SpaceIndex {
    bool is_in_use; /* since it was last invalidated */
    Grid *grids;
    NearestIndex all;
    BoxTree bounded;
};

/* Frees the indexes that no search has used since the previous change. */
void space_invalidate(SpaceIndex *index, Heap *heap) {
    if (!index->is_in_use) return;
    for (Grid **link = &index->grids; *link;) {
        Grid *grid = *link;
        if (grid->is_built) {
            grid->is_built = false;
            link = &grid->next;
        } else {
            *link = grid->next;
            grid_free(grid, heap);
        }
    }
    nearest_invalidate(&index->all, heap);
    if (!index->bounded.is_built) boxes_free(&index->bounded, heap);
    index->is_in_use = index->bounded.is_built = false;
}

static SpaceIndex *use_index(thk_world *world, uint32_t group) {
    SpaceIndex **index = &world->groups[group].index;
    if (!*index) *index = heap_zeroed(&world->heap, sizeof **index);
    (*index)->is_in_use = true;
    return *index;
}

static BoxTree *use_boxes(thk_world *world, uint32_t group, bool boundaries_only) {
    SpaceIndex *index = use_index(world, group);
    BoxTree *tree = boundaries_only ? &index->bounded : &index->all.boxes;
    if (!tree->is_built)
        boxes_build(tree, &world->heap, &world->entities, world->groups[group].list,
                    boundaries_only);
    return tree;
}

static void search_boxes(thk_world *world, Arena *arena, uint32_t group, bool boundaries_only,
                         const Probe *probe, size_t most, IdRecords *results) {
    boxes_search(use_boxes(world, group, boundaries_only), &world->heap, &world->entities, probe,
                 most, results, arena);
}

/* Returns a grid whose reach is between the radius and twice the radius. Returns NULL if no grid
 * supports the radius, or if the group has too many grids already. */
static const Grid *find_grid(thk_world *world, Arena *arena, uint32_t group, double radius,
                             bool is_fixed) {
    if (!grid_supports_radius(radius)) return NULL;
    SpaceIndex *index = use_index(world, group);
    Grid *best = NULL;
    size_t count = 0;
    for (Grid *grid = index->grids; grid; grid = grid->next, count++) {
        bool suits = grid->reach >= radius && grid->reach < radius * 2;
        if (suits && (!best || grid->reach < best->reach)) best = grid;
    }
    if (!best) {
        if (count == MOST_GRIDS) return NULL;
        int exponent = 0;
        best = heap_zeroed(&world->heap, sizeof *best);
        best->reach = is_fixed || frexp(radius, &exponent) == 0.5 ? radius : ldexp(1, exponent);
        best->next = index->grids;
        index->grids = best;
    }
    if (!best->is_built)
        grid_build(best, &world->heap, arena, &world->entities, world->groups[group].list);
    return best;
}

void space_near(GroupCache *cache, Arena *arena, uint32_t group, const Probe *probes, size_t count,
                unsigned options, Object **lists) {
    thk_world *world = cache->world;
    const Object *members = group_members(cache, group, arena);
    bool is_small = object_count(members) <= MOST_SCANNED;
    const Grid *grids[LANE_COUNT];
    GridRanges ranges[LANE_COUNT];
    for (size_t i = 0; i < count; i++) {
        if (is_small || probes[i].from.polygon) grids[i] = NULL;
        else if (i && grids[i - 1] && probes[i].radius == probes[i - 1].radius)
            grids[i] = grids[i - 1];
        else
            grids[i] =
                find_grid(world, arena, group, probes[i].radius, options & NEAR_FIXED_RADIUS);
        if (grids[i]) grid_find_buckets(grids[i], &probes[i], &ranges[i]);
    }
    for (size_t i = 0; i < count; i++) {
        if (grids[i]) grid_find_points(grids[i], &ranges[i]);
    }
    IdRecords collected = {0}, results = {0};
    size_t starts[LANE_COUNT + 1] = {0};
    RESERVE_IN(arena, collected, count * MAX_RANKED / 2 + MAX_RANKED);
    for (size_t i = 0; i < count; i++) {
        if (grids[i]) grid_collect(grids[i], &probes[i], &ranges[i], &collected, arena);
        starts[i + 1] = collected.count;
    }
    RESERVE_IN(arena, collected, MAX_RANKED);
    for (size_t i = 0; i < count; i++) {
        IdRecords own = {&collected.items[starts[i]], starts[i + 1] - starts[i], 0};
        bool is_complete = grids[i] && grids[i]->point_count == members->count;
        lists[i] = !is_complete              ? NULL
                   : options & NEAR_IN_ORDER ? query_results_rank(&own, arena)
                                             : query_results_list(&own, arena, SIZE_MAX);
        if (lists[i]) continue;
        results.count = 0;
        for (size_t k = 0; k < own.count; k++)
            PUSH_IN(arena, results,
                    query_result(sqrt(query_result_distance(own.items[k])), own.items[k].number));
        if (is_small) query_results_scan(&results, arena, &world->entities, members, &probes[i]);
        else if (!is_complete)
            search_boxes(world, arena, group, grids[i] != NULL, &probes[i], SIZE_MAX, &results);
        if (options & NEAR_IN_ORDER) query_results_sort(&results, arena, &world->entities);
        lists[i] = query_results_list(&results, arena, SIZE_MAX);
    }
}

Object *space_nearest(GroupCache *cache, Arena *arena, uint32_t group, const Probe *probe,
                      size_t most) {
    thk_world *world = cache->world;
    const Object *members = group_members(cache, group, arena);
    IdRecords results = {0};
    if (object_count(members) <= MOST_SCANNED)
        query_results_scan(&results, arena, &world->entities, members, probe);
    else search_boxes(world, arena, group, false, probe, most, &results);
    return query_results_nearest(&results, arena, &world->entities, most);
}

void space_nearest_each(GroupCache *cache, Arena *arena, uint32_t group, const Probe *probes,
                        size_t count, Handle *nearest) {
    thk_world *world = cache->world;
    const Object *members = group_members(cache, group, arena);
    if (object_count(members) > MOST_SCANNED) {
        use_boxes(world, group, false);
        nearest_each(&world->groups[group].index->all, &world->heap, arena, &world->entities,
                     members, probes, count, nearest);
        return;
    }
    for (size_t i = 0; i < count; i++)
        nearest[i] = query_results_first(space_nearest(cache, arena, group, &probes[i], 1));
}
