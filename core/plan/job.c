/* The procedure below is written as if it never stopped. When a search runs out of work it unwinds;
 * once that search has ended, it runs again from the top, and the searches that it has had answered
 * are answered from `answers`. It takes the same course each time, since it sees the world only
 * through the job's facts. */
#include "plan/job.h"

enum { WORK_PER_MOVE = 100, MOST_TIDIED_STEPS = 32 };
/* Further outer searches for a cheaper plan, once there is one. */
enum { MOST_SECOND_THOUGHTS = 16 };
/* A search among more candidates than the first few gets this fraction of the job's limits. */
enum { RETRIES_PER_BUDGET = 8, RETRIES_PER_MEMORY = 4 };
/* The most that a unit of work in search_prepare takes. */
enum { BYTES_PER_PREPARATION = 16 };

struct Job {
    JobOrder order;
    Facts facts;
    Search *search;
    Arena grounding_arena;      /* for the search that is under way */
    Arena course_arena;         /* for one run of the procedure */
    const Grounding *grounding; /* NULL if no search is under way */
    const Goal *goal;
    bool is_retry;
    VECTOR(Plan) answers;
    size_t next_answer;
    uint64_t search_work, expanded; /* of the searches that have ended */
    JobProgress under_way;
    uint64_t pause_at;
    bool may_overrun;
    Plan result;
};

/* The steps whose expansions are being planned. None may be used again inside itself. */
typedef struct Nest {
    const struct Nest *outer;
    const Schema *schema;
    uint32_t depth;
} Nest;

typedef struct {
    const Problem *problem;
    const State *state;
    const Nest *nest;
    Choice choice;
} Attempt;

Job *job_create(void) {
    Job *job = memory_zeroed(sizeof *job);
    job->search = search_create();
    return job;
}

void job_destroy(Job *job) {
    if (!job) return;
    facts_free(&job->facts);
    search_destroy(job->search);
    scratch_free(&job->grounding_arena);
    scratch_free(&job->course_arena);
    free(job);
}

void job_start(Job *job, const thk_brain *brain, const JobOrder *order) {
    facts_reset(&job->facts, brain);
    job->order = *order;
    job->facts.journal.is_kept = order->lasts;
    job->grounding = NULL;
    memset(&job->answers, 0, sizeof job->answers);
    job->search_work = job->expanded = 0;
    job->under_way = (JobProgress){0};
}

static uint64_t work_done(const Job *job) {
    return job->facts.work + job->search_work + job->under_way.work;
}

JobProgress job_progress(const Job *job) {
    return (JobProgress){work_done(job), job->expanded + job->under_way.expanded,
                         job->under_way.lower_bound};
}

static uint64_t left_until(const Job *job, uint64_t end) {
    return end > work_done(job) ? end - work_done(job) : 0;
}

/* ---- One search ---- */

static Plan out_of_budget(Job *job) {
    Arena *arena = &job->facts.arena;
    const char *limit = work_done(job) >= job->order.budget
                            ? scratch_format(arena, "budget of %llu units of work",
                                             (unsigned long long)job->order.budget)
                            : scratch_format(arena, "%zu MiB of memory", job->order.memory >> 20);
    return (Plan){SEARCH_BUDGET, .is_given_up = job->is_retry && work_done(job) < job->order.budget,
                  .reason = scratch_format(arena, "no plan was found within the %s", limit)};
}

static Plan negative_cost(Job *job, const Schema *schema) {
    Arena *arena = &job->facts.arena;
    return (Plan){SEARCH_ERROR,
                  .reason = scratch_format(arena, "the cost of '%s'%s is negative",
                                           step_words(arena, schema),
                                           schema->at ? ", or of travel," : ""),
                  .site = schema->model->cost ? &schema->model->cost->site : &schema->site};
}

