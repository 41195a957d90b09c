/* The planner's stages. run_stages and plan_once, at the end of this file, show them in order.
 *
 * Stages 1 to 6 make one search. They can pause when the job's slice of work ends, and continue in
 * a later tick. Stages 7 and 8 work on the plan that the search found. Stage 8 runs the whole
 * planner again for each step that expands. */
#include "planner/jobs/plan_driver.h"
#include "search/tuning.h"

/* ---- The parts of the stages ---- */

/* Whether the job is doing the work of a saved or reloaded job again. */
static bool is_repeating(const PlanJob *job) {
    return job->facts.reading_log.source || job->facts.reading_log.earlier;
}

/* The facts' work at which grounding must pause. A try may pause early, so a repetition must be
 * able to stop there too. */
static uint64_t grounding_pause(const PlanJob *job) {
    uint64_t end_of_slice = add_work(job->facts.work, left_until(job, job->pause_at));
    if (job->kind == RUN_AS_TRY || is_repeating(job)) return end_of_slice;
    return end_of_slice > job->first_pause ? end_of_slice : job->first_pause;
}

/* Makes the search space, which has only the actions and variables that can matter to the goal. */
static void keep_relevant_parts(PlanJob *job, Grounding *grounding) {
    uint64_t left = left_until(job, job->search_budget);
    uint64_t affordable = job->search_memory / BYTES_PER_PREPARATION;
    grounding->space = search_prepare(&job->grounding_arena, &grounding->task,
                                      left < affordable ? left : affordable);
    job->grounding = grounding;
    SearchSpaceCost cost = search_space_cost(grounding->space);
    job->task_bytes += cost.space_bytes + cost.search_bytes;
}

/* A large task reduces the memory that the search may use for its states. */
static size_t memory_for_states(const PlanJob *job) {
    size_t memory = job->search_memory, allowance = memory / TASK_MEMORY_ALLOWANCE;
    size_t taken = job->task_bytes + facts_bytes(&job->facts);
    size_t excess = taken > allowance ? taken - allowance : 0;
    return excess < memory ? memory - excess : 0;
}

/* Starts the search in `job->grounding`. */
static void start_search(PlanJob *job, const Cell *start, size_t memory) {
    uint64_t left = left_until(job, job->search_budget);
    SearchOptions options = {.budget = left,
                             .memory = memory,
                             .fast = job->options.is_fast || job->is_last_resort,
                             .compute = ground_compute,
                             .context = &job->facts,
                             .proof_budget =
                                 job->must_leave_budget ? left / PROOFS_PER_BUDGET + 1 : left,
                             .compute_work = &job->facts.work};
    search_start(job->search, job->grounding->space, start, &options);
    /* A restore must stop exactly where the saved search was, so it counts the start's work too. */
    if (is_repeating(job)) job->under_way.work = search_run(job->search, 0)->work;
}

/* Searches until the end of the slice. Returns NULL if the search has not ended. */
static const SearchResult *continue_search(PlanJob *job) {
    const SearchResult *result = search_run(job->search, left_until(job, job->pause_at));
    job->under_way = (JobProgress){result->work, result->expanded, result->lower_bound};
    if (result->outcome == SEARCH_RUNNING) return NULL;
    job->search_work += result->work;
    job->expanded += result->expanded;
    job->under_way = (JobProgress){0};
    return result;
}

