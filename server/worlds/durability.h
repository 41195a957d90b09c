/* Replies that wait until a commit is durable. A sync starts as soon as one waits. The replies that
 * arrive during a sync share the next one. All of this runs on the loop. */
#ifndef THICKETD_DURABILITY_H
#define THICKETD_DURABILITY_H

#include <uv.h>

#include "storage/store.h"

typedef struct Service Service;

typedef struct DurableWait DurableWait;
struct DurableWait {
    uint64_t commit; /* 0 waits for nothing */
    /* Without `is_durable` the sync has failed, and nobody knows whether the commit will last. */
    void (*done)(DurableWait *wait, bool is_durable);
    DurableWait *prev, *next;
};

typedef struct {
    Service *service;
    DurableWait *waits; /* by commit, and then in the order of arrival */
    uint64_t durable;   /* the store's, when the waits were last served */
    uint64_t requested; /* the last commit that a requested sync covers */
    uv_async_t synced;
    uv_mutex_t lock;
    bool is_stopped; /* guarded by the lock; `synced` is closed */
} Durability;

void durability_open(Service *service, uv_loop_t *loop);
StoreListener durability_listener(Durability *durability);
/* No wait may be left. */
void durability_stop(Durability *durability);
/* After the store has closed. */
void durability_close(Durability *durability);

/* Calls `done` at once if the outcome is known. Waits for the same commit end in their order. */
void durability_wait(Durability *durability, DurableWait *wait);

/* Starts a sync that covers `commit`, unless one has been started. */
void durability_request(Durability *durability, uint64_t commit);

#endif
