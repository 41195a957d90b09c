/* Chooses which of a role's candidates one search tries, and checks whether more candidates could
 * help. roles.c finds and ranks the candidates. */
#include "planner/grounding/ground.h"
#include "search/tuning.h"

/* Checks whether a step may be possible when only the roles in `bound` are bound. When in doubt,
 * the answer is yes. */
typedef struct {
    Facts *facts;
    RoleSet bound;
    /* If these are NULL, any value within a fact's range counts as reachable. */
    const PlanState *state;
    const StepSchemas *reached; /* the steps that may be taken from `state` */
} StepCheck;

bool fact_can_meet(const Fact *fact, GroundRelation relation, Cell value) {
    if (fact->ref && fact->ref->kind == REF_INPUT)
        return relation_holds(relation, fact->range.is_float, fact->value, value);
    return relation != RELATION_EQUAL || fact_admits_value(fact, value);
}

/* The fact that the test compares with a constant. NULL if there is none, or if it needs an unbound
 * role. */
static const Fact *tested_fact(const StepCheck *check, const Test *test) {
    check->facts->work += WORK_PER_CHECK;
    if (!test->ref || (test->ref->roles & ~check->bound) || test->value.input ||
        test->value.residual)
        return NULL;
    return facts_get(check->facts, test->ref);
}

static bool is_out_of_range(const Fact *fact, const Test *test) {
    return fact && (!fact->has_value || !fact_can_meet(fact, test->relation, test->value.constant));
}

static bool is_served(const StepCheck *check, const Test *test) {
    for (size_t i = 0; i < check->reached->count && check->facts->work <= check->facts->work_limit;
         i++) {
        const StepSchema *step = check->reached->items[i];
        check->facts->work += 1 + step->effects.count;
        for (size_t k = 0; k < step->effects.count; k++) {
            if (effect_serves(&step->effects.items[k], test)) return true;
        }
    }
    return false;
}

static bool may_pass(const StepCheck *check, const Test *test) {
    const Fact *fact = tested_fact(check, test);
    if (is_out_of_range(fact, test)) return false;
    return !fact || !check->state ||
           relation_holds(test->relation, fact->range.is_float, state_get(check->state, fact),
                          test->value.constant) ||
           is_served(check, test);
}