static Plan read_answer(Job *job, const SearchResult *result) {
    const Grounding *grounding = job->grounding;
    Arena *arena = &job->facts.arena;
    Plan plan = {result->outcome, .cost = result->cost,
                 .is_optimal = result->is_optimal && !grounding->is_approximate,
                 .left_out = grounding->left_out};
    if (result->outcome == SEARCH_BUDGET) return out_of_budget(job);
    if (result->outcome == SEARCH_NONE) explain_none(&job->facts, grounding, result, &plan);
    if (result->outcome == SEARCH_ERROR && result->fault == FAULT_COST)
        return negative_cost(job, grounding->moves[result->culprit].schema);
    if (result->outcome == SEARCH_ERROR && result->fault == FAULT_START)
        return (Plan){SEARCH_NONE, .reason = "a value is outside its valid range"};
    if (result->outcome == SEARCH_ERROR) {
        plan.reason = scratch_format(arena, "%s, while planning", job->facts.fault.message);
        plan.site = job->facts.fault.site;
    }
    if (result->outcome != SEARCH_FOUND) return plan;
    RESERVE_IN(arena, plan.moves, result->step_count + 1);
    for (size_t i = 0; i < result->step_count; i++) {
        Move move = grounding->moves[result->steps[i].action];
        move.cost = result->steps[i].cost;
        if (move.schema->model || move.schema->goal == job->goal) PUSH_IN(arena, plan.moves, move);
    }
    if (goal_is_plain(job->goal)) PUSH_IN(arena, plan.moves, (Move){job->goal->stages.items[0]});
    return plan;
}

static bool give_answer(Job *job, Plan answer) {
    PUSH_IN(&job->facts.arena, job->answers, answer);
    job->facts.work += WORK_PER_MOVE * answer.moves.count;
    job->grounding = NULL;
    return true;
}

/* Returns whether the search has ended. */
static bool run_search(Job *job) {
    const SearchResult *result = search_run(job->search, left_until(job, job->pause_at));
    job->under_way = (JobProgress){result->work, result->expanded, result->lower_bound};
    if (result->outcome == SEARCH_RUNNING) return false;
    job->search_work += result->work;
    job->expanded += result->expanded;
    job->under_way = (JobProgress){0};
    return give_answer(job, read_answer(job, result));
}

/* An agent that has narrowed a range needs a task of its own. */
static const Cell *read_start(Job *job, const Grounding *shared) {
    const Tick *tick = job->facts.tick;
    const Cell *ranges =
        entity_field(tick->entities, job->facts.brain->columns.items[COLUMN_RANGES],
                     tick->block->slots[job->facts.lane]);
    if (facts_note(&job->facts, &bool_type, &(Cell){0}, ranges->object)) return NULL;
    Cell *start = TAKE_ARRAY(&job->grounding_arena, Cell, shared->task.variable_count);
    for (uint32_t i = 0; i < shared->task.variable_count; i++) {
        start[i] = shared->task.variables[i].min;
        if (search_reads(shared->space, i))
            facts_evaluate(&job->facts, shared->facts[i]->ref->read, &start[i]);
    }
    return start;
}

/* Returns whether it has an answer. */
static bool begin_search(Job *job, const Attempt *attempt) {
    job->is_retry = attempt->choice.is_retry;
    uint64_t budget = job->order.budget, part = budget / RETRIES_PER_BUDGET;
    if (job->is_retry && part < left_until(job, budget)) budget = work_done(job) + part;
    size_t memory = job->order.memory / (job->is_retry ? RETRIES_PER_MEMORY : 1);
    scratch_reset(&job->grounding_arena);
    job->facts.unpriced = NULL;
    job->goal = attempt->problem->goal;
    job->grounding = attempt->nest ? NULL : attempt->problem->grounding;
    const Cell *start = job->grounding ? read_start(job, job->grounding) : NULL;
    if (!start) {
        uint64_t end = job->may_overrun || job->pause_at > budget ? budget : job->pause_at,
                 allowed = left_until(job, end);
        /* What is grounded takes less than a byte for each unit of work. */
        bool is_last_chance = end == budget || allowed > memory;
        Grounding *own =
            ground(&job->grounding_arena, &job->facts, attempt->problem, attempt->state,
                   &attempt->choice, job->facts.work + (allowed < memory ? allowed : memory));
        job->grounding = own;
        if (!own) return is_last_chance && give_answer(job, out_of_budget(job));
        if (own->negative) return give_answer(job, negative_cost(job, own->negative));
        uint64_t left = left_until(job, budget), affordable = memory / BYTES_PER_PREPARATION;
        own->space = search_prepare(&job->grounding_arena, &own->task,
                                    left < affordable ? left : affordable);
        start = own->start;
    }
    SearchOptions options = {
        left_until(job, budget), memory,      job->order.is_fast || attempt->choice.is_last_resort,
        ground_compute,          &job->facts, attempt->choice.is_last_resort};
    search_start(job->search, job->grounding->space, start, &options);
    return run_search(job);
}

