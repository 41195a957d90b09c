#include "worlds/plan_queries.h"

#include <utlist.h>

/* ---- Slices ---- */

/* One thread is left to the games, if there is more than one. */
static bool can_start_slice(const Searches *searches) {
    uint32_t threads = searches->config->threads;
    return searches->paused && searches->slices < (threads > 1 ? threads - 1 : 1);
}

static void do_nothing(uv_idle_t *handle) { (void)handle; }

/* An active idle handle keeps the poll from sleeping. */
static void keep_loop_awake(Searches *searches) {
    if (can_start_slice(searches)) uv_idle_start(&searches->stay_awake, do_nothing);
    else uv_idle_stop(&searches->stay_awake);
}

static void start_slices(uv_check_t *handle) {
    Searches *searches = handle->data;
    while (can_start_slice(searches)) {
        Search *search = searches->paused;
        DL_DELETE(searches->paused, search);
        /* A slice that waits behind a slow tick of its world must not keep other searches waiting.
         */
        search->is_in_slice = !search_mailbox(search)->busy;
        searches->slices += search->is_in_slice;
        scheduler_submit(searches->scheduler, search_mailbox(search), search->job);
    }
    keep_loop_awake(searches);
}

/* ---- Permits ---- */

static bool take_permit(Searches *searches, Search *search) {
    const Limits *limits = &searches->config->limits;
    if (searches->permits == limits->searches ||
        search->client->permits == limits->connection_searches)
        return false;
    searches->permits++;
    search->client->permits++;
    search->has_permit = true;
    return true;
}

/* Gives a permit that has become free to the first waiting search that may have it. */
static void pass_permit_on(Searches *searches, Search *owner) {
    searches->permits--;
    owner->client->permits--;
    Search *search;
    DL_FOREACH(searches->waiting, search) {
        if (!take_permit(searches, search)) continue;
        DL_DELETE(searches->waiting, search);
        DL_APPEND(searches->paused, search);
        return;
    }
}

static void forget_progress(Search *search) {
    thk_planner_destroy(search->planner);
    search->planner = NULL;
}

/* ---- Beginning and ending ---- */

static bool fail_if_unwanted(Search *search) {
    if (search->world && !search->world->brain)
        thk_wire_fail(search->error, THK_NOT_FOUND, "world %s was dropped during the search",
                      thk_wire_show(search->world->name).text);
    else if (search->client->is_gone)
        thk_wire_fail(search->error, THK_CONNECTION,
                      "the search was stopped, because the connection or the daemon is closing");
    return search->error->status != THK_OK;
}

static void begin(Searches *searches, Search *search) {
    search->is_long = true;
    searches->count++;
    search->client->searches++;
    if (take_permit(searches, search)) {
        DL_APPEND(searches->paused, search);
    } else {
        forget_progress(search);
        DL_APPEND(searches->waiting, search);
    }
}

static void end(Searches *searches, Search *search) {
    searches->count--;
    search->client->searches--;
    if (search->has_permit) pass_permit_on(searches, search);
}

bool searches_continue(Searches *searches, Search *search) {
    searches->slices -= search->is_in_slice;
    search->is_in_slice = false;
    if (!search->is_long && search->job->mailbox)
        searches->usual_query_ns =
            (3 * searches->usual_query_ns + search->job->mailbox->last_run_ns) / 4;

    bool goes_on = search->error->status == THK_OK && search->planner && !fail_if_unwanted(search);
    if (!goes_on) forget_progress(search);
    if (goes_on && search->is_long) DL_APPEND(searches->paused, search);
    else if (goes_on) begin(searches, search);
    else if (search->is_long) end(searches, search);
    keep_loop_awake(searches);
    return goes_on;
}

static void end_unwanted(Searches *searches, Search **queue) {
    Search *search, *following;
    DL_FOREACH_SAFE(*queue, search, following) {
        if (!fail_if_unwanted(search)) continue;
        DL_DELETE(*queue, search);
        scheduler_skip(searches->scheduler, search->job);
    }
}

void searches_end_unwanted(Searches *searches) {
    end_unwanted(searches, &searches->paused);
    end_unwanted(searches, &searches->waiting);
}

void searches_abandon(Searches *searches, SearchClient *client) {
    client->is_gone = true;
    if (client->searches > 0) searches_end_unwanted(searches);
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
