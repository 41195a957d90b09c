/* Finds a subplan for each step that expands. If a subplan fails or adds cost, the outer search
 * runs again with that knowledge (grounding/subplan_cache.h). */
#include "planner/jobs/check_bodies.h"
#include "search/tuning.h"

static void note_bindings(const thk_brain *brain, const PlanMove *move, Candidate *fixed) {
    const Candidate *next = move->bindings;
    FOR_EACH_LANE (role, move->schema->roles) {
        if (!brain->roles.items[role]->is_each) fixed[role] = *next;
        next++;
    }
}

/* Counts a copy of the state, and returns whether the job has memory for it. */
static bool charge_state_copy(PlanJob *job, const PlanState *state) {
    job->driver_bytes += state->count * sizeof(Cell);
    return job->driver_bytes <= job->options.memory;
}

/* Records that the steps before number `end` have subplans in their states. Returns the state in
 * which the outer search takes step `end`. */
static PlanState note_solved_states(PlanJob *job, const PlanAttempt *attempt, const Plan *outer,
                                    size_t end, SubplanCache *subplans) {
    Arena *arena = &job->driver_arena;
    PlanState state = state_copy(arena, attempt->state);
    for (size_t i = 0; i < end; i++) {
        const PlanMove *move = &outer->moves.items[i];
        SubplanResult *subplan =
            step_expands(move->schema) ? subplan_find_or_add(arena, subplans, move) : NULL;
        if (subplan && subplan->dead_ends.count < MOST_DEAD_ENDS && charge_state_copy(job, &state))
            PUSH_IN(arena, subplan->solved_states, state_copy(arena, &state));
        take_unexpanded(job, &state, move);
    }
    return state;
}

static void note_suspects(const PlanAttempt *attempt, const StepSchema *step,
                          const Candidate *bound, ExpansionFindings *findings) {
    FOR_EACH_LANE (role, attempt->problem->roles & step->subproblem->all_roles & ~step->roles) {
        if (!findings->suspects[role] && !fixed_candidate(&attempt->choice, role))
            findings->suspects[role] = bound[role].entity;
    }
}

static bool expands_twice(const Plan *plan) {
    size_t count = 0;
    for (size_t i = 0; i < plan->moves.count; i++)
        count += step_expands(plan->moves.items[i].schema);
    return count > 1;
}

/* Records a dead end, so that the outer search does not take step number `at` in that state again.
 * `failure` is NULL if the step has a subplan, but that subplan breaks the later steps. */
static Plan rule_out(PlanJob *job, const PlanAttempt *attempt, const Plan *outer, size_t at,
                     const Plan *failure, ExpansionFindings *findings) {
    assert(outer->moves.items && at < outer->moves.count);
    Arena *arena = &job->driver_arena;
    const PlanMove *move = &outer->moves.items[at];
    const char *step = step_text(arena, move->schema);
    PlanState state = note_solved_states(job, attempt, outer, at, &findings->subplans);
    SubplanResult *subplan = subplan_find_or_add(arena, &findings->subplans, move);
    PUSH_IN(arena, subplan->dead_ends, state);
    subplan->has_hidden_inputs |=
        !failure || expands_twice(outer) || has_hidden_dependency(attempt->problem, move->schema);
    if (subplan->dead_ends.count == 2 * (size_t)MOST_DEAD_ENDS) subplan->cost = INFINITY;
    if (subplan->has_hidden_inputs || subplan->dead_ends.count >= MOST_DEAD_ENDS)
        add_phrase(
            arena, &findings->untried,
            scratch_format(arena, "'%s' was not tried with every choice of other steps", step));
    for (size_t i = 0; failure && i < failure->untried.count; i++)
        add_phrase(arena, &findings->untried, failure->untried.items[i]);
    findings->has_changed = true;
    if (!findings->dead_end)
        findings->dead_end =
            scratch_format(arena, "'%s' has no plan of its own, since %s", step,
                           failure ? failure->reason : "what it would do undoes the rest");
    return (Plan){SEARCH_NONE};
}

typedef struct {
    SubplanResult *subplan;
    double cost;
} SubplanCost;

static void take_inner(PlanJob *job, PlanState *state, PlanMove move, Candidate *fixed,
                       Plan *whole) {
    simulate(&job->facts, &job->driver_arena, state, &move, STEP_WAITING);
    note_bindings(job->facts.brain, &move, fixed);
    move.depth++;
    PUSH_IN(&job->driver_arena, whole->moves, move);
}

/* The subplan must not use the entities that later steps take for their `each` roles. */
static void reserve_later_entities(PlanJob *job, const Plan *outer, size_t at, PlanState *state) {
    for (size_t i = at + 1; i < outer->moves.count; i++)
        mark_entities_used(&job->facts, &job->driver_arena, state, &outer->moves.items[i]);
}

