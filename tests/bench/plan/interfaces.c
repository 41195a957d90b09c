#include "interfaces.h"

#include <math.h>

#include "replay.h"
#include "support/connect.h"
#include "support/system.h"

bool interfaces_use_brain(Interfaces *interfaces, const PlanQuery *query) {
    if (interfaces->source == query->source) return true;
    interfaces->source = query->source;
    brain_files_free(&interfaces->files);
    interfaces->files = brain_files_of_text(query->name, query->source);
    interfaces->files.hides_warnings = true;
    thk_reply reply;
    thk_client_load_brain(interfaces->client, "bench", query->source, &reply);
    return brain_files_compile(&interfaces->files) && succeeded(&reply, "loading the brain");
}

double replay_names(const PlanQuery *query, const thk_value *names, size_t count) {
    const GroundTask *task = &query->task;
    SearchOptions options = search_options_default();
    size_t size = task->variable_count * sizeof(Cell);
    Cell *state = memcpy(thk_wire_allocate(size), query->start, size),
         *next = thk_wire_allocate(size);
    double total = 0;
    for (size_t i = 0; i < count && total < INFINITY; i++) {
        uint32_t action = 0;
        while (action < task->action_count && !thk_is_text(names[i], query->action_names[action]))
            action++;
        total += action < task->action_count ? replay_step(task, state, &options, action, next)
                                             : INFINITY;
        memcpy(state, next, size);
    }
    bool arrives = total < INFINITY && replay_holds(task, state, &options, task->goals[0]);
    free(state);
    free(next);
    return arrives ? total : NAN;
}

static bool has_right_cost(const Interfaces *interfaces, const PlanQuery *query, double cost) {
    return cost == query->cost || (interfaces->fast && cost > query->cost);
}

Answer ask_search(Interfaces *interfaces, const PlanQuery *query) {
    SearchOptions options = search_options_default();
    options.fast = interfaces->fast;
    int64_t began = now_ns();
    scratch_reset(&interfaces->prepared);
    const SearchSpace *space = search_prepare(&interfaces->prepared, &query->task, options.budget);
    search_start(interfaces->search, space, query->start, &options);
    const SearchResult *result = search_run(interfaces->search, UINT64_MAX);
    Answer answer = {.ns = now_ns() - began, .cost = result->cost, .work = (double)result->work};
    answer.is_right = query->cost == INFINITY
                          ? result->outcome == SEARCH_NONE
                          : result->outcome == SEARCH_FOUND &&
                                replay_plan(&query->task, query->start, &options, result) &&
                                has_right_cost(interfaces, query, result->cost);
    return answer;
}

static Answer check_result(const Interfaces *interfaces, const PlanQuery *query, thk_value result,
                           int64_t ns) {
    Answer answer = {.ns = ns};
    thk_to_float(thk_get(result, "cost"), &answer.cost);
    thk_to_float(thk_get(result, "work"), &answer.work);
    thk_value status = thk_get(result, "status"), steps = thk_get(result, "steps");
    thk_value *names = thk_wire_allocate_array(steps.count, sizeof *names);
    for (uint32_t i = 0; i < steps.count; i++) names[i] = thk_get(thk_item(steps, i), "action");
    answer.is_right = query->cost == INFINITY
                          ? thk_is_text(status, "none")
                          : thk_is_text(status, "found") &&
                                replay_names(query, names, steps.count) == answer.cost &&
                                has_right_cost(interfaces, query, answer.cost);
    free(names);
    return answer;
}

bool plan_timed(thk_planner *planner, const thk_plan_request *request, thk_value *result,
                int64_t *ns) {
    thk_error error;
    int64_t began = now_ns();
    thk_status status = thk_planner_start(planner, request, &error);
    if (status == THK_OK) {
        thk_planner_run(planner, UINT64_MAX, NULL);
        status = thk_planner_result(planner, result, &error);
    }
    *ns = now_ns() - began;
    return status == THK_OK || complain("%s", error.message);
}

Answer ask_planner(Interfaces *interfaces, const PlanQuery *query) {
    thk_plan_request request = thk_plan_request_default();
    request.brain = interfaces->files.brain;
    request.goal = thk_string(query->goal);
    request.state = query->state;
    request.fast = interfaces->fast;
    thk_value result;
    int64_t ns;
    return plan_timed(interfaces->planner, &request, &result, &ns)
               ? check_result(interfaces, query, result, ns)
               : (Answer){0};
}

Answer ask_daemon(Interfaces *interfaces, const PlanQuery *query) {
    thk_entry params[] = {thk_pair("brain", thk_string("bench")),
                          thk_pair("goal", thk_string(query->goal)),
                          thk_pair("state", query->state),
                          thk_pair("search", interfaces->fast ? thk_string("fast") : thk_nil())};
    thk_reply reply;
    int64_t began = now_ns();
    thk_client_call(interfaces->client, "plan", MAP_OF(params), &reply);
    int64_t ns = now_ns() - began;
    return succeeded(&reply, "planning") ? check_result(interfaces, query, reply.result, ns)
                                         : (Answer){0};
}
