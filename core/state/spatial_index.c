/* Keeps each group's spatial indexes up to date, and chooses an index for each search. */
#include "state/spatial_index.h"
#include "state/group_cache.h"

#include "geometry/nearest.h"

enum { MOST_SCANNED = 16 };

/* An edit costs about as much as building an index for this many members. */
enum { MEMBERS_PER_EDIT = 32, FEW_EDITS = 4 };

/* A member that has come or gone. A move is two edits. */
typedef struct {
    BoxItem item;
    bool adds;
} IndexEdit;

struct SpaceIndex {
    bool is_in_use; /* since it was last invalidated; the group is followed while this is set */
    VECTOR(IndexEdit) edits; /* those that the indexes below still lack */
    Grid *grids;
    NearestIndex all;
    BoxTree bounded;
};

/* ---- Changes ---- */

static size_t most_edits(const Group *group) { return FEW_EDITS + group->size / MEMBERS_PER_EDIT; }

/* Frees the grids that are not built, and those that no search has used for many edits. */
static void free_unused_grids(SpaceIndex *index, Heap *heap, size_t most_idle_edits) {
    for (Grid **link = &index->grids; *link;) {
        Grid *grid = *link;
        if (grid->is_built && grid->idle_edits <= most_idle_edits) {
            link = &grid->next;
        } else {
            *link = grid->next;
            grid_free(grid, heap);
        }
    }
}

void space_free(Heap *heap, SpaceIndex *index) {
    for (Grid *grid = index->grids; grid; grid = grid->next) grid->is_built = false;
    free_unused_grids(index, heap, 0);
    nearest_free(&index->all, heap);
    boxes_free(&index->bounded, heap);
    FREE_ON(heap, index->edits);
    heap_free(heap, index, sizeof *index);
}

/* Keeps the memory of the indexes that have been built, and frees the others. */
static void invalidate(thk_world *world, uint32_t group) {
    SpaceIndex *index = world->groups[group].index;
    free_unused_grids(index, &world->heap, SIZE_MAX);
    for (Grid *grid = index->grids; grid; grid = grid->next) grid->is_built = false;
    nearest_invalidate(&index->all, &world->heap);
    if (!index->bounded.is_built) boxes_free(&index->bounded, &world->heap);
    index->is_in_use = index->bounded.is_built = false;
    index->edits.count = 0;
    group_follow(world, group, false);
}

void space_note_change(thk_world *world, uint32_t group, uint32_t slot, const Shape *before,
                       const Shape *after) {
    SpaceIndex *index = world->groups[group].index;
    if (!index->is_in_use) return;
    if (index->edits.count >= most_edits(&world->groups[group])) {
        invalidate(world, group);
        return;
    }
    Handle entity = entity_handle(&world->entities, slot);
    uint64_t id = world->entities.ids[slot];
    if (before)
        PUSH_ON(&world->heap, index->edits, (IndexEdit){{box_of(*before), entity, id}, false});
    if (after) PUSH_ON(&world->heap, index->edits, (IndexEdit){{box_of(*after), entity, id}, true});
}

static void edit_boxes(BoxTree *tree, Heap *heap, const IndexEdit *edit) {
    if (tree->is_built) (edit->adds ? boxes_add : boxes_remove)(tree, heap, &edit->item);
}

static void edit_grid(Grid *grid, const IndexEdit *edit) {
    if (!grid || !grid->is_built || box_is_of_polygon(&edit->item.box)) return;
    (edit->adds ? grid_add : grid_remove)(grid, edit->item.box.low, edit->item.entity);
    grid->idle_edits++;
}

static void apply_edits(thk_world *world, const Group *group) {
    SpaceIndex *index = group->index;
    free_unused_grids(index, &world->heap, 4 * most_edits(group));
    for (size_t i = 0; i < index->edits.count; i++) {
        const IndexEdit *edit = &index->edits.items[i];
        edit_boxes(&index->all.boxes, &world->heap, edit);
        if (box_is_of_polygon(&edit->item.box)) edit_boxes(&index->bounded, &world->heap, edit);
        edit_grid(index->all.grid, edit);
        for (Grid *grid = index->grids; grid; grid = grid->next) edit_grid(grid, edit);
    }
    index->edits.count = 0;
}

