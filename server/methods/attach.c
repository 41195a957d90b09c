/* world.attach, world.detach and world.flush. Each is answered once all of its world is durable. */
#include "methods/methods.h"

typedef struct {
    WorldWriter *writer;
} AttachState;

static WorldWriter *writer_of(Call *call) { return ((AttachState *)call->state)->writer; }

static void start_with_writer(Call *call) {
    if (call_find_world(call) == THK_OK)
        ((AttachState *)call->state)->writer =
            holders_find_writer(call->world, &call->peer->writer_client);
    call_start_in(call, call->world ? &call->world->mailbox : NULL);
}

/* The barrier keeps the reply to a later tick from overtaking this reply. */
static void conclude(Call *call) {
    if (call->world) call->durable.commit = holders_add_barrier(call->service, call->world);
    call_finish(call);
}

static thk_status run_attach(Call *call, const thk_params *params, Worker *worker) {
    (void)worker;
    World *world = call->world;
    if (holders_attach(call->service, world, writer_of(call), params, &call->error))
        return call->error.status;
    thk_entry result[] = {thk_pair("epoch", thk_uint(world->holder.epoch)),
                          thk_pair("next_seq", thk_uint(world->head.next_seq)),
                          thk_pair("chain", thk_uint(world->head.chain)),
                          thk_pair("early", thk_bool(call->service->store->persistence != NULL))};
    thk_pack(&call->reply, thk_map(result, THK_LENGTH(result)));
    return THK_OK;
}

const MethodHandler world_attach_handler = {.state_size = sizeof(AttachState),
                                            .start = start_with_writer,
                                            .run = run_attach,
                                            .conclude = conclude};

static thk_status run_flush(Call *call, const thk_params *params, Worker *worker) {
    (void)params, (void)worker;
    const LogPosition *head = &call->world->head;
    thk_entry result[] = {thk_pair("seq", thk_uint(head->next_seq - 1)),
                          thk_pair("chain", thk_uint(head->chain))};
    thk_pack(&call->reply, thk_map(result, THK_LENGTH(result)));
    return THK_OK;
}

const MethodHandler world_flush_handler = {
    .start = call_start_in_world, .run = run_flush, .conclude = conclude};

static thk_status run_detach(Call *call, const thk_params *params, Worker *worker) {
    if (holders_detach(call->service, call->world, writer_of(call), &call->error))
        return call->error.status;
    return run_flush(call, params, worker);
}

const MethodHandler world_detach_handler = {.state_size = sizeof(AttachState),
                                            .start = start_with_writer,
                                            .run = run_detach,
                                            .conclude = conclude};
