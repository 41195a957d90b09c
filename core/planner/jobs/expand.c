/* Plans the steps that expand, and searches again with what that has taught. */
#include "planner/jobs/plan_driver.h"
#include "search/tuning.h"

static void note_cast(const thk_brain *brain, const PlanMove *move, Candidate *fixed) {
    const Candidate *next = move->cast;
    FOR_EACH_LANE (role, move->schema->roles) {
        if (!brain->roles.items[role]->is_each) fixed[role] = *next;
        next++;
    }
}

/* What one attempt has learnt of the problem's steps that expand. */
typedef struct {
    SubplanCache lessons;
    bool has_news;
    const char *dead_end; /* why the first that failed has no plan */
    Phrases untried;
    /* By role: the first entity that another step had bound when one that depends on it failed. */
    Handle suspects[MAX_ROLES];
} Experience;

static size_t count_expansions(const Plan *plan) {
    size_t count = 0;
    for (size_t i = 0; i < plan->moves.count; i++)
        count += plan->moves.items[i].schema->subgoal != NULL;
    return count;
}

/* Counts a copy of the state, and returns whether the job has memory for it. */
static bool afford_copy(PlanJob *job, const PlanState *state) {
    job->course_bytes += state->count * sizeof(Cell);
    return job->course_bytes <= job->order.memory;
}

/* Notes that the plan's steps before number `end` have plans of their own, and returns the state in
 * which the outer search takes that one. */
static PlanState note_openings(PlanJob *job, const PlanAttempt *attempt, const Plan *outer,
                               size_t end, SubplanCache *lessons) {
    Arena *arena = &job->course_arena;
    PlanState state = state_copy(arena, attempt->state);
    for (size_t i = 0; i < end; i++) {
        const PlanMove *move = &outer->moves.items[i];
        SubplanResult *lesson =
            move->schema->subgoal ? subplan_find_or_add(arena, lessons, move) : NULL;
        if (lesson && lesson->dead_ends.count < MOST_DEAD_ENDS && afford_copy(job, &state))
            PUSH_IN(arena, lesson->openings, state_copy(arena, &state));
        take_unexpanded(job, &state, move);
    }
    return state;
}

static void note_suspects(const PlanAttempt *attempt, const StepSchema *step,
                          const Candidate *bound, Experience *experience) {
    FOR_EACH_LANE (role, attempt->problem->roles & step->subproblem->all_roles & ~step->roles) {
        if (!experience->suspects[role] && !fixed_candidate(&attempt->choice, role))
            experience->suspects[role] = bound[role].entity;
    }
}

/* Keeps the outer search from taking its plan's step number `at` in that state again. `failure` is
 * NULL if the step has a plan, but one that undoes the rest. */
static Plan rule_out(PlanJob *job, const PlanAttempt *attempt, const Plan *outer, size_t at,
                     const Plan *failure, Experience *experience) {
    Arena *arena = &job->course_arena;
    const PlanMove *move = &outer->moves.items[at];
    const char *step = step_text(arena, move->schema);
    PlanState state = note_openings(job, attempt, outer, at, &experience->lessons);
    SubplanResult *lesson = subplan_find_or_add(arena, &experience->lessons, move);
    PUSH_IN(arena, lesson->dead_ends, state);
    lesson->is_blind |= !failure || count_expansions(outer) > 1 ||
                        has_hidden_bearing(attempt->problem, move->schema);
    if (lesson->dead_ends.count == 2 * (size_t)MOST_DEAD_ENDS) lesson->cost = INFINITY;
    if (lesson->is_blind || lesson->dead_ends.count >= MOST_DEAD_ENDS)
        add_phrase(
            arena, &experience->untried,
            scratch_format(arena, "'%s' was not tried with every choice of other steps", step));
    for (size_t i = 0; failure && i < failure->untried.count; i++)
        add_phrase(arena, &experience->untried, failure->untried.items[i]);
    experience->has_news = true;
    if (!experience->dead_end)
        experience->dead_end =
            scratch_format(arena, "'%s' has no plan of its own, since %s", step,
                           failure ? failure->reason : "what it would do undoes the rest");
    return (Plan){SEARCH_NONE};
}

typedef struct {
    SubplanResult *lesson;
    double cost;
} Price;

