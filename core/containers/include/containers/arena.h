/* Checked allocation, arenas and growing arrays. A failed allocation aborts. */
#ifndef THICKET_CONTAINERS_ARENA_H
#define THICKET_CONTAINERS_ARENA_H

#include <assert.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(text, first) __attribute__((format(printf, text, first)))
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

void *memory_zeroed(size_t size);
void *memory_resize(void *memory, size_t size);

/* An arena hands out pieces of memory, and frees them all at once. A zeroed Arena is empty. */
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
/* Copies the text, and adds a terminating zero. */
char *scratch_text(Arena *arena, const char *text, size_t size);
char *scratch_format(Arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);
char *scratch_vformat(Arena *arena, const char *format, va_list arguments) PRINTF_LIKE(2, 0);
/* `mark` is an earlier copy of the Arena struct. Frees what has been taken since then, but only if
 * that is several megabytes. */
void scratch_rewind(Arena *arena, Arena mark);
/* Empties the arena, and keeps a bounded amount of memory for its next use. */
void scratch_reset(Arena *arena);
void scratch_free(Arena *arena);

#define NEW(arena, Type) ((Type *)scratch_zeroed(arena, sizeof(Type)))
#define NEW_ARRAY(arena, Type, count) ((Type *)scratch_zeroed(arena, (count) * sizeof(Type)))
#define TAKE_ARRAY(arena, Type, count) ((Type *)scratch_take(arena, (count) * sizeof(Type)))

/* A growing array. A zeroed vector is empty. */
#define VECTOR(Type)                                                                               \
    struct {                                                                                       \
        Type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

/* Moves `items` to memory for at least `needed` items. It uses realloc if `arena` is NULL. */
void *vector_grow(Arena *arena, void *items, size_t *capacity, size_t needed, size_t item_size);

#define RESERVE_IN(arena, vector, extra)                                                           \
    ((vector).count + (extra) > (vector).capacity                                                  \
         ? (void)((vector).items = vector_grow(arena, (vector).items, &(vector).capacity,          \
                                               (vector).count + (extra), sizeof *(vector).items))  \
         : (void)0)
#define PUSH_IN(arena, vector, ...)                                                                \
    (RESERVE_IN(arena, vector, 1), (void)((vector).items[(vector).count++] = (__VA_ARGS__)))
#define RESERVE(vector, extra) RESERVE_IN(NULL, vector, extra)
#define PUSH(vector, ...) PUSH_IN(NULL, vector, __VA_ARGS__)

/* Is told whenever an arena takes memory from the system or gives it back. `will_take` runs before
 * the arena changes, so it may leave with longjmp. */
typedef struct {
    void (*will_take)(size_t size);
    void (*gives_back)(size_t size);
} ArenaObserver;

/* Sets the observer of all arenas that this thread uses. NULL is none, which is the default. */
void arena_set_observer(const ArenaObserver *observer);

#endif
