/* Fingerprints are hashes of what a plan depends on. An agent compares them to see whether anything
 * has changed. They use entity ids and never slots, so they stay the same after a restore. */
#include "planner/grounding/body_fingerprint.h"
#include "planner/grounding/facts.h"
#include "search/tuning.h"
#include "state/ranges.h"

#include <math.h>

static uint64_t fingerprint_value(const Entities *entities, const Type *type, Cell value) {
    return type == &entity_type && value.entity ? ~entities->ids[handle_slot(value.entity)]
                                                : value.bits;
}

static bool is_plain(const Ref *ref) { return !ref->roles && ref->kind != REF_LOCATION; }

/* An error counts as no value, as it does when the planner reads. */
static Values read_quietly(Tick *tick, const Expr *expr, Lanes lanes, Cell *buffer) {
    Lanes error = tick->errors.lanes;
    Values values = expr_eval(tick, expr, lanes, buffer);
    tick->errors.lanes = error;
    return values;
}

static void fingerprint_ranges(Tick *tick, const Ref *ref, Lanes lanes, uint64_t *fingerprints) {
    Cell buffer[LANE_COUNT];
    Values owners =
        ref->owner ? read_quietly(tick, ref->owner, lanes, buffer) : (Values){NULL, lanes};
    FOR_EACH_LANE (lane, owners.valid) {
        Variable narrowed = *ref->variable;
        if (range_narrow(tick->entities,
                         owners.cells ? handle_slot(owners.cells[lane].entity)
                                      : tick->cursor.block->slots[lane],
                         &narrowed))
            fingerprints[lane] =
                hash_add(hash_add(fingerprints[lane], narrowed.min.bits), narrowed.max.bits);
    }
}

static void fingerprint_values(Tick *tick, const Ref *ref, Lanes lanes, uint64_t *fingerprints) {
    Cell buffer[LANE_COUNT];
    Values values = read_quietly(tick, ref->read, lanes, buffer);
    FOR_EACH_LANE (lane, values.valid)
        fingerprints[lane] = hash_add(
            fingerprints[lane], fingerprint_value(tick->entities, ref->type, values.cells[lane]));
    FOR_EACH_LANE (lane, lanes & ~values.valid) fingerprints[lane] = ~fingerprints[lane];
    if (ref->kind == REF_VALUE && tick->entities->columns[COLUMN_RANGES])
        fingerprint_ranges(tick, ref, lanes, fingerprints);
}

void fingerprint_plain_facts(Tick *tick, const Problem *problem, Lanes lanes,
                             uint64_t *fingerprints) {
    FOR_EACH_LANE (lane, lanes) fingerprints[lane] = 0;
    for (size_t i = 0; i < problem->decisive.count; i++) {
        if (is_plain(problem->decisive.items[i]))
            fingerprint_values(tick, problem->decisive.items[i], lanes, fingerprints);
    }
    fingerprint_step_bodies(tick, problem, lanes, fingerprints);
}

static uint64_t fingerprint_shape(uint64_t fingerprint, Shape shape) {
    const Cell *cells = shape.polygon ? shape.polygon->cells : shape.point;
    size_t points = shape.polygon ? shape.polygon->count : 1;
    for (size_t i = 0; i < points * VEC_WIDTH; i++)
        fingerprint = hash_add(fingerprint, cells[i].bits);
    return fingerprint;
}

