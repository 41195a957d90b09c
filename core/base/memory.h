/* Allocation: checked malloc, arenas and growing arrays. A failed allocation aborts.
 * Heaps and arenas can stop a call before that happens: see memory_limit.h. */
#ifndef THICKET_BASE_MEMORY_H
#define THICKET_BASE_MEMORY_H

#include <assert.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(text, first) __attribute__((format(printf, text, first)))
#define ALWAYS_INLINE static inline __attribute__((always_inline))
/* For a function of whole numbers alone, whose results cannot depend on the instructions.
 * Clang 14 cannot link a call to a function that another file has in several versions. */
#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__) && !defined(__clang__)
#define FOR_EACH_ISA __attribute__((target_clones("avx2", "default")))
#else
#define FOR_EACH_ISA
#endif
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

void *memory_zeroed(size_t size);
void *memory_resize(void *memory, size_t size);

/* Allocations that are counted together and can be freed together, such as those of one world. All
 * zero is an empty heap. Its memory must not be passed to free(). */
typedef struct {
    size_t bytes;           /* with the overhead of each allocation */
    size_t unchecked_limit; /* a world may grow to this size before its limit is checked again */
    struct HeapHeader *newest;
} Heap;

/* Grows or shrinks `memory` (NULL if `old_size` is 0), and zeroes what is new. */
void *heap_resize(Heap *heap, void *memory, size_t old_size, size_t new_size);
void heap_free(Heap *heap, void *memory, size_t size);
void heap_free_all(Heap *heap);

static inline void *heap_zeroed(Heap *heap, size_t size) {
    return heap_resize(heap, NULL, 0, size);
}

/* Memory that is given back all at once. All zero is an empty arena. */
typedef struct {
    struct ArenaChunk *chunk;
    char *next;
    size_t left;
} Arena;

void scratch_grow(Arena *arena, size_t size);

/* Uninitialised, and aligned to 8 bytes. */
static inline void *scratch_take(Arena *arena, size_t size) {
    size = (size + 7) & ~(size_t)7;
    if (UNLIKELY(size >= arena->left)) scratch_grow(arena, size);
    void *memory = arena->next;
    arena->next += size;
    arena->left -= size;
    return memory;
}

void *scratch_zeroed(Arena *arena, size_t size);
/* A terminated copy. */
char *scratch_text(Arena *arena, const char *text, size_t size);
char *scratch_format(Arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);
char *scratch_vformat(Arena *arena, const char *format, va_list arguments) PRINTF_LIKE(2, 0);
/* Gives back what has been taken since `mark`, a copy of the arena, if that is much. */
void scratch_rewind(Arena *arena, Arena mark);
/* Empties the arena, and keeps a bounded amount of memory for its next use. */
void scratch_reset(Arena *arena);
void scratch_free(Arena *arena);

#define NEW(arena, Type) ((Type *)scratch_zeroed(arena, sizeof(Type)))
#define NEW_ARRAY(arena, Type, count) ((Type *)scratch_zeroed(arena, (count) * sizeof(Type)))
#define TAKE_ARRAY(arena, Type, count) ((Type *)scratch_take(arena, (count) * sizeof(Type)))

/* A growing array. All zero is an empty one. */
#define VECTOR(Type)                                                                               \
    struct {                                                                                       \
        Type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

/* Moves `items` to room for at least `needed` of them: in `arena`, or if NULL by realloc. */
void *vector_grow(Arena *arena, void *items, size_t *capacity, size_t needed, size_t item_size);

#define RESERVE_IN(arena, vector, extra)                                                           \
    ((vector).count + (extra) > (vector).capacity                                                  \
         ? (void)((vector).items = vector_grow(arena, (vector).items, &(vector).capacity,          \
                                               (vector).count + (extra), sizeof *(vector).items))  \
         : (void)0)
#define PUSH_IN(arena, vector, ...)                                                                \
    (RESERVE_IN(arena, vector, 1), (void)((vector).items[(vector).count++] = (__VA_ARGS__)))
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
#define RESERVE(vector, extra) RESERVE_IN(NULL, vector, extra)
#define PUSH(vector, ...) PUSH_IN(NULL, vector, __VA_ARGS__)

#endif
