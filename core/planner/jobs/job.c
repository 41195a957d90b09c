/* Runs a job's searches within its budget, and remembers their answers. */
#include "planner/jobs/plan_driver.h"
#include "search/tuning.h"

PlanJob *job_create(void) {
    PlanJob *job = memory_zeroed(sizeof *job);
    job->search = search_create();
    return job;
}

void job_destroy(PlanJob *job) {
    if (!job) return;
    facts_free(&job->facts);
    search_destroy(job->search);
    scratch_free(&job->grounding_arena);
    scratch_free(&job->driver_arena);
    free(job);
}

void job_start(PlanJob *job, const thk_brain *brain, const PlanJobOptions *options) {
    facts_reset(&job->facts, brain);
    job->options = *options;
    job->facts.reading_log.is_kept = options->may_be_saved;
    job->facts.memory_limit = options->memory;
    job->grounder = NULL;
    job->grounding = NULL;
    job->task_bytes = job->driver_bytes = 0;
    memset(&job->answers, 0, sizeof job->answers);
    job->search_work = job->expanded = 0;
    job->under_way = (JobProgress){0};
}

JobProgress job_progress(const PlanJob *job) {
    return (JobProgress){work_done(job), job->expanded + job->under_way.expanded,
                         job->under_way.lower_bound};
}

size_t job_bytes(const PlanJob *job) {
    return sizeof *job + facts_bytes(&job->facts) + job->task_bytes + job->driver_bytes +
           search_bytes(job->search);
}

static void note_peak(PlanJob *job) {
    size_t bytes = job_bytes(job);
    if (bytes > job->peak_bytes) job->peak_bytes = bytes;
}

static uint64_t add_work(uint64_t work, uint64_t more) {
    return more < UINT64_MAX - work ? work + more : UINT64_MAX;
}

static uint64_t most_overrun(const PlanJob *job) {
    if (!job->is_kept) return MOST_OVERRUN_OF_TRY;
    return job->options.memory > MOST_OVERRUN ? job->options.memory : MOST_OVERRUN;
}

/* Whether something that cannot pause has run too far past the end of the slice. */
static bool has_overrun(const PlanJob *job) {
    return job->facts.work > job->facts.work_limit && work_done(job) < job->options.budget;
}

Plan out_of_budget(PlanJob *job) {
    Arena *arena = &job->facts.arena;
    /* A single try proves nothing by that, and its agent goes to the queue. */
    if (has_overrun(job) && !job->is_kept) return (Plan){SEARCH_RUNNING};
    if (has_overrun(job))
        return (Plan){SEARCH_BUDGET, .is_at_fixed_limit = true,
                      .reason = scratch_format(arena,
                                               "no plan was found, since reading one role, way or "
                                               "state takes more than %llu units of work",
                                               (unsigned long long)most_overrun(job))};
    bool has_work_left = work_done(job) < job->options.budget;
    const char *limit = has_work_left
                            ? scratch_format(arena, "%zu MiB of memory", job->options.memory >> 20)
                            : scratch_format(arena, "budget of %llu units of work",
                                             (unsigned long long)job->options.budget);
    return (Plan){SEARCH_BUDGET, .is_given_up = job->is_retry && has_work_left,
                  .reason = scratch_format(arena, "no plan was found within the %s", limit)};
}

Plan negative_cost(PlanJob *job, const StepSchema *schema) {
    Arena *arena = &job->facts.arena;
    return (Plan){SEARCH_ERROR,
                  .reason =
                      scratch_format(arena, "the cost of '%s'%s is negative",
                                     step_text(arena, schema), schema->at ? ", or of travel," : ""),
                  .site = schema->model->cost ? &schema->model->cost->site : &schema->site};
}

static Plan read_answer(PlanJob *job, const SearchResult *result) {
    const Grounding *grounding = job->grounding;
    Arena *arena = &job->facts.arena;
    Plan plan = {result->outcome, .cost = result->cost,
                 .is_optimal = result->is_optimal && !grounding->is_approximate,
                 .left_out = grounding->left_out};
    if (result->outcome == SEARCH_BUDGET ||
        (result->outcome == SEARCH_ERROR && facts_are_exhausted(&job->facts)))
        return out_of_budget(job);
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
        PlanMove move = grounding->moves[result->steps[i].action];
        move.cost = result->steps[i].cost;
        if (move.schema->model || move.schema->goal == job->goal) PUSH_IN(arena, plan.moves, move);
    }
    if (goal_is_plain(job->goal))
        PUSH_IN(arena, plan.moves, (PlanMove){job->goal->stages.items[0]});
    return plan;
}

static bool give_answer(PlanJob *job, Plan answer) {
    PUSH_IN(&job->facts.arena, job->answers, answer);
    job->facts.work += WORK_PER_MOVE * answer.moves.count;
    job->facts.copied_bytes += 3 * sizeof answer + answer.moves.capacity * sizeof(PlanMove);
    note_peak(job);
    job->grounder = NULL;
    job->grounding = NULL;
    return true;
}

