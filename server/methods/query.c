/* world.query, which evaluates an expression on a world. */
#include "methods/diagnostics.h"
#include "methods/methods.h"
#include "worlds/quota.h"

static void pack_diagnostics(Call *call, const thk_diagnostics *diagnostics) {
    thk_buffer home = {0};
    thk_entry details = thk_pair("diagnostics", describe_diagnostics(diagnostics, &home));
    call_pack_error(call, thk_map(&details, 1));
    thk_buffer_free(&home);
}

static thk_status run_query(Call *call, const thk_params *params, Worker *worker) {
    thk_query query = {{NULL, params->expression.as.text, params->expression.count},
                       .has_agent = params->optional_agent.kind != THK_NIL};
    static const thk_param agent_param = {.name = "agent", .type = THK_PARAM_UINT};
    if ((query.has_agent && thk_read_param(&agent_param, "world.query", params->optional_agent,
                                           &query.agent, &call->error)) ||
        call_load_world(call, worker))
        return call->error.status;

    thk_world *state = call->world->live.state;
    MemoryGrant grant = {call->service, worker->resources.workspace,
                         thk_world_get_stats(state).bytes};
    thk_value result;
    thk_diagnostics diagnostics;
    memory_grant_begin(&grant);
    thk_status status =
        thk_world_query(state, grant.workspace, &query, &result, &diagnostics, &call->error);
    status = memory_grant_end(&grant, status, &call->error);
    if (status == THK_OK) thk_pack(&call->reply, result);
    else if (diagnostics.count) pack_diagnostics(call, &diagnostics);
    thk_diagnostics_free(&diagnostics);
    thk_workspace_trim(grant.workspace);
    return status;
}

const MethodHandler world_query_handler = {.start = call_start_in_world, .run = run_query};
