/* Runs the search of an `achieve` inside a simulation. A job reads each fact only once. So the
 * facts that the simulation has changed are read first, through its overlay, and the job then finds
 * them among those that it knows. */
#include "planner/jobs/plan_driver.h"
#include "planner/jobs/simulation.h"
#include "search/tuning.h"

typedef struct {
    Simulator *simulator;
    const Overlay *values;
    bool has_changed_facts;
    bool is_uncertain; /* the job cannot be given all that the real `achieve` would read */
} SearchStart;

/* `expr` may be NULL. The result is the same pointer if the overlay makes no difference. */
static const Expr *through_overlay(SearchStart *start, const Expr *expr) {
    if (!expr) return NULL;
    const Facts *facts = start->simulator->facts;
    start->simulator->fuel += expr->cost;
    return overlay_expr(facts->tick, facts->lane, start->values, expr, &start->is_uncertain);
}

/* The facts of roles and places are read only once the job has chosen entities, so they cannot be
 * read first. */
static void read_changed_fact(SearchStart *start, Facts *facts, const Ref *ref) {
    const Expr *read = through_overlay(start, ref->read);
    if (ref->roles || ref->kind == REF_LOCATION) {
        start->is_uncertain |= read != ref->read;
        return;
    }
    start->is_uncertain |= simulated_is_unknowable(start->simulator, start->values, ref->read);
    if (read == ref->read || start->is_uncertain) return;
    Ref *changed = memcpy(NEW(&facts->arena, Ref), ref, sizeof *ref);
    changed->read = read;
    changed->owner = through_overlay(start, ref->owner);
    changed->key = through_overlay(start, ref->key);
    facts_get(facts, changed);
    start->has_changed_facts = true;
}

static void check_candidates(SearchStart *start, const Problem *problem) {
    const thk_brain *brain = start->simulator->facts->brain;
    RoleSet roles = problem->all_roles;
    FOR_EACH_LANE (number, problem->all_roles) roles |= brain->roles.items[number]->parents;
    FOR_EACH_LANE (number, roles) {
        const PlanRole *role = brain->roles.items[number];
        const Expr *clauses[] = {role->from, role->prefer, role->best, role->until};
        for (size_t i = 0; i < COUNT_OF(clauses); i++)
            start->is_uncertain |= through_overlay(start, clauses[i]) != clauses[i];
    }
}

static Plan run_job(SearchStart *start, PlanJob *job, SearchRequest request) {
    Simulator *simulator = start->simulator;
    const Facts *outer = simulator->facts;
    Problem *problem = memcpy(NEW(simulator->arena, Problem), request.problem, sizeof *problem);
    problem->overlay = start->values;
    job_start(job, outer->brain,
              &(PlanJobOptions){.problem = problem,
                                .is_fast = request.is_fast,
                                .budget = request.budget,
                                .memory = ACHIEVE_MEMORY});
    facts_attach(&job->facts, outer->tick, outer->lane);
    check_candidates(start, problem);
    for (size_t i = 0; i < problem->decisive.count && !start->is_uncertain; i++) {
        start->is_uncertain = job->facts.work > request.budget;
        read_changed_fact(start, &job->facts, problem->decisive.items[i]);
    }
    if (start->is_uncertain) return (Plan){SEARCH_RUNNING};
    /* The task that all agents share reads its start from the world, and not from facts. */
    if (start->has_changed_facts) problem->grounding = NULL;
    return *job_run(job, outer->tick, outer->lane, UINT64_MAX, RUN_AT_LENGTH);
}

/* The search has half of the fuel that is left, so that the way can go on after it. */
Plan simulated_search(Simulator *simulator, const Overlay *values, const Node *achieve) {
    Facts *facts = simulator->facts;
    SearchRequest request = achieve->type->search_request(achieve);
    uint64_t allowed = (simulator->most_fuel - simulator->fuel) / 2 * WORK_PER_TERM;
    bool is_cut = allowed < request.budget;
    if (is_cut) request.budget = allowed;
    if (request.budget < WORK_PER_TRY) return (Plan){SEARCH_RUNNING};
    if (!*simulator->searcher) *simulator->searcher = job_create();
    PlanJob *job = *simulator->searcher;
    SearchStart start = {simulator, values};
    Plan plan = run_job(&start, job, request);
    facts_attach(facts, facts->tick, facts->lane);
    uint64_t work = job_progress(job).work + WORK_PER_TRY;
    simulator->search_work += work;
    simulator->fuel += work / WORK_PER_TERM;
    bool is_out_of_work = plan.outcome == SEARCH_BUDGET && is_cut && !plan.is_at_fixed_limit;
    return start.is_uncertain || is_out_of_work ? (Plan){SEARCH_RUNNING} : plan;
}
