/* Applies a tick's input to a world, part by part. */
#include "engine/agents.h"
#include "engine/late_results.h"
#include "engine/limited_call.h"
#include "engine/request.h"
#include "engine/settle.h"
#include "engine/think_periods.h"
#include "engine/workspace.h"
#include "eval/assignment.h"
#include "eval/trace.h"
#include "state/wake.h"
#include "state/written.h"
#include "value/convert.h"

/* Interrupts every agent. All agents then think in this tick, whatever their period. */
static void interrupt_everyone(thk_world *world, thk_workspace *workspace) {
    for (uint32_t i = 0; i < world->blocks.count; i++) {
        Block *block = world->blocks.all[i];
        if (!block || !block->tree->root) continue;
        Tick *tick = tick_enter_block(workspace, block);
        tick->output.is_silent = true;
        node_interrupt(tick, block->tree->root, block->occupied);
        FOR_EACH_LANE (lane, block->occupied) agent_think_next_tick(world, block->slots[lane]);
    }
}

static size_t remove_listed(thk_world *world, thk_workspace *workspace, thk_value ids) {
    size_t before = world->entities.slots.count;
    for (size_t i = 0; i < part_count(ids); i++) {
        uint64_t id = 0;
        if (!thk_to_uint(thk_item(ids, i), &id)) {
            request_reject(
                workspace, thk_nil(), thk_string("remove"),
                wire_mismatch(&workspace->temporaries, "an entity's id", thk_item(ids, i)));
            continue;
        }
        uint32_t slot = entity_find(&world->entities, id);
        if (slot) entity_remove(world, workspace, slot);
    }
    return before - world->entities.slots.count;
}

static size_t remove_unnamed(thk_world *world, thk_workspace *workspace, const Request *request) {
    const Entities *entities = &world->entities;
    size_t before = entities->slots.count, named_count = 0;
    bool *named = NEW_ARRAY(&workspace->temporaries, bool, entities->end);
    named[0] = true;
    for (size_t u = 0; u < request->update_count; u++) {
        const Update update = request->updates[u];
        for (size_t i = 0; i < update.ids.count; i++) {
            named_count += !named[update.slots[i]];
            named[update.slots[i]] = true;
        }
    }
    for (uint32_t slot = entities->end - 1; entities->slots.count > named_count; slot--) {
        if (!named[slot] && slot_in_use(entities, slot)) entity_remove(world, workspace, slot);
    }
    return before - named_count;
}

static void release_removed_in(thk_workspace *workspace, Block *block) {
    /* The reply shows the order of an agent's releases. The releases of its plans come last. */
    for (int plans = 0; block && plans < 2; plans++) {
        for (size_t k = 0; k < block->tree->removal_watchers.count; k++) {
            const Node *node = block->tree->removal_watchers.items[k];
            if (node->type->plans == plans)
                node->type->release_removed(tick_enter_block(workspace, block), node);
        }
    }
}

/* Releases the claims on removed entities. That happens in this reply even if the claim's node is
 * not ticked, because the game may use the id again. */
static void release_removed_entities(thk_world *world, thk_workspace *workspace) {
    ClaimIndex *index = &world->claim_index;
    world->removal_ticks++;
    for (uint32_t i = 0; index->must_check_all && i < world->blocks.count; i++)
        release_removed_in(workspace, world->blocks.all[i]);
    records_sort_unique(&index->blocks_to_check, &workspace->temporaries);
    for (size_t i = 0; !index->must_check_all && i < index->blocks_to_check.count; i++)
        release_removed_in(workspace, world->blocks.all[index->blocks_to_check.items[i].id]);
    FREE_ON(&world->heap, index->blocks_to_check);
    index->must_check_all = false;
}

