/* One agent's search for a plan, with every search that its roles and expansions call for. It can
 * stop after any amount of work and go on in a later tick. */
#ifndef THICKET_PLANNER_JOBS_JOB_H
#define THICKET_PLANNER_JOBS_JOB_H

#include "planner/grounding/ground.h"

typedef struct {
    const Problem *problem;
    uint32_t first_stage;
    bool is_fast;
    uint64_t budget;   /* work */
    size_t memory;     /* bytes */
    bool may_be_saved; /* it may go on over several ticks, and so be saved */
} PlanJobOptions;

typedef VECTOR(const char *) Phrases;

typedef struct {
    SearchOutcome outcome;
    PlanMoves moves; /* with checkpoints */
    double cost;
    bool is_optimal;
    bool is_given_up;       /* with SEARCH_BUDGET: only a retry's part of the budget is used up */
    bool is_at_fixed_limit; /* with SEARCH_BUDGET: no more work or memory would help */
    LeftOut left_out;
    Phrases untried;    /* why it is no proof, if there is no plan */
    const char *reason; /* unless it was found */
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

/* Goes on for about `work`, reading from the agent in this lane. A job that has ended must be
 * started again before it is run, and so must one that was run without `is_kept`: that is a single
 * try, which gives up what it cannot finish in time. The plan lasts until the job is next used. */
const Plan *job_run(PlanJob *job, Tick *tick, unsigned lane, uint64_t work, bool is_kept);
/* About the memory that the job holds. */
size_t job_bytes(const PlanJob *job);
JobProgress job_progress(const PlanJob *job);

void job_save(const PlanJob *job, StreamWriter *writer);
/* Brings a job that has just been started to where the saved one was. `reader` holds only what
 * job_save wrote. False if the job takes another course, which means that the image is damaged. */
bool job_restore(PlanJob *job, StreamReader *reader, Tick *tick, unsigned lane);

/* ---- explain.c ---- */

/* Fills in `reason` and `missing`. */
void explain_none(Facts *facts, const Grounding *grounding, const SearchResult *result, Plan *plan);
/* Adds the plan's `left_out` to its `untried`. */
void note_left_out(Arena *arena, const thk_brain *brain, Plan *plan);
/* Unless it is there already. */
void add_phrase(Arena *arena, Phrases *phrases, const char *phrase);
/* A job that has found nothing, but has left something untried, has only run into a limit. */
void report_untried_as_limit(Arena *arena, Plan *plan);
/* Such as "craft(bow)". */
const char *step_text(Arena *arena, const StepSchema *schema);
/* The steps as `plan` and `agent.inspect` give them. */
thk_value moves_describe(Arena *arena, const thk_brain *brain, const PlanMove *moves, size_t count);

#endif
