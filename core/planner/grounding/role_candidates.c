/* Which of a role's candidates a search weighs. */
#include "planner/grounding/ground.h"
#include "search/tuning.h"

/* Judges steps with only some of their roles bound. In doubt, a step may be taken. */
typedef struct {
    Facts *facts;
    RoleSet bound;
    /* Without these, any value within its range may come about. */
    const PlanState *state;
    const StepSchemas *reached; /* the steps that may be taken from `state` */
} Prospect;

bool fact_can_meet(const Fact *fact, GroundRelation relation, Cell value) {
    if (fact->ref && fact->ref->kind == REF_INPUT)
        return relation_holds(relation, fact->range.is_float, fact->value, value);
    return relation != RELATION_EQUAL || fact_admits_value(fact, value);
}

/* NULL unless the bound roles are enough to make the test. */
static const Fact *tested_fact(const Prospect *prospect, const Test *test) {
    prospect->facts->work += WORK_PER_CHECK;
    if (!test->ref || (test->ref->roles & ~prospect->bound) || test->value.input ||
        test->value.residual)
        return NULL;
    return facts_get(prospect->facts, test->ref);
}

static bool is_out_of_range(const Fact *fact, const Test *test) {
    return fact && (!fact->has_value || !fact_can_meet(fact, test->relation, test->value.constant));
}

static bool is_served(const Prospect *prospect, const Test *test) {
    for (size_t i = 0;
         i < prospect->reached->count && prospect->facts->work <= prospect->facts->work_limit;
         i++) {
        const StepSchema *step = prospect->reached->items[i];
        prospect->facts->work += 1 + step->effects.count;
        for (size_t k = 0; k < step->effects.count; k++) {
            if (effect_serves(&step->effects.items[k], test)) return true;
        }
    }
    return false;
}

static bool may_pass(const Prospect *prospect, const Test *test) {
    const Fact *fact = tested_fact(prospect, test);
    if (is_out_of_range(fact, test)) return false;
    return !fact || !prospect->state ||
           relation_holds(test->relation, fact->range.is_float, state_get(prospect->state, fact),
                          test->value.constant) ||
           is_served(prospect, test);
}

static bool may_be_taken(const Prospect *prospect, const StepSchema *schema) {
    if (prospect->facts->work > prospect->facts->work_limit) return true;
    for (size_t i = 0; i < schema->effects.count; i++) {
        const Effect *effect = &schema->effects.items[i];
        Test outcome = {effect->ref, RELATION_EQUAL, effect->value};
        if (!effect->adds && is_out_of_range(tested_fact(prospect, &outcome), &outcome))
            return false;
    }
    for (size_t a = 0; a < schema->needs.count; a++) {
        const Conjunction *tests = &schema->needs.items[a];
        size_t i = 0;
        while (i < tests->count && may_pass(prospect, &tests->items[i])) i++;
        if (i == tests->count) return true;
    }
    return false;
}

/* ---- Whether to widen ---- */

typedef struct {
    Facts *facts;
    const Problem *problem;
    const PlanState *state;
    uint32_t first_stage;
    uint64_t most_work;
} Foresight;

/* Whether each of its roles in `weighed` has a candidate with which it may be taken. Those that are
 * also in `narrow` have only their first few. */
static bool has_cast(Prospect prospect, const StepSchema *schema, RoleSet weighed, RoleSet narrow) {
    Facts *facts = prospect.facts;
    if (!may_be_taken(&prospect, schema)) return false;
    FOR_EACH_LANE (number, schema->roles & weighed) {
        const PlanRole *role = facts->brain->roles.items[number];
        const Candidates *all = role_candidates(facts, role, true);
        bool has_one = false, is_narrow = has_lane(narrow, number);
        prospect.bound = lane_bit(number);
        for (size_t i = 0; !has_one && i < all->count && i < MAX_CANDIDATES; i++) {
            if (is_narrow && (i == role->among || all->items[i].is_avoided)) break;
            facts_bind(facts, role->number, all->items[i].entity);
            has_one = may_be_taken(&prospect, schema);
        }
        if (!has_one) return false;
    }
    return true;
}

static bool may_reach_goal(const Foresight *foresight, RoleSet weighed, RoleSet narrow) {
    Facts *facts = foresight->facts;
    const StepSchemas *steps = &foresight->problem->steps,
                      *stages = &foresight->problem->goal->stages;
    StepSchemas reached = {0};
    Prospect prospect = {facts, 0, foresight->state, &reached};
    bool *is_reached = NEW_ARRAY(&facts->arena, bool, steps->count);
    facts->copied_bytes += steps->count * (1 + 2 * sizeof *steps->items);
    for (size_t before = SIZE_MAX; before != reached.count;) {
        before = reached.count;
        for (size_t i = 0; i < steps->count; i++) {
            if (facts->work++ > foresight->most_work) return true;
            if (is_reached[i] || !has_cast(prospect, steps->items[i], weighed, narrow)) continue;
            is_reached[i] = true;
            PUSH_IN(&facts->arena, reached, steps->items[i]);
        }
    }
    for (size_t i = foresight->first_stage; i < stages->count; i++) {
        if (!has_cast(prospect, stages->items[i], weighed, narrow)) return false;
    }
    return true;
}

