/* The driver. It tries a problem with the first candidates of each role, then with more candidates
 * if there is no plan, and finally with better ranked ones. */
#include "planner/jobs/plan_driver.h"

/* The worst rank among the role's entities in the plan's own steps, or -1 if it has none. */
static int64_t rank_in(const Plan *plan, uint32_t role) {
    int64_t worst = -1;
    for (size_t i = 0; i < plan->moves.count; i++) {
        const PlanMove *move = &plan->moves.items[i];
        if (move->depth || !has_lane(move->schema->roles, role)) continue;
        int64_t rank = move_candidate(move, role).rank;
        worst = rank > worst ? rank : worst;
    }
    return worst;
}

static RoleSet roles_with_more(const Plan *plan) {
    return plan->left_out.further | plan->left_out.avoided;
}

static bool is_exhaustive(LeftOut left_out) {
    return !(left_out.further | left_out.avoided | left_out.at_limit);
}

/* Adds a few candidates at a time until there is a plan. Roles that certainly need more come first,
 * and avoided entities come last. If a search becomes too long, any plan is accepted. */
static Plan widen(PlanJob *job, PlanAttempt *attempt, Plan plan) {
    CandidateChoice *choice = &attempt->choice;
    plan.left_out = job_useful_left_out(job, attempt, plan.left_out);
    RoleSet must_widen = plan.left_out.must_widen;
    while (plan.outcome == SEARCH_NONE && roles_with_more(&plan)) {
        RoleSet roles = roles_with_more(&plan) & must_widen;
        if (!roles) roles = plan.left_out.further ? plan.left_out.further : plan.left_out.avoided;
        choice->is_retry = true;
        choice->takes_avoided |= roles & ~plan.left_out.further;
        FOR_EACH_LANE (role, roles) choice->widenings[role]++;
        Plan wider = plan_with_candidates(job, *attempt);
        if (wider.is_given_up && !choice->is_last_resort) {
            choice->is_last_resort = true;
            choice->takes_avoided = attempt->problem->roles;
            FOR_EACH_LANE (role, roles) {
                if (must_widen || job->facts.brain->roles.items[role]->is_each)
                    choice->widenings[role] = MOST_WIDENINGS;
            }
            wider = plan_with_candidates(job, *attempt);
        }
        if (wider.is_given_up) break;
        plan = wider;
    }
    return plan;
}

/* The only role of the problem that has `prefer` or `best`. NULL if there are several or none, or
 * if that role depends on another role. */
static const PlanRole *only_ranking_role(const PlanJob *job, const PlanAttempt *attempt) {
    const PlanRole *only = NULL;
    FOR_EACH_LANE (number, attempt->problem->roles) {
        const PlanRole *role = job->facts.brain->roles.items[number];
        if ((!role->prefer && !role->best) || fixed_candidate(&attempt->choice, number)) continue;
        if (only || role->parents) return NULL;
        only = role;
    }
    return only;
}

/* Tries the role's best ranked entities alone. If they give a plan, no other entity can replace
 * them, and the search is much smaller. Returns whether `*plan` is the final result. */
static bool try_best_ranked(PlanJob *job, const PlanAttempt *all, const PlanRole *role,
                            Plan *plan) {
    Candidate first_few[MAX_CANDIDATES];
    LeftOut left_out = {0};
    size_t count =
        choose_candidates(&job->facts, all->problem, role, &all->choice, first_few, &left_out);
    if (!count || !first_few[count - 1].rank) return false;
    PlanAttempt attempt = *all;
    attempt.choice.worst_rank[role->number] = 0;
    *plan = plan_with_candidates(job, attempt);
    plan->is_optimal &= is_exhaustive(plan->left_out) && is_exhaustive(left_out);
    return plan->outcome == SEARCH_FOUND ? rank_in(plan, role->number) == 0
                                         : plan->outcome != SEARCH_NONE;
}

/* Finds the cheapest plan with the first candidates, or with more if that fails. Then each role in
 * turn gets the best ranked entity with which a plan exists, because rank matters more than
 * cost. */
Plan plan_problem(PlanJob *job, PlanAttempt attempt) {
    memset(attempt.choice.worst_rank, 0xff, job->facts.brain->roles.count * sizeof(uint32_t));
    const PlanRole *ranking = only_ranking_role(job, &attempt);
    Plan plan;
    if (ranking && try_best_ranked(job, &attempt, ranking, &plan)) return plan;
    plan = plan_with_candidates(job, attempt);
    if (plan.outcome == SEARCH_NONE && roles_with_more(&plan)) plan = widen(job, &attempt, plan);
    if (plan.outcome == SEARCH_NONE) note_left_out(&job->driver_arena, job->facts.brain, &plan);
    plan.is_optimal &= is_exhaustive(plan.left_out);
    FOR_EACH_LANE (role, plan.outcome == SEARCH_FOUND ? attempt.problem->roles : 0) {
        for (int64_t rank = 0;
             !fixed_candidate(&attempt.choice, role) && rank < rank_in(&plan, role); rank++) {
            attempt.choice.worst_rank[role] = (uint32_t)rank;
            Plan better = plan_with_candidates(job, attempt);
            if (better.outcome == SEARCH_BUDGET) return plan;
            if (better.outcome == SEARCH_RUNNING || better.outcome == SEARCH_ERROR) return better;
            better.is_optimal &= plan.is_optimal;
            if (better.outcome == SEARCH_FOUND && rank_in(&better, role) >= 0) plan = better;
        }
        attempt.choice.worst_rank[role] = (uint32_t)rank_in(&plan, role);
    }
    return plan;
}