static Plan search(Job *job, const Attempt *attempt) {
    if (job->next_answer == job->answers.count) {
        bool has_answer = work_done(job) >= job->order.budget
                              ? give_answer(job, out_of_budget(job))
                              : work_done(job) < job->pause_at && begin_search(job, attempt);
        if (!has_answer) return (Plan){SEARCH_RUNNING};
    }
    return job->answers.items[job->next_answer++];
}

static State copy_state(Arena *arena, const State *state) {
    State copy = {0};
    for (size_t i = 0; i < state->count; i++) PUSH_IN(arena, copy, state->items[i]);
    return copy;
}

static Move arrival_of(const Move *move) {
    Move arrival = *move;
    arrival.schema = move->schema->arrival;
    arrival.cost = 0;
    return arrival;
}

/* Takes a step as the outer search knows it, without its own plan. */
static bool take_unexpanded(Job *job, State *state, const Move *move) {
    Move arrival = arrival_of(move);
    return (!arrival.schema ||
            simulate(&job->facts, &job->course_arena, state, &arrival, STEP_WAITING)) &&
           simulate(&job->facts, &job->course_arena, state, move, STEP_WAITING);
}

static bool works_without(Job *job, const Attempt *attempt, const Moves *moves, size_t left_out) {
    State state = copy_state(&job->course_arena, attempt->state);
    for (size_t i = 0; i < moves->count; i++) {
        const Move *move = &moves->items[i];
        /* A step's cost, or an order in its needs, might depend on the one that is left out. */
        if (i > left_out && (move->schema->cost.residual || move->schema->order)) return false;
        if (i != left_out && !take_unexpanded(job, &state, move)) return false;
    }
    return true;
}

/* To the search, a plan with a free step that does no good is as cheap as one without. */
static void drop_idle_steps(Job *job, const Attempt *attempt, Moves *moves) {
    for (size_t i = moves->count <= MOST_TIDIED_STEPS ? moves->count : 0; i-- > 0;) {
        const Move *move = &moves->items[i];
        if (!move->schema->model || move->cost > 0 || move->schema->at ||
            !works_without(job, attempt, moves, i))
            continue;
        Moves rest = {0};
        for (size_t k = 0; k < moves->count; k++) {
            if (k != i) PUSH_IN(&job->course_arena, rest, moves->items[k]);
        }
        *moves = rest;
    }
}

static Plan search_and_tidy(Job *job, const Attempt *attempt) {
    Plan plan = search(job, attempt);
    drop_idle_steps(job, attempt, &plan.moves);
    return plan;
}

/* ---- Steps that expand ---- */

static Plan plan_problem(Job *job, Attempt attempt);

static void note_cast(const thk_brain *brain, const Move *move, Candidate *fixed) {
    const Candidate *next = move->cast;
    FOR_EACH_LANE (role, move->schema->roles) {
        if (!brain->roles.items[role]->is_each) fixed[role] = *next;
        next++;
    }
}