static bool may_be_taken(const StepCheck *check, const StepSchema *schema) {
    if (check->facts->work > check->facts->work_limit) return true;
    for (size_t i = 0; i < schema->effects.count; i++) {
        const Effect *effect = &schema->effects.items[i];
        Test outcome = {effect->ref, RELATION_EQUAL, effect->value};
        if (!effect->adds && is_out_of_range(tested_fact(check, &outcome), &outcome)) return false;
    }
    for (size_t a = 0; a < schema->needs.count; a++) {
        const Conjunction *tests = &schema->needs.items[a];
        size_t i = 0;
        while (i < tests->count && may_pass(check, &tests->items[i])) i++;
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
} GoalCheck;

/* Whether each of the step's roles in `checked` has a candidate with which the step may be
 * possible. Roles that are also in `narrow` have only their first `among` candidates. */
static bool has_usable_candidates(StepCheck check, const StepSchema *schema, RoleSet checked,
                                  RoleSet narrow) {
    Facts *facts = check.facts;
    if (!may_be_taken(&check, schema)) return false;
    FOR_EACH_LANE (number, schema->roles & checked) {
        const PlanRole *role = facts->brain->roles.items[number];
        const Candidates *all = role_candidates(facts, role, true);
        bool has_one = false, is_narrow = has_lane(narrow, number);
        check.bound = lane_bit(number);
        for (size_t i = 0; !has_one && i < all->count && i < MAX_CANDIDATES; i++) {
            if (is_narrow && (i == role->among || all->items[i].is_avoided)) break;
            facts_bind(facts, role->number, all->items[i].entity);
            has_one = may_be_taken(&check, schema);
        }
        if (!has_one) return false;
    }
    return true;
}

static bool may_reach_goal(const GoalCheck *goal_check, RoleSet checked, RoleSet narrow) {
    Facts *facts = goal_check->facts;
    const StepSchemas *steps = &goal_check->problem->steps,
                      *stages = &goal_check->problem->goal->stages;
    StepSchemas reached = {0};
    StepCheck check = {facts, 0, goal_check->state, &reached};
    bool *is_reached = NEW_ARRAY(&facts->arena, bool, steps->count);
    facts->copied_bytes += steps->count * (1 + 2 * sizeof *steps->items);
    for (size_t before = SIZE_MAX; before != reached.count;) {
        before = reached.count;
        for (size_t i = 0; i < steps->count; i++) {
            if (facts->work++ > goal_check->most_work) return true;
            if (is_reached[i] || !has_usable_candidates(check, steps->items[i], checked, narrow))
                continue;
            is_reached[i] = true;
            PUSH_IN(&facts->arena, reached, steps->items[i]);
        }
    }
    for (size_t i = goal_check->first_stage; i < stages->count; i++) {
        if (!has_usable_candidates(check, stages->items[i], checked, narrow)) return false;
    }
    return true;
}

LeftOut useful_left_out(Facts *facts, const Problem *problem, const PlanState *state,
                        uint32_t first_stage, LeftOut left_out) {
    GoalCheck goal_check = {facts, problem, state, first_stage, facts->work + MOST_GOAL_CHECK_WORK};
    if (!may_reach_goal(&goal_check, 0, 0)) return (LeftOut){0};
    RoleSet checked = 0, crowded = 0;
    FOR_EACH_LANE (number, problem->roles) {
        const PlanRole *role = facts->brain->roles.items[number];
        if (role->parents) continue;
        checked |= lane_bit(number);
        if (role_candidates(facts, role, true)->count > MAX_CANDIDATES) crowded |= lane_bit(number);
    }
    if (!may_reach_goal(&goal_check, checked, 0))
        return (LeftOut){.at_limit =
                             may_reach_goal(&goal_check, checked & ~crowded, 0) ? crowded : 0};
    FOR_EACH_LANE (role, checked & (left_out.further | left_out.avoided)) {
        if (!may_reach_goal(&goal_check, checked, lane_bit(role)))
            left_out.must_widen |= lane_bit(role);
    }
    return left_out;
}

/* ---- Choosing ---- */

static bool has_part_in(Facts *facts, const PlanRole *role, const StepSchemas *schemas) {
    StepCheck check = {facts, lane_bit(role->number) | role->parents};
    facts->work += schemas->count;
    for (size_t i = 0; i < schemas->count; i++) {
        if (has_lane(schemas->items[i]->roles, role->number) &&
            may_be_taken(&check, schemas->items[i]))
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

/* How many candidates the role gets. Each extra entity of an `each` role doubles the number of
 * states, so its quota grows more slowly. */
static size_t candidate_quota(const PlanRole *role, uint32_t widenings) {
    size_t extra = widenings ? 1 : 0;
    for (uint32_t i = 1; i < widenings && extra < MAX_CANDIDATES; i++)
        extra *= role->is_each ? WIDENING_FACTOR_OF_EACH : WIDENING_FACTOR;
    return role->among + extra;
}

static bool is_barred(const CandidateChoice *choice, const PlanRole *role, Handle entity) {
    for (size_t i = 0; role->number == choice->barred_role && i < choice->barred.count; i++) {
        if (choice->barred.items[i] == entity) return true;
    }
    return false;
}

size_t choose_candidates(Facts *facts, const Problem *problem, const PlanRole *role,
                         const CandidateChoice *choice, Candidate *chosen, LeftOut *left_out) {
    uint32_t widenings = choice->widenings[role->number];
    const Candidates *all = role_candidates(facts, role, widenings > 0);
    size_t count = 0, quota = candidate_quota(role, widenings);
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
        bool uses_quota = !widenings || is_of_use(facts, problem, role, candidate.entity);
        if (uses_quota && !quota--) {
            left_out->further |= lane_bit(role->number);
            break;
        }
        /* Useless candidates among the first `among` are kept, to explain why there is no plan. */
        if ((uses_quota || i < role->among) && !is_barred(choice, role, candidate.entity))
            chosen[count++] = candidate;
    }
    return count;
}