static void fingerprint_places(Tick *tick, const Ref *ref, Lanes lanes, uint64_t *fingerprints) {
    Register buffer;
    Values places =
        ref->read ? read_quietly(tick, ref->read, lanes, buffer) : (Values){NULL, lanes};
    FOR_EACH_LANE (lane, places.valid) {
        if (ref->read && ref->read->type == &vec_type) {
            fingerprints[lane] = fingerprint_shape(fingerprints[lane],
                                                   (Shape){&places.cells[lane * VEC_WIDTH], NULL});
            continue;
        }
        uint32_t slot =
            places.cells ? handle_slot(places.cells[lane].entity) : tick->cursor.block->slots[lane];
        Shape shape = entity_shape(tick->entities, slot);
        if (slot == tick->cursor.block->slots[lane]) shape.polygon = NULL;
        fingerprints[lane] =
            slot ? fingerprint_shape(hash_add(fingerprints[lane], tick->entities->ids[slot]), shape)
                 : ~fingerprints[lane];
    }
    FOR_EACH_LANE (lane, lanes & ~places.valid) fingerprints[lane] = ~fingerprints[lane];
}

void fingerprint_bound_facts(Tick *tick, const Problem *problem, const Values *bindings,
                             Lanes lanes, uint64_t *fingerprints) {
    FOR_EACH_LANE (role, problem->all_roles)
        tick->locals[tick->world->brain->roles.items[role]->local->index] = bindings[role];
    for (size_t i = 0; i < problem->decisive.count; i++) {
        const Ref *ref = problem->decisive.items[i];
        Lanes bound = is_plain(ref) ? 0 : lanes;
        FOR_EACH_LANE (role, ref->roles) bound &= bindings[role].valid;
        if (bound)
            (ref->kind == REF_LOCATION ? fingerprint_places : fingerprint_values)(tick, ref, bound,
                                                                                  fingerprints);
    }
}

static uint64_t fingerprint_fact(Facts *facts, const Ref *ref) {
    const Fact *fact = facts_get(facts, ref);
    if (!fact->has_value) return 0;
    if (ref->kind != REF_LOCATION)
        return hash_add(hash_add(fingerprint_value(facts->tick->entities, ref->type, fact->value),
                                 fact->range.min.bits),
                        fact->range.max.bits);
    /* Obstacles and the agent's own location matter only for whether there is a way. */
    const Travel *travel = facts->brain->travel;
    bool is_unreachable =
        travel && travel->around &&
        isinf(travel_cost(facts, 0, (size_t)fact->value.i, MOST_FINGERPRINT_WORK));
    return fingerprint_shape(is_unreachable, facts->locations.items[fact->value.i].shape);
}

/* Sums over every way to bind `roles`, so the order of the candidates does not matter. `ref` may be
 * NULL. */
static uint64_t fingerprint_bindings(Facts *facts, RoleSet roles, const Ref *ref) {
    if (!roles) return ref ? fingerprint_fact(facts, ref) : 1;
    const PlanRole *role = facts->brain->roles.items[first_lane(roles)];
    const Candidates *candidates = role_candidates(facts, role, true);
    uint64_t fingerprint = 0;
    for (size_t i = 0; i < candidates->count && facts->work < MOST_FINGERPRINT_WORK; i++) {
        facts_bind(facts, role->number, candidates->items[i].entity);
        facts->work++;
        fingerprint += hash_add(candidates->items[i].id,
                                fingerprint_bindings(facts, roles & (roles - 1), ref));
    }
    return fingerprint;
}

uint64_t fingerprint_roles_and_places(Facts *facts, const Problem *problem) {
    uint64_t fingerprint = 0;
    facts->work_limit = MOST_FINGERPRINT_WORK;
    FOR_EACH_LANE (role, problem->all_roles)
        fingerprint =
            hash_add(fingerprint,
                     fingerprint_bindings(
                         facts, lane_bit(role) | facts->brain->roles.items[role]->parents, NULL));
    for (size_t i = 0; i < problem->decisive.count && facts->work < MOST_FINGERPRINT_WORK; i++) {
        const Ref *ref = problem->decisive.items[i];
        if (!is_plain(ref))
            fingerprint = hash_add(fingerprint, fingerprint_bindings(facts, ref->roles, ref));
    }
    /* If the work limit was reached, return the time, so that the world counts as changed. */
    return facts->work < MOST_FINGERPRINT_WORK ? fingerprint : (uint64_t)facts->tick->now;
}
