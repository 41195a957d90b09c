/* Places, and the ways between them. */
#include "plan/facts.h"

enum { WORK_PER_JOURNEY = 20, MOST_WORK_PER_LEG = 20000000 };

static int64_t add_spot(Facts *facts, uint64_t identity, Shape shape) {
    uint64_t known = idmap_get(&facts->known, identity);
    if (known) return (int64_t)known - 1;
    Cell *point = TAKE_ARRAY(&facts->arena, Cell, VEC_WIDTH);
    cells_copy(point, shape.point, VEC_WIDTH);
    Cell polygon = {.object = shape.polygon ? polygon_copy(&facts->arena, shape.polygon) : NULL};
    facts_note(facts, &vec_type, point, true);
    facts_note(facts, &polygon_type, &polygon, true);
    Spot spot = {{point, polygon.object}};
    shape_closest_point(spot.shape, facts->spots.count ? facts->spots.items[0].point : point,
                        spot.point);
    facts->work += WORK_PER_JOURNEY + 4 * (uint64_t)object_count(polygon.object);
    PUSH_IN(&facts->arena, facts->spots, spot);
    idmap_put(&facts->known, &facts->heap, identity, facts->spots.count);
    return (int64_t)facts->spots.count - 1;
}

/* Spot 0 is the agent's. */
int64_t spot_of(Facts *facts, const Ref *place) {
    const Entities *entities = facts->tick->entities;
    uint32_t own = facts->tick->block->slots[facts->lane];
    add_spot(facts, hash_add(5, entity_handle(entities, own)),
             (Shape){entity_shape(entities, own).point, NULL});
    Cell thing[VEC_WIDTH] = {0};
    if (!place->read) return 0;
    if (!facts_evaluate(facts, place->read, thing)) return -1;
    if (place->read->type == &vec_type)
        return add_spot(
            facts, hash_add(hash_add(hash_add(6, thing[0].bits), thing[1].bits), thing[2].bits),
            (Shape){thing, NULL});
    return thing->entity ? add_spot(facts, hash_add(5, thing->entity),
                                    entity_shape(entities, handle_slot(thing->entity)))
                         : -1;
}

static void read_terrain(Facts *facts, const Expr *around) {
    const Entities *entities = facts->tick->entities;
    Cell list = {0};
    facts->journal.depth++;
    facts_evaluate(facts, around, &list);
    facts->journal.depth--;
    for (size_t next = 0;;) {
        Cell polygon = {0};
        while (!polygon.object && next < object_count(list.object))
            polygon.object =
                (Object *)entity_shape(entities, handle_slot(entity_if_alive(
                                                     entities, list.object->cells[next++].entity)))
                    .polygon;
        if (!facts_note(facts, &polygon_type, &polygon, polygon.object) || !polygon.object) break;
        terrain_add(&facts->terrain, polygon.object);
    }
    facts->has_terrain = true;
}

/* A way within reach has its length too. Were it free, a row of steps would be a free ride. */
static double find_way(Facts *facts, const Cell *from, size_t to, uint64_t most_work, Cell *end,
                       Cell *first_turn) {
    const Travel *travel = facts->brain->travel;
    Shape shape = facts->spots.items[to].shape;
    facts->work += WORK_PER_JOURNEY + 4 * (uint64_t)object_count(shape.polygon);
    shape_closest_point(shape, from, end);
    if (shape_distance((Shape){from, NULL}, (Shape){end, NULL}) == 0) return 0;
    facts->terrain.work = 0;
    if (!facts->has_terrain && travel->around) read_terrain(facts, travel->around);
    double length = path_find(&facts->terrain, from, end, most_work, first_turn);
    facts->work += facts->terrain.work;
    return length;
}

static double remember(Facts *facts, uint64_t key, double value) {
    idmap_put(&facts->known, &facts->heap, key, ((Cell){.f = value}).bits + 1);
    return value;
}

static bool recall(const Facts *facts, uint64_t key, double *value) {
    uint64_t known = idmap_get(&facts->known, key);
    *value = ((Cell){.bits = known - 1}).f;
    return known;
}

double travel_cost(Facts *facts, size_t from, size_t to, uint64_t most_work) {
    double rate = 0, length = 0;
    Cell given = {.f = INFINITY}, end[VEC_WIDTH], turn[VEC_WIDTH];
    if (from == to) return 0;
    if (!recall(facts, hash_add(7, 0), &rate)) {
        facts_evaluate(facts, facts->brain->travel->cost, &given);
        rate = remember(facts, hash_add(7, 0), given.f);
    }
    /* The way between two points is the same in both directions. */
    bool is_mirrored = from > to && !facts->spots.items[from].shape.polygon &&
                       !facts->spots.items[to].shape.polygon;
    size_t start = is_mirrored ? to : from, goal = is_mirrored ? from : to;
    uint64_t key = hash_add(hash_add(8, start), goal);
    if (!recall(facts, key, &length)) {
        length = find_way(facts, facts->spots.items[start].point, goal,
                          most_work > facts->work ? most_work - facts->work : 0, end, turn);
        if (facts->work <= most_work) remember(facts, key, length);
    }
    return length == 0 || isinf(length) ? length : length * rate;
}

bool travel_leg(Facts *facts, const Cell *from, size_t to, Cell *waypoint, bool *has_arrived) {
    Cell end[VEC_WIDTH];
    double length = find_way(facts, from, to, MOST_WORK_PER_LEG, end, waypoint);
    *has_arrived = length <= facts->brain->travel->reach;
    return !isinf(length);
}
