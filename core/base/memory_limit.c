#include "base/memory_limit.h"

/* The limit of the call that this thread is making, or NULL. */
static _Thread_local MemoryLimit *current;

static void arena_will_take(size_t size) { memory_limit_take(NULL, size); }
static void arena_gives_back(size_t size) { memory_limit_give_back(NULL, size); }
static const ArenaObserver arena_counter = {arena_will_take, arena_gives_back};

static bool run_until_stopped(MemoryLimit *limit, LimitedFunction *function, void *context) {
    sigjmp_buf stop;
    sigjmp_buf *outer = limit->stop;
    limit->stop = &stop;
    if (sigsetjmp(stop, 0) == 0) function(context);
    limit->stop = outer;
    return !limit->is_refused;
}

bool memory_limit_run(MemoryLimit *limit, LimitedFunction *function, void *context) {
    /* A world that has shrunk must ask again for the memory that it once had. */
    Heap *world = limit->world;
    if (world && world->unchecked_limit > world->bytes + limit->bytes_between_checks)
        world->unchecked_limit = world->bytes + limit->bytes_between_checks;
    MemoryLimit *outer = current;
    current = limit;
    arena_set_observer(&arena_counter);
    bool has_finished = run_until_stopped(limit, function, context);
    current = outer;
    if (!outer) arena_set_observer(NULL);
    return has_finished;
}

static void ask(MemoryLimit *limit, size_t world_growth, size_t scratch_growth) {
    size_t world_bytes = (limit->world ? limit->world->bytes : 0) + world_growth;
    size_t scratch_bytes = limit->scratch_bytes + scratch_growth;
    if (!limit->is_refused && limit->check)
        limit->is_refused = !limit->check(limit->context, world_bytes, scratch_bytes);
    if (limit->is_refused && limit->stop) siglongjmp(*limit->stop, 1);
    if (limit->world) limit->world->unchecked_limit = world_bytes + limit->bytes_between_checks;
    limit->unchecked_scratch_limit = scratch_bytes + limit->bytes_between_checks;
}

void memory_limit_take(Heap *heap, size_t size) {
    MemoryLimit *limit = current;
    if (!limit) return;
    if (heap && heap == limit->world) {
        if (heap->bytes + size > heap->unchecked_limit && !limit->world_stays_intact)
            ask(limit, size, 0);
        return;
    }
    bool may_stop = !heap || !limit->stops_only_in_arenas;
    if (may_stop && limit->scratch_bytes + size > limit->unchecked_scratch_limit)
        ask(limit, 0, size);
    limit->scratch_bytes += size;
}

void memory_limit_give_back(const Heap *heap, size_t size) {
    MemoryLimit *limit = current;
    if (!limit || (heap && heap == limit->world)) return;
    /* The memory may be from an earlier call. */
    limit->scratch_bytes -= size < limit->scratch_bytes ? size : limit->scratch_bytes;
}

void memory_limit_add_scratch(size_t size) {
    if (current) current->scratch_bytes += size;
}

void memory_limit_refuse(void) {
    current->is_refused = true;
    memory_limit_resume_stops(current->stop);
}

sigjmp_buf *memory_limit_pause_stops(void) {
    if (!current) return NULL;
    sigjmp_buf *stop = current->stop;
    current->stop = NULL;
    return stop;
}

void memory_limit_resume_stops(sigjmp_buf *stop) {
    if (!stop) return;
    current->stop = stop;
    if (current->is_refused) siglongjmp(*stop, 1);
}

bool memory_limit_try(LimitedFunction *function, void *context) {
    if (current) return !current->is_refused && run_until_stopped(current, function, context);
    function(context);
    return true;
}
