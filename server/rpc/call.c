#include "rpc/call.h"

#include "base/log.h"
#include "worlds/quota.h"
#include "worlds/residency.h"

/* A request that is unpacked on the loop must be too small to hold it up. */
enum { CONTROL_BYTES = 64 * KIB };

/* A request that unpacks to no more than this is not counted towards the limit on memory. */
enum { FREE_UNPACKING_BYTES = MIB };

/* For one request, at most this many larger worlds leave memory. */
enum { MOST_EVICTIONS = 4 };

/* A worker keeps no more than this for unpacking the next request. */
enum { MOST_KEPT_ARENA_BYTES = 32 * MIB };

_Static_assert(sizeof(Call) == offsetof(Call, state), "the state is appended to the struct");

Call *call_create(CallPools *pools, Service *service, MethodHandlers methods, Peer *peer,
                  thk_buffer request, size_t values) {
    thk_buffer memory = buffer_pool_take(&pools->calls);
    Call *call = thk_buffer_extend(&memory, sizeof *call);
    *call = (Call){.service = service, .peer = peer, .read_at = uv_hrtime(), .request = request};
    call->reply = buffer_pool_take(&pools->messages);
    bool is_request =
        thk_read_request_head(request.data, request.size, &call->head, &call->error) == THK_OK &&
        !call->head.is_notification;
    call->method_id = is_request ? thk_find_method(call->head.method) : THK_METHOD_COUNT;
    if (call->method_id < THK_METHOD_COUNT) {
        call->method = &thk_methods[call->method_id];
        call->handler = methods[call->method_id];
        call->params =
            thk_request_params((thk_frame){request.data, request.size, values}, &call->head);
        size_t state_size = call->handler->state_size;
        memset(thk_buffer_extend(&memory, state_size), 0, state_size);
        call = (Call *)memory.data; /* the memory may have moved */
    } else if (is_request) {
        thk_wire_fail(&call->error, THK_UNKNOWN_METHOD, "there is no method %s",
                      thk_wire_show(call->head.method).text);
    }
    call->capacity = memory.capacity;
    return call;
}

void call_destroy(CallPools *pools, Call *call) {
    buffer_pool_give(&pools->messages, &call->reply);
    buffer_pool_give(&pools->messages, &call->request);
    buffer_pool_give(&pools->calls, &(thk_buffer){(char *)call, .capacity = call->capacity});
}

/* ---- Running ---- */

static void run_method(Call *call, thk_buffer *arena, Worker *worker) {
    const thk_method *method = call->method;
    thk_params params = {0};
    if (thk_read_params(method->params, method->name, thk_unpack(call->params, arena), &params,
                        &call->error))
        return;
    call->reply.size = 0; /* a search may start afresh */
    thk_pack_result_head(&call->reply, call->head.id);
    call->error.status = call->handler->run(call, &params, worker);
}

void call_run_method(Job *job, Worker *worker) {
    Call *call = (Call *)job;
    CrashSuspect suspect = call->world ? world_as_suspect(call->world) : (CrashSuspect){0};
    crash_log_set_suspect(call->world ? &suspect : NULL);
    uint64_t bytes = call->params.values * sizeof(thk_value);
    if (bytes <= FREE_UNPACKING_BYTES) {
        run_method(call, &worker->arena, worker);
    } else if (!quota_take_memory(call->service, bytes, bytes, FOR_UPKEEP, "the unpacked request",
                                  &call->error)) {
        run_method(call, &worker->arena, worker);
        call->service->memory_used -= bytes;
    }
    crash_log_set_suspect(NULL);
    if (worker->arena.capacity > MOST_KEPT_ARENA_BYTES) thk_buffer_free(&worker->arena);
}

thk_status call_load_world(Call *call, Worker *worker) {
    thk_status status = world_load(call->service, call->world, &worker->resources, &call->error);
    call->job.keeps_mailbox = call->lacks_room = status == THK_LIMIT;
    return status;
}

