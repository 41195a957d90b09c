/* See method_memory.h. */
#include "search/method_memory.h"

/* A paused store may keep this fraction of the total unused, so that short searches do not
 * allocate. */
enum { KEPT_FRACTION = 128 };

void method_memory_clear(MethodMemory *memory) {
    memory->frontier.nodes.used = memory->frontier.table.used = 0;
    for (int i = 0; i < METHOD_STORES; i++) memory->stores[i].used = 0;
    scratch_reset(&memory->arena);
}

static size_t pause_store(BoundedStore *store, size_t total) {
    size_t spare = total / KEPT_FRACTION;
    store_set_limit(store, store->used > spare ? store->used : spare);
    return store->limit;
}

size_t method_memory_pause(MethodMemory *memory, size_t total) {
    size_t kept =
        pause_store(&memory->frontier.nodes, total) + pause_store(&memory->frontier.table, total);
    for (int i = 0; i < METHOD_STORES; i++) kept += pause_store(&memory->stores[i], total);
    return kept;
}

void method_memory_allow(MethodMemory *memory, MemoryShares shares, size_t bytes) {
    size_t part = bytes / METHOD_PARTS;
    store_set_limit(&memory->frontier.nodes, shares.nodes * part);
    store_set_limit(&memory->frontier.table, shares.table * part);
    for (int i = 0; i < METHOD_STORES; i++)
        store_set_limit(&memory->stores[i], shares.stores[i] * part);
}

size_t method_memory_bytes(const MethodMemory *memory) {
    size_t bytes = memory->frontier.nodes.capacity + memory->frontier.table.capacity;
    for (int i = 0; i < METHOD_STORES; i++) bytes += memory->stores[i].capacity;
    return bytes;
}

void method_memory_destroy(MethodMemory *memory) {
    free(memory->frontier.nodes.bytes);
    free(memory->frontier.table.bytes);
    for (int i = 0; i < METHOD_STORES; i++) free(memory->stores[i].bytes);
    scratch_free(&memory->arena);
}
