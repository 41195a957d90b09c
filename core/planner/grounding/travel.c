/* Finds where places are, and the paths between them around obstacles. */
#include "planner/grounding/facts.h"
#include "search/tuning.h"
#include "state/spatial_index.h"

static int64_t add_location(Facts *facts, uint64_t identity, Shape shape) {
    uint64_t known = idmap_get(&facts->known, identity);
    if (known) return (int64_t)known - 1;
    Cell *point = TAKE_ARRAY(&facts->arena, Cell, VEC_WIDTH);
    cells_copy(point, shape.point, VEC_WIDTH);
    Cell polygon = {.object = shape.polygon ? polygon_copy(&facts->arena, shape.polygon) : NULL};
    facts_log_reading(facts, &vec_type, point, true);
    facts_log_reading(facts, &polygon_type, &polygon, true);
    Location location = {{point, polygon.object}};
    shape_closest_point(location.shape,
                        facts->locations.count ? facts->locations.items[0].point : point,
                        location.point);
    facts->work += WORK_PER_PATH + 4 * (uint64_t)object_count(polygon.object);
    facts_count_copy(facts, &polygon_type, polygon.object);
    facts->copied_bytes += 4 * sizeof location;
    PUSH_IN(&facts->arena, facts->locations, location);
    idmap_put(&facts->known, &facts->heap, identity, facts->locations.count);
    return (int64_t)facts->locations.count - 1;
}

/* Location 0 is where the agent starts. */
int64_t location_of(Facts *facts, const Ref *place) {
    const Entities *entities = facts->tick->entities;
    uint32_t own = facts->tick->cursor.block->slots[facts->lane];
    add_location(facts, hash_add(5, entity_handle(entities, own)),
                 (Shape){entity_shape(entities, own).point, NULL});
    Cell value[VEC_WIDTH] = {0};
    if (!place->read) return 0;
    if (!facts_evaluate(facts, place->read, value)) return -1;
    if (place->read->type == &vec_type)
        return add_location(
            facts, hash_add(hash_add(hash_add(6, value[0].bits), value[1].bits), value[2].bits),
            (Shape){value, NULL});
    return value->entity ? add_location(facts, hash_add(5, value->entity),
                                        entity_shape(entities, handle_slot(value->entity)))
                         : -1;
}

/* Adds the entities of `list` that the probe reaches. Tags, and sums and filters of tags, use a
 * spatial index. */
static void find_obstacles(Facts *facts, const Expr *list, const Probe *probe, IdRecords *results) {
    Tick *tick = facts->tick;
    if (expr_calls(list, OP_PLUS)) {
        find_obstacles(facts, list->operands[0], probe, results);
        find_obstacles(facts, list->operands[1], probe, results);
        return;
    }
    const Expr *source = list;
    while (expr_is_filter(source)) source = source->operands[0];
    Cell items = {0};
    if (source->kind == EXPR_TAG)
        items.object =
            space_nearest(tick->shared.groups, tick->temporaries, source->index, probe, SIZE_MAX);
    else facts_evaluate(facts, source, &items);
    size_t kept = results->count;
    query_results_scan(results, tick->temporaries, tick->entities, items.object, probe);
    for (size_t i = kept; i < results->count && facts->work <= facts->work_limit; i++) {
        IdRecord result = results->items[i];
        if (query_result_distance(result) > facts->loaded_area.radius &&
            facts_pass_filters(facts, list, (Cell){.entity = result.number}))
            results->items[kept++] = result;
    }
    results->count = kept;
}

/* Adds the obstacles out to `radius` that the terrain lacks. */
static void load_obstacles(Facts *facts, double radius) {
    const Entities *entities = facts->tick->entities;
    IdRecords results = {0};
    facts->reading_log.depth++;
    find_obstacles(facts, facts->brain->travel->around,
                   &(Probe){{facts->loaded_area.centre, NULL}, radius, 0}, &results);
    facts->reading_log.depth--;
    for (size_t next = 0;;) {
        Cell polygon = {0};
        while (!polygon.object && next < results.count)
            polygon.object =
                (Object *)entity_shape(entities, handle_slot(results.items[next++].number)).polygon;
        if (!facts_log_reading(facts, &polygon_type, &polygon, polygon.object) || !polygon.object)
            break;
        terrain_add(&facts->terrain, polygon.object);
        facts_count_copy(facts, &polygon_type, polygon.object);
        facts->copied_bytes += 4 * sizeof(Obstacle);
        if (facts_are_exhausted(facts)) break;
    }
    facts->loaded_area.radius = radius;
}

