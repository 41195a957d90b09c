/* How the methods of one search share its memory. A* pauses while another method runs, and then
 * goes on, so a search has two MethodMemory. Every limit depends only on the current search,
 * whatever earlier searches have allocated. */
#ifndef THICKET_SEARCH_METHOD_MEMORY_H
#define THICKET_SEARCH_METHOD_MEMORY_H

#include "containers/arena.h"
#include "search/frontier.h"

/* A search's memory is divided into MEMORY_PARTS. The best plan and its draft have one each, and
 * the methods share the others. */
enum { MEMORY_PARTS = 32, METHOD_PARTS = 30, METHOD_STORES = 4 };

typedef struct {
    Frontier frontier;
    BoundedStore stores[METHOD_STORES]; /* each method has its own use for these */
    Arena arena;                        /* for what is sized by the task */
} MethodMemory;

/* How a method divides its memory. Together these are at most METHOD_PARTS. */
typedef struct {
    uint8_t nodes, table, stores[METHOD_STORES];
} MemoryShares;

/* Drops the contents, and keeps the allocations. */
void method_memory_clear(MethodMemory *memory);
/* Keeps the contents, and frees most of the other memory. Returns at least the bytes that it
 * keeps. `total` is the memory for all methods. */
size_t method_memory_pause(MethodMemory *memory, size_t total);
/* Lets the stores grow to their shares of `bytes`. */
void method_memory_allow(MethodMemory *memory, MemoryShares shares, size_t bytes);
size_t method_memory_bytes(const MethodMemory *memory);
void method_memory_destroy(MethodMemory *memory);

#endif