/* Turns the actions that the search found into moves, or its failure into a reason. */
static Plan read_result(PlanJob *job, const SearchResult *result) {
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

/* Ends the current search, and saves its answer for the driver. Always returns true. */
static bool give_answer(PlanJob *job, Plan answer) {
    PUSH_IN(&job->facts.arena, job->answers, answer);
    job->facts.work += WORK_PER_MOVE * answer.moves.count;
    job->facts.copied_bytes += 3 * sizeof answer + answer.moves.capacity * sizeof(PlanMove);
    note_peak(job);
    job->grounder = NULL;
    job->grounding = NULL;
    return true;
}

/* ---- Beginning a search ---- */

static bool has_narrowed_range(Facts *facts) {
    if (!facts->is_from_key)
        return facts_log_reading(facts, &bool_type, &(Cell){0}, agent_has_own_ranges(facts));
    for (size_t i = 0; i < facts->all.count; i++) {
        if (facts->all.items[i]->is_narrowed) return true;
    }
    return false;
}

/* Reads the agent's start state for a task that all agents share. Returns NULL if the agent has
 * narrowed a range, and so needs a task of its own. */
static const Cell *read_start(PlanJob *job, const Grounding *shared) {
    Facts *facts = &job->facts;
    if (has_narrowed_range(facts)) return NULL;
    Cell *start = TAKE_ARRAY(&job->grounding_arena, Cell, shared->task.variable_count);
    for (uint32_t i = 0; i < shared->task.variable_count; i++) {
        start[i] = shared->task.variables[i].min;
        if (!search_reads(shared->space, i)) continue;
        const Ref *ref = shared->facts[i]->ref;
        if (facts->is_from_key) start[i] = facts_get(facts, ref)->value;
        else facts_evaluate(facts, ref->read, &start[i]);
    }
    return start;
}

/* Sets the limits of a new search, and leaves the job at the first stage that the search needs. A
 * problem that was grounded with the brain begins at stage 5. */
static void begin_search(PlanJob *job, const PlanAttempt *attempt) {
    job->is_retry = attempt->choice.is_retry;
    job->is_last_resort = attempt->choice.is_last_resort;
    uint64_t budget = job->options.budget, part = budget / RETRIES_PER_BUDGET;
    job->search_budget =
        job->is_retry && part < left_until(job, budget) ? work_done(job) + part : budget;
    job->search_memory = job->options.memory / (job->is_retry ? RETRIES_PER_MEMORY : 1);
    scratch_reset(&job->grounding_arena);
    job->facts.step_without_cost = NULL;
    job->goal = attempt->problem->goal;
    job->must_leave_budget =
        !job->is_retry && (attempt->expansion || attempt->problem->roles ||
                           attempt->problem->has_subgoals || attempt->problem->with_nodes.count);

    const Grounding *shared = attempt->expansion ? NULL : attempt->problem->grounding;
    const Cell *start = shared ? read_start(job, shared) : NULL;
    if (start) {
        job->grounding = shared;
        job->task_bytes = search_space_cost(shared->space).search_bytes;
        start_search(job, start, job->search_memory);
        return;
    }
    /* Grounding also gets at most one unit of work for each byte, which bounds the small
     * allocations that it does not count. The facts of earlier searches do not count against a
     * retry. */
    uint64_t allowed = left_until(job, job->search_budget);
    size_t most_bytes = job->search_memory + (job->is_retry ? facts_bytes(&job->facts) : 0);
    GroundLimits limits = {
        add_work(job->facts.work, allowed < job->search_memory ? allowed : job->search_memory),
        most_bytes};
    job->first_pause = job->facts.work + UNPAUSED_GROUNDING;
    job->grounder = ground_begin(&job->grounding_arena, &job->facts, attempt->problem,
                                 attempt->state, &attempt->choice, limits);
}

Plan search_or_recall(PlanJob *job, const PlanAttempt *attempt) {
    if (job->next_answer < job->answers.count) return job->answers.items[job->next_answer++];
    if (work_done(job) >= job->options.budget || facts_are_exhausted(&job->facts)) {
        give_answer(job, out_of_budget(job));
    } else {
        if (work_done(job) >= job->pause_at) return (Plan){SEARCH_RUNNING};
        begin_search(job, attempt);
        if (!run_stages(job)) return (Plan){SEARCH_RUNNING};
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

/* ---- The stages in order ---- */

bool run_stages(PlanJob *job) {
    Grounder *grounder = job->grounder;
    if (grounder) {
        ground_pause_at(grounder, grounding_pause(job));
        bool is_grounded = ground_role_candidates(grounder) && /* 1: who can play each role */
                           ground_actions(grounder) &&         /* 2: an action for each binding */
                           ground_travel_costs(grounder) &&    /* 3: the ways between places */
                           ground_late_reads(grounder);
        GroundStatus status = is_grounded ? ground_finish(grounder) : ground_suspend(grounder);
        job->task_bytes = ground_bytes(grounder);
        if (status == GROUND_PAUSED) return false;
        job->grounder = NULL;
        if (status == GROUND_OVER_LIMIT) return give_answer(job, out_of_budget(job));
        Grounding *grounding = ground_result(grounder);
        if (grounding->negative) return give_answer(job, negative_cost(job, grounding->negative));

        keep_relevant_parts(job, grounding); /* 4: relevance */
        start_search(job, grounding->start, memory_for_states(job));
    }
    const SearchResult *result = continue_search(job);           /* 5: the search */
    return result && give_answer(job, read_result(job, result)); /* 6: moves, or a reason */
}

Plan plan_once(PlanJob *job, const PlanAttempt *attempt, ExpansionFindings *findings,
               const Plan *best) {
    Plan plan = search_or_recall(job, attempt); /* 1 to 6 */
    plan.is_optimal &= !findings->subplans.count;
    /* A step that seems useless may be in the plan to avoid a dead end. */
    if (!findings->dead_end) drop_useless_steps(job, attempt, &plan.moves); /* 7: pruning */
    if (!is_cheaper(&plan, best) || !count_expansions(&plan)) return plan;
    return expand_steps(job, attempt, plan, findings); /* 8: expansion */
}
