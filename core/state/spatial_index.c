/* Keeps each group's spatial indexes up to date, and chooses an index for each search. */
#include "state/spatial_index.h"
#include "state/group_cache.h"

#include "geometry/nearest.h"

enum { MOST_SCANNED = 16, MOST_GRIDS = 8 };

/* An edit costs about as much as building an index for this many members. */
enum { MEMBERS_PER_EDIT = 32, FEW_EDITS = 4 };

/* A member that has come or gone. A move is two edits. */
typedef struct {
    BoxItem item;
    bool adds;
} IndexEdit;

struct SpaceIndex {
    bool is_in_use;   /* since it was last invalidated; the group is followed while this is set */
    bool is_complete; /* see space_complete; searches then build and record nothing */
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
    index->is_complete = false;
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

static SpaceIndex *use_index(thk_world *world, uint32_t number) {
    Group *group = &world->groups[number];
    if (!group->index) group->index = heap_zeroed(&world->heap, sizeof *group->index);
    if (!group->index->is_in_use) {
        group->index->is_in_use = true;
        group_follow(world, number, true);
    }
    if (group->index->edits.count) apply_edits(world, group);
    return group->index;
}

/* Which searches for the nearest members the tree must serve. */
typedef enum { NO_FUEL, FUEL_FROM_POINT, FUEL_FROM_POLYGON } FuelUse;

static FuelUse fuel_use(const Probe *probe, size_t most) {
    if (!probe->account || most == SIZE_MAX) return NO_FUEL;
    return probe->from.polygon ? FUEL_FROM_POLYGON : FUEL_FROM_POINT;
}

/* A search for the nearest members pays for the polygons that it measures, and those depend on the
 * shape of the tree. So such a search gets a tree without edits, as it would after a restore. */
static BoxTree *use_boxes(thk_world *world, Arena *arena, uint32_t group, bool boundaries_only,
                          FuelUse use) {
    SpaceIndex *index = use_index(world, group);
    BoxTree *tree = boundaries_only ? &index->bounded : &index->all.boxes;
    bool shape_matters =
        use == FUEL_FROM_POLYGON || (use == FUEL_FROM_POINT && tree->polygon_count);
    if (!tree->is_built || (tree->is_edited && shape_matters))
        boxes_build(tree, &world->heap, &world->entities,
                    group_members(world->group_cache, group, arena), boundaries_only);
    return tree;
}

static void use_grid(thk_world *world, Arena *arena, uint32_t group, Grid *grid) {
    if (!grid->is_built)
        grid_build(grid, &world->heap, arena, &world->entities,
                   group_members(world->group_cache, group, arena));
    grid->idle_edits = 0;
}

static void use_nearest_grid(thk_world *world, Arena *arena, uint32_t group) {
    NearestIndex *all = &world->groups[group].index->all;
    if (nearest_wants_grid(all))
        nearest_build_grid(all, &world->heap, arena, &world->entities,
                           group_members(world->group_cache, group, arena));
}

/* The box trees can answer every search, so they are always built. The grids are those that earlier
 * searches have asked for. */
void space_complete(GroupCache *cache, Arena *arena, uint32_t group, bool is_for_polygons) {
    thk_world *world = cache->world;
    if (group_size(cache, group) <= MOST_SCANNED) {
        group_members(cache, group, arena);
        return;
    }
    BoxTree *all = use_boxes(world, arena, group, false,
                             is_for_polygons ? FUEL_FROM_POLYGON : FUEL_FROM_POINT);
    boxes_split_all(all, &world->heap);
    if (all->polygon_count)
        boxes_split_all(use_boxes(world, arena, group, true, NO_FUEL), &world->heap);
    SpaceIndex *index = world->groups[group].index;
    for (Grid *grid = index->grids; grid; grid = grid->next) use_grid(world, arena, group, grid);
    use_nearest_grid(world, arena, group);
    index->is_complete = true;
}

/* ---- Searching ---- */

static void search_boxes(thk_world *world, Arena *arena, uint32_t group, bool boundaries_only,
                         const Probe *probe, size_t most, IdRecords *results) {
    boxes_search(use_boxes(world, arena, group, boundaries_only, fuel_use(probe, most)),
                 &world->heap, &world->entities, probe, most, results, arena);
}

/* Returns a grid whose reach is between the radius and twice the radius. Returns NULL if no grid
 * supports the radius, or if the group may have no more grids. */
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
    if (index->is_complete) return best;
    if (!best) {
        if (count == MOST_GRIDS) return NULL;
        int exponent = 0;
        best = heap_zeroed(&world->heap, sizeof *best);
        best->reach = is_fixed || frexp(radius, &exponent) == 0.5 ? radius : ldexp(1, exponent);
        best->next = index->grids;
        index->grids = best;
    }
    use_grid(world, arena, group, best);
    return best;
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
                find_grid(world, arena, group, probes[i].radius, options & NEAR_FIXED_RADIUS);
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
            search_boxes(world, arena, group, grids[i] != NULL, &probes[i], SIZE_MAX, &results);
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
    else search_boxes(world, arena, group, false, probe, most, &results);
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
        use_boxes(world, arena, group, false, use);
        SpaceIndex *index = world->groups[group].index;
        use_nearest_grid(world, arena, group);
        nearest_each(&index->all, &world->heap, arena, &world->entities, !index->is_complete,
                     probes, count, nearest);
        return;
    }
    for (size_t i = 0; i < count; i++)
        nearest[i] = query_results_first(space_nearest(cache, arena, group, &probes[i], 1));
}