/* What one attempt has learnt of the problem's steps that expand. */
typedef struct {
    Lessons lessons;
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

/* Notes that the plan's steps before number `end` have plans of their own, and returns the state in
 * which the outer search takes that one. */
static State note_openings(Job *job, const Attempt *attempt, const Plan *outer, size_t end,
                           Lessons *lessons) {
    Arena *arena = &job->course_arena;
    State state = copy_state(arena, attempt->state);
    for (size_t i = 0; i < end; i++) {
        const Move *move = &outer->moves.items[i];
        Lesson *lesson = move->schema->subgoal ? lesson_find_or_add(arena, lessons, move) : NULL;
        if (lesson && lesson->dead_ends.count < MOST_DEAD_ENDS)
            PUSH_IN(arena, lesson->openings, copy_state(arena, &state));
        take_unexpanded(job, &state, move);
    }
    return state;
}

static void note_suspects(const Attempt *attempt, const Schema *step, const Candidate *bound,
                          Experience *experience) {
    FOR_EACH_LANE (role, attempt->problem->roles & step->subproblem->all_roles & ~step->roles) {
        if (!experience->suspects[role] && !fixed_candidate(&attempt->choice, role))
            experience->suspects[role] = bound[role].entity;
    }
}

/* Keeps the outer search from taking its plan's step number `at` in that state again. `failure` is
 * NULL if the step has a plan, but one that undoes the rest. */
static Plan rule_out(Job *job, const Attempt *attempt, const Plan *outer, size_t at,
                     const Plan *failure, Experience *experience) {
    Arena *arena = &job->course_arena;
    const Move *move = &outer->moves.items[at];
    const char *step = step_words(arena, move->schema);
    State state = note_openings(job, attempt, outer, at, &experience->lessons);
    Lesson *lesson = lesson_find_or_add(arena, &experience->lessons, move);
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
    Lesson *lesson;
    double cost;
} Price;

static void take_inner(Job *job, State *state, Move move, Candidate *fixed, Plan *whole) {
    simulate(&job->facts, &job->course_arena, state, &move, STEP_WAITING);
    note_cast(job->facts.brain, &move, fixed);
    move.depth++;
    PUSH_IN(&job->course_arena, whole->moves, move);
}

/* What the way to a step costs in this state. */
static double cost_of_way(Job *job, const State *state, const Move *move) {
    Facts *facts = &job->facts;
    const Schema *step = move->schema;
    facts_bind_move(facts, move);
    Cell from = state_get(state, facts_get(facts, facts->brain->domain->whereabouts)),
         to = state_get(state, facts_get(facts, step->brings ? step->brings : step->at));
    return travel_cost(facts, (size_t)from.i, (size_t)to.i,
                       facts->work + left_until(job, job->order.budget));
}

/* Plans each step that expands, from the state in which it would be taken, and puts that plan
 * before it. */
static Plan expand(Job *job, const Attempt *attempt, Plan outer, Experience *experience) {
    Arena *arena = &job->course_arena;
    Facts *facts = &job->facts;
    Candidate *fixed = NEW_ARRAY(arena, Candidate, facts->brain->roles.count);
    if (attempt->choice.fixed)
        memcpy(fixed, attempt->choice.fixed, facts->brain->roles.count * sizeof *fixed);
    for (size_t i = 0; i < outer.moves.count; i++)
        note_cast(facts->brain, &outer.moves.items[i], fixed);
    State state = copy_state(arena, attempt->state), unexpanded = copy_state(arena, attempt->state);
    Plan whole = {SEARCH_FOUND, .left_out = outer.left_out};
    size_t last_expanded = SIZE_MAX;
    VECTOR(Price) prices = {0};
    for (size_t i = 0; i < outer.moves.count; i++) {
        Move move = outer.moves.items[i];
        /* An expansion may leave the agent elsewhere than the outer search had it. */
        if (move.schema->at && last_expanded != SIZE_MAX) {
            double detour = cost_of_way(job, &state, &move) - cost_of_way(job, &unexpanded, &move);
            if (!isfinite(detour))
                return rule_out(job, attempt, &outer, last_expanded, NULL, experience);
            move.cost = fmax(0, move.cost + detour);
        }
        take_unexpanded(job, &unexpanded, &move);
        if (move.schema->subgoal) {
            last_expanded = i;
            Nest nest = {attempt->nest, move.schema, attempt->nest ? attempt->nest->depth + 1 : 1};
            Move arrival = arrival_of(&move);
            if (arrival.schema) take_inner(job, &state, arrival, fixed, &whole);
            Plan inner = plan_problem(
                job, (Attempt){move.schema->subproblem, &state, &nest, {.fixed = fixed}});
            if (inner.outcome == SEARCH_NONE) {
                note_suspects(attempt, move.schema, fixed, experience);
                return rule_out(job, attempt, &outer, i, &inner, experience);
            }
            if (inner.outcome != SEARCH_FOUND) return inner;
            /* The outer search has counted what was known of the cost before this round. */
            Lesson *lesson = lesson_find_or_add(arena, &experience->lessons, &move);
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
        Lesson *lesson = prices.items[i].lesson;
        if (!lesson->has_cost) lesson->cost = prices.items[i].cost;
        lesson->has_cost = true;
        experience->has_news |= lesson->cost > 0;
    }
    note_openings(job, attempt, &outer, outer.moves.count, &experience->lessons);
    return whole;
}

static const bool *find_shut_out(Job *job, const Attempt *attempt) {
    const Schemas *steps = &attempt->problem->steps;
    bool *is_shut_out = NEW_ARRAY(&job->course_arena, bool, steps->count);
    for (size_t i = 0; i < steps->count; i++) {
        for (const Nest *nest = steps->items[i]->subgoal ? attempt->nest : NULL; nest;
             nest = nest->outer)
            is_shut_out[i] |= nest->schema == steps->items[i] || nest->depth == DEEPEST_EXPANSION;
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
static Plan search_and_learn(Job *job, Attempt attempt, Experience *experience) {
    attempt.choice.lessons = &experience->lessons;
    Plan best = {SEARCH_NONE};
    for (unsigned second_thoughts = 0; second_thoughts <= MOST_SECOND_THOUGHTS;
         second_thoughts += best.outcome == SEARCH_FOUND) {
        /* A step that seems idle may be there to avoid a dead end. */
        Plan plan = experience->dead_end ? search(job, &attempt) : search_and_tidy(job, &attempt);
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
static Plan try_choice(Job *job, Attempt attempt) {
    if (attempt.problem->is_closed) return search_and_tidy(job, &attempt);
    Arena *arena = &job->course_arena;
    attempt.choice.is_shut_out = find_shut_out(job, &attempt);
    Experience *first = NEW(arena, Experience);
    Plan best = search_and_learn(job, attempt, first);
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

/* ---- Roles ---- */

/* The worst rank among the role's entities in the plan's own steps, or -1 if it has none. */
static int64_t rank_in(const Plan *plan, uint32_t role) {
    int64_t worst = -1;
    for (size_t i = 0; i < plan->moves.count; i++) {
        const Move *move = &plan->moves.items[i];
        if (move->depth || !has_lane(move->schema->roles, role)) continue;
        int64_t rank = move->cast[count_lanes(move->schema->roles & (lane_bit(role) - 1))].rank;
        worst = rank > worst ? rank : worst;
    }
    return worst;
}

static RoleSet roles_with_more(const Plan *plan) {
    return plan->left_out.further | plan->left_out.avoided;
}

/* Like a search, this is answered once however often the procedure runs, so that its work is the
 * same wherever the job pauses. */
static LeftOut foresee(Job *job, const Attempt *attempt, LeftOut left_out) {
    if (job->next_answer == job->answers.count)
        give_answer(job,
                    (Plan){.left_out = worth_weighing(&job->facts, attempt->problem, attempt->state,
                                                      attempt->choice.first_stage, left_out)});
    return job->answers.items[job->next_answer++].left_out;
}

/* Takes in a few more candidates at a time: first for the roles that are sure to need them, and
 * avoided entities last. Once that makes a search too long, any plan will do. */
static Plan widen(Job *job, Attempt *attempt, Plan plan) {
    Choice *choice = &attempt->choice;
    plan.left_out = foresee(job, attempt, plan.left_out);
    RoleSet needy = plan.left_out.needy;
    while (plan.outcome == SEARCH_NONE && roles_with_more(&plan)) {
        RoleSet roles = roles_with_more(&plan) & needy;
        if (!roles) roles = plan.left_out.further ? plan.left_out.further : plan.left_out.avoided;
        choice->is_retry = true;
        choice->takes_avoided |= roles & ~plan.left_out.further;
        FOR_EACH_LANE (role, roles) choice->widenings[role]++;
        Plan wider = try_choice(job, *attempt);
        if (wider.is_given_up && !choice->is_last_resort) {
            choice->is_last_resort = true;
            choice->takes_avoided = attempt->problem->roles;
            FOR_EACH_LANE (role, roles) {
                if (needy || job->facts.brain->roles.items[role]->is_each)
                    choice->widenings[role] = MOST_WIDENINGS;
            }
            wider = try_choice(job, *attempt);
        }
        if (wider.is_given_up) break;
        plan = wider;
    }
    return plan;
}

/* Finds the cheapest plan among the likely candidates, or failing that among more. Then it gives
 * each role in turn the most wanted entity with which the plan still works: preference counts for
 * more than cost. */
static Plan plan_problem(Job *job, Attempt attempt) {
    memset(attempt.choice.worst_rank, 0xff, job->facts.brain->roles.count * sizeof(uint32_t));
    Plan plan = try_choice(job, attempt);
    if (plan.outcome == SEARCH_NONE && roles_with_more(&plan)) plan = widen(job, &attempt, plan);
    if (plan.outcome == SEARCH_NONE) note_left_out(&job->course_arena, job->facts.brain, &plan);
    plan.is_optimal &= !roles_with_more(&plan) && !plan.left_out.at_limit;
    FOR_EACH_LANE (role, plan.outcome == SEARCH_FOUND ? attempt.problem->roles : 0) {
        for (int64_t rank = 0;
             !fixed_candidate(&attempt.choice, role) && rank < rank_in(&plan, role); rank++) {
            attempt.choice.worst_rank[role] = (uint32_t)rank;
            Plan better = try_choice(job, attempt);
            if (better.outcome == SEARCH_BUDGET) return plan;
            if (better.outcome == SEARCH_RUNNING || better.outcome == SEARCH_ERROR) return better;
            better.is_optimal &= plan.is_optimal;
            if (better.outcome == SEARCH_FOUND && rank_in(&better, role) >= 0) plan = better;
        }
        attempt.choice.worst_rank[role] = (uint32_t)rank_in(&plan, role);
    }
    return plan;
}

const Plan *job_run(Job *job, Tick *tick, unsigned lane, uint64_t work, bool may_overrun) {
    facts_attach(&job->facts, tick, lane);
    job->pause_at = work < UINT64_MAX - work_done(job) ? work_done(job) + work : UINT64_MAX;
    job->may_overrun = may_overrun;
    job->result = (Plan){SEARCH_RUNNING};
    if (job->grounding && !run_search(job)) return &job->result;
    scratch_reset(&job->course_arena);
    job->next_answer = 0;
    job->result = plan_problem(
        job,
        (Attempt){job->order.problem, &(State){0}, NULL, {.first_stage = job->order.first_stage}});
    if (job->result.outcome == SEARCH_NONE)
        job->result.reason = whole_reason(&job->course_arena, &job->result);
    return &job->result;
}

/* ---- Images ---- */

void job_save(const Job *job, Writer *writer) {
    const Journal *journal = &job->facts.journal;
    size_t section = section_begin(writer);
    write_number(writer, work_done(job));
    write_number(writer, journal->readings.count);
    for (size_t i = 0; i < journal->readings.count; i++) {
        const Reading *reading = &journal->readings.items[i];
        write_number(writer, reading->work);
        write_number(writer, reading->has_value);
        if (reading->has_value) write_value(writer, reading->type, reading->value);
    }
    section_end(writer, section);
}

bool job_restore(Job *job, Reader *reader, Tick *tick, unsigned lane) {
    Journal *journal = &job->facts.journal;
    const uint8_t *end = read_section(reader);
    Reader section = *reader;
    section.end = reader->at = end;
    uint64_t work = read_number(&section);
    size_t count = journal->left = read_count(&section);
    journal->source = &section;
    bool is_under_way = job_run(job, tick, lane, work, true)->outcome == SEARCH_RUNNING;
    journal->source = NULL;
    return is_under_way && !section.problem && section.at == end &&
           journal->readings.count == count;
}
