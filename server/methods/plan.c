/* plan: a query's first slice uses its worker's planner. One that needs more takes the planner with
 * it, and searches.c schedules the rest. */
#include "rpc/call.h"

/* In units of work. The first is longer, so that most queries need no other. */
enum { FIRST_SLICE = 250000, SLICE = 100000, MOST_WORK_KEPT = 1000000, MEGA = 1000000 };

/* Chooses between a world's mailbox and one of the query's own. */
static thk_status route_plan(Call *call) {
    bool has_world = thk_peek_param(call->params, "world").kind != THK_NIL;
    thk_value name = thk_peek_param(call->params, "brain");
    if (has_world == (name.kind != THK_NIL))
        return thk_wire_fail(&call->error, THK_BAD_REQUEST,
                             "plan needs either `brain`, or `world` with `agent`");
    if (has_world) return call_find_world(call);
    static const thk_param brain_param = {.name = "brain", .type = THK_PARAM_NAME};
    if (thk_read_param(&brain_param, "plan", name, &name, &call->error)) return call->error.status;
    const Brain *brain = service_find_usable_brain(call->service, name, &call->error);
    if (!brain) return call->error.status;
    call->query.brain = thk_brain_retain(brain->edition->compiled);
    call->query.mailbox.last_run_ns = call->service->searches.usual_query_ns;
    return THK_OK;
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

static thk_status start(Call *call, const thk_params *params, thk_planner *planner) {
    const Limits *limits = &call->service->config.limits;
    uint64_t most_work = (uint64_t)limits->search_megawork * MEGA;
    if (check_subject(call, params)) return call->error.status;
    if (params->budget > most_work)
        return REFUSE_OVER_LIMIT(&call->error, limits, search_megawork,
                                 "plan: `budget`, in millions,");
    thk_plan_request request = thk_plan_request_default();
    request.goal = params->goal;
    request.brain = call->query.brain;
    request.state = params->state;
    request.entities = params->entities;
    request.world = call->world ? call->world->live.state : NULL;
    call->query.epoch = call->world ? call->world->epoch : 0;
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
    call->query.work = thk_get(result, "work").as.uint;
    return THK_OK;
}

static void run_slice(Job *job, Worker *worker) {
    (void)worker;
    Call *call = (Call *)job;
    if (!thk_planner_run(call->query.planner, SLICE, NULL)) return;
    pack_result(call, call->query.planner);
    thk_planner_destroy(call->query.planner);
    call->query.planner = NULL;
}

static thk_status run_plan(Call *call, const thk_params *params, Worker *worker) {
    if (!worker->planner) worker->planner = thk_planner_create();
    if (start(call, params, worker->planner)) return call->error.status;
    thk_planner *planner = worker->planner;
    thk_plan_progress progress;
    if (!thk_planner_run(planner, FIRST_SLICE, &progress)) {
        call->query.planner = planner;
        worker->planner = NULL;
        return THK_OK;
    }
    thk_status status = pack_result(call, planner);
    /* Grounding can overrun its slice, and the memory that this took must not stay. */
    if (progress.work > MOST_WORK_KEPT) {
        thk_planner_destroy(planner);
        worker->planner = NULL;
    }
    return status;
}

static void count_plan(Call *call) {
    call->service->totals.plans++;
    call->service->totals.query_work += call->query.work;
}

const Method plan_method = {.name = "plan",
                            .params = thk_plan_params,
                            .place = ON_CHOICE,
                            .choose = route_plan,
                            .run = run_plan,
                            .resume = run_slice,
                            .count = count_plan};
