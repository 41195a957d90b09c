/* The procedure below is written as if it never stopped. When a search runs out of work it unwinds;
 * once that search has ended, it runs again from the top, and the searches that it has had answered
 * are answered from `answers`. It takes the same course each time, since it sees the world only
 * through the job's facts. */
#include "plan/job.h"

enum { WORK_PER_MOVE = 100, MOST_TIDIED_STEPS = 32 };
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
    return (Plan){SEARCH_BUDGET,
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
    Plan plan = {result->outcome, .cost = result->cost, .is_optimal = result->is_optimal,
                 .has_more = grounding->has_more};
    if (result->outcome == SEARCH_BUDGET) return out_of_budget(job);
    if (result->outcome == SEARCH_NONE)
        explain_none(arena, job->facts.brain, grounding, result, &plan);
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
    uint64_t budget = job->order.budget;
    scratch_reset(&job->grounding_arena);
    job->goal = attempt->problem->goal;
    job->grounding = attempt->nest ? NULL : attempt->problem->grounding;
    const Cell *start = job->grounding ? read_start(job, job->grounding) : NULL;
    if (!start) {
        uint64_t end = job->may_overrun || job->pause_at > budget ? budget : job->pause_at,
                 allowed = left_until(job, end);
        /* What is grounded takes less than a byte for each unit of work. */
        bool is_last_chance = end == budget || allowed > job->order.memory;
        Grounding *own = ground(
            &job->grounding_arena, &job->facts, attempt->problem, attempt->state, &attempt->choice,
            job->facts.work + (allowed < job->order.memory ? allowed : job->order.memory));
        job->grounding = own;
        if (!own) return is_last_chance && give_answer(job, out_of_budget(job));
        if (own->negative) return give_answer(job, negative_cost(job, own->negative));
        uint64_t left = left_until(job, budget),
                 affordable = job->order.memory / BYTES_PER_PREPARATION;
        own->space = search_prepare(&job->grounding_arena, &own->task,
                                    left < affordable ? left : affordable);
        start = own->start;
    }
    SearchOptions options = {left_until(job, budget), job->order.memory, job->order.is_fast,
                             ground_compute, &job->facts};
    search_start(job->search, job->grounding->space, start, &options);
    return run_search(job);
}

static Plan search(Job *job, const Attempt *attempt) {
    if (job->next_answer == job->answers.count) {
        bool has_answer = work_done(job) >= job->order.budget
                              ? give_answer(job, out_of_budget(job))
                              : work_done(job) < job->pause_at && begin_search(job, attempt);
        if (!has_answer) return (Plan){SEARCH_RUNNING};
        job->facts.work += WORK_PER_MOVE * job->answers.items[job->next_answer].moves.count;
    }
    return job->answers.items[job->next_answer++];
}

static State copy_state(Arena *arena, const State *state) {
    State copy = {0};
    for (size_t i = 0; i < state->count; i++) PUSH_IN(arena, copy, state->items[i]);
    return copy;
}

