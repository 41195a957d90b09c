/* The ways in which a query reaches the search. Each answers it, and checks the answer. */
#ifndef THICKET_BENCH_PLAN_ROUTES_H
#define THICKET_BENCH_PLAN_ROUTES_H

#include <thicket/client.h>
#include <thicket/plan.h>

#include "support/brain_files.h"
#include "workloads.h"

typedef struct {
    bool fast;
    Search *search;
    Arena prepared;
    thk_planner *planner;
    thk_client *client;
    const char *source; /* of the brain that is compiled here, and loaded in the daemon */
    BrainFiles files;
} Routes;

typedef struct {
    bool is_right; /* it has the known cost, and its plan replays */
    int64_t ns;
    double cost, work;
} Answer;

/* Compiles and loads the query's brain, unless the last query had it too. Complains on failure. */
bool routes_use_brain(Routes *routes, const PlanQuery *query);

Answer ask_search(Routes *routes, const PlanQuery *query);
Answer ask_planner(Routes *routes, const PlanQuery *query);
Answer ask_daemon(Routes *routes, const PlanQuery *query);

/* From the goal's text to the result. Complains on failure. */
bool plan_timed(thk_planner *planner, const thk_plan_request *request, thk_value *result,
                int64_t *ns);

/* The cost of these actions, given by name; NAN unless they are possible and reach the goal. */
double replay_names(const PlanQuery *query, const thk_value *names, size_t count);

#endif
