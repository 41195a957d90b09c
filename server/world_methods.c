/* The methods that create, tick, inspect, list and drop worlds. */
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "call.h"

/* ---- world.create and world.list ---- */

static void pack_summary(thk_buffer *out, const World *world) {
    thk_entry summary[] = {thk_pair("world", world->name),
                           thk_pair("brain", world->brain->name),
                           thk_pair("next_seq", thk_uint(world->next_seq)),
                           thk_pair("ticks", thk_uint(world->stats.ticks)),
                           thk_pair("now", thk_float(world->stats.now)),
                           thk_pair("entities", thk_uint(world->stats.entities)),
                           thk_pair("agents", thk_uint(world->stats.agents)),
                           thk_pair("open_tickets", thk_uint(world->stats.open_tickets)),
                           thk_pair("bytes", thk_uint(world->stats.bytes))};
    thk_pack(out, thk_map(summary, THK_LENGTH(summary)));
}

static thk_status run_create(Call *call, const thk_params *params, Worker *worker) {
    (void)worker;
    Service *service = call->service;
    const Limits *limits = &service->config.limits;
    if (service_find_world(service, params->world, NULL))
        return thk_wire_fail(&call->error, THK_EXISTS, "world %s already exists",
                             thk_wire_show(params->world).text);
    Brain *brain = service_find_brain(service, params->brain, &call->error);
    if (!brain) return call->error.status;
    if (HASH_COUNT(service->worlds) >= limits->worlds)
        return REFUSE_OVER_LIMIT(&call->error, limits, worlds, "another world");
    pack_summary(&call->reply, service_add_world(service, params->world, brain, params->seed));
    return THK_OK;
}

const Method world_create_method = {
    .name = "world.create", .params = thk_world_create_params, .run = run_create};

static thk_status run_list(Call *call, const thk_params *params, Worker *worker) {
    (void)params, (void)worker;
    thk_pack_array(&call->reply, HASH_COUNT(call->service->worlds));
    for (const World *world = call->service->worlds; world; world = world->hh.next)
        pack_summary(&call->reply, world);
    return THK_OK;
}

const Method world_list_method = {
    .name = "world.list", .params = thk_no_params, .turn = AFTER_EARLIER, .run = run_list};

/* ---- world.drop: once the name is given up, this is the mailbox's last job ---- */

static void admit_drop(Call *call) {
    service_unlist_world(call->service, call->world);
    searches_sweep(&call->service->searches);
}

static thk_status run_drop(Call *call, const thk_params *params, Worker *worker) {
    (void)params, (void)worker;
    world_destroy_state(call->world);
    thk_pack_map(&call->reply, 0);
    return THK_OK;
}

static thk_status commit_drop(Call *call) {
    free(call->world);
    return THK_OK;
}

const Method world_drop_method = {.name = "world.drop",
                                  .params = thk_world_drop_params,
                                  .place = ON_WORLD,
                                  .admit = admit_drop,
                                  .run = run_drop,
                                  .commit = commit_drop};

/* ---- world.tick ---- */

static thk_status tick(Call *call, const thk_params *params, Worker *worker,
                       TickIdentity identity) {
    World *world = call->world;
    thk_tick_output output;
    uint64_t start = uv_hrtime();
    thk_status status =
        thk_world_apply(world->state, worker->workspace, &params->tick, &call->error);
    if (status != THK_OK) return status;
    uint64_t applied = uv_hrtime();
    thk_world_think(world->state, worker->workspace, &output);
    call->outcome.tick.think_ns = uv_hrtime() - applied;
    call->outcome.tick.apply_ns = applied - start;

    thk_buffer *reply = &call->reply;
    size_t head_size = reply->size;
    thk_pack_tick_reply(&worker->packer, reply, resend_number(&world->resend, identity), &output,
                        params->columns);
    resend_record(&world->resend, &call->service->config.limits, identity, reply->data + head_size,
                  reply->size - head_size);
    return THK_OK;
}

static thk_status run_tick(Call *call, const thk_params *params, Worker *worker) {
    const ResendWindow *window = &call->world->resend;
    TickIdentity identity = {params->seq, XXH3_64bits(call->params.data, call->params.size),
                             params->tick.resync};
    thk_value stored;
    if (resend_check(window, identity, &stored, &call->error)) {
        thk_entry expected = thk_pair("expected", thk_uint(window->last_seq + 1));
        call_pack_error(call, thk_map(&expected, 1));
        return call->error.status;
    }
    call->outcome.tick.resent = stored.kind != THK_NIL;
    if (!call->outcome.tick.resent) return tick(call, params, worker, identity);
    thk_buffer_append(&call->reply, stored.as.text, stored.count);
    return THK_OK;
}

static thk_status commit_tick(Call *call) {
    Totals *totals = &call->service->totals;
    if (call->outcome.tick.resent) {
        totals->resends++;
        return THK_OK;
    }
    world_publish(call->world);
    totals->ticks++;
    totals->agent_ticks += call->world->stats.agents;
    totals->apply_ns += call->outcome.tick.apply_ns;
    totals->think_ns += call->outcome.tick.think_ns;
    return THK_OK;
}

const Method world_tick_method = {.name = "world.tick",
                                  .params = thk_world_tick_params,
                                  .place = ON_WORLD,
                                  .run = run_tick,
                                  .commit = commit_tick};

/* ---- agent.inspect ---- */

static thk_status run_inspect(Call *call, const thk_params *params, Worker *worker) {
    thk_value report;
    thk_status status = thk_world_inspect(call->world->state, worker->workspace, params->agent,
                                          &report, &call->error);
    if (status == THK_OK) thk_pack(&call->reply, report);
    return status;
}

const Method agent_inspect_method = {.name = "agent.inspect",
                                     .params = thk_agent_inspect_params,
                                     .place = ON_WORLD,
                                     .run = run_inspect};