LeftOut worth_weighing(Facts *facts, const Problem *problem, const PlanState *state,
                       uint32_t first_stage, LeftOut left_out) {
    Foresight foresight = {facts, problem, state, first_stage, facts->work + MOST_FORESIGHT};
    if (!may_reach_goal(&foresight, 0, 0)) return (LeftOut){0};
    RoleSet weighed = 0, crowded = 0;
    FOR_EACH_LANE (number, problem->roles) {
        const PlanRole *role = facts->brain->roles.items[number];
        if (role->parents) continue;
        weighed |= lane_bit(number);
        if (role_candidates(facts, role, true)->count > MAX_CANDIDATES) crowded |= lane_bit(number);
    }
    if (!may_reach_goal(&foresight, weighed, 0))
        return (LeftOut){.at_limit =
                             may_reach_goal(&foresight, weighed & ~crowded, 0) ? crowded : 0};
    FOR_EACH_LANE (role, weighed & (left_out.further | left_out.avoided)) {
        if (!may_reach_goal(&foresight, weighed, lane_bit(role))) left_out.needy |= lane_bit(role);
    }
    return left_out;
}

/* ---- Choosing ---- */

static bool has_part_in(Facts *facts, const PlanRole *role, const StepSchemas *schemas) {
    Prospect prospect = {facts, lane_bit(role->number) | role->parents};
    facts->work += schemas->count;
    for (size_t i = 0; i < schemas->count; i++) {
        if (has_lane(schemas->items[i]->roles, role->number) &&
            may_be_taken(&prospect, schemas->items[i]))
            return true;
    }
    return false;
}

/* Whether any step or checkpoint might be taken with this entity. */
static bool is_of_use(Facts *facts, const Problem *problem, const PlanRole *role, Handle entity) {
    uint64_t key = hash_add(hash_add(hash_add(0, (uintptr_t)problem), (uintptr_t)role), entity);
    FOR_EACH_LANE (parent, role->parents) key = hash_add(key, facts->bound[parent]);
    uint64_t known = idmap_get(&facts->known, key);
    if (known) return known - 1;
    facts_bind(facts, role->number, entity);
    bool has_part = has_part_in(facts, role, &problem->goal->stages) ||
                    has_part_in(facts, role, &problem->steps);
    for (size_t i = 0; !has_part && i < problem->orders.count; i++)
        has_part = has_part_in(facts, role, &problem->orders.items[i]->stages);
    idmap_put(&facts->known, &facts->heap, key, 1 + (uint64_t)has_part);
    return has_part;
}

/* Each further entity of a role that binds anew doubles the states, so those come more slowly. */
static size_t places_of(const PlanRole *role, uint32_t widenings) {
    size_t extra = widenings ? 1 : 0;
    for (uint32_t i = 1; i < widenings && extra < MAX_CANDIDATES; i++)
        extra *= role->is_each ? WIDENING_FACTOR_OF_EACH : WIDENING_FACTOR;
    return role->among + extra;
}

static bool is_barred(const Choice *choice, const PlanRole *role, Handle entity) {
    for (size_t i = 0; role->number == choice->barred_role && i < choice->barred.count; i++) {
        if (choice->barred.items[i] == entity) return true;
    }
    return false;
}

size_t choose_candidates(Facts *facts, const Problem *problem, const PlanRole *role,
                         const Choice *choice, Candidate *chosen, LeftOut *left_out) {
    uint32_t widenings = choice->widenings[role->number];
    const Candidates *all = role_candidates(facts, role, widenings > 0);
    size_t count = 0, places = places_of(role, widenings);
    for (size_t i = 0; i < all->count; i++) {
        Candidate candidate = all->items[i];
        if (candidate.rank > choice->worst_rank[role->number]) break;
        if (i == MAX_CANDIDATES) {
            left_out->at_limit |= lane_bit(role->number);
            break;
        }
        if (candidate.is_avoided && !has_lane(choice->takes_avoided, role->number)) {
            left_out->avoided |= lane_bit(role->number);
            break;
        }
        bool needs_place = !widenings || is_of_use(facts, problem, role, candidate.entity);
        if (needs_place && !places--) {
            left_out->further |= lane_bit(role->number);
            break;
        }
        /* The first few of no use are kept, to say why there is no plan. */
        if ((needs_place || i < role->among) && !is_barred(choice, role, candidate.entity))
            chosen[count++] = candidate;
    }
    return count;
}
