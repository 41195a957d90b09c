/* Stops a call into the engine before it takes more memory than its caller allows.
 *
 * While a function runs under a limit, every heap and arena of the thread reports its growth here.
 * If the caller's check refuses, the allocation is not made, and longjmp leaves the function. So no
 * node needs an error path for memory. Code that can run under a limit must keep one rule: a heap
 * or an arena must be reachable from the world or the workspace, and never from the stack alone.
 * Plain memory (memory_zeroed, memory_resize and PUSH) is neither counted nor refused. */
#ifndef THICKET_BASE_MEMORY_LIMIT_H
#define THICKET_BASE_MEMORY_LIMIT_H

#include "base/memory.h"

#include <setjmp.h>
#include <stdbool.h>

#include <thicket/core.h>

enum { BYTES_BETWEEN_CHECKS = 64 << 10 };

typedef struct {
    thk_memory_check *check; /* NULL allows everything */
    void *context;
    size_t bytes_between_checks;
    Heap *world;             /* may be NULL; all other memory counts as scratch */
    bool world_stays_intact; /* the world's own allocations are counted, but never refused */
    bool
        stops_only_in_arenas; /* a heap's growth is counted, and checked when an arena next grows */
    size_t scratch_bytes;     /* what the call has taken and not yet given back */
    size_t unchecked_scratch_limit; /* scratch may grow to this size without a check */
    bool is_refused;
    sigjmp_buf *stop; /* where a refusal jumps to; NULL while a plugin's code is running */
} MemoryLimit;

typedef void LimitedFunction(void *context);

/* Runs `function` under the limit. Returns false if the function was stopped. */
bool memory_limit_run(MemoryLimit *limit, LimitedFunction *function, void *context);

/* Reports that `heap` is about to grow, which may stop the running function. `heap` is NULL for
 * scratch memory that is in no heap. */
void memory_limit_take(Heap *heap, size_t size);
void memory_limit_give_back(const Heap *heap, size_t size);
/* Counts scratch memory that has been taken already. This never stops the running function. */
void memory_limit_add_scratch(size_t size);
/* Stops the running function, because the check has refused on another thread. */
void memory_limit_refuse(void);

/* ---- A jump must not pass through a plugin's code, which may hold memory or locks. ---- */

/* From here on a refusal is only noted, and the allocation is made. Give the result to
 * memory_limit_resume_stops. */
sigjmp_buf *memory_limit_pause_stops(void);
/* Stops the running function now, if there was a refusal during the pause. */
void memory_limit_resume_stops(sigjmp_buf *stop);
/* During a pause, runs `function` so that a refusal stops that function alone. Returns false if it
 * was stopped, or if it did not run because of an earlier refusal. */
bool memory_limit_try(LimitedFunction *function, void *context);

#endif
