/* Simulates the bodies of a plan's steps, such as `expands { pick  throw }`. The search itself
 * knows only a step's own needs and effects. */
#include "planner/jobs/check_bodies.h"

#include "base/memory_limit.h"
#include "planner/jobs/simulation.h"
#include "search/tuning.h"

static void add_moves(Arena *arena, PlanMoves *all, const PlanMoves *moves) {
    for (size_t i = 0; i < moves->count; i++) PUSH_IN(arena, *all, moves->items[i]);
}

/* Adds the moves of the outer plans that come before a subplan. */
static void add_earlier_moves(Arena *arena, PlanMoves *all, const ExpansionFrame *expansion) {
    if (!expansion) return;
    add_earlier_moves(arena, all, expansion->outer);
    add_moves(arena, all, expansion->earlier_moves);
}

/* What a check finds. The reading log holds only this, and not what the check has read. */
typedef struct {
    Cell stopped; /* the index of the plan's step whose body is at fault, or -1 */
    Cell reason;  /* a string; it is empty if that body undoes the rest of the plan */
} Verdict;

/* Where the simulation is too long, the bodies are trusted. An earlier move that fails is left to
 * the check of the outer plan. */
static Verdict simulate_plan(PlanJob *job, const PlanAttempt *attempt, const PlanMoves *moves) {
    Facts *facts = &job->facts;
    Arena *arena = &job->driver_arena;
    PlanMoves all = {0};
    add_earlier_moves(arena, &all, attempt->expansion);
    size_t first = all.count;
    add_moves(arena, &all, moves);
    uint64_t work = facts->work;
    uint64_t affordable = (facts->work_limit - work) / WORK_PER_TERM + 1;
    Arena simulation_arena = {0};
    PlanJob *inner_job = NULL;
    Simulator simulator = {facts, &simulation_arena, &inner_job,
                           affordable < MOST_SIMULATION_FUEL ? affordable : MOST_SIMULATION_FUEL};
    const Overlay *overlay = job->options.problem->overlay;
    WayState state = {overlay ? *overlay : (Overlay){0}};
    /* Only the stack leads to this memory, so a limit must wait until it has been freed. The fuel
     * bounds it. */
    sigjmp_buf *stop = memory_limit_pause_stops();
    Verdict verdict = {{-1}};
    PlanStop stopped = {0};
    if (simulate_moves(&simulator, &all, &state, &stopped) == WAY_NONE && stopped.step >= first) {
        const char *reason = stopped.undoes_rest ? "" : simulator_reason(&simulator, arena);
        verdict = (Verdict){{(int64_t)(stopped.step - first)},
                            {.object = string_temporary(arena, reason, strlen(reason))}};
    }
    scratch_free(&simulation_arena);
    job_destroy(inner_job);
    memory_limit_resume_stops(stop);
    facts->work = work + (uint64_t)WORK_PER_TERM * simulator.fuel;
    return verdict;
}

static Plan check_now(PlanJob *job, const PlanAttempt *attempt, const PlanMoves *moves) {
    Facts *facts = &job->facts;
    facts->reading_log.depth++;
    Verdict verdict =
        facts_are_exhausted(facts) ? (Verdict){{-1}} : simulate_plan(job, attempt, moves);
    facts->reading_log.depth--;
    facts_log_reading(facts, &int_type, &verdict.stopped, true);
    if (facts_are_exhausted(facts)) return out_of_budget(job);
    if (verdict.stopped.bits >= moves->count) return (Plan){SEARCH_FOUND};
    facts_log_reading(facts, &string_type, &verdict.reason, true);
    const Object *reason = verdict.reason.object;
    Plan failure = {SEARCH_NONE};
    if (object_count(reason))
        failure.reason = scratch_text(&facts->arena, string_bytes(reason), object_count(reason));
    RESERVE_IN(&facts->arena, failure.moves, verdict.stopped.bits);
    add_moves(&facts->arena, &failure.moves,
              &(PlanMoves){.items = moves->items, .count = verdict.stopped.bits});
    facts->copied_bytes += object_count(reason) + failure.moves.count * sizeof(PlanMove);
    return failure;
}

bool has_body_to_check(const PlanJob *job, const Plan *plan) {
    /* Release 0.1.0 trusted every body. */
    if (plan->outcome != SEARCH_FOUND || job->facts.tick->world->has_first_rules) return false;
    for (size_t i = 0; i < plan->moves.count; i++) {
        if (step_body(plan->moves.items[i].schema)) return true;
    }
    return false;
}

Plan check_bodies(PlanJob *job, const PlanAttempt *attempt, const PlanMoves *moves) {
    if (job->next_answer == job->answers.count) {
        Plan answer = check_now(job, attempt, moves);
        PUSH_IN(&job->facts.arena, job->answers, answer);
        job->facts.copied_bytes += 3 * sizeof answer;
    }
    return job->answers.items[job->next_answer++];
}
