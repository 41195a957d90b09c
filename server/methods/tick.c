/* world.tick. A tick is checked, runs, is committed, and is answered once it is durable or its
 * holder can send it again. A tick that fails after it has changed the world is undone by taking
 * the world out of memory, so that the next request rebuilds the world from the store. */
#include <replay/bytes.h>
#include <thicket/replay.h>

#include "methods/methods.h"
#include "worlds/quota.h"
#include "worlds/recovery.h"
#include "worlds/residency.h"
#include "worlds/tick_workers.h"

typedef struct {
    PendingCommit commit; /* must be first: callbacks cast it to this struct */
    WorldWriter *writer;
    TickIdentity identity;
    thk_buffer searches; /* the record's search log */
    TickTotals totals;
    bool is_resent;
    bool was_undone, lacked_disk;
    bool has_new_history; /* it was the resync that its world needed, and `images` is set */
    ImageSummary images;
} TickState;

static TickState *state_of(Call *call) { return (TickState *)call->state; }

static void start_tick(Call *call) {
    if (call_find_world(call) == THK_OK)
        state_of(call)->writer = holders_find_writer(call->world, &call->peer->writer_client);
    call_start_in(call, call->world ? &call->world->mailbox : NULL);
}

/* ---- Checking ---- */

/* Sets `stored` to the stored result if the tick is a resend. */
static thk_status check_sequence(Call *call, thk_value *stored) {
    const World *world = call->world;
    const TickState *tick = state_of(call);
    thk_status status = holders_check_writer(world, tick->writer, tick->identity, &call->error);
    if (status == THK_OK && world->health.condition == WORLD_NEEDS_RESYNC && !tick->identity.resync)
        status = thk_wire_fail(&call->error, THK_DIVERGED,
                               "world %s was recovered with the game's values, and takes only a "
                               "resync: %s",
                               thk_wire_show(world->name).text, world->health.cause);
    if (status == THK_OK)
        status = resend_check(&world->live.resend, tick->identity, stored, &call->error);
    if (status == THK_SEQUENCE || status == THK_DIVERGED) {
        thk_entry expected = thk_pair("expected", thk_uint(world->head.next_seq));
        call_pack_error(call, thk_map(&expected, 1));
    }
    return status;
}

static bool brings_values(const thk_tick_input *input) {
    return input->update.kind != THK_NIL || input->globals.kind != THK_NIL ||
           input->signals.kind != THK_NIL || input->claims.kind != THK_NIL;
}

/* Such a tick is let through where others are not, since that is how a world gets smaller. */
static bool only_removes(const thk_tick_input *input) {
    return input->remove.kind != THK_NIL && !brings_values(input);
}

static thk_status check_disk(Call *call, const thk_tick_input *input) {
    if (only_removes(input)) return THK_OK;
    thk_status status =
        quota_check_disk(call->service, call->world->stored_bytes, call->params.size,
                         brings_values(input) ? FOR_ADDITIONS : FOR_UPKEEP, &call->error);
    state_of(call)->lacked_disk = status != THK_OK;
    return status;
}

static thk_status check_new_tick(Call *call, const thk_tick_input *input) {
    const Limits *limits = &call->service->config.limits;
    if (input->dt > limits->dt_seconds)
        return REFUSE_OVER_LIMIT(&call->error, limits, dt_seconds, "world.tick: `dt`");
    if (!input->resync && holders_check_hold(call->world, state_of(call)->writer, &call->error))
        return call->error.status;
    return check_disk(call, input);
}

/* ---- Running ---- */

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

static void make_record(Call *call, const TickReport *report) {
    const World *world = call->world;
    TickState *tick = state_of(call);
    Entry entry = {ENTRY_TICK, .bytes = thk_text(call->params.data, call->params.size),
                   .reply_hash = report->reply_hash, .revision = thk_engine_revision(),
                   .searches = copy_bytes(&tick->searches, report->searches)};
    LogRecord *record = &tick->commit.record;
    *record = world_next_record(world, world->live.state, entry);
    record->head.next_seq = world->live.resend.last_seq + 1;
    record->head.chain = thk_chain_next(tick->identity.resync ? 0 : world->head.chain,
                                        tick->identity.hash, report->reply_hash);
}