static bool works_without(Job *job, const Attempt *attempt, const Moves *moves, size_t left_out) {
    State state = copy_state(&job->course_arena, attempt->state);
    for (size_t i = 0; i < moves->count; i++) {
        const Move *move = &moves->items[i];
        /* A step's cost, or an order in its needs, might depend on the one that is left out. */
        if (i > left_out && (move->schema->cost.residual || move->schema->order)) return false;
        if (i != left_out && !simulate(&job->facts, &job->course_arena, &state, move, STEP_WAITING))
            return false;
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
    double *extra_costs;
    bool *is_known;
    bool has_news;
    const char *dead_end; /* why the first that was ruled out has no plan */
} Lessons;

static size_t place_in(const Problem *problem, const Schema *schema) {
    size_t at = 0;
    while (problem->steps.items[at] != schema) at++;
    return at;
}

static Plan rule_out(Job *job, const Attempt *attempt, const Schema *schema, const char *why,
                     Lessons *lessons) {
    Arena *arena = &job->course_arena;
    lessons->extra_costs[place_in(attempt->problem, schema)] = INFINITY;
    lessons->has_news = true;
    if (!lessons->dead_end)
        lessons->dead_end = scratch_format(arena, "'%s' has no plan of its own, since %s",
                                           step_words(arena, schema), why);
    return (Plan){SEARCH_NONE};
}

/* Plans each step that expands, from the state in which it would be taken, and puts that plan
 * before it. */
static Plan expand(Job *job, const Attempt *attempt, Plan outer, Lessons *lessons) {
    Arena *arena = &job->course_arena;
    Facts *facts = &job->facts;
    Candidate *fixed = NEW_ARRAY(arena, Candidate, facts->brain->roles.count);
    if (attempt->choice.fixed)
        memcpy(fixed, attempt->choice.fixed, facts->brain->roles.count * sizeof *fixed);
    for (size_t i = 0; i < outer.moves.count; i++)
        note_cast(facts->brain, &outer.moves.items[i], fixed);
    State state = copy_state(arena, attempt->state);
    Plan whole = {SEARCH_FOUND, .has_more = outer.has_more};
    const Schema *last_expanded = NULL;
    for (size_t i = 0; i < outer.moves.count; i++) {
        Move move = outer.moves.items[i];
        if (move.schema->subgoal) {
            Nest nest = {attempt->nest, last_expanded = move.schema,
                         attempt->nest ? attempt->nest->depth + 1 : 1};
            Plan inner = plan_problem(
                job, (Attempt){move.schema->subproblem, &state, &nest, {.fixed = fixed}});
            if (inner.outcome == SEARCH_NONE)
                return rule_out(job, attempt, move.schema, inner.reason, lessons);
            if (inner.outcome != SEARCH_FOUND) return inner;
            size_t at = place_in(attempt->problem, move.schema);
            move.cost += inner.cost - lessons->extra_costs[at];
            lessons->has_news |= !lessons->is_known[at] && inner.cost > 0;
            if (!lessons->is_known[at]) lessons->extra_costs[at] = inner.cost;
            lessons->is_known[at] = true;
            for (size_t k = 0; k < inner.moves.count; k++) {
                simulate(facts, arena, &state, &inner.moves.items[k], STEP_WAITING);
                note_cast(facts->brain, &inner.moves.items[k], fixed);
                PUSH_IN(arena, whole.moves, inner.moves.items[k]);
                whole.moves.items[whole.moves.count - 1].depth++;
            }
        }
        if (!simulate(facts, arena, &state, &move, STEP_WAITING) && last_expanded)
            return rule_out(job, attempt, last_expanded, "what it would do undoes the rest",
                            lessons);
        PUSH_IN(arena, whole.moves, move);
        whole.cost += move.cost;
    }
    return whole;
}

static bool has_expansion(const Plan *plan) {
    for (size_t i = 0; i < plan->moves.count; i++) {
        if (plan->moves.items[i].schema->subgoal) return true;
    }
    return false;
}

/* A step that expands is taken at its own cost at first. Once its plan is known, and costs more,
 * the search is made again in case another way has become cheaper. */
static Plan try_choice(Job *job, Attempt attempt) {
    const Schemas *steps = &attempt.problem->steps;
    if (attempt.problem->is_closed) return search_and_tidy(job, &attempt);
    Lessons lessons = {NEW_ARRAY(&job->course_arena, double, steps->count),
                       NEW_ARRAY(&job->course_arena, bool, steps->count)};
    for (size_t i = 0; i < steps->count; i++) {
        for (const Nest *nest = steps->items[i]->subgoal ? attempt.nest : NULL; nest;
             nest = nest->outer) {
            if (nest->schema == steps->items[i] || nest->depth == DEEPEST_EXPANSION)
                lessons.extra_costs[i] = INFINITY;
        }
    }
    attempt.choice.extra_costs = lessons.extra_costs;
    for (bool is_first = true;; is_first = false) {
        Plan plan = search_and_tidy(job, &attempt);
        plan.is_optimal &= is_first;
        if (plan.outcome == SEARCH_NONE && lessons.dead_end) plan.reason = lessons.dead_end;
        if (plan.outcome != SEARCH_FOUND || !has_expansion(&plan)) return plan;
        lessons.has_news = false;
        plan = expand(job, &attempt, plan, &lessons);
        if (!lessons.has_news || (plan.outcome != SEARCH_FOUND && plan.outcome != SEARCH_NONE))
            return plan;
    }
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

/* Finds the cheapest plan among the likely candidates, or failing that among all. Then it gives
 * each role in turn the most wanted entity with which the plan still works: preference counts for
 * more than cost. */
static Plan plan_problem(Job *job, Attempt attempt) {
    memset(attempt.choice.worst_rank, 0xff, job->facts.brain->roles.count * sizeof(uint32_t));
    Plan plan = try_choice(job, attempt);
    if (plan.outcome == SEARCH_NONE && plan.has_more) {
        attempt.choice.is_wide = true;
        plan = try_choice(job, attempt);
    }
    plan.is_optimal &= !plan.has_more;
    FOR_EACH_LANE (role, plan.outcome == SEARCH_FOUND ? attempt.problem->roles : 0) {
        bool is_fixed = attempt.choice.fixed && attempt.choice.fixed[role].entity;
        for (int64_t rank = 0; !is_fixed && rank < rank_in(&plan, role); rank++) {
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