/* ---- Bringing an index up to date ---- */

/* The index that `cache` may build in: the world's, or a reader's own. */
static SpaceIndex *use_index(GroupCache *cache, uint32_t number) {
    thk_world *world = cache->world;
    Group *group = &(cache->own_groups ? cache->own_groups : world->groups)[number];
    if (!group->index) group->index = heap_zeroed(cache->buffers, sizeof *group->index);
    if (!group->index->is_in_use && !cache->own_groups) {
        group->index->is_in_use = true;
        group_follow(world, number, true);
    }
    if (group->index->edits.count) apply_edits(world, group);
    return group->index;
}

/* The world's index, if `cache` is a reader and that index lacks no edit. Otherwise NULL. */
static SpaceIndex *index_to_share(const GroupCache *cache, uint32_t number) {
    SpaceIndex *index = cache->own_groups ? cache->world->groups[number].index : NULL;
    return index && !index->edits.count ? index : NULL;
}

/* Which searches for the nearest members the tree must serve. */
typedef enum { NO_FUEL, FUEL_FROM_POINT, FUEL_FROM_POLYGON } FuelUse;

static FuelUse fuel_use(const Probe *probe, size_t most) {
    if (!probe->account || most == SIZE_MAX) return NO_FUEL;
    return probe->from.polygon ? FUEL_FROM_POLYGON : FUEL_FROM_POINT;
}

/* A search for the nearest members pays for the polygons that it measures, and those depend on the
 * shape of the tree. So such a search gets a tree without edits, as it would after a restore. */
static bool shape_matters(const BoxTree *tree, FuelUse use) {
    return use == FUEL_FROM_POLYGON || (use == FUEL_FROM_POINT && tree->polygon_count);
}

static bool can_serve(const BoxTree *tree, FuelUse use) {
    return tree->is_built && !(tree->is_edited && shape_matters(tree, use));
}

static BoxTree *boxes_of(SpaceIndex *index, bool boundaries_only) {
    return boundaries_only ? &index->bounded : &index->all.boxes;
}

/* Returns an index whose tree can serve the search. A reader searches the world's tree only if that
 * is split already, because a search would split it. */
static SpaceIndex *use_boxes(GroupCache *cache, Arena *arena, uint32_t group, bool boundaries_only,
                             FuelUse use) {
    SpaceIndex *index = index_to_share(cache, group);
    BoxTree *tree = index ? boxes_of(index, boundaries_only) : NULL;
    if (!tree || !can_serve(tree, use) || tree->first_unsplit < tree->node_count) {
        index = use_index(cache, group);
        tree = boxes_of(index, boundaries_only);
    }
    if (!can_serve(tree, use))
        boxes_build(tree, cache->buffers, &cache->world->entities,
                    group_members(cache, group, arena), boundaries_only);
    if (cache->own_groups) {
        GroupUse *record = &cache->uses[group];
        *(boundaries_only ? &record->bounded_boxes : &record->boxes) = 1;
        record->unedited_boxes |= shape_matters(tree, use);
    }
    return index;
}

/* Returns NULL if the index may have no more grids. */
static Grid *add_grid(SpaceIndex *index, Heap *heap, double reach) {
    size_t count = 0;
    for (const Grid *grid = index->grids; grid; grid = grid->next) count++;
    if (count == MOST_GRIDS) return NULL;
    Grid *added = heap_zeroed(heap, sizeof *added);
    added->reach = reach;
    added->next = index->grids;
    return index->grids = added;
}

static void use_grid(GroupCache *cache, Arena *arena, uint32_t group, Grid *grid) {
    if (!grid->is_built)
        grid_build(grid, cache->buffers, arena, &cache->world->entities,
                   group_members(cache, group, arena));
    grid->idle_edits = 0;
}

static void use_nearest_grid(GroupCache *cache, Arena *arena, uint32_t group, NearestIndex *all) {
    if (nearest_wants_grid(all))
        nearest_build_grid(all, cache->buffers, arena, &cache->world->entities,
                           group_members(cache, group, arena));
}

/* ---- Preparing for readers ---- */

