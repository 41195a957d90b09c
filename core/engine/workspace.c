/* Creates, clears and frees workspaces. */
#include "engine/workspace.h"
#include "eval/filter_cache.h"
#include "eval/trace.h"
#include "library/achieve/plan_queue.h"

/* A part of the outbox that has grown past this size is freed after its tick. */
enum { MAX_KEPT_RECORDS = 1 << 19 };

static void connect_tick(thk_workspace *workspace) {
    workspace->tick.buffers = &workspace->buffers;
    workspace->tick.planning = &workspace->planning;
    workspace->tick.cache = &workspace->cache;
}

thk_workspace *thk_workspace_create(void) {
    thk_workspace *workspace = memory_zeroed(sizeof *workspace);
    connect_tick(workspace);
    workspace->limit.bytes_between_checks = BYTES_BETWEEN_CHECKS;
    return workspace;
}

static void free_buffers(thk_workspace *workspace) {
    for (size_t i = 0; i < workspace->worker_workspaces.count; i++)
        thk_workspace_destroy(workspace->worker_workspaces.items[i]);
    free(workspace->worker_workspaces.items);
    planning_free_workspace(workspace);
    scratch_free(&workspace->temporaries);
    scratch_free(&workspace->results);
    heap_free_all(&workspace->buffers);
    free(workspace->block_ticks);
    free(workspace->locals.items);
    free(workspace->rejections.items);
}

void thk_workspace_destroy(thk_workspace *workspace) {
    if (!workspace) return;
    free_buffers(workspace);
    trace_free(workspace->tick.tracer);
    free(workspace);
}

void workspace_recover(thk_workspace *workspace) {
    free_buffers(workspace);
    struct Tracer *tracer = workspace->tick.tracer;
    MemoryLimit limit = workspace->limit;
    thk_workers workers = workspace->workers;
    if (tracer) trace_forget(tracer);
    *workspace = (thk_workspace){.tick.tracer = tracer, .limit = limit, .workers = workers};
    connect_tick(workspace);
}

static void clear_records(thk_workspace *workspace, IdRecords *records) {
    if (UNLIKELY(records->capacity > MAX_KEPT_RECORDS)) FREE_ON(&workspace->buffers, *records);
    records->count = 0;
}

void workspace_clear(thk_workspace *workspace) {
    filter_cache_clear(&workspace->tick);
    scratch_reset(&workspace->temporaries);
    scratch_reset(&workspace->results);
    IdRecords *parts[] = OUTBOX_PARTS(&workspace->outbox);
    for (size_t i = 0; i < COUNT_OF(parts); i++) clear_records(workspace, parts[i]);
    clear_records(workspace, &workspace->removed_ids);
    clear_records(workspace, &workspace->outbox.silent_cancels);
    workspace->outbox.closed_cancels = 0;
    memset(&workspace->outbox.actions, 0, sizeof workspace->outbox.actions);
    if (!workspace->has_worker_results) return;
    for (size_t i = 0; i < workspace->worker_workspaces.count; i++)
        workspace_clear(workspace->worker_workspaces.items[i]);
    workspace->has_worker_results = false;
}

void thk_workspace_trim(thk_workspace *workspace) { workspace_clear(workspace); }

void workspace_begin(thk_workspace *workspace, thk_world *world) {
    workspace_clear(workspace);
    workspace->rejections.count = workspace->rejections_omitted = 0;
    RESERVE(workspace->locals, world->brain->local_count);

    Tick *tick = &workspace->tick;
    workspace->world = world;
    tick->world = &world->view;
    tick->shared = (MutableParts){&world->heap, world->group_cache};
    tick->entities = &world->entities;
    tick->now = world->now;
    tick->outbox = &workspace->outbox;
    tick->temporaries = &workspace->temporaries;
    tick->results = &workspace->results;
    tick->locals = workspace->locals.items;
    tick->planning->work = 0;
    if (tick->planning->first_tries) planning_drop_tries(tick);
    memset(&tick->claim_reports, 0, sizeof tick->claim_reports);
}