static thk_status run_in_engine(Call *call, const thk_params *params, TickResources *resources) {
    World *world = call->world;
    TickState *tick = state_of(call);
    const thk_world_stats before = thk_world_get_stats(world->live.state);
    MemoryGrant grant = {call->service, resources->workspace, before.bytes,
                         .only_removes = only_removes(&params->tick)};
    TickReport report;
    memory_grant_begin(&grant);
    bool has_threads =
        tick_workers_begin(call->service, world, before.agents, resources->workspace);
    thk_status status = live_tick(&world->live, resources, params, tick->identity, &call->reply,
                                  &report, &call->error);
    tick_workers_end(world, resources->workspace, has_threads,
                     status == THK_OK ? report.think_ns : 0);
    bool has_changed = status == THK_OK || thk_world_is_incomplete(world->live.state);
    if (status == THK_OK) {
        make_record(call, &report);
        const thk_world_stats *after = &tick->commit.record.head.stats;
        tick->totals = totals_of(&report, after->planning_work - before.planning_work);
        grant.adds_entities = after->entities > before.entities;
        if (after->bytes > before.bytes && memory_grant_allows(&grant, after->bytes, 0))
            quota_count_world(call->service, world);
    }
    status = memory_grant_end(&grant, status, &call->error);
    thk_workspace_trim(resources->workspace);
    tick->was_undone = status != THK_OK && has_changed;
    if (tick->was_undone) world_unload(call->service, world);
    return status;
}

/* A persistent store commits ticks in groups, after this job. */
static thk_status commit_or_keep_mailbox(Call *call, TickResources *resources) {
    Service *service = call->service;
    Store *store = service->store;
    TickState *tick = state_of(call);
    if (tick->identity.resync &&
        holders_prepare_resync(service, call->world, tick->writer, &call->error))
        return call->error.status;
    tick->has_new_history = call->world->health.condition == WORLD_NEEDS_RESYNC;
    if (tick->has_new_history)
        return recovery_commit_resync(service, call->world, tick->commit.record.head, resources,
                                      &tick->images, &call->error);
    call->job.keeps_mailbox = store->persistence != NULL;
    if (call->job.keeps_mailbox) return THK_OK;
    return store->methods->add_ticks(store, &tick->commit.record, &call->error);
}

static thk_status run_tick(Call *call, const thk_params *params, Worker *worker) {
    TickState *tick = state_of(call);
    tick->identity = tick_identity(params, call->params);
    thk_value stored = thk_nil();
    if (call_load_world(call, worker) || check_sequence(call, &stored)) return call->error.status;
    tick->is_resent = stored.kind != THK_NIL;
    if (tick->is_resent) {
        thk_buffer_append(&call->reply, stored.as.text, stored.count);
        return THK_OK;
    }
    if (check_new_tick(call, &params->tick) || run_in_engine(call, params, &worker->resources))
        return call->error.status;
    if (commit_or_keep_mailbox(call, &worker->resources)) world_unload(call->service, call->world);
    return call->error.status;
}

/* ---- Concluding ---- */

static void count_tick(Service *service, World *world, const TickTotals *tick) {
    Totals *totals = &service->totals;
    uint64_t busy_ns = tick->apply_ns + tick->think_ns;
    durations_add(&totals->ticks, busy_ns);
    world->busy_ns += busy_ns;
    world->last_tick_ns = busy_ns;
    totals->agent_ticks += world->head.stats.agents;
#define ADD_TOTAL(name) totals->of_ticks.name += tick->name;
    TICK_TOTALS(ADD_TOTAL)
#undef ADD_TOTAL
}

static void accept_tick(Call *call) {
    Service *service = call->service;
    World *world = call->world;
    TickState *tick = state_of(call);
    world->head = tick->commit.record.head;
    count_tick(service, world, &tick->totals);
    call->durable.commit = holders_note_tick(service, world, tick->writer, tick->identity);
    if (tick->has_new_history) checkpointer_adopt(world, tick->images);
    else checkpointer_note_record(service, world, tick->totals.apply_ns + tick->totals.think_ns);
}

static void finish_tick(Call *call) {
    Service *service = call->service;
    World *world = call->world;
    TickState *tick = state_of(call);
    thk_buffer_free(&tick->searches);
    if (tick->is_resent) {
        service->totals.resends++;
        call->durable.commit = holders_note_resend(service, world, tick->writer, tick->identity);
    } else if (call->error.status == THK_OK) {
        accept_tick(call);
    } else if (world) {
        call->durable.commit = world->holder.barrier; /* a world's ticks are answered in order */
        if (tick->was_undone) checkpointer_note_undo(service, world);
        if (tick->lacked_disk) checkpointer_note_full_disk(service, world);
    }
    call_finish(call);
}

static void after_group_commit(PendingCommit *commit) {
    Call *call = (Call *)((char *)commit - offsetof(Call, state));
    if (call->error.status != THK_OK) {
        world_unload(call->service, call->world);
        world_publish(call->service, call->world);
    }
    finish_tick(call);
}

static void conclude_tick(Call *call) {
    if (!call->kept || call->error.status != THK_OK) {
        finish_tick(call);
        return;
    }
    PendingCommit *commit = &state_of(call)->commit;
    commit->error = &call->error;
    commit->done = after_group_commit;
    committer_add(&call->service->committer, commit);
}

const MethodHandler world_tick_handler = {.state_size = sizeof(TickState),
                                          .start = start_tick,
                                          .run = run_tick,
                                          .conclude = conclude_tick};