/* What the step costs after the expansions so far, beyond what the outer search counted. */
static StepCost extra_cost(PlanJob *job, const PlanMove *move, const PlanState *state,
                           const PlanState *unexpanded) {
    uint64_t most_work = job->facts.work + left_until(job, job->options.budget);
    StepCost real = step_cost(&job->facts, &job->driver_arena, state, move, most_work),
             counted = step_cost(&job->facts, &job->driver_arena, unexpanded, move, most_work);
    return (StepCost){real.total - counted.total, real.is_negative};
}

/* Each subplan starts from the state in which its step is taken, and its moves come before that
 * step. */
Plan expand_steps(PlanJob *job, const PlanAttempt *attempt, Plan outer,
                  ExpansionFindings *findings) {
    Arena *arena = &job->driver_arena;
    Facts *facts = &job->facts;
    Candidate *fixed = NEW_ARRAY(arena, Candidate, facts->brain->roles.count);
    if (attempt->choice.fixed)
        memcpy(fixed, attempt->choice.fixed, facts->brain->roles.count * sizeof *fixed);
    for (size_t i = 0; i < outer.moves.count; i++)
        note_bindings(facts->brain, &outer.moves.items[i], fixed);
    if (!charge_state_copy(job, attempt->state)) return out_of_budget(job);
    PlanState state = state_copy(arena, attempt->state),
              unexpanded = state_copy(arena, attempt->state);
    Plan whole = {SEARCH_FOUND, .left_out = outer.left_out};
    size_t last_expanded = SIZE_MAX;
    VECTOR(SubplanCost) new_costs = {0};
    for (size_t i = 0; i < outer.moves.count; i++) {
        PlanMove move = outer.moves.items[i];
        if (last_expanded != SIZE_MAX && (move.schema->at || move.schema->cost.residual)) {
            if (!charge_state_copy(job, &state) || !charge_state_copy(job, &unexpanded))
                return out_of_budget(job);
            StepCost extra = extra_cost(job, &move, &state, &unexpanded);
            if (extra.is_negative) return negative_cost(job, move.schema);
            if (facts_are_exhausted(facts)) return out_of_budget(job);
            if (!isfinite(extra.total))
                return rule_out(job, attempt, &outer, last_expanded, NULL, findings);
            move.cost = fmax(0, move.cost + extra.total);
        }
        take_unexpanded(job, &unexpanded, &move);
        if (move.schema->subgoal) {
            last_expanded = i;
            ExpansionFrame expansion = {attempt->expansion, move.schema,
                                        attempt->expansion ? attempt->expansion->depth + 1 : 1,
                                        &whole.moves};
            PlanMove arrival = arrival_of(&move);
            if (arrival.schema) take_inner(job, &state, arrival, fixed, &whole);
            reserve_later_entities(job, &outer, i, &state);
            Plan inner = plan_problem(
                job, (PlanAttempt){move.schema->subproblem, &state, &expansion, {.fixed = fixed}});
            if (inner.outcome == SEARCH_NONE) {
                note_suspects(attempt, move.schema, fixed, findings);
                return rule_out(job, attempt, &outer, i, &inner, findings);
            }
            if (inner.outcome != SEARCH_FOUND) return inner;
            /* The outer search has counted what was known of the cost before this round. */
            SubplanResult *subplan = subplan_find_or_add(arena, &findings->subplans, &move);
            if (!subplan->has_cost) PUSH_IN(arena, new_costs, (SubplanCost){subplan, inner.cost});
            move.cost += inner.cost - subplan->cost;
            for (size_t k = 0; k < inner.moves.count; k++)
                take_inner(job, &state, inner.moves.items[k], fixed, &whole);
        }
        if (!simulate(facts, arena, &state, &move, STEP_WAITING) && last_expanded != SIZE_MAX)
            return rule_out(job, attempt, &outer, last_expanded, NULL, findings);
        PUSH_IN(arena, whole.moves, move);
        whole.cost += move.cost;
    }
    for (size_t i = 0; i < new_costs.count; i++) {
        SubplanResult *subplan = new_costs.items[i].subplan;
        if (!subplan->has_cost) subplan->cost = new_costs.items[i].cost;
        subplan->has_cost = true;
        findings->has_changed |= subplan->cost > 0;
    }
    note_solved_states(job, attempt, &outer, outer.moves.count, &findings->subplans);
    return whole;
}

/* Returns the whole plan if it works with the bodies of its steps. Otherwise it rules out the step
 * of the outer plan that has the body at fault. */
static Plan with_checked_bodies(PlanJob *job, const PlanAttempt *attempt, Plan whole,
                                ExpansionFindings *findings) {
    Plan check = check_bodies(job, attempt, &whole.moves);
    whole.is_optimal = false;
    if (check.outcome != SEARCH_NONE) return check.outcome == SEARCH_FOUND ? whole : check;
    if (!check.reason && !findings->undone)
        findings->undone = memcpy(NEW(&job->driver_arena, Plan), &whole, sizeof whole);
    Plan outer = {SEARCH_FOUND};
    size_t at = 0;
    for (size_t i = 0; i < whole.moves.count; i++) {
        if (whole.moves.items[i].depth) continue;
        PUSH_IN(&job->driver_arena, outer.moves, whole.moves.items[i]);
        at += i < check.moves.count;
    }
    return rule_out(job, attempt, &outer, at, check.reason ? &check : NULL, findings);
}

