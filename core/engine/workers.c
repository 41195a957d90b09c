/* Hands out ranges of items to the workers, and merges what they have done. */
#include "engine/workers.h"

#include "engine/workspace.h"
#include "eval/filter_cache.h"
#include "geometry/grid.h"
#include "library/achieve/plan_queue.h"
#include "library/achieve/search_log.h"
#include "state/claim_choices.h"

/* With more ranges, the workers end closer together. With fewer, more of the prefetching pays. */
enum { RANGES_PER_WORKER = 64, FEWEST_RANGES_PER_WORKER = 4 };

enum { PART_COUNT = COUNT_OF(((IdRecords *[])OUTBOX_PARTS((Outbox *)NULL))) + 1 };

/* Where the records of one range are. */
typedef struct {
    Outbox *outbox;
    size_t first[PART_COUNT], end[PART_COUNT];
} Range;

typedef struct Team Team;

typedef struct {
    Team *team;
    thk_workspace *workspace;
    Heap heap;    /* a branch of the world's */
    bool is_lent; /* not the calling thread */
    GroupCache *groups;
    size_t world_bytes, scratch_bytes; /* at this worker's last check */
    char padding[64];                  /* keeps two workers out of one cache line */
} Worker;

struct Team {
    thk_workspace *caller;
    WorkFunction *function;
    void *context;
    size_t item_count, items_per_range, range_count;
    Range *ranges;
    Worker *workers; /* in the order in which they have turned up */
    atomic_size_t next_range, worker_count;

    atomic_bool is_refused;
    atomic_flag is_checking;           /* a lock for the memory check and the next two */
    size_t world_bytes, scratch_bytes; /* with all workers' growth */
};

void thk_workspace_use_workers(thk_workspace *workspace, const thk_workers *workers) {
    workspace->workers = *workers;
}

static IdRecords *outbox_part(Outbox *outbox, size_t index) {
    IdRecords *parts[] = OUTBOX_PARTS(outbox);
    return index < COUNT_OF(parts) ? parts[index] : &outbox->silent_cancels;
}

/* ---- On each worker's thread ---- */

/* A worker's memory check. It asks the program's check about the sums over all workers. The core
 * cannot put a thread to sleep, so the lock spins. A check is short, and is asked once in 64 KiB.
 */
static bool check_sums(void *context, size_t world_bytes, size_t scratch_bytes) {
    Worker *worker = context;
    Team *team = worker->team;
    const MemoryLimit *limit = &team->caller->limit;
    while (atomic_flag_test_and_set(&team->is_checking)) continue;
    team->world_bytes += world_bytes - worker->world_bytes;
    team->scratch_bytes += scratch_bytes - worker->scratch_bytes;
    worker->world_bytes = world_bytes;
    worker->scratch_bytes = scratch_bytes;
    bool allows =
        !team->is_refused && limit->check(limit->context, team->world_bytes, team->scratch_bytes);
    team->is_refused = !allows;
    atomic_flag_clear(&team->is_checking);
    return allows;
}

static void count_records(Outbox *outbox, size_t *counts) {
    for (size_t part = 0; part < PART_COUNT; part++)
        counts[part] = outbox_part(outbox, part)->count;
}

static size_t take_number(atomic_size_t *counter) {
    return atomic_fetch_add_explicit(counter, 1, memory_order_relaxed);
}

static bool may_continue(const Worker *worker) {
    const thk_workers *lent = &worker->team->caller->workers;
    return !worker->team->is_refused &&
           (!worker->is_lent || !lent->may_continue || lent->may_continue(lent->context));
}

static void take_ranges(void *context) {
    Worker *worker = context;
    Team *team = worker->team;
    thk_workspace *workspace = worker->workspace;
    const Tick *caller = &team->caller->tick;
    workspace_begin(workspace, team->caller->world);
    worker->groups = groups_open_reader(caller->shared.groups, &worker->heap, &workspace->buffers);
    workspace->tick.shared = (MutableParts){&worker->heap, worker->groups};
    workspace->tick.is_thinking = caller->is_thinking;
    for (size_t i;
         may_continue(worker) && (i = take_number(&team->next_range)) < team->range_count;) {
        Range *range = &team->ranges[i];
        size_t first = i * team->items_per_range, end = first + team->items_per_range;
        range->outbox = &workspace->outbox;
        count_records(range->outbox, range->first);
        team->function(team->context, workspace, first,
                       end < team->item_count ? end : team->item_count);
        count_records(range->outbox, range->end);
    }
    choices_release_lists(&workspace->tick);
    filter_cache_clear(&workspace->tick);
}

