/* Heaps, which count the memory of a world, and the attributes of the engine's hot functions.
 * A memory limit can stop a call when a heap or an arena grows: see memory_limit.h. */
#ifndef THICKET_BASE_MEMORY_H
#define THICKET_BASE_MEMORY_H

#include <containers/arena.h>

#define ALWAYS_INLINE static inline __attribute__((always_inline))
/* Compiles a function once for each instruction set. Use it only for code whose results cannot
 * depend on the instructions: integers, and single operations of IEEE 754.
 * Clang 14 cannot link a call to a function that another file has in several versions. */
#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__) && !defined(__clang__)
#define FOR_EACH_ISA __attribute__((target_clones("avx2", "default")))
#else
#define FOR_EACH_ISA
#endif
/* Picks items of two integer vectors by their indexes. Those of `b` follow those of `a`. */
#ifdef __clang__
#define SHUFFLE(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define SHUFFLE(a, b, ...) __builtin_shuffle(a, b, (__typeof__(a)){__VA_ARGS__})
#endif

/* Prefetches each cache line that has one of these bytes. */
ALWAYS_INLINE void prefetch_bytes(const void *start, size_t bytes) {
    enum { LINE_BYTES = 64 };
    for (size_t at = 0; at < bytes; at += LINE_BYTES) __builtin_prefetch((const char *)start + at);
    if (bytes) __builtin_prefetch((const char *)start + bytes - 1);
}

/* Allocations that are counted together and can be freed together, such as those of one world. All
 * zero is an empty heap. Its memory must not be passed to free(). */
typedef struct {
    size_t bytes;           /* with the overhead of each allocation */
    size_t unchecked_limit; /* a world may grow to this size before its limit is checked again */
    struct HeapHeader *newest;
    struct HeapBranch *branch; /* NULL unless this heap is a branch of another */
} Heap;

/* Grows or shrinks `memory` (NULL if `old_size` is 0), and zeroes what is new. */
void *heap_resize(Heap *heap, void *memory, size_t old_size, size_t new_size);
void heap_free(Heap *heap, void *memory, size_t size);
void heap_free_all(Heap *heap);

/* A branch lets one thread use a heap while other threads use other branches of that heap. The
 * branch can resize and free the parent's allocations too. It only notes which of them to free, so
 * it never writes to the parent. Nothing else may use the parent while it has branches.
 *
 * The branch's `bytes` begins as the parent's. */
Heap heap_branch(const Heap *parent);
/* Ends the use of a branch. This part of merging can run on the branch's own thread. */
void heap_close_branch(Heap *branch);
/* Gives the allocations of a closed branch to the parent, and frees those that were noted. */
void heap_merge(Heap *parent, Heap *branch);

static inline void *heap_zeroed(Heap *heap, size_t size) {
    return heap_resize(heap, NULL, 0, size);
}

/* Makes room for more items in a vector whose items are in `heap`. */
void *vector_grow_on(Heap *heap, void *items, size_t *capacity, size_t item_size);

#define PUSH_ON(heap, vector, ...)                                                                 \
    ((vector).count == (vector).capacity                                                           \
         ? (void)((vector).items = vector_grow_on(heap, (vector).items, &(vector).capacity,        \
                                                  sizeof *(vector).items))                         \
         : (void)0,                                                                                \
     (void)((vector).items[(vector).count++] = (__VA_ARGS__)))
#define FREE_ON(heap, vector)                                                                      \
    (heap_free(heap, (vector).items, (vector).capacity * sizeof *(vector).items),                  \
     (vector).items = NULL, (void)((vector).count = (vector).capacity = 0))

#endif
