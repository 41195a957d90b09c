/* agent.inspect and agent.save, which describe one agent. */
#include <replay/bytes.h>
#include <thicket/debug.h>

#include "methods/methods.h"
#include "worlds/quota.h"

/* `tree` is a name that the brain holds, or nil. */
static thk_value outline_of(const World *world, thk_workspace *workspace, thk_value tree) {
    thk_value trees = thk_brain_outline(world->version->compiled, workspace);
    for (uint32_t i = 0; i < trees.count; i++) {
        thk_value name = thk_get(thk_item(trees, i), "name");
        if (thk_wire_same_text(name, tree)) return thk_get(thk_item(trees, i), "nodes");
    }
    return thk_array(NULL, 0);
}

typedef thk_status AgentReader(thk_world *world, thk_workspace *workspace, uint64_t agent,
                               thk_value *result, thk_error *error);

static thk_status read_agent(Call *call, Worker *worker, AgentReader *reader, uint64_t agent,
                             thk_value *result) {
    if (call_load_world(call, worker)) return call->error.status;
    thk_world *state = call->world->live.state;
    MemoryGrant grant = {call->service, worker->resources.workspace,
                         thk_world_get_stats(state).bytes};
    memory_grant_begin(&grant);
    thk_status status = reader(state, grant.workspace, agent, result, &call->error);
    return memory_grant_end(&grant, status, &call->error);
}

static thk_status run_save(Call *call, const thk_params *params, Worker *worker) {
    thk_value row = {0};
    if (read_agent(call, worker, thk_world_save_agent, params->agent, &row))
        return call->error.status;
    thk_pack(&call->reply, row);
    thk_workspace_trim(worker->resources.workspace);
    return THK_OK;
}

const MethodHandler agent_save_handler = {.start = call_start_in_world, .run = run_save};

static thk_status run_inspect(Call *call, const thk_params *params, Worker *worker) {
    thk_workspace *workspace = worker->resources.workspace;
    thk_value report = {0};
    if (read_agent(call, worker, thk_world_inspect, params->agent, &report))
        return call->error.status;

    thk_pack_map(&call->reply, report.count + params->outline);
    thk_pack_entries(&call->reply, report.as.entries, report.count);
    if (params->outline) {
        thk_entry outline =
            thk_pair("outline", outline_of(call->world, workspace, thk_get(report, "tree")));
        thk_pack_entries(&call->reply, &outline, 1);
    }
    thk_workspace_trim(workspace);
    return THK_OK;
}

const MethodHandler agent_inspect_handler = {.start = call_start_in_world, .run = run_inspect};