static void conclude(Job *job) {
    Call *call = (Call *)job;
    if (call->lacks_room && call->evictions++ < MOST_EVICTIONS &&
        world_make_room(call->service, call->world, job)) {
        call->lacks_room = false;
        call->error.status = THK_OK;
        return;
    }
    if (job->keeps_mailbox) call->kept = job->mailbox;
    if (call->world && job->mailbox) {
        world_publish(call->service, call->world);
        world_touch(call->service, call->world);
    }
    if (call->handler && call->handler->conclude) call->handler->conclude(call);
    else call_finish(call);
}

void call_continue(Call *call, Mailbox *mailbox, void (*run)(Job *job, Worker *worker),
                   void (*finish)(Job *job)) {
    call->job.run = run;
    call->job.finish = finish;
    Scheduler *scheduler = call->service->scheduler;
    if (mailbox) scheduler_submit(scheduler, mailbox, &call->job);
    else scheduler_skip(scheduler, &call->job);
}

/* ---- Starting ---- */

void call_start_in(Call *call, Mailbox *mailbox) {
    call_continue(call, mailbox, call_run_method, conclude);
}

void call_start_on_loop(Call *call) {
    thk_buffer arena = {0};
    run_method(call, &arena, NULL);
    thk_buffer_free(&arena);
    call_start_in(call, NULL);
}

thk_status call_find_world(Call *call) {
    const thk_param *param = &call->method->params[0];
    thk_value name;
    if (thk_read_param(param, call->method->name, thk_peek_param(call->params, param->name), &name,
                       &call->error))
        return call->error.status;
    call->world = catalog_find_world(&call->service->catalog, name, &call->error);
    return call->error.status;
}

void call_start_in_world(Call *call) {
    call_start_in(call, call_find_world(call) == THK_OK ? &call->world->mailbox : NULL);
}

void call_start_in_catalog(Call *call) { call_start_in(call, &call->service->catalog.mailbox); }

void call_start(Call *call) {
    const thk_method *method = call->method;
    if (method && !method->takes_large_requests && call->request.size > CONTROL_BYTES)
        thk_wire_fail(&call->error, THK_LIMIT, "%s exceeds the limit control_bytes (%d)",
                      method->name, CONTROL_BYTES);
    if (method && call->error.status == THK_OK) call->handler->start(call);
    else call_start_in(call, NULL);
}

/* ---- Finishing ---- */

void call_pack_error(Call *call, thk_value details) {
    call->reply.size = 0;
    thk_pack_error(&call->reply, call->head.id, &call->error, details);
    call->is_error_packed = true;
}

/* An operator must hear of limits and of storage. Other errors are the client's own affair. */
static void log_refusal(Call *call) {
    thk_status status = call->error.status;
    const char *method = call->method ? call->method->name : "unknown";
    thk_value world = call->method ? thk_peek_param(call->params, "world") : thk_nil();
    if ((status == THK_LIMIT || status == THK_STORAGE) && world.kind == THK_TEXT &&
        log_allows(&call->service->refusals))
        log_warning("refused a request (%s) for world %s: %s", method, thk_wire_show(world).text,
                    call->error.message);
    else log_debug("refused a request (%s): %s", method, call->error.message);
}

/* An error says that nothing happened, which is true even after a failed sync. */
static void answer(DurableWait *wait, bool is_durable) {
    Call *call = (Call *)((char *)wait - offsetof(Call, durable));
    Totals *totals = &call->service->totals;
    bool has_failed = call->error.status != THK_OK;
    durations_add(&totals->requests[call->method_id], uv_hrtime() - call->read_at);
    totals->outcomes[call->error.status]++;
    if (has_failed) log_refusal(call);
    if (has_failed && call->peer->wants_text_errors) {
        call->reply.size = 0;
        thk_pack_text_error(&call->reply, call->head.id, &call->error);
    } else if (has_failed && !call->is_error_packed) {
        call_pack_error(call, thk_nil());
    }
    call->peer->answer(call, is_durable || has_failed);
}

void call_finish(Call *call) {
    Service *service = call->service;
    Mailbox *kept = call->kept;
    call->durable.done = answer;
    durability_wait(&service->durability, &call->durable);
    if (kept) scheduler_release(service->scheduler, kept);
}

void call_finish_when_durable(Call *call) {
    call->durable.commit = call->service->store->committed;
    call_finish(call);
}
