/* plan. A query's first slice uses its worker's planner. A query that needs more slices takes that
 * planner from the worker, and worlds/plan_queries.c schedules the slices. */
#include "methods/methods.h"

/* In units of work. The first is longer, so that most queries need no other. */
enum { FIRST_SLICE = 250000, SLICE = 100000, MEGA = 1000000 };

/* Compiling a goal can take 200 times its size. */
enum { GOAL_BYTES = 64 * KIB };

typedef struct {
    Search search;
    BrainVersion *version; /* retained, so that a later load or drop doesn't reach the query */
    uint64_t generation;   /* its world's, when the planner started */
    uint64_t work;         /* once it has a result */
} PlanQuery;

static PlanQuery *query_of(Call *call) { return (PlanQuery *)call->state; }

static thk_status find_world_or_brain(Call *call) {
    bool has_world = thk_peek_param(call->params, "world").kind != THK_NIL;
    thk_value name = thk_peek_param(call->params, "brain");
    if (has_world == (name.kind != THK_NIL))
        return thk_wire_fail(&call->error, THK_BAD_REQUEST,
                             "plan needs either `brain`, or `world` with `agent`");
    if (has_world) return call_find_world(call);
    static const thk_param brain_param = {.name = "brain", .type = THK_PARAM_NAME};
    if (thk_read_param(&brain_param, "plan", name, &name, &call->error)) return call->error.status;
    const Brain *brain = catalog_find_usable_brain(&call->service->catalog, name, &call->error);
    if (brain) query_of(call)->version = brain_version_retain(brain->version);
    return call->error.status;
}

static void start_query(Call *call) {
    thk_status status = find_world_or_brain(call);
    Search *search = &query_of(call)->search;
    *search = (Search){&call->job, call->world, &call->peer->search_client, &call->error,
                       .mailbox.last_run_ns = call->service->searches.usual_query_ns};
    call_start_in(call, status == THK_OK ? search_mailbox(search) : NULL);
}

static thk_status check_subject(Call *call, const thk_params *params) {
    bool has_agent = thk_peek_param(call->params, "agent").kind != THK_NIL;
    if (has_agent != (call->world != NULL))
        return thk_wire_fail(&call->error, THK_BAD_REQUEST,
                             "plan: `world` and `agent` go together");
    if (call->world && (params->state.kind != THK_NIL || params->entities.kind != THK_NIL))
        return thk_wire_fail(&call->error, THK_BAD_REQUEST,
                             "plan: `state` and `entities` go with `brain`, not with `world`");
    return THK_OK;
}

static thk_status start_planner(Call *call, const thk_params *params, thk_planner *planner) {
    const Limits *limits = &call->service->config.limits;
    uint64_t most_work = (uint64_t)limits->search_megawork * MEGA;
    if (check_subject(call, params)) return call->error.status;
    if (params->goal.count > GOAL_BYTES)
        return thk_wire_fail(&call->error, THK_LIMIT,
                             "plan: `goal` exceeds the limit goal_bytes (%d)", GOAL_BYTES);
    if (params->budget > most_work)
        return REFUSE_OVER_LIMIT(&call->error, limits, search_megawork,
                                 "plan: `budget`, in millions,");
    thk_plan_request request = thk_plan_request_default();
    request.goal = params->goal;
    request.brain = call->world ? NULL : query_of(call)->version->compiled;
    request.state = params->state;
    request.entities = params->entities;
    request.world = call->world ? call->world->live.state : NULL;
    query_of(call)->generation = call->world ? call->world->generation : 0;
    request.agent = params->agent;
    request.fast = params->fast;
    request.memory = limits->search_bytes;
    request.max_entities = limits->entities;
    if (params->budget) request.budget = params->budget;
    if (request.budget > most_work) request.budget = most_work;
    return thk_planner_start(planner, &request, &call->error);
}

static thk_status pack_result(Call *call, thk_planner *planner) {
    thk_value result;
    thk_status status = thk_planner_result(planner, &result, &call->error);
    if (status != THK_OK) return status;
    thk_pack(&call->reply, result);
    query_of(call)->work = thk_get(result, "work").as.uint;
    return THK_OK;
}

static thk_status run_first_slice(Call *call, const thk_params *params, Worker *worker) {
    if (call->world && call_load_world(call, worker)) return call->error.status;
    if (!worker->planner) worker->planner = thk_planner_create();
    thk_planner *planner = worker->planner;
    if (start_planner(call, params, planner)) return call->error.status;
    if (!thk_planner_run(planner, FIRST_SLICE, NULL)) {
        query_of(call)->search.planner = planner;
        worker->planner = NULL;
        return THK_OK;
    }
    return pack_result(call, planner);
}

static void run_later_slice(Job *job, Worker *worker) {
    Call *call = (Call *)job;
    PlanQuery *query = query_of(call);
    thk_planner *planner = query->search.planner;
    /* The search starts afresh if it has lost its memory, or if the state that it read has gone. */
    bool can_go_on = planner && !(call->world && query->generation != call->world->generation);
    if (can_go_on && !thk_planner_run(planner, SLICE, NULL)) return;
    if (can_go_on) pack_result(call, planner);
    thk_planner_destroy(planner);
    query->search.planner = NULL;
    if (!can_go_on) call_run_method(job, worker);
}

static void conclude_slice(Call *call) {
    PlanQuery *query = query_of(call);
    Service *service = call->service;
    call->job.run = run_later_slice;
    if (searches_continue(&service->searches, &query->search)) {
        call->peer->advance(call->peer);
        return;
    }
    if (call->error.status == THK_OK) {
        service->totals.plans++;
        service->totals.query_work += query->work;
    }
    brain_version_release(query->version);
    call_finish(call);
}

const MethodHandler plan_handler = {.state_size = sizeof(PlanQuery),
                                    .start = start_query,
                                    .run = run_first_slice,
                                    .conclude = conclude_slice};
