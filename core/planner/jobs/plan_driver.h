/* The state of a job, and the functions that the files of this folder share.
 *
 * The driver, plan_problem, decides which searches to run. It is written as if it never paused.
 * When a search runs out of work, the driver returns SEARCH_RUNNING. Once that search has ended,
 * the driver runs again from its beginning, and gets the results of its earlier searches from
 * `answers`. It makes the same decisions each time, because it sees the world only through the
 * job's facts.
 *
 * The calls nest like this:
 *
 *     plan_problem              more candidates, then better ranked ones  (plan_driver.c)
 *       plan_with_candidates    repeats until the subplans' costs are known  (expand.c)
 *         plan_once             the stages; expansion calls plan_problem again  (stages.c) */
#ifndef THICKET_PLANNER_JOBS_PLAN_DRIVER_H
#define THICKET_PLANNER_JOBS_PLAN_DRIVER_H

#include "planner/jobs/job.h"

struct PlanJob {
    PlanJobOptions options;
    Facts facts;
    PlanSearch *search;
    Arena grounding_arena;      /* for the search that is under way */
    Arena driver_arena;         /* for one run of the driver */
    Grounder *grounder;         /* NULL unless a grounding has paused */
    const Grounding *grounding; /* NULL if no search is under way */
    /* Of the search that is being grounded, or is under way: */
    const Goal *goal;
    bool is_retry, is_last_resort;
    bool must_leave_budget; /* for the searches that may follow. A retry has only a part anyway. */
    uint64_t search_budget; /* the job's work at which the search gives up */
    size_t search_memory;
    uint64_t first_pause; /* the facts' work before which its grounding does not pause */
    size_t task_bytes;    /* of its grounding and its space */

    size_t driver_bytes; /* of the states in `driver_arena` */
    size_t peak_bytes;   /* since the buffers were last freed */
    VECTOR(Plan) answers;
    size_t next_answer;
    uint64_t search_work, expanded; /* of the searches that have ended */
    JobProgress under_way;
    uint64_t pause_at;
    JobRun kind;       /* of the latest run */
    bool has_given_up; /* a try has stopped in a part that cannot pause */
    Plan result;
};

/* A stack of the steps whose subplans are being searched. A step may not be used inside its own
 * subplan. */
typedef struct ExpansionFrame {
    const struct ExpansionFrame *outer;
    const StepSchema *schema;
    uint32_t depth;
    const PlanMoves *earlier_moves; /* of the plan that has the step */
} ExpansionFrame;

/* What to plan: a problem, the state to start from, and the candidates that may be used. */
typedef struct {
    const Problem *problem;
    const PlanState *state;
    const ExpansionFrame *expansion;
    CandidateChoice choice;
} PlanAttempt;

/* What one attempt has found out about the problem's steps that expand. */
typedef struct {
    SubplanCache subplans;
    bool has_changed;
    const char *dead_end; /* the reason for the first step that had no subplan */
    Phrases untried;
    /* The first plan in which a body undoes what later steps need. It is used if there is no other
     * plan, because the agent plans again after that body and may then find a way on. */
    const Plan *undone;
    /* By role: the entity that another step had bound when a subplan that uses the role first
     * failed. */
    Handle suspects[MAX_ROLES];
} ExpansionFindings;

static inline uint64_t work_done(const PlanJob *job) {
    return job->facts.work + job->search_work + job->under_way.work;
}

static inline uint64_t left_until(const PlanJob *job, uint64_t end) {
    return end > work_done(job) ? end - work_done(job) : 0;
}

static inline PlanMove arrival_of(const PlanMove *move) {
    PlanMove arrival = *move;
    arrival.schema = move->schema->arrival;
    arrival.cost = 0;
    return arrival;
}

static inline void note_peak(PlanJob *job) {
    size_t bytes = job_bytes(job);
    if (bytes > job->peak_bytes) job->peak_bytes = bytes;
}

static inline uint64_t add_work(uint64_t work, uint64_t more) {
    return more < UINT64_MAX - work ? work + more : UINT64_MAX;
}

static inline size_t count_expansions(const Plan *plan) {
    size_t count = 0;
    for (size_t i = 0; i < plan->moves.count; i++)
        count += plan->moves.items[i].schema->subgoal != NULL;
    return count;
}

static inline bool is_cheaper(const Plan *plan, const Plan *other) {
    return plan->outcome == SEARCH_FOUND &&
           (other->outcome != SEARCH_FOUND || plan->cost < other->cost);
}

/* ---- plan_driver.c ---- */

/* The driver: finds the best plan for the attempt's problem, from the attempt's state. */
Plan plan_problem(PlanJob *job, PlanAttempt attempt);

/* ---- expand.c ---- */

/* The best plan that uses the attempt's candidates, including the subplans of its steps that
 * expand. */
Plan plan_with_candidates(PlanJob *job, PlanAttempt attempt);
/* Plans each step of `outer` that expands, and returns the whole plan. */
Plan expand_steps(PlanJob *job, const PlanAttempt *attempt, Plan outer,
                  ExpansionFindings *findings);

/* ---- prune_steps.c ---- */

/* Removes the steps that cost nothing and that the plan does not need. */
void drop_useless_steps(PlanJob *job, const PlanAttempt *attempt, PlanMoves *moves);
/* Simulates a step as the outer search sees it, without its subplan. */
bool take_unexpanded(PlanJob *job, PlanState *state, const PlanMove *move);

/* ---- stages.c ---- */

/* Runs every stage once. A plan's steps are expanded only if the plan is cheaper than `best`. */
Plan plan_once(PlanJob *job, const PlanAttempt *attempt, ExpansionFindings *findings,
               const Plan *best);
/* Returns the saved answer if the driver has asked for this search before, and otherwise begins the
 * search. With SEARCH_RUNNING, the driver must return at once. */
Plan search_or_recall(PlanJob *job, const PlanAttempt *attempt);
/* Continues the search that has begun. Returns whether it has added an answer to `job->answers`. */
bool run_stages(PlanJob *job);
/* Calls useful_left_out, and saves the answer like that of a search. So its work is charged once,
 * however often the driver runs. */
LeftOut job_useful_left_out(PlanJob *job, const PlanAttempt *attempt, LeftOut left_out);

/* ---- job.c ---- */

/* The results for a job that has reached a limit, and for a step that costs less than 0. */
Plan out_of_budget(PlanJob *job);
Plan negative_cost(PlanJob *job, const StepSchema *schema);

#endif