/* Returns whether the search has ended. */
static bool run_search(PlanJob *job) {
    const SearchResult *result = search_run(job->search, left_until(job, job->pause_at));
    job->under_way = (JobProgress){result->work, result->expanded, result->lower_bound};
    if (result->outcome == SEARCH_RUNNING) return false;
    job->search_work += result->work;
    job->expanded += result->expanded;
    job->under_way = (JobProgress){0};
    return give_answer(job, read_answer(job, result));
}

/* An agent that has narrowed a range needs a task of its own. */
static const Cell *read_start(PlanJob *job, const Grounding *shared) {
    const Tick *tick = job->facts.tick;
    const Cell *ranges =
        entity_field(tick->entities, job->facts.brain->columns.items[COLUMN_RANGES],
                     tick->cursor.block->slots[job->facts.lane]);
    if (facts_log_reading(&job->facts, &bool_type, &(Cell){0}, ranges->object)) return NULL;
    Cell *start = TAKE_ARRAY(&job->grounding_arena, Cell, shared->task.variable_count);
    for (uint32_t i = 0; i < shared->task.variable_count; i++) {
        start[i] = shared->task.variables[i].min;
        if (search_reads(shared->space, i))
            facts_evaluate(&job->facts, shared->facts[i]->ref->read, &start[i]);
    }
    return start;
}

/* Starts the search in `job->grounding`. Returns whether it has an answer. */
static bool start_search(PlanJob *job, const Cell *start, size_t memory) {
    SearchOptions options = {.budget = left_until(job, job->search_budget),
                             .memory = memory,
                             .fast = job->options.is_fast || job->is_last_resort,
                             .compute = ground_compute,
                             .context = &job->facts,
                             .greedy = job->is_last_resort,
                             .compute_work = &job->facts.work};
    search_start(job->search, job->grounding->space, start, &options);
    /* A restore must stop exactly where the saved search was, so it counts the start's work too. */
    if (job->facts.reading_log.source) job->under_way.work = search_run(job->search, 0)->work;
    return run_search(job);
}

/* Prepares the agent's own task, and searches with the memory that the task leaves. Returns whether
 * it has an answer. */
static bool search_own_task(PlanJob *job, Grounding *own) {
    if (own->negative) return give_answer(job, negative_cost(job, own->negative));
    size_t memory = job->search_memory, allowance = memory / TASK_MEMORY_ALLOWANCE;
    uint64_t left = left_until(job, job->search_budget),
             affordable = memory / BYTES_PER_PREPARATION;
    own->space =
        search_prepare(&job->grounding_arena, &own->task, left < affordable ? left : affordable);
    job->grounding = own;
    SearchSpaceCost cost = search_space_cost(own->space);
    job->task_bytes += cost.space_bytes + cost.search_bytes;
    size_t taken = job->task_bytes + facts_bytes(&job->facts),
           excess = taken > allowance ? taken - allowance : 0;
    return start_search(job, own->start, excess < memory ? memory - excess : 0);
}

/* A job that is not kept cannot pause its grounding, and gives it up at the end of the slice. */
static bool is_cut_short(const PlanJob *job) {
    return !job->is_kept && job->pause_at < job->search_budget;
}

/* Goes on grounding, and then searches. Returns whether it has an answer. */
static bool run_grounding(PlanJob *job) {
    Grounder *grounder = job->grounder;
    uint64_t pause_at =
        job->is_kept ? add_work(job->facts.work, left_until(job, job->pause_at)) : UINT64_MAX;
    GroundStatus status =
        ground_run(grounder, pause_at > job->first_pause ? pause_at : job->first_pause);
    job->task_bytes = ground_bytes(grounder);
    if (status == GROUND_PAUSED) return false;
    job->grounder = NULL;
    if (status == GROUND_DONE) return search_own_task(job, ground_result(grounder));
    return !is_cut_short(job) && give_answer(job, out_of_budget(job));
}

/* Returns whether it has an answer. */
static bool begin_search(PlanJob *job, const PlanAttempt *attempt) {
    job->is_retry = attempt->choice.is_retry;
    job->is_last_resort = attempt->choice.is_last_resort;
    uint64_t budget = job->options.budget, part = budget / RETRIES_PER_BUDGET;
    job->search_budget =
        job->is_retry && part < left_until(job, budget) ? work_done(job) + part : budget;
    job->search_memory = job->options.memory / (job->is_retry ? RETRIES_PER_MEMORY : 1);
    scratch_reset(&job->grounding_arena);
    job->facts.step_without_cost = NULL;
    job->goal = attempt->problem->goal;

    const Grounding *shared = attempt->expansion ? NULL : attempt->problem->grounding;
    const Cell *start = shared ? read_start(job, shared) : NULL;
    if (start) {
        job->grounding = shared;
        job->task_bytes = search_space_cost(shared->space).search_bytes;
        return start_search(job, start, job->search_memory);
    }
    /* Grounding also gets at most one unit of work for each byte, which bounds the small
     * allocations that it does not count. The facts of earlier searches do not count against a
     * retry. */
    uint64_t allowed = left_until(job, is_cut_short(job) ? job->pause_at : job->search_budget);
    size_t most_bytes = job->search_memory + (job->is_retry ? facts_bytes(&job->facts) : 0);
    GroundLimits limits = {
        add_work(job->facts.work, allowed < job->search_memory ? allowed : job->search_memory),
        most_bytes};
    job->first_pause = job->facts.work + UNPAUSED_GROUNDING;
    job->grounder = ground_begin(&job->grounding_arena, &job->facts, attempt->problem,
                                 attempt->state, &attempt->choice, limits);
    return run_grounding(job);
}