static void order_grids(GroupCache *cache, Arena *arena, uint32_t group, SpaceIndex *index,
                        GridOrders *orders) {
    const GroupUse *use = &cache->uses[group];
    for (size_t i = 0; i < use->reach_count; i++) {
        Grid *grid = index->grids;
        while (grid && grid->reach != use->reaches[i]) grid = grid->next;
        if (!grid) grid = add_grid(index, cache->buffers, use->reaches[i]);
        if (!grid) continue;
        grid->idle_edits = 0;
        if (!grid->is_built)
            PUSH_IN(arena, *orders, (GridOrder){grid, group_members(cache, group, arena)});
    }
}

static void refresh_boxes(GroupCache *cache, Arena *arena, uint32_t group, bool boundaries_only,
                          FuelUse use) {
    SpaceIndex *index = use_boxes(cache, arena, group, boundaries_only, use);
    boxes_split_all(boxes_of(index, boundaries_only), cache->buffers);
}

/* A tree that must be built in every tick is left to the readers. Each splits only the boxes that
 * it enters, and they all work at once. Splitting every box here would take longer. */
void space_refresh(GroupCache *cache, Arena *arena, uint32_t group, GridOrders *orders) {
    if (group_size(cache, group) <= MOST_SCANNED) return;
    const GroupUse *use = &cache->uses[group];
    SpaceIndex *index = cache->world->groups[group].index;
    bool has_lasted = index && index->is_in_use, has_edits = index && index->edits.count;
    index = use_index(cache, group);
    if (has_lasted && use->bounded_boxes) refresh_boxes(cache, arena, group, true, NO_FUEL);
    if (has_lasted && use->boxes && !(use->unedited_boxes && has_edits)) {
        refresh_boxes(cache, arena, group, false,
                      use->unedited_boxes ? FUEL_FROM_POLYGON : NO_FUEL);
        index->all.sample_count += use->sample_count;
        index->all.sample_bits += use->sample_bits;
        use_nearest_grid(cache, arena, group, &index->all);
    }
    order_grids(cache, arena, group, index, orders);
}

/* ---- Searching ---- */

static void search_boxes(GroupCache *cache, Arena *arena, uint32_t group, bool boundaries_only,
                         const Probe *probe, size_t most, IdRecords *results) {
    SpaceIndex *index = use_boxes(cache, arena, group, boundaries_only, fuel_use(probe, most));
    boxes_search(boxes_of(index, boundaries_only), cache->buffers, &cache->world->entities, probe,
                 most, results, arena);
}

/* The smallest grid whose reach is between the radius and twice the radius, or NULL. */
static Grid *best_grid(const SpaceIndex *index, double radius) {
    Grid *best = NULL;
    for (Grid *grid = index->grids; grid; grid = grid->next) {
        bool suits = grid->reach >= radius && grid->reach < radius * 2;
        if (suits && (!best || grid->reach < best->reach)) best = grid;
    }
    return best;
}

/* Returns NULL if no grid supports the radius, or if the group may have no more grids. */
static const Grid *find_grid(GroupCache *cache, Arena *arena, uint32_t group, double radius,
                             bool is_fixed) {
    if (!grid_supports_radius(radius)) return NULL;
    SpaceIndex *index = index_to_share(cache, group);
    Grid *grid = index ? best_grid(index, radius) : NULL;
    if (!grid || !grid->is_built) {
        int exponent = 0;
        index = use_index(cache, group);
        grid = best_grid(index, radius);
        if (!grid)
            grid =
                add_grid(index, cache->buffers,
                         is_fixed || frexp(radius, &exponent) == 0.5 ? radius : ldexp(1, exponent));
        if (!grid) return NULL;
        use_grid(cache, arena, group, grid);
    }
    if (cache->own_groups) {
        cache->uses[group].grids = 1;
        group_use_add_reach(&cache->uses[group], grid->reach);
    }
    return grid;
}

/* A reader must not write its measurements to the world's index. So it searches a copy of the
 * index's head, and the next refresh passes the measurements on. */
static void nearest_each_shared(GroupCache *reader, Arena *arena, uint32_t group, NearestIndex copy,
                                const Probe *probes, size_t count, Handle *nearest) {
    GroupUse *use = &reader->uses[group];
    copy.sample_count = use->sample_count;
    copy.sample_bits = use->sample_bits;
    nearest_each(&copy, reader->buffers, arena, &reader->world->entities, probes, count, nearest);
    use->sample_count = copy.sample_count;
    use->sample_bits = copy.sample_bits;
}

