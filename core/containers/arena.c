#include <containers/arena.h>

#include <stdio.h>
#include <string.h>

enum { FIRST_CHUNK_BYTES = 16 << 10, MUCH_BYTES = 4 << 20, MOST_KEPT_BYTES = 32 << 20 };

struct ArenaChunk {
    struct ArenaChunk *previous;
    size_t size;
    char bytes[];
};

static _Thread_local const ArenaObserver *current_observer;

void arena_set_observer(const ArenaObserver *observer) { current_observer = observer; }

static void *checked(void *memory, size_t size) {
    if (memory) return memory;
    (void)fprintf(stderr, "thicket: out of memory while allocating %zu bytes\n", size);
    abort();
}

void *memory_zeroed(size_t size) { return checked(calloc(1, size ? size : 1), size); }

void *memory_resize(void *memory, size_t size) {
    return checked(realloc(memory, size ? size : 1), size);
}

void scratch_grow(Arena *arena, size_t size) {
    size_t room = arena->chunk ? arena->chunk->size * 2 : FIRST_CHUNK_BYTES;
    if (room > MOST_KEPT_BYTES) room = MOST_KEPT_BYTES;
    if (room < size) room = size;
    if (current_observer) current_observer->will_take(room);
    struct ArenaChunk *chunk = memory_resize(NULL, sizeof *chunk + room);
    chunk->previous = arena->chunk;
    chunk->size = room;
    *arena = (Arena){chunk, chunk->bytes, room};
}

void *scratch_zeroed(Arena *arena, size_t size) {
    return memset(scratch_take(arena, size), 0, size);
}

char *scratch_text(Arena *arena, const char *text, size_t size) {
    char *copy = scratch_take(arena, size + 1);
    if (size) memcpy(copy, text, size);
    copy[size] = '\0';
    return copy;
}

char *scratch_vformat(Arena *arena, const char *format, va_list arguments) {
    char short_text[128];
    va_list again;
    va_copy(again, arguments);
    size_t size = (size_t)vsnprintf(short_text, sizeof short_text, format, again) + 1;
    va_end(again);
    if (size && size <= sizeof short_text) return scratch_text(arena, short_text, size - 1);
    char *text = scratch_take(arena, size);
    (void)vsnprintf(text, size, format, arguments);
    return text;
}

char *scratch_format(Arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = scratch_vformat(arena, format, arguments);
    va_end(arguments);
    return text;
}

/* Frees `chunk` and those before it, until it comes to `kept`. */
static void free_chunks(struct ArenaChunk *chunk, const struct ArenaChunk *kept) {
    while (chunk != kept) {
        struct ArenaChunk *previous = chunk->previous;
        if (current_observer) current_observer->gives_back(chunk->size);
        free(chunk);
        chunk = previous;
    }
}

void scratch_rewind(Arena *arena, Arena mark) {
    if (arena->chunk->size < MUCH_BYTES || arena->chunk->size - arena->left < MUCH_BYTES / 2)
        return;
    free_chunks(arena->chunk, mark.chunk);
    *arena = mark;
}

void scratch_reset(Arena *arena) {
    struct ArenaChunk *chunk = arena->chunk;
    if (!chunk || chunk->size > MOST_KEPT_BYTES) {
        scratch_free(arena);
        return;
    }
    free_chunks(chunk->previous, NULL);
    chunk->previous = NULL;
    *arena = (Arena){chunk, chunk->bytes, chunk->size};
}

void scratch_free(Arena *arena) {
    free_chunks(arena->chunk, NULL);
    *arena = (Arena){0};
}

/* Sets `capacity` last, because the observer may stop the allocation. */
void *vector_grow(Arena *arena, void *items, size_t *capacity, size_t needed, size_t item_size) {
    size_t old = *capacity, grown = old * 2 > needed ? old * 2 : needed + 3;
    void *moved =
        arena ? scratch_take(arena, grown * item_size) : memory_resize(items, grown * item_size);
    if (arena && old) memcpy(moved, items, old * item_size);
    *capacity = grown;
    return moved;
}
