#include "worlds/durability.h"

#include <utlist.h>

#include "worlds/service.h"

void durability_request(Durability *durability, uint64_t commit) {
    Store *store = durability->service->store;
    if (commit <= durability->requested) return;
    durability->requested = store->committed;
    store->persistence->request_sync(store);
}

void durability_wait(Durability *durability, DurableWait *wait) {
    bool is_durable = wait->commit <= durability->durable;
    if (is_durable || (durability->service->store->has_failed_sync && !durability->waits)) {
        wait->done(wait, is_durable);
        return;
    }
    DurableWait *before = durability->waits ? durability->waits->prev : NULL;
    while (before && before->commit > wait->commit)
        before = before == durability->waits ? NULL : before->prev;
    DL_APPEND_ELEM(durability->waits, before, wait);
    durability_request(durability, wait->commit);
}

static void serve_waits(uv_async_t *handle) {
    Durability *durability = handle->data;
    Store *store = durability->service->store;
    bool has_failed = store->has_failed_sync;
    uint64_t durable = store->durable;
    /* `done` may add waits, which must not overtake those that are still in the list. */
    while (durability->waits && (has_failed || durability->waits->commit <= durable)) {
        DurableWait *wait = durability->waits;
        DL_DELETE(durability->waits, wait);
        wait->done(wait, wait->commit <= durable);
    }
    durability->durable = durable;
    if (has_failed) holders_disconnect_all(durability->service);
}

static void on_sync(void *context) {
    Durability *durability = context;
    uv_mutex_lock(&durability->lock);
    if (!durability->is_stopped) uv_async_send(&durability->synced);
    uv_mutex_unlock(&durability->lock);
}

StoreListener durability_listener(Durability *durability) {
    return (StoreListener){on_sync, durability};
}

void durability_open(Service *service, uv_loop_t *loop) {
    Durability *durability = &service->durability;
    *durability = (Durability){service};
    if (uv_mutex_init(&durability->lock) || uv_async_init(loop, &durability->synced, serve_waits))
        thk_wire_out_of_memory();
    durability->synced.data = durability;
}

void durability_stop(Durability *durability) {
    uv_mutex_lock(&durability->lock);
    durability->is_stopped = true;
    uv_mutex_unlock(&durability->lock);
    uv_close((uv_handle_t *)&durability->synced, NULL);
}

void durability_close(Durability *durability) { uv_mutex_destroy(&durability->lock); }
