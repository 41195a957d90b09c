/* A job's life cycle: starting it, running it within its limits, and saving and restoring it. */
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
    if (options->key) search_key_load(&job->facts, options->key);
    job->has_given_up = false;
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

static uint64_t most_overrun(const PlanJob *job) {
    if (job->kind == RUN_AS_TRY) return MOST_OVERRUN_OF_TRY;
    return job->options.memory > MOST_OVERRUN ? job->options.memory : MOST_OVERRUN;
}

/* Whether something that cannot pause has run too far past the end of the slice. */
static bool has_overrun(const PlanJob *job) {
    return job->facts.work > job->facts.work_limit && work_done(job) < job->options.budget;
}

Plan out_of_budget(PlanJob *job) {
    Arena *arena = &job->facts.arena;
    /* An overrun in a try proves nothing, so the search is left for a longer run. */
    job->has_given_up |= has_overrun(job) && job->kind == RUN_AS_TRY;
    if (job->has_given_up) return (Plan){SEARCH_RUNNING};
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

static Plan run_driver(PlanJob *job) {
    bool has_paused_search = job->grounder || job->grounding;
    if (has_paused_search && !run_stages(job)) return (Plan){SEARCH_RUNNING};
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

const Plan *job_run(PlanJob *job, Tick *tick, unsigned lane, uint64_t work, JobRun kind) {
    Facts *facts = &job->facts;
    facts_attach(facts, tick, lane);
    job->pause_at = add_work(work_done(job), work);
    job->kind = kind;
    uint64_t left = left_until(job, job->options.budget), most = add_work(work, most_overrun(job));
    facts->work_limit = add_work(facts->work, most < left ? most : left);
    job->result = run_driver(job);

    /* Exhausted facts may lack candidates and obstacles, so they cannot prove that there is no
     * plan. A plan that was found is valid, because it was found before the limit. */
    if (job->result.outcome != SEARCH_FOUND &&
        (facts_are_exhausted(facts) || job->driver_bytes > job->options.memory))
        job->result = out_of_budget(job);
    note_peak(job);
    bool has_ended = job->result.outcome != SEARCH_RUNNING || job->has_given_up;
    if (has_ended && job->peak_bytes > MOST_KEPT_PLANNING_BYTES) free_buffers(job);
    return &job->result;
}

bool job_can_go_on(const PlanJob *job) { return !job->has_given_up; }

/* ---- Images and reloads ---- */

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

/* Returns whether the job is still under way once its work has reached `work`. */
static bool run_until(PlanJob *job, Tick *tick, unsigned lane, uint64_t work) {
    return job_run(job, tick, lane, left_until(job, work), RUN_AT_LENGTH)->outcome ==
           SEARCH_RUNNING;
}

bool job_restore(PlanJob *job, StreamReader *reader, Tick *tick, unsigned lane) {
    ReadingLog *reading_log = &job->facts.reading_log;
    uint64_t work = read_number(reader);
    size_t count = reading_log->left = read_count(reader);
    reading_log->source = reader;
    bool is_under_way = run_until(job, tick, lane, work);
    reading_log->source = NULL;
    return is_under_way && !reader->problem && reader->at == reader->end &&
           reading_log->readings.count == count;
}

bool job_repeat(PlanJob *job, const PlanJob *earlier, Tick *tick, unsigned lane) {
    static const FactReading none;
    ReadingLog *reading_log = &job->facts.reading_log;
    const ReadingLog *earlier_log = &earlier->facts.reading_log;
    reading_log->left = earlier_log->readings.count;
    reading_log->earlier = reading_log->left ? earlier_log->readings.items : &none;
    bool is_under_way = run_until(job, tick, lane, work_done(earlier));
    reading_log->earlier = NULL;
    return is_under_way && !reading_log->left &&
           reading_log->readings.count == earlier_log->readings.count;
}