static void take_inner(PlanJob *job, PlanState *state, PlanMove move, Candidate *fixed,
                       Plan *whole) {
    simulate(&job->facts, &job->course_arena, state, &move, STEP_WAITING);
    note_cast(job->facts.brain, &move, fixed);
    move.depth++;
    PUSH_IN(&job->course_arena, whole->moves, move);
}

/* The step's own plan must leave alone the entities that later steps bind anew. */
static void reserve_later_casts(PlanJob *job, const Plan *outer, size_t at, PlanState *state) {
    for (size_t i = at + 1; i < outer->moves.count; i++)
        use_up_cast(&job->facts, &job->course_arena, state, &outer->moves.items[i]);
}

/* What the step costs after the expansions so far, beyond what the outer search counted. */
static StepCost extra_cost(PlanJob *job, const PlanMove *move, const PlanState *state,
                           const PlanState *unexpanded) {
    uint64_t most_work = job->facts.work + left_until(job, job->order.budget);
    StepCost real = step_cost(&job->facts, &job->course_arena, state, move, most_work),
             counted = step_cost(&job->facts, &job->course_arena, unexpanded, move, most_work);
    return (StepCost){real.total - counted.total, real.is_negative};
}

/* Plans each step that expands, from the state in which it would be taken, and puts that plan
 * before it. */
static Plan expand(PlanJob *job, const PlanAttempt *attempt, Plan outer, Experience *experience) {
    Arena *arena = &job->course_arena;
    Facts *facts = &job->facts;
    Candidate *fixed = NEW_ARRAY(arena, Candidate, facts->brain->roles.count);
    if (attempt->choice.fixed)
        memcpy(fixed, attempt->choice.fixed, facts->brain->roles.count * sizeof *fixed);
    for (size_t i = 0; i < outer.moves.count; i++)
        note_cast(facts->brain, &outer.moves.items[i], fixed);
    if (!afford_copy(job, attempt->state)) return out_of_budget(job);
    PlanState state = state_copy(arena, attempt->state),
              unexpanded = state_copy(arena, attempt->state);
    Plan whole = {SEARCH_FOUND, .left_out = outer.left_out};
    size_t last_expanded = SIZE_MAX;
    VECTOR(Price) prices = {0};
    for (size_t i = 0; i < outer.moves.count; i++) {
        PlanMove move = outer.moves.items[i];
        if (last_expanded != SIZE_MAX && (move.schema->at || move.schema->cost.residual)) {
            if (!afford_copy(job, &state) || !afford_copy(job, &unexpanded))
                return out_of_budget(job);
            StepCost extra = extra_cost(job, &move, &state, &unexpanded);
            if (extra.is_negative) return negative_cost(job, move.schema);
            if (facts_are_exhausted(facts)) return out_of_budget(job);
            if (!isfinite(extra.total))
                return rule_out(job, attempt, &outer, last_expanded, NULL, experience);
            move.cost = fmax(0, move.cost + extra.total);
        }
        take_unexpanded(job, &unexpanded, &move);
        if (move.schema->subgoal) {
            last_expanded = i;
            Nest nest = {attempt->nest, move.schema, attempt->nest ? attempt->nest->depth + 1 : 1};
            PlanMove arrival = arrival_of(&move);
            if (arrival.schema) take_inner(job, &state, arrival, fixed, &whole);
            reserve_later_casts(job, &outer, i, &state);
            Plan inner = plan_problem(
                job, (PlanAttempt){move.schema->subproblem, &state, &nest, {.fixed = fixed}});
            if (inner.outcome == SEARCH_NONE) {
                note_suspects(attempt, move.schema, fixed, experience);
                return rule_out(job, attempt, &outer, i, &inner, experience);
            }
            if (inner.outcome != SEARCH_FOUND) return inner;
            /* The outer search has counted what was known of the cost before this round. */
            SubplanResult *lesson = subplan_find_or_add(arena, &experience->lessons, &move);
            if (!lesson->has_cost) PUSH_IN(arena, prices, (Price){lesson, inner.cost});
            move.cost += inner.cost - lesson->cost;
            for (size_t k = 0; k < inner.moves.count; k++)
                take_inner(job, &state, inner.moves.items[k], fixed, &whole);
        }
        if (!simulate(facts, arena, &state, &move, STEP_WAITING) && last_expanded != SIZE_MAX)
            return rule_out(job, attempt, &outer, last_expanded, NULL, experience);
        PUSH_IN(arena, whole.moves, move);
        whole.cost += move.cost;
    }
    for (size_t i = 0; i < prices.count; i++) {
        SubplanResult *lesson = prices.items[i].lesson;
        if (!lesson->has_cost) lesson->cost = prices.items[i].cost;
        lesson->has_cost = true;
        experience->has_news |= lesson->cost > 0;
    }
    note_openings(job, attempt, &outer, outer.moves.count, &experience->lessons);
    return whole;
}

