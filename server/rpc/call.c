#include "call.h"

#include "log.h"

/* A request that is unpacked on the loop must be too small to hold it up. */
enum { CONTROL_BYTES = 64 * KIB };

static const Method *const methods[] = {
    &world_tick_method,    &agent_inspect_method, &world_create_method, &world_list_method,
    &world_drop_method,    &brain_load_method,    &brain_list_method,   &brain_drop_method,
    &hello_method,         &stats_method,         &plan_method,         &world_save_method,
    &world_restore_method, &world_history_method};

_Static_assert(THK_LENGTH(methods) < MOST_METHODS, "the totals have no room for every method");

size_t method_number(const Method *method) {
    size_t number = 0;
    while (number < THK_LENGTH(methods) && methods[number] != method) number++;
    return number;
}

const char *method_name(size_t number) {
    if (number < THK_LENGTH(methods)) return methods[number]->name;
    return number == THK_LENGTH(methods) ? "unknown" : NULL;
}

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
    call->read_at = uv_hrtime();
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
    edition_release(call->edition);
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
    PlanQuery *query = &call->query;
    if (query->planner && call->world && query->epoch != call->world->epoch) {
        thk_planner_destroy(query->planner); /* the state that it read has gone */
        query->planner = NULL;
    }
    if (query->planner) {
        call->method->resume(job, worker);
        return;
    }
    thk_params params;
    if (read_params(call, &worker->arena, &params)) return;
    if (call->world && !call->method->needs_no_state &&
        world_wake_for_client(call->service, call->world, &worker->workshop, &call->error))
        return;
    run(call, &params, worker);
}

static void run_on_loop(Call *call) {
    thk_buffer arena = {0};
    thk_params params;
    if (read_params(call, &arena, &params) == THK_OK) run(call, &params, NULL);
    thk_buffer_free(&arena);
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
    const Method *method = call->method;
    if (!method) return NULL;
    if ((method->place == ON_LOOP || method->is_control) && call->request.size > CONTROL_BYTES) {
        thk_wire_fail(&call->error, THK_LIMIT, "%s exceeds the limit control_bytes (%d)",
                      method->name, CONTROL_BYTES);
        return NULL;
    }
    switch (method->place) {
    case ON_LOOP: run_on_loop(call); break;
    case ON_COMPILER: return &call->service->compiler;
    case ON_CATALOG: return &call->service->catalog;
    case ON_CHOICE: return method->choose(call) == THK_OK ? call_mailbox(call) : NULL;
    case ON_WORLD: return call_find_world(call) == THK_OK ? call_mailbox(call) : NULL;
    }
    return NULL;
}

static void after_run(Job *job) {
    Call *call = (Call *)job;
    if (job->keeps_mailbox) call->kept = job->mailbox;
    if (call->world && job->mailbox) {
        world_publish(call->service, call->world);
        world_touch(call->service, call->world);
    }
    if (call->error.status == THK_OK && call->method->proceed) call->method->proceed(call);
    else call_finish(call);
}

void call_start(Call *call, void (*answer)(Job *job)) {
    call->answer = answer;
    call_continue(call, route(call), run_on_worker, after_run);
}

void call_continue(Call *call, Mailbox *mailbox, void (*run_job)(Job *job, Worker *worker),
                   void (*finish)(Job *job)) {
    call->job.run = run_job;
    call->job.finish = finish;
    Scheduler *scheduler = call->service->scheduler;
    if (mailbox) scheduler_submit(scheduler, mailbox, &call->job);
    else scheduler_skip(scheduler, &call->job);
}

void call_finish(Call *call) {
    Scheduler *scheduler = call->service->scheduler;
    Mailbox *kept = call->kept;
    call->answer(&call->job);
    if (kept) scheduler_release(scheduler, kept);
}

void call_pack_error(Call *call, thk_value details) {
    call->reply.size = 0;
    thk_pack_error(&call->reply, call->head.id, &call->error, details);
    call->error_is_packed = true;
}

void call_complete(Call *call) {
    Totals *totals = &call->service->totals;
    size_t number = method_number(call->method);
    durations_add(&totals->requests[number], uv_hrtime() - call->read_at);
    totals->outcomes[call->error.status]++;
    if (call->error.status == THK_OK && call->method->count) call->method->count(call);
    if (call->error.status == THK_OK) return;
    log_debug("refused a request (%s): %s", method_name(number), call->error.message);
    if (!call->error_is_packed) call_pack_error(call, thk_nil());
}
