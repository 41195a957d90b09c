/* Runs a job's searches within its budget, and remembers their answers. */
#include "plan/course.h"
#include "plan/tuning.h"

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

JobProgress job_progress(const Job *job) {
    return (JobProgress){work_done(job), job->expanded + job->under_way.expanded,
                         job->under_way.lower_bound};
}

static Plan out_of_budget(Job *job) {
    Arena *arena = &job->facts.arena;
    const char *limit = work_done(job) >= job->order.budget
                            ? scratch_format(arena, "budget of %llu units of work",
                                             (unsigned long long)job->order.budget)
                            : scratch_format(arena, "%zu MiB of memory", job->order.memory >> 20);
    return (Plan){SEARCH_BUDGET, .is_given_up = job->is_retry && work_done(job) < job->order.budget,
                  .reason = scratch_format(arena, "no plan was found within the %s", limit)};
}

Plan negative_cost(Job *job, const Schema *schema) {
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
    /* A restore must stop exactly where the saved search was, so it counts the start's work too. */
    if (job->facts.journal.source) job->under_way.work = search_run(job->search, 0)->work;
    return run_search(job);
}

Plan job_search(Job *job, const Attempt *attempt) {
    if (job->next_answer == job->answers.count) {
        bool has_answer = work_done(job) >= job->order.budget
                              ? give_answer(job, out_of_budget(job))
                              : work_done(job) < job->pause_at && begin_search(job, attempt);
        if (!has_answer) return (Plan){SEARCH_RUNNING};
    }
    return job->answers.items[job->next_answer++];
}

LeftOut job_foresee(Job *job, const Attempt *attempt, LeftOut left_out) {
    if (job->next_answer == job->answers.count)
        give_answer(job,
                    (Plan){.left_out = worth_weighing(&job->facts, attempt->problem, attempt->state,
                                                      attempt->choice.first_stage, left_out)});
    return job->answers.items[job->next_answer++].left_out;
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
    admit_untried(&job->course_arena, &job->result);
    return &job->result;
}

/* ---- Images ---- */

void job_save(const Job *job, Writer *writer) {
    const Journal *journal = &job->facts.journal;
    write_number(writer, work_done(job));
    write_number(writer, journal->readings.count);
    for (size_t i = 0; i < journal->readings.count; i++) {
        const Reading *reading = &journal->readings.items[i];
        write_number(writer, reading->work);
        write_number(writer, reading->has_value);
        if (reading->has_value) write_value(writer, reading->type, reading->value);
    }
}

bool job_restore(Job *job, Reader *reader, Tick *tick, unsigned lane) {
    Journal *journal = &job->facts.journal;
    uint64_t work = read_number(reader);
    size_t count = journal->left = read_count(reader);
    journal->source = reader;
    bool is_under_way = job_run(job, tick, lane, work, true)->outcome == SEARCH_RUNNING;
    journal->source = NULL;
    return is_under_way && !reader->problem && reader->at == reader->end &&
           journal->readings.count == count;
}
