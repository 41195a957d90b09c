/* Records an agent's failures with the entities of a role, and tells which are avoided. */
#include "planner/grounding/avoidance.h"

#include "value/collection.h"

/* The three floats that PlanRole.avoided has for an entity. AVOIDED_WITHOUT_CAUSE is 1 if the
 * role's `until` was already true at the last failure, and otherwise 0. */
enum { AVOIDED_UNTIL, AVOIDED_FAILURES, AVOIDED_WITHOUT_CAUSE };

static double duration_of(const PlanRole *role) {
    return fmin(role->avoid->constant->f, (double)CENTURY_SECONDS);
}

static const Cell *find_entry(const Facts *facts, const Variable *map, Handle entity) {
    return map_find(facts->tick->entities, map->type,
                    tick_value(facts->tick, map, facts->lane)->object, (Cell){.entity = entity});
}

static void put_entry(const Facts *facts, const Variable *map, Handle entity, const Cell *value) {
    Tick *tick = facts->tick;
    map_put(tick->entities, tick->shared.heap, map->type,
            block_value(tick->cursor.block, map, facts->lane), (Cell){.entity = entity}, value);
}

/* A failure from before a reload may have no place. The entity's own position then stands in. */
static void bind_failed_at(const Facts *facts, const PlanRole *role, Handle entity) {
    assert(role->failure_places);
    Tick *tick = facts->tick;
    const Cell *place = find_entry(facts, role->failure_places, entity);
    Cell *cells = TAKE_ARRAY(tick->temporaries, Cell, (facts->lane + 1) * (size_t)VEC_WIDTH);
    cells_copy(&cells[(size_t)facts->lane * VEC_WIDTH],
               place ? place : entity_shape(tick->entities, handle_slot(entity)).point, VEC_WIDTH);
    tick->locals[role->failed_at->index] = (Values){cells, lane_bit(facts->lane)};
}

static bool until_holds(Facts *facts, const PlanRole *role, Handle entity) {
    if (role->failed_at) bind_failed_at(facts, role, entity);
    Cell truth = {0};
    return role->until && facts_evaluate(facts, role->until, &truth) && truth.i;
}

Avoidance role_avoidance(Facts *facts, const PlanRole *role, Handle entity) {
    const Cell *record = role->avoided ? find_entry(facts, role->avoided, entity) : NULL;
    if (!record || time_to_seconds(facts->tick->now) >= record[AVOIDED_UNTIL].f) return AVOID_NOT;
    if (record[AVOIDED_WITHOUT_CAUSE].f != 0) return AVOID_IF_POSSIBLE;
    if (until_holds(facts, role, entity)) return AVOID_NOT;
    return role->is_strict ? AVOID_ALWAYS : AVOID_IF_POSSIBLE;
}

/* With `avoid_after_failure 60s`, the entity is avoided for 60 s after one failure, 120 s after two
 * in a row, and so on. The count starts again if the same time passes once more without a
 * failure. */
static void note_failure(Facts *facts, const PlanRole *role, Handle entity) {
    const Tick *tick = facts->tick;
    if (role->failure_places)
        put_entry(facts, role->failure_places, entity,
                  entity_shape(tick->entities, tick->cursor.block->slots[facts->lane]).point);
    /* In release 0.1.0, `until` ended every avoidance. */
    bool is_without_cause = !tick->world->has_first_rules && until_holds(facts, role, entity);
    const Cell *earlier = find_entry(facts, role->avoided, entity);
    double now = time_to_seconds(tick->now), time = duration_of(role);
    bool is_recent =
        earlier && now <= earlier[AVOIDED_UNTIL].f + time * earlier[AVOIDED_FAILURES].f;
    double failures = is_recent ? earlier[AVOIDED_FAILURES].f + 1 : 1;
    put_entry(facts, role->avoided, entity,
              (Cell[]){{.f = now + time * failures}, {.f = failures}, {.f = is_without_cause}});
}

RoleSet roles_that_avoid(const thk_brain *brain, RoleSet roles) {
    FOR_EACH_LANE (role, roles) roles &= ~((RoleSet)!brain->roles.items[role]->avoided << role);
    return roles;
}

void move_note_failure(Facts *facts, const PlanMove *move) {
    facts_bind_move(facts, move);
    FOR_EACH_LANE (role, roles_that_avoid(facts->brain, move->schema->roles))
        note_failure(facts, facts->brain->roles.items[role], move_candidate(move, role).entity);
}

void role_follow_edit(Tick *tick, const PlanRole *old, const PlanRole *role, Cell *map) {
    const Type *type = role->avoided->type;
    double change = duration_of(role) - duration_of(old);
    /* The loop reads the entries as they were, so that storing one cannot move the others. */
    Object *before = object_retain(tick->shared.heap, type, map->object);
    for (size_t i = 0; i < object_count(before); i++) {
        const Cell *entry = object_entry(type, before, i), *record = &entry[ENTRY_HEAD];
        if (!map_entry_is_live(tick->entities, type, entry) ||
            record[AVOIDED_UNTIL].f <= time_to_seconds(tick->now))
            continue;
        Cell moved[VEC_WIDTH];
        cells_copy(moved, record, VEC_WIDTH);
        moved[AVOIDED_UNTIL].f += change * record[AVOIDED_FAILURES].f;
        map_put(tick->entities, tick->shared.heap, type, map, entry[MAP_KEY], moved);
    }
    object_release(tick->shared.heap, type, before);
}