/* Returns the path's length. A path cannot go further from its start than its length, so only
 * obstacles within that distance are loaded. The small margin covers rounding at their edges. */
static double find_path(Facts *facts, const Cell *from, const Cell *to, uint64_t most_work,
                        Cell *first_turn) {
    LoadedArea *loaded_area = &facts->loaded_area;
    if (loaded_area->radius < 0) cells_copy(loaded_area->centre, from, VEC_WIDTH);
    double offset = point_distance(loaded_area->centre, from), length = point_distance(from, to);
    for (bool is_found = false;; is_found = true) {
        double needed = offset + length;
        needed += 0x1p-12 * (needed + fabs(from[0].f) + fabs(from[1].f));
        if (facts->brain->travel->around && needed > loaded_area->radius)
            load_obstacles(facts, OBSTACLE_RADIUS_FACTOR * needed);
        else if (is_found) return length;
        if (facts_are_exhausted(facts)) return INFINITY;
        uint64_t left = facts->work_limit - facts->work;
        length =
            path_find(&facts->terrain, from, to, most_work < left ? most_work : left, first_turn);
        if (isinf(length)) return length;
    }
}

/* Returns the length of the way to a location. A way that is within `reach` still has its length.
 * Otherwise a plan could travel for free through a row of places that are close together. */
static double find_way(Facts *facts, const Cell *from, size_t to, uint64_t most_work, Cell *end,
                       Cell *first_turn) {
    Shape shape = facts->locations.items[to].shape;
    facts->work += WORK_PER_PATH + 4 * (uint64_t)object_count(shape.polygon);
    shape_closest_point(shape, from, end);
    if (point_distance(from, end) == 0) return 0;
    facts->terrain.work = 0;
    double length = find_path(facts, from, end, most_work, first_turn);
    facts->work += facts->terrain.work;
    return length;
}

static double cache_put(Facts *facts, uint64_t key, double value) {
    idmap_put(&facts->known, &facts->heap, key, ((Cell){.f = value}).bits + 1);
    return value;
}

static bool cache_get(const Facts *facts, uint64_t key, double *value) {
    uint64_t known = idmap_get(&facts->known, key);
    *value = ((Cell){.bits = known - 1}).f;
    return known;
}

double travel_cost(Facts *facts, size_t from, size_t to, uint64_t most_work) {
    double rate = 0, length = 0;
    Cell given = {.f = INFINITY}, end[VEC_WIDTH], turn[VEC_WIDTH];
    if (from == to) return 0;
    if (!cache_get(facts, hash_add(7, 0), &rate)) {
        facts_evaluate(facts, facts->brain->travel->cost, &given);
        rate = cache_put(facts, hash_add(7, 0), given.f);
    }
    /* The way between two points is the same in both directions. */
    bool is_mirrored = from > to && !facts->locations.items[from].shape.polygon &&
                       !facts->locations.items[to].shape.polygon;
    size_t start = is_mirrored ? to : from, goal = is_mirrored ? from : to;
    uint64_t key = hash_add(hash_add(8, start), goal);
    if (!cache_get(facts, key, &length)) {
        length = find_way(facts, facts->locations.items[start].point, goal,
                          most_work > facts->work ? most_work - facts->work : 0, end, turn);
        if (facts->work <= most_work) cache_put(facts, key, length);
    }
    return length == 0 || isinf(length) ? length : length * rate;
}

Leg travel_leg(Facts *facts, const Cell *from, size_t to) {
    Cell end[VEC_WIDTH];
    Leg leg = {LEG_TO_WAYPOINT};
    facts->work_limit = facts->work + MOST_WORK_PER_LEG;
    double length = find_way(facts, from, to, MOST_WORK_PER_LEG, end, leg.waypoint);
    facts->work_limit = UINT64_MAX;
    if (isinf(length)) leg.status = LEG_NO_WAY;
    else if (length <= facts->brain->travel->reach) leg.status = LEG_WITHIN_REACH;
    return leg;
}