Plan job_search(PlanJob *job, const PlanAttempt *attempt) {
    if (job->next_answer == job->answers.count) {
        bool has_answer = work_done(job) >= job->options.budget || facts_are_exhausted(&job->facts)
                              ? give_answer(job, out_of_budget(job))
                              : work_done(job) < job->pause_at && begin_search(job, attempt);
        if (!has_answer) return (Plan){SEARCH_RUNNING};
    }
    return job->answers.items[job->next_answer++];
}

LeftOut job_useful_left_out(PlanJob *job, const PlanAttempt *attempt, LeftOut left_out) {
    if (job->next_answer == job->answers.count)
        give_answer(
            job, (Plan){.left_out = useful_left_out(&job->facts, attempt->problem, attempt->state,
                                                    attempt->choice.first_stage, left_out)});
    return job->answers.items[job->next_answer++].left_out;
}

static Plan run_driver(PlanJob *job) {
    if ((job->grounder && !run_grounding(job)) || (job->grounding && !run_search(job)))
        return (Plan){SEARCH_RUNNING};
    scratch_reset(&job->driver_arena);
    job->next_answer = job->driver_bytes = 0;
    Plan plan = plan_problem(job, (PlanAttempt){job->options.problem,
                                                &(PlanState){0},
                                                NULL,
                                                {.first_stage = job->options.first_stage}});
    report_untried_as_limit(&job->driver_arena, &plan);
    return plan;
}

static const char *copy_text(Arena *arena, const char *text) {
    return text ? scratch_text(arena, text, strlen(text)) : NULL;
}

/* Frees everything but the result, which moves to the grounding's arena. */
static void free_buffers(PlanJob *job) {
    Arena *arena = &job->grounding_arena;
    scratch_free(arena);
    Plan *result = &job->result;
    PlanMoves moves = {0};
    Phrases missing = {0};
    RESERVE_IN(arena, moves, result->moves.count);
    for (size_t i = 0; i < result->moves.count; i++) PUSH_IN(arena, moves, result->moves.items[i]);
    for (size_t i = 0; i < result->missing.count; i++)
        PUSH_IN(arena, missing, copy_text(arena, result->missing.items[i]));
    result->moves = moves;
    result->missing = missing;
    result->untried = (Phrases){0};
    result->reason = copy_text(arena, result->reason);
    facts_free(&job->facts);
    scratch_free(&job->driver_arena);
    search_destroy(job->search);
    job->search = search_create();
    job->peak_bytes = 0;
}

const Plan *job_run(PlanJob *job, Tick *tick, unsigned lane, uint64_t work, bool is_kept) {
    Facts *facts = &job->facts;
    facts_attach(facts, tick, lane);
    job->pause_at = add_work(work_done(job), work);
    job->is_kept = is_kept;
    uint64_t left = left_until(job, job->options.budget), most = add_work(work, most_overrun(job));
    facts->work_limit = add_work(facts->work, most < left ? most : left);
    job->result = run_driver(job);

    /* Exhausted facts may lack candidates and obstacles, so they prove nothing. A plan comes from
     * before that point. */
    if (job->result.outcome != SEARCH_FOUND &&
        (facts_are_exhausted(facts) || job->driver_bytes > job->options.memory))
        job->result = out_of_budget(job);
    note_peak(job);
    bool has_ended = job->result.outcome != SEARCH_RUNNING || !is_kept;
    if (has_ended && job->peak_bytes > MOST_KEPT_PLANNING_BYTES) free_buffers(job);
    return &job->result;
}

/* ---- Images ---- */

void job_save(const PlanJob *job, StreamWriter *writer) {
    const ReadingLog *reading_log = &job->facts.reading_log;
    write_number(writer, work_done(job));
    write_number(writer, reading_log->readings.count);
    for (size_t i = 0; i < reading_log->readings.count; i++) {
        const FactReading *reading = &reading_log->readings.items[i];
        write_number(writer, reading->work);
        write_number(writer, reading->has_value);
        if (reading->has_value) write_value(writer, reading->type, reading->value);
    }
}

bool job_restore(PlanJob *job, StreamReader *reader, Tick *tick, unsigned lane) {
    ReadingLog *reading_log = &job->facts.reading_log;
    uint64_t work = read_number(reader);
    size_t count = reading_log->left = read_count(reader);
    reading_log->source = reader;
    bool is_under_way = job_run(job, tick, lane, work, true)->outcome == SEARCH_RUNNING;
    reading_log->source = NULL;
    return is_under_way && !reader->problem && reader->at == reader->end &&
           reading_log->readings.count == count;
}
