/* Takes out of a plan the free steps that do no good. */
#include "plan/course.h"
#include "plan/tuning.h"

bool take_unexpanded(Job *job, State *state, const Move *move) {
    Move arrival = arrival_of(move);
    return (!arrival.schema ||
            simulate(&job->facts, &job->course_arena, state, &arrival, STEP_WAITING)) &&
           simulate(&job->facts, &job->course_arena, state, move, STEP_WAITING);
}

static bool works_without(Job *job, const Attempt *attempt, const Moves *moves, size_t left_out) {
    State state = state_copy(&job->course_arena, attempt->state);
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

Plan search_and_tidy(Job *job, const Attempt *attempt) {
    Plan plan = job_search(job, attempt);
    drop_idle_steps(job, attempt, &plan.moves);
    return plan;
}
