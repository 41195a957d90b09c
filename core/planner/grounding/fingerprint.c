/* Fingerprints, by which an agent sees that nothing has changed. They speak of ids, never of slots.
 */
#include "planner/grounding/facts.h"
#include "search/tuning.h"
#include "state/ranges.h"

#include <math.h>

static uint64_t print_value(const Entities *entities, const Type *type, Cell value) {
    return type == &entity_type && value.entity ? ~entities->ids[handle_slot(value.entity)]
                                                : value.bits;
}

static bool is_plain(const Ref *ref) { return !ref->roles && ref->kind != REF_LOCATION; }

/* An error counts as no value, as it does when the planner reads. */
static Values read_quietly(Tick *tick, const Expr *expr, Lanes lanes, Cell *room) {
    Lanes error = tick->errors.lanes;
    Values values = expr_eval(tick, expr, lanes, room);
    tick->errors.lanes = error;
    return values;
}

static void print_ranges(Tick *tick, const Ref *ref, Lanes lanes, uint64_t *prints) {
    Cell room[LANE_COUNT];
    Values owners =
        ref->owner ? read_quietly(tick, ref->owner, lanes, room) : (Values){NULL, lanes};
    FOR_EACH_LANE (lane, owners.valid) {
        Variable narrowed = *ref->variable;
        if (range_narrow(tick->entities,
                         owners.cells ? handle_slot(owners.cells[lane].entity)
                                      : tick->cursor.block->slots[lane],
                         &narrowed))
            prints[lane] = hash_add(hash_add(prints[lane], narrowed.min.bits), narrowed.max.bits);
    }
}

static void print_values(Tick *tick, const Ref *ref, Lanes lanes, uint64_t *prints) {
    Cell room[LANE_COUNT];
    Values values = read_quietly(tick, ref->read, lanes, room);
    FOR_EACH_LANE (lane, values.valid)
        prints[lane] =
            hash_add(prints[lane], print_value(tick->entities, ref->type, values.cells[lane]));
    FOR_EACH_LANE (lane, lanes & ~values.valid) prints[lane] = ~prints[lane];
    if (ref->kind == REF_VALUE && tick->entities->columns[COLUMN_RANGES])
        print_ranges(tick, ref, lanes, prints);
}

void fingerprint_plain_facts(Tick *tick, const Problem *problem, Lanes lanes, uint64_t *prints) {
    FOR_EACH_LANE (lane, lanes) prints[lane] = 0;
    for (size_t i = 0; i < problem->decisive.count; i++) {
        if (is_plain(problem->decisive.items[i]))
            print_values(tick, problem->decisive.items[i], lanes, prints);
    }
}

static uint64_t print_shape(uint64_t print, Shape shape) {
    const Cell *cells = shape.polygon ? shape.polygon->cells : shape.point;
    size_t points = shape.polygon ? shape.polygon->count : 1;
    for (size_t i = 0; i < points * VEC_WIDTH; i++) print = hash_add(print, cells[i].bits);
    return print;
}

static void print_places(Tick *tick, const Ref *ref, Lanes lanes, uint64_t *prints) {
    Register room;
    Values things = ref->read ? read_quietly(tick, ref->read, lanes, room) : (Values){NULL, lanes};
    FOR_EACH_LANE (lane, things.valid) {
        if (ref->read && ref->read->type == &vec_type) {
            prints[lane] =
                print_shape(prints[lane], (Shape){&things.cells[lane * VEC_WIDTH], NULL});
            continue;
        }
        uint32_t slot =
            things.cells ? handle_slot(things.cells[lane].entity) : tick->cursor.block->slots[lane];
        Shape shape = entity_shape(tick->entities, slot);
        if (slot == tick->cursor.block->slots[lane]) shape.polygon = NULL;
        prints[lane] = slot ? print_shape(hash_add(prints[lane], tick->entities->ids[slot]), shape)
                            : ~prints[lane];
    }
    FOR_EACH_LANE (lane, lanes & ~things.valid) prints[lane] = ~prints[lane];
}

void fingerprint_cast_facts(Tick *tick, const Problem *problem, const Values *cast, Lanes lanes,
                            uint64_t *prints) {
    FOR_EACH_LANE (role, problem->all_roles)
        tick->locals[tick->world->brain->roles.items[role]->local->index] = cast[role];
    for (size_t i = 0; i < problem->decisive.count; i++) {
        const Ref *ref = problem->decisive.items[i];
        Lanes bound = is_plain(ref) ? 0 : lanes;
        FOR_EACH_LANE (role, ref->roles) bound &= cast[role].valid;
        if (bound)
            (ref->kind == REF_LOCATION ? print_places : print_values)(tick, ref, bound, prints);
    }
}

static uint64_t print_fact(Facts *facts, const Ref *ref) {
    const Fact *fact = facts_get(facts, ref);
    if (!fact->has_value) return 0;
    if (ref->kind != REF_LOCATION)
        return hash_add(hash_add(print_value(facts->tick->entities, ref->type, fact->value),
                                 fact->range.min.bits),
                        fact->range.max.bits);
    /* All that obstacles and the agent's own place decide is whether there is a way. */
    const Travel *travel = facts->brain->travel;
    bool is_cut_off = travel && travel->around &&
                      isinf(travel_cost(facts, 0, (size_t)fact->value.i, MOST_PRINT_WORK));
    return print_shape(is_cut_off, facts->spots.items[fact->value.i].shape);
}

/* A sum over every way to bind `roles`, so the order of the candidates doesn't count. `ref` may be
 * NULL. */
static uint64_t print_bindings(Facts *facts, RoleSet roles, const Ref *ref) {
    if (!roles) return ref ? print_fact(facts, ref) : 1;
    const PlanRole *role = facts->brain->roles.items[first_lane(roles)];
    const Candidates *candidates = role_candidates(facts, role, true);
    uint64_t print = 0;
    for (size_t i = 0; i < candidates->count && facts->work < MOST_PRINT_WORK; i++) {
        facts_bind(facts, role->number, candidates->items[i].entity);
        facts->work++;
        print += hash_add(candidates->items[i].id, print_bindings(facts, roles & (roles - 1), ref));
    }
    return print;
}

uint64_t fingerprint_things(Facts *facts, const Problem *problem) {
    uint64_t print = 0;
    facts->work_limit = MOST_PRINT_WORK;
    FOR_EACH_LANE (role, problem->all_roles)
        print = hash_add(
            print,
            print_bindings(facts, lane_bit(role) | facts->brain->roles.items[role]->parents, NULL));
    for (size_t i = 0; i < problem->decisive.count && facts->work < MOST_PRINT_WORK; i++) {
        const Ref *ref = problem->decisive.items[i];
        if (!is_plain(ref)) print = hash_add(print, print_bindings(facts, ref->roles, ref));
    }
    /* What is too much to look at must count as changed. */
    return facts->work < MOST_PRINT_WORK ? print : (uint64_t)facts->tick->now;
}