/* A step's own plan gains nothing by that step, whose inner plan would reach the same goal. */
static const bool *find_shut_out(PlanJob *job, const PlanAttempt *attempt, bool *is_too_deep) {
    const StepSchemas *steps = &attempt->problem->steps;
    bool *is_shut_out = NEW_ARRAY(&job->course_arena, bool, steps->count);
    for (size_t i = 0; attempt->nest && i < steps->count; i++) {
        if (!steps->items[i]->subgoal) continue;
        for (const Nest *nest = attempt->nest; nest; nest = nest->outer)
            is_shut_out[i] |= nest->schema == steps->items[i];
        if (!is_shut_out[i] && attempt->nest->depth == DEEPEST_EXPANSION)
            is_shut_out[i] = *is_too_deep = true;
    }
    return is_shut_out;
}

static bool is_decided(const Plan *plan) {
    return plan->outcome == SEARCH_FOUND || plan->outcome == SEARCH_NONE;
}

static bool is_cheaper(const Plan *plan, const Plan *other) {
    return plan->outcome == SEARCH_FOUND &&
           (other->outcome != SEARCH_FOUND || plan->cost < other->cost);
}

/* A step that expands is taken at its own cost at first. Once it is known to cost more, or to have
 * no plan in some state, the search is made again. `experience` starts empty, and is in the
 * course's arena, since a search that is under way reads it after the procedure has unwound. */
static Plan search_and_learn(PlanJob *job, PlanAttempt attempt, Experience *experience) {
    attempt.choice.lessons = &experience->lessons;
    Plan best = {SEARCH_NONE};
    for (unsigned second_thoughts = 0; second_thoughts <= MOST_SECOND_THOUGHTS;
         second_thoughts += best.outcome == SEARCH_FOUND) {
        /* A step that seems idle may be there to avoid a dead end. */
        Plan plan =
            experience->dead_end ? job_search(job, &attempt) : search_and_tidy(job, &attempt);
        plan.is_optimal &= !experience->lessons.count;
        experience->has_news = false;
        if (is_cheaper(&plan, &best) && count_expansions(&plan))
            plan = expand(job, &attempt, plan, experience);
        if (plan.outcome == SEARCH_RUNNING || plan.outcome == SEARCH_ERROR) return plan;
        if (best.outcome != SEARCH_FOUND || is_cheaper(&plan, &best)) best = plan;
        if (!experience->has_news) break;
    }
    if (best.outcome == SEARCH_NONE && experience->dead_end) {
        best.reason = experience->dead_end;
        best.untried = experience->untried;
    }
    return best;
}

/* No state shows which entity a later step will bind. So where a step's own plan has failed with
 * such an entity, the role's others are tried in turn. */
Plan try_choice(PlanJob *job, PlanAttempt attempt) {
    if (attempt.problem->is_closed) return search_and_tidy(job, &attempt);
    Arena *arena = &job->course_arena;
    bool is_too_deep = false;
    attempt.choice.is_shut_out = find_shut_out(job, &attempt, &is_too_deep);
    Experience *first = NEW(arena, Experience);
    Plan best = search_and_learn(job, attempt, first);
    if (best.outcome == SEARCH_NONE && is_too_deep)
        add_phrase(arena, &best.untried,
                   scratch_format(arena, "expansions go only %d deep", DEEPEST_EXPANSION));
    FOR_EACH_LANE (role, is_decided(&best) ? attempt.problem->roles : 0) {
        attempt.choice.barred_role = (uint32_t)role;
        attempt.choice.barred.count = 0;
        for (Experience *last = first; last->suspects[role];) {
            PUSH_IN(arena, attempt.choice.barred, last->suspects[role]);
            last = NEW(arena, Experience);
            Plan other = search_and_learn(job, attempt, last);
            other.is_optimal = false;
            if (other.outcome == SEARCH_BUDGET && best.outcome == SEARCH_FOUND) return best;
            if (!is_decided(&other)) return other;
            if (is_cheaper(&other, &best)) best = other;
        }
    }
    return best;
}