static void apply_globals(thk_world *world, thk_workspace *workspace, thk_value globals) {
    const Names *names = &world->brain->global_names;
    for (size_t i = 0; i < part_count(globals); i++) {
        thk_entry entry = globals.as.entries[i];
        const Variable *global = wire_find_name(names, entry.key);
        bool has_changed = false;
        const char *problem =
            global ? variable_receive(workspace, thk_nil(), global, &world->globals[global->offset],
                                      entry.value, &has_changed)
                   : request_describe_unknown(workspace, "global", entry.key, names);
        if (problem) request_reject(workspace, thk_nil(), entry.key, problem);
        else variable_set_written(world, global, 0, true);
        if (has_changed) wake_for_variable(world, global, 0);
    }
}

static void apply_request(thk_world *world, thk_workspace *workspace, const thk_tick_input *input,
                          const Request *request) {
    if (workspace->tick.tracer) trace_begin_tick(&workspace->tick);
    Answers answers = {0};
    workspace->is_full = input->full;
    workspace->records_removed_ids =
        part_count(input->signals) || !pending_output_is_empty(&world->pending_output);
    results_apply(workspace, input->succeeded, true, &answers);
    results_apply(workspace, input->failed, false, &answers);
    if (world->pending_output.results.count) late_results_finish(workspace);
    /* Apply the effects of the actions that succeeded now, so that agents see them in this tick. */
    if (workspace->outbox.writes.count) {
        records_sort(workspace->outbox.writes.items, workspace->outbox.writes.count,
                     &workspace->temporaries);
        settle_shared_writes(world, &workspace->tick);
        workspace->outbox.writes.count = 0;
    }
    if (input->resync) interrupt_everyone(world, workspace);
    size_t removed = remove_listed(world, workspace, input->remove);
    /* Create all entities first, because a value may name an entity that comes later in the
     * request. */
    updates_create_entities(world, workspace, request);
    if (input->full) removed += remove_unnamed(world, workspace, request);
    answers_write(workspace, &answers);
    updates_write(world, workspace, request);
    apply_globals(world, workspace, input->globals);
    records_sort(workspace->removed_ids.items, workspace->removed_ids.count,
                 &workspace->temporaries);
    for (size_t i = 0; i < part_count(input->signals); i++)
        signal_receive(workspace, thk_item(input->signals, i));
    for (size_t i = 0; i < part_count(input->claims); i++)
        claim_receive(workspace, thk_item(input->claims, i));
    if (!pending_output_is_empty(&world->pending_output))
        pending_output_deliver(&world->pending_output, workspace, input);
    if (removed) {
        queues_drop_removed(world, &workspace->temporaries);
        release_removed_entities(world, workspace);
    }

    close_cancelled_tickets(world, &workspace->outbox);
    world->ticks++;
    workspace->tick.now = world->now += request->step;
    scratch_reset(&workspace->temporaries);
}

typedef struct {
    thk_world *world;
    thk_workspace *workspace;
    const thk_tick_input *input;
    thk_error *error;
    thk_status status;
} ApplyCall;

static void check_and_apply(void *context) {
    ApplyCall *call = context;
    thk_world *world = call->world;
    workspace_begin(call->workspace, world);
    Request request;
    call->status = request_check(world, call->input, call->workspace, &request, call->error);
    if (call->status != THK_OK) return;
    /* New entities that cannot fit in memory are refused while the world is still unchanged. */
    size_t growth = call->workspace->limit.check ? updates_least_growth(world, &request) : 0;
    if (growth) memory_limit_take(&world->heap, growth);

    /* If the memory limit stops the request, the flag stays set. */
    world->is_incomplete = true;
    apply_request(world, call->workspace, call->input, &request);
    world->is_incomplete = false;
}

thk_status thk_world_apply(thk_world *world, thk_workspace *workspace, const thk_tick_input *input,
                           thk_error *error) {
    ApplyCall call = {world, workspace, input, error};
    limited_call_begin(workspace, world, WORLD_MAY_CHANGE);
    thk_status status = limited_call_run(workspace, check_and_apply, &call, error);
    return status == THK_OK ? call.status : status;
}