static void work(Team *team, bool is_lent) {
    if (team->next_range >= team->range_count) return;
    size_t index = take_number(&team->worker_count);
    assert(index < team->caller->workers.count);
    Worker *worker = &team->workers[index];
    const MemoryLimit *outer = &team->caller->limit;
    const Heap *heap = &team->caller->world->heap;
    *worker = (Worker){team, team->caller->worker_workspaces.items[index], heap_branch(heap),
                       is_lent, .world_bytes = heap->bytes};
    MemoryLimit *limit = &worker->workspace->limit;
    *limit = (MemoryLimit){check_sums, worker, outer->bytes_between_checks, &worker->heap,
                           .unchecked_scratch_limit = outer->bytes_between_checks};
    if (outer->check) memory_limit_run(limit, take_ranges, worker);
    else take_ranges(worker);
    heap_close_branch(&worker->heap);
}

static void work_on_lent_thread(void *team) { work(team, true); }

/* ---- On the calling thread ---- */

/* Appends the ranges' records in the order of the items. That is most often the order of the ids,
 * and then settling has nothing to sort. */
static void merge_part(const Team *team, size_t part) {
    IdRecords *all = outbox_part(&team->caller->outbox, part);
    size_t needed = all->count;
    for (size_t i = 0; i < team->worker_count; i++)
        needed += outbox_part(&team->workers[i].workspace->outbox, part)->count;
    while (all->capacity < needed)
        all->items =
            vector_grow_on(&team->caller->buffers, all->items, &all->capacity, sizeof(IdRecord));
    for (const Range *range = team->ranges; all->count < needed; range++) {
        size_t count = range->end[part] - range->first[part];
        if (!count) continue;
        memcpy(&all->items[all->count],
               &outbox_part(range->outbox, part)->items[range->first[part]],
               count * sizeof(IdRecord));
        all->count += count;
    }
}

/* The heaps come first, so that the world owns all of its memory even if a memory limit stops the
 * call. */
static void merge(Team *team) {
    thk_workspace *caller = team->caller;
    Worker *end = team->workers + team->worker_count;
    for (Worker *worker = team->workers; worker < end; worker++)
        heap_merge(&caller->world->heap, &worker->heap);
    if (team->is_refused) memory_limit_refuse();
    for (Worker *worker = team->workers; worker < end; worker++) {
        memory_limit_add_scratch(worker->workspace->limit.scratch_bytes);
        groups_close_reader(caller->tick.shared.groups, worker->groups);
        planning_merge(&caller->tick, &worker->workspace->tick);
    }
    for (size_t part = 0; part < PART_COUNT; part++) merge_part(team, part);
}

/* A range holds whole wide blocks, unless that would leave a worker only a few ranges. */
static size_t choose_range_length(size_t count, size_t worker_count) {
    size_t usual = 1 + count / (worker_count * RANGES_PER_WORKER),
           longest = 1 + count / (worker_count * FEWEST_RANGES_PER_WORKER),
           whole = (usual + WIDE_BLOCKS - 1) / WIDE_BLOCKS * WIDE_BLOCKS;
    return whole < longest ? whole : longest;
}

static void run_team(thk_workspace *workspace, WorkFunction *function, void *context,
                     size_t count) {
    Tick *tick = &workspace->tick;
    const thk_workers *lent = &workspace->workers;
    size_t worker_count = lent->count < count ? lent->count : count;
    while (workspace->worker_workspaces.count < worker_count)
        PUSH(workspace->worker_workspaces, thk_workspace_create());

    Team team = {workspace,
                 function,
                 context,
                 count,
                 choose_range_length(count, worker_count),
                 .is_checking = ATOMIC_FLAG_INIT};
    team.range_count = (count + team.items_per_range - 1) / team.items_per_range;
    team.ranges = TAKE_ARRAY(tick->results, Range, team.range_count);
    team.workers = TAKE_ARRAY(tick->results, Worker, worker_count);
    team.world_bytes = workspace->world->heap.bytes;
    team.scratch_bytes = workspace->limit.scratch_bytes;
    workspace->has_worker_results = true;
    void *started =
        lent->start(lent->context, work_on_lent_thread, &team, (uint32_t)worker_count - 1);
    work(&team, false);
    lent->finish(lent->context, started);
    merge(&team);
}

static void build_grids(void *context, thk_workspace *workspace, size_t first, size_t end) {
    const GridOrder *orders = context;
    Tick *tick = &workspace->tick;
    for (size_t i = first; i < end; i++)
        grid_build(orders[i].grid, tick->shared.heap, tick->temporaries, tick->entities,
                   orders[i].members);
}

void workers_share(thk_workspace *workspace, WorkFunction *function, void *context, size_t count) {
    Tick *tick = &workspace->tick;
    /* A tracer and a log that is replayed each belong to one workspace. */
    if (tick->tracer || search_log_is_replaying(tick)) {
        function(context, workspace, 0, count);
        return;
    }
    assert(!workspace->has_worker_results);
    GridOrders orders = groups_refresh(tick->shared.groups, tick->temporaries);
    if (orders.count > 1) run_team(workspace, build_grids, orders.items, orders.count);
    else build_grids(orders.items, workspace, 0, orders.count);
    run_team(workspace, function, context, count);
}
