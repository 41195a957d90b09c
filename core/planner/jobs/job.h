/* The planner's entry point. A job finds one plan for one agent, which may take several searches
 * because of roles and steps that expand. A job can pause after any amount of work, and continue in
 * a later tick. stages.c shows what it does. */
#ifndef THICKET_PLANNER_JOBS_JOB_H
#define THICKET_PLANNER_JOBS_JOB_H

#include "planner/grounding/ground.h"
#include "planner/grounding/search_key.h"

typedef struct {
    const Problem *problem;
    uint32_t first_stage;
    bool is_fast;
    uint64_t budget;   /* work */
    size_t memory;     /* bytes */
    bool may_be_saved; /* the job may take several ticks, so it must log what it reads */
    /* May be NULL. If it is set, the job reads it in place of the world. Only job_start uses it. */
    const SearchKey *key;
} PlanJobOptions;

typedef VECTOR(const char *) Phrases;

/* The result of a job, or of one of its searches: moves, or the reason why there are none. */
typedef struct {
    SearchOutcome outcome;
    PlanMoves moves; /* including checkpoints */
    double cost;
    bool is_optimal;
    bool is_given_up;       /* with SEARCH_BUDGET: only a retry's part of the budget is used up */
    bool is_at_fixed_limit; /* with SEARCH_BUDGET: no more work or memory would help */
    LeftOut left_out;
    /* If there is no plan: what was not tried, so that a plan may still exist. */
    Phrases untried;
    const char *reason; /* why there is no plan */
    Phrases missing;    /* the conditions that nothing brings about */
    const Site *site;   /* of an error */
} Plan;

typedef struct {
    uint64_t work, expanded;
    double lower_bound; /* of the search that is under way */
} JobProgress;

typedef struct PlanJob PlanJob;

PlanJob *job_create(void);
/* `job` may be NULL. */
void job_destroy(PlanJob *job);
void job_start(PlanJob *job, const thk_brain *brain, const PlanJobOptions *options);

typedef enum {
    /* The job keeps close to its work. It gives up in the middle of a part that cannot pause. */
    RUN_AS_TRY,
    /* The job may do much more than the work that it is given, so that an ordinary grounding reads
     * the world of one tick, and so that the parts which cannot pause come to an end. */
    RUN_AT_LENGTH
} JobRun;

/* Runs the job for about `work`, reading from the agent in this lane. The result is valid until the
 * job is next used. Call job_run again only after SEARCH_RUNNING, and only if job_can_go_on. */
const Plan *job_run(PlanJob *job, Tick *tick, unsigned lane, uint64_t work, JobRun kind);
/* False if a try has given up. The search must then begin again with job_start. */
bool job_can_go_on(const PlanJob *job);
/* An estimate of the memory that the job holds. */
size_t job_bytes(const PlanJob *job);
JobProgress job_progress(const PlanJob *job);

/* Writes the job's work and its reading log. */
void job_save(const PlanJob *job, StreamWriter *writer);
/* Runs a job that has just been started up to the point at which it was saved. `reader` holds only
 * what job_save wrote. Returns false if the job behaves differently, which means that the image is
 * damaged. */
bool job_restore(PlanJob *job, StreamReader *reader, Tick *tick, unsigned lane);
/* The same from a paused job of an earlier brain, whose problem has the same problem_hash. */
bool job_repeat(PlanJob *job, const PlanJob *earlier, Tick *tick, unsigned lane);

/* ---- explain.c ---- */

/* Fills in the plan's `reason` and `missing`, after a search has found no plan. */
void explain_none(Facts *facts, const Grounding *grounding, const SearchResult *result, Plan *plan);
/* Adds the plan's `left_out` to its `untried`. */
void note_left_out(Arena *arena, const thk_brain *brain, Plan *plan);
/* Adds the phrase, unless the list has it already. */
void add_phrase(Arena *arena, Phrases *phrases, const char *phrase);
/* Changes SEARCH_NONE to SEARCH_BUDGET if something was not tried, because a plan may still
 * exist. */
void report_untried_as_limit(Arena *arena, Plan *plan);
/* The step's name with its arguments, such as "craft(bow)". */
const char *step_text(Arena *arena, const StepSchema *schema);
/* The steps as `plan` and `agent.inspect` give them. */
thk_value moves_describe(Arena *arena, const thk_brain *brain, const PlanMove *moves, size_t count);

#endif
