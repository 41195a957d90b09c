#include "searches.h"

#include <utlist.h>

#include "rpc/call.h"

/* ---- Slices ---- */

/* One thread is left to the games, if there is more than one. */
static bool can_start_slice(const Searches *searches) {
    uint32_t threads = searches->config->threads;
    return searches->paused && searches->slices < (threads > 1 ? threads - 1 : 1);
}

static void do_nothing(uv_idle_t *handle) { (void)handle; }

/* An active idle handle keeps the poll from sleeping. */
static void update_wakefulness(Searches *searches) {
    if (can_start_slice(searches)) uv_idle_start(&searches->stay_awake, do_nothing);
    else uv_idle_stop(&searches->stay_awake);
}

static void start_slices(uv_check_t *handle) {
    Searches *searches = handle->data;
    while (can_start_slice(searches)) {
        Call *call = (Call *)searches->paused;
        DL_DELETE(searches->paused, &call->job);
        searches->slices++;
        call->query.is_in_slice = true;
        scheduler_submit(searches->scheduler, call_mailbox(call), &call->job);
    }
    update_wakefulness(searches);
}

/* ---- Places ---- */

static bool take_place(Searches *searches, Call *call) {
    const Limits *limits = &searches->config->limits;
    if (searches->places == limits->searches || call->asker->places == limits->connection_searches)
        return false;
    searches->places++;
    call->asker->places++;
    call->query.has_place = true;
    return true;
}

/* Places come free one at a time. */
static void pass_place_on(Searches *searches, Call *holder) {
    searches->places--;
    holder->asker->places--;
    Job *job;
    DL_FOREACH(searches->unplaced, job) {
        if (!take_place(searches, (Call *)job)) continue;
        DL_DELETE(searches->unplaced, job);
        DL_APPEND(searches->paused, job);
        return;
    }
}

static void forget_progress(Call *call) {
    thk_planner_destroy(call->query.planner);
    call->query.planner = NULL;
}

/* ---- Beginning and ending ---- */

static bool fail_if_unwanted(Call *call) {
    if (call->world && !call->world->brain)
        thk_wire_fail(&call->error, THK_NOT_FOUND, "world %s was dropped during the search",
                      thk_wire_show(call->world->name).text);
    else if (call->asker->is_gone)
        thk_wire_fail(&call->error, THK_CONNECTION,
                      "the search was stopped, because the connection or the daemon is closing");
    return call->error.status != THK_OK;
}

static void begin(Searches *searches, Call *call) {
    call->query.is_long = true;
    searches->count++;
    call->asker->searches++;
    if (take_place(searches, call)) {
        DL_APPEND(searches->paused, &call->job);
    } else {
        forget_progress(call);
        DL_APPEND(searches->unplaced, &call->job);
    }
}

static void end(Searches *searches, Call *call) {
    searches->count--;
    call->asker->searches--;
    if (call->query.has_place) pass_place_on(searches, call);
}

bool searches_keep(Searches *searches, Call *call) {
    if (call->method != &plan_method) return false;
    PlanQuery *query = &call->query;
    searches->slices -= query->is_in_slice;
    query->is_in_slice = false;
    if (!query->is_long && call->job.mailbox)
        searches->usual_query_ns =
            (3 * searches->usual_query_ns + call->job.mailbox->last_run_ns) / 4;

    bool goes_on = call->error.status == THK_OK && query->planner && !fail_if_unwanted(call);
    if (!goes_on) forget_progress(call);
    if (goes_on && query->is_long) DL_APPEND(searches->paused, &call->job);
    else if (goes_on) begin(searches, call);
    else if (query->is_long) end(searches, call);
    update_wakefulness(searches);
    return goes_on;
}

static void end_unwanted(Searches *searches, Job **queue) {
    Job *job, *following;
    DL_FOREACH_SAFE(*queue, job, following) {
        if (!fail_if_unwanted((Call *)job)) continue;
        DL_DELETE(*queue, job);
        scheduler_skip(searches->scheduler, job);
    }
}

void searches_sweep(Searches *searches) {
    end_unwanted(searches, &searches->paused);
    end_unwanted(searches, &searches->unplaced);
}

void searches_abandon(Searches *searches, Asker *asker) {
    asker->is_gone = true;
    if (asker->searches > 0) searches_sweep(searches);
}

void searches_open(Searches *searches, uv_loop_t *loop, Scheduler *scheduler,
                   const Config *config) {
    *searches = (Searches){.config = config, .scheduler = scheduler};
    uv_idle_init(loop, &searches->stay_awake);
    uv_check_init(loop, &searches->after_poll);
    searches->after_poll.data = searches;
    uv_check_start(&searches->after_poll, start_slices);
}

void searches_close(Searches *searches) {
    uv_close((uv_handle_t *)&searches->stay_awake, NULL);
    uv_close((uv_handle_t *)&searches->after_poll, NULL);
}
