/* Removes from a plan the steps that cost nothing and are not needed. */
#include "planner/jobs/plan_driver.h"
#include "search/tuning.h"

bool take_unexpanded(PlanJob *job, PlanState *state, const PlanMove *move) {
    PlanMove arrival = arrival_of(move);
    return (!arrival.schema ||
            simulate(&job->facts, &job->driver_arena, state, &arrival, STEP_WAITING)) &&
           simulate(&job->facts, &job->driver_arena, state, move, STEP_WAITING);
}

static bool works_without(PlanJob *job, const PlanAttempt *attempt, const PlanMoves *moves,
                          size_t left_out) {
    PlanState state = state_copy(&job->driver_arena, attempt->state);
    for (size_t i = 0; i < moves->count; i++) {
        const PlanMove *move = &moves->items[i];
        /* A step's cost, or an order in its needs, might depend on the one that is left out. */
        if (i > left_out && (move->schema->cost.residual || move->schema->order)) return false;
        if (i != left_out && !take_unexpanded(job, &state, move)) return false;
    }
    return true;
}

/* The search cannot do this itself, because the plan costs the same with and without such a
 * step. */
void drop_useless_steps(PlanJob *job, const PlanAttempt *attempt, PlanMoves *moves) {
    for (size_t i = moves->count <= MOST_PRUNED_STEPS ? moves->count : 0; i-- > 0;) {
        const PlanMove *move = &moves->items[i];
        if (!move->schema->model || move->cost > 0 || move->schema->at ||
            !works_without(job, attempt, moves, i))
            continue;
        PlanMoves rest = {0};
        for (size_t k = 0; k < moves->count; k++) {
            if (k != i) PUSH_IN(&job->driver_arena, rest, moves->items[k]);
        }
        *moves = rest;
    }
}
