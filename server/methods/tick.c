/* world.tick and agent.inspect. */
#include <thicket/debug.h>

#include "rpc/call.h"

/* ---- world.tick ---- */

static bool brings_values(const thk_tick_input *input) {
    return input->update.kind != THK_NIL || input->globals.kind != THK_NIL ||
           input->signals.kind != THK_NIL || input->claims.kind != THK_NIL;
}

/* A world keeps the room of removed entities, and its copy has none to spare. */
static void compact(World *world, Workshop *workshop) {
    thk_buffer snapshot = live_save(&world->live, workshop);
    LiveWorld copy;
    if (live_restore(&copy, workshop, world->edition->compiled, bytes_of(snapshot),
                     &(thk_error){0}) == THK_OK) {
        world_unload(world);
        world->live = copy;
    }
    thk_buffer_free(&snapshot);
}

static TickTotals totals_of(const TickReport *report, uint64_t planning_work) {
    const thk_tick_output *output = &report->output;
    return (TickTotals){.apply_ns = report->apply_ns,
                        .think_ns = report->think_ns,
                        .starts = output->start.count,
                        .cancels = output->cancel.count,
                        .amends = output->amend.count,
                        .rejected = output->rejected_count + output->rejected_omitted,
                        .agent_errors = output->error_count + output->errors_omitted,
                        .agent_work = planning_work};
}

static thk_status tick(Call *call, const thk_params *params, Workshop *workshop,
                       TickIdentity identity) {
    World *world = call->world;
    thk_error excess;
    bool is_too_large = world_check_size(call->service, world, &excess) != THK_OK;
    if (is_too_large && brings_values(&params->tick))
        return thk_wire_fail(&call->error, THK_LIMIT,
                             "%s; until it shrinks, a tick can only remove "
                             "entities and report results",
                             excess.message);
    TickReport report;
    uint64_t planned = thk_world_get_stats(world->live.state).planning_work;
    if (live_tick(&world->live, workshop, params, identity, &call->reply, &report, &call->error))
        return call->error.status;
    call->tick.totals =
        totals_of(&report, thk_world_get_stats(world->live.state).planning_work - planned);
    if (is_too_large && params->tick.remove.kind != THK_NIL) compact(world, workshop);

    call->tick.step =
        world_next_step(world, world->live.state, thk_text(call->params.data, call->params.size));
    Step *step = &call->tick.step;
    if (call->service->store || world->tap)
        step->reply_hash = thk_hash(report.result.as.text, report.result.count);
    tap_note(&world->tap, &(Entry){ENTRY_TICK, .bytes = step->request, step->reply_hash});
    /* Nothing may see this tick before it is committed. */
    if (call->service->store) call->job.keeps_mailbox = true;
    return THK_OK;
}

static thk_status run_tick(Call *call, const thk_params *params, Worker *worker) {
    const ResendWindow *window = &call->world->live.resend;
    TickIdentity identity = tick_identity(params, call->params);
    thk_value stored;
    if (resend_check(window, identity, &stored, &call->error)) {
        thk_entry expected = thk_pair("expected", thk_uint(window->last_seq + 1));
        call_pack_error(call, thk_map(&expected, 1));
        return call->error.status;
    }
    call->tick.resent = stored.kind != THK_NIL;
    if (!call->tick.resent) return tick(call, params, &worker->workshop, identity);
    thk_buffer_append(&call->reply, stored.as.text, stored.count);
    return THK_OK;
}

static void after_commit(Job *job) {
    Call *call = (Call *)job;
    World *world = call->world;
    if (call->error.status == THK_OK) {
        world->mark = call->tick.step.mark;
        keeper_note_step(call->service, world, world->mailbox.last_run_ns);
    } else {
        /* Its next request rebuilds it without this tick. */
        world_unload(world);
        world_publish(call->service, world);
    }
    call_finish(call);
}

static void commit_tick(Call *call) {
    call->job.finish = after_commit;
    if (call->tick.resent) call_finish(call);
    else if (call->service->store) journal_add(call);
    else after_commit(&call->job);
}

static void count_tick(Call *call) {
    Totals *totals = &call->service->totals;
    if (call->tick.resent) {
        totals->resends++;
        return;
    }
    uint64_t busy_ns = call->tick.totals.apply_ns + call->tick.totals.think_ns;
    durations_add(&totals->ticks, busy_ns);
    call->world->busy_ns += busy_ns;
    totals->agent_ticks += call->tick.step.mark.stats.agents;
#define ADD_TOTAL(name) totals->of_ticks.name += call->tick.totals.name;
    TICK_TOTALS(ADD_TOTAL)
#undef ADD_TOTAL
}

const Method world_tick_method = {.name = "world.tick",
                                  .params = thk_world_tick_params,
                                  .place = ON_WORLD,
                                  .run = run_tick,
                                  .proceed = commit_tick,
                                  .count = count_tick};

/* ---- agent.inspect ---- */

/* `tree` is a name that the brain holds, or nil. */
static thk_value outline_of(const World *world, thk_workspace *workspace, thk_value tree) {
    thk_value trees = thk_brain_outline(world->edition->compiled, workspace);
    for (uint32_t i = 0; i < trees.count; i++) {
        thk_value name = thk_get(thk_item(trees, i), "name");
        if (thk_wire_same_text(name, tree)) return thk_get(thk_item(trees, i), "nodes");
    }
    return thk_array(NULL, 0);
}

static thk_status run_inspect(Call *call, const thk_params *params, Worker *worker) {
    thk_workspace *workspace = worker->workshop.workspace;
    thk_value report;
    if (thk_world_inspect(call->world->live.state, workspace, params->agent, &report, &call->error))
        return call->error.status;
    thk_pack_map(&call->reply, report.count + params->outline);
    thk_pack_entries(&call->reply, report.as.entries, report.count);
    if (!params->outline) return THK_OK;
    thk_entry outline =
        thk_pair("outline", outline_of(call->world, workspace, thk_get(report, "tree")));
    thk_pack_entries(&call->reply, &outline, 1);
    return THK_OK;
}

const Method agent_inspect_method = {.name = "agent.inspect",
                                     .params = thk_agent_inspect_params,
                                     .place = ON_WORLD,
                                     .run = run_inspect};