/* Excludes each step from its own subplan, where it would only pose the same goal again. At the
 * depth limit, all steps that expand are excluded. */
static const bool *find_excluded_steps(PlanJob *job, const PlanAttempt *attempt,
                                       bool *is_too_deep) {
    const StepSchemas *steps = &attempt->problem->steps;
    bool *is_excluded = NEW_ARRAY(&job->driver_arena, bool, steps->count);
    for (size_t i = 0; attempt->expansion && i < steps->count; i++) {
        if (!steps->items[i]->subgoal) continue;
        for (const ExpansionFrame *expansion = attempt->expansion; expansion;
             expansion = expansion->outer)
            is_excluded[i] |= expansion->schema == steps->items[i];
        if (!is_excluded[i] && attempt->expansion->depth == DEEPEST_EXPANSION)
            is_excluded[i] = *is_too_deep = true;
    }
    return is_excluded;
}

static bool is_decided(const Plan *plan) {
    return plan->outcome == SEARCH_FOUND || plan->outcome == SEARCH_NONE;
}

/* Repeats the outer search until it finds out nothing new. At first, a step that expands has only
 * its declared cost. `findings` must start empty. It must be in `driver_arena`, because a paused
 * search still reads it after the driver has returned. */
static Plan search_until_stable(PlanJob *job, PlanAttempt attempt, ExpansionFindings *findings) {
    attempt.choice.subplans = &findings->subplans;
    Plan best = {SEARCH_NONE};
    for (unsigned extra_searches = 0; extra_searches <= MOST_EXTRA_SEARCHES;
         extra_searches += best.outcome == SEARCH_FOUND) {
        findings->has_changed = false;
        Plan plan = plan_once(job, &attempt, findings, &best);
        if (is_cheaper(&plan, &best) && has_body_to_check(job, &plan))
            plan = with_checked_bodies(job, &attempt, plan, findings);
        if (plan.outcome == SEARCH_RUNNING || plan.outcome == SEARCH_ERROR) return plan;
        if (best.outcome != SEARCH_FOUND || is_cheaper(&plan, &best)) best = plan;
        if (!findings->has_changed) break;
    }
    if (best.outcome != SEARCH_FOUND && findings->undone) return *findings->undone;
    if (best.outcome == SEARCH_NONE && findings->dead_end) {
        best.reason = findings->dead_end;
        best.untried = findings->untried;
    }
    return best;
}

/* A subplan may fail because of an entity that a later step binds, which no state shows. So after
 * such a failure, the role's other entities are tried in turn. */
Plan plan_with_candidates(PlanJob *job, PlanAttempt attempt) {
    Arena *arena = &job->driver_arena;
    if (attempt.problem->is_closed) {
        Plan plan = search_or_recall(job, &attempt);
        drop_useless_steps(job, &attempt, &plan.moves);
        if (!has_body_to_check(job, &plan)) return plan;
        Plan check = check_bodies(job, &attempt, &plan.moves);
        plan.is_optimal = false;
        if (check.outcome != SEARCH_NONE) return check.outcome == SEARCH_FOUND ? plan : check;
        /* The task that all agents share cannot leave out a step, so this agent grounds its own. */
        Problem *own = memcpy(NEW(arena, Problem), attempt.problem, sizeof *own);
        own->is_closed = false;
        own->grounding = NULL;
        attempt.problem = own;
    }
    bool is_too_deep = false;
    attempt.choice.is_excluded = find_excluded_steps(job, &attempt, &is_too_deep);
    ExpansionFindings *first = NEW(arena, ExpansionFindings);
    Plan best = search_until_stable(job, attempt, first);
    if (best.outcome == SEARCH_NONE && is_too_deep)
        add_phrase(arena, &best.untried,
                   scratch_format(arena, "expansions go only %d deep", DEEPEST_EXPANSION));
    FOR_EACH_LANE (role, is_decided(&best) ? attempt.problem->roles : 0) {
        attempt.choice.barred_role = (uint32_t)role;
        attempt.choice.barred.count = 0;
        for (ExpansionFindings *last = first; last->suspects[role];) {
            PUSH_IN(arena, attempt.choice.barred, last->suspects[role]);
            last = NEW(arena, ExpansionFindings);
            Plan other = search_until_stable(job, attempt, last);
            other.is_optimal = false;
            if (other.outcome == SEARCH_BUDGET && best.outcome == SEARCH_FOUND) return best;
            if (!is_decided(&other)) return other;
            if (is_cheaper(&other, &best)) best = other;
        }
    }
    return best;
}