void space_near(GroupCache *cache, Arena *arena, uint32_t group, const Probe *probes, size_t count,
                unsigned options, Object **lists) {
    thk_world *world = cache->world;
    size_t size = group_size(cache, group);
    bool is_small = size <= MOST_SCANNED;
    const Object *members = is_small ? group_members(cache, group, arena) : NULL;
    if (!count) return;
    const Grid *grids[LANE_COUNT];
    GridRanges ranges[LANE_COUNT];
    for (size_t i = 0; i < count; i++) {
        if (is_small || probes[i].from.polygon) grids[i] = NULL;
        else if (i && grids[i - 1] && probes[i].radius == probes[i - 1].radius)
            grids[i] = grids[i - 1];
        else
            grids[i] =
                find_grid(cache, arena, group, probes[i].radius, options & NEAR_FIXED_RADIUS);
        if (grids[i]) grid_find_buckets(grids[i], &probes[i], &ranges[i]);
    }
    for (size_t i = 0; i < count; i++) {
        if (grids[i]) grid_find_points(grids[i], &ranges[i]);
    }
    IdRecords results = {0};
    size_t starts[LANE_COUNT + 1];
    IdRecord *collected = grid_collect(grids, probes, ranges, count, starts, arena);
    bool is_ranked = (options & NEAR_IN_ORDER) && !is_small;
    if (is_ranked) query_results_rank(collected, starts, count, lists, arena);
    for (size_t i = 0; i < count; i++) {
        IdRecords own = {&collected[starts[i]], starts[i + 1] - starts[i], 0};
        bool has_all = grids[i] && grids[i]->point_count == size;
        if (has_all && !is_ranked) lists[i] = query_results_list(&own, arena, SIZE_MAX);
        if (has_all && lists[i]) continue;
        results.count = 0;
        for (size_t k = 0; k < own.count; k++)
            PUSH_IN(arena, results,
                    query_result(sqrt(query_result_distance(own.items[k])), own.items[k].number));
        if (is_small) query_results_scan(&results, arena, &world->entities, members, &probes[i]);
        else if (!has_all)
            search_boxes(cache, arena, group, grids[i] != NULL, &probes[i], SIZE_MAX, &results);
        if (options & NEAR_IN_ORDER) query_results_sort(&results, arena, &world->entities);
        lists[i] = query_results_list(&results, arena, SIZE_MAX);
    }
}

Object *space_nearest(GroupCache *cache, Arena *arena, uint32_t group, const Probe *probe,
                      size_t most) {
    thk_world *world = cache->world;
    IdRecords results = {0};
    if (group_size(cache, group) <= MOST_SCANNED)
        query_results_scan(&results, arena, &world->entities, group_members(cache, group, arena),
                           probe);
    else search_boxes(cache, arena, group, false, probe, most, &results);
    return query_results_nearest(&results, arena, &world->entities, most);
}

void space_nearest_each(GroupCache *cache, Arena *arena, uint32_t group, const Probe *probes,
                        size_t count, Handle *nearest) {
    thk_world *world = cache->world;
    if (group_size(cache, group) > MOST_SCANNED) {
        FuelUse use = NO_FUEL;
        for (size_t i = 0; i < count && use != FUEL_FROM_POLYGON; i++) {
            if (probes[i].account) use = fuel_use(&probes[i], 1);
        }
        SpaceIndex *index = use_boxes(cache, arena, group, false, use);
        if (cache->own_groups && index != cache->own_groups[group].index) {
            nearest_each_shared(cache, arena, group, index->all, probes, count, nearest);
            return;
        }
        use_nearest_grid(cache, arena, group, &index->all);
        nearest_each(&index->all, cache->buffers, arena, &world->entities, probes, count, nearest);
        return;
    }
    for (size_t i = 0; i < count; i++)
        nearest[i] = query_results_first(space_nearest(cache, arena, group, &probes[i], 1));
}

void space_test_sight(GroupCache *cache, Arena *arena, uint32_t group, SightLine *line) {
    if (!group_size(cache, group)) return;
    SpaceIndex *index = use_boxes(cache, arena, group, true, NO_FUEL);
    boxes_test_sight(&index->bounded, cache->buffers, &cache->world->entities, line);
}
