#include "call.h"

/* A request that is unpacked on the loop must be too small to hold it up. */
enum { CONTROL_BYTES = 64 * KIB };

static const Method *const methods[] = {
    &world_tick_method, &agent_inspect_method, &world_create_method, &world_list_method,
    &world_drop_method, &brain_load_method,    &brain_list_method,   &brain_drop_method,
    &hello_method,      &stats_method,         &plan_method};

static const Method *find_method(thk_value name, thk_error *error) {
    for (size_t i = 0; i < THK_LENGTH(methods); i++) {
        if (thk_is_text(name, methods[i]->name)) return methods[i];
    }
    thk_wire_fail(error, THK_UNKNOWN_METHOD, "there is no method %s", thk_wire_show(name).text);
    return NULL;
}

Call *call_create(Service *service, thk_buffer request, size_t values) {
    Call *call = thk_wire_allocate(sizeof *call);
    call->service = service;
    call->request = request;
    if (thk_read_request_head(request.data, request.size, &call->head, &call->error) == THK_OK &&
        !call->head.is_notification) {
        call->method = find_method(call->head.method, &call->error);
        call->params =
            thk_request_params((thk_frame){request.data, request.size, values}, &call->head);
    }
    return call;
}

void call_destroy(Call *call) {
    thk_buffer_free(&call->request);
    thk_buffer_free(&call->reply);
    thk_brain_release(call->query.brain);
    free(call);
}

static thk_status read_params(Call *call, thk_buffer *arena, thk_params *params) {
    *params = (thk_params){0};
    return thk_read_params(call->method->params, call->method->name,
                           thk_unpack(call->params, arena), params, &call->error);
}

static void run(Call *call, const thk_params *params, Worker *worker) {
    call->reply.size = 0; /* a search may start afresh */
    thk_pack_result_head(&call->reply, call->head.id);
    call->error.status = call->method->run(call, params, worker);
}

static void run_on_worker(Job *job, Worker *worker) {
    Call *call = (Call *)job;
    thk_params params;
    if (call->query.planner) call->method->resume(job, worker);
    else if (read_params(call, &worker->arena, &params) == THK_OK) run(call, &params, worker);
}

/* Checks the parameters here and now; then a method of the loop runs, and any other is admitted. */
static thk_status run_on_loop(Call *call) {
    if (call->request.size > CONTROL_BYTES)
        return thk_wire_fail(&call->error, THK_LIMIT, "%s exceeds the limit control_bytes (%d)",
                             call->method->name, CONTROL_BYTES);
    thk_buffer arena = {0};
    thk_params params;
    if (read_params(call, &arena, &params) == THK_OK) {
        if (call->method->admit) call->method->admit(call);
        else run(call, &params, NULL);
    }
    thk_buffer_free(&arena);
    return call->error.status;
}

thk_status call_find_world(Call *call) {
    const thk_param *param = &call->method->params[0];
    thk_value name;
    if (thk_read_param(param, call->method->name, thk_peek_param(call->params, param->name), &name,
                       &call->error))
        return call->error.status;
    call->world = service_find_world(call->service, name, &call->error);
    return call->error.status;
}

/* NULL if the call needs none, because it has run or failed. */
static Mailbox *route(Call *call) {
    if (!call->method) return NULL;
    switch (call->method->place) {
    case ON_LOOP: run_on_loop(call); break;
    case ON_COMPILER: return &call->service->compiler;
    case ON_CHOICE: return call->method->choose(call) == THK_OK ? call_mailbox(call) : NULL;
    case ON_WORLD:
        if (call_find_world(call) == THK_OK &&
            (!call->method->admit || run_on_loop(call) == THK_OK))
            return &call->world->mailbox;
    }
    return NULL;
}

void call_start(Call *call, void (*finish)(Job *job)) {
    call->job.run = run_on_worker;
    call->job.finish = finish;
    Scheduler *scheduler = call->service->scheduler;
    Mailbox *mailbox = route(call);
    if (mailbox) scheduler_submit(scheduler, mailbox, &call->job);
    else scheduler_skip(scheduler, &call->job);
}

void call_pack_error(Call *call, thk_value details) {
    call->reply.size = 0;
    thk_pack_error(&call->reply, call->head.id, &call->error, details);
    call->error_is_packed = true;
}

void call_complete(Call *call) {
    Totals *totals = &call->service->totals;
    totals->requests++;
    if (call->error.status == THK_OK && call->method->commit)
        call->error.status = call->method->commit(call);
    if (call->error.status == THK_OK) return;
    totals->errors++;
    if (!call->error_is_packed) call_pack_error(call, thk_nil());
}
