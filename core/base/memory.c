#include "base/memory.h"

#include "base/memory_limit.h"

#include <stdio.h>
#include <string.h>

enum { FIRST_CHUNK_BYTES = 16 << 10, MUCH_BYTES = 4 << 20, MOST_KEPT_BYTES = 32 << 20 };

struct ArenaChunk {
    struct ArenaChunk *previous;
    size_t size;
    char bytes[];
};

/* Comes before each allocation of a heap. */
struct HeapHeader {
    struct HeapHeader *newer, *older;
};

/* The header, and about what malloc adds for its own header and for rounding. */
enum { HEAP_OVERHEAD = sizeof(struct HeapHeader) + 16 };

static void *checked(void *memory, size_t size) {
    if (memory) return memory;
    (void)fprintf(stderr, "thicket: out of memory while allocating %zu bytes\n", size);
    abort();
}

void *memory_zeroed(size_t size) { return checked(calloc(1, size ? size : 1), size); }

void *memory_resize(void *memory, size_t size) {
    return checked(realloc(memory, size ? size : 1), size);
}

/* Makes the neighbours in the heap's list point to `header`. */
static void link_header(Heap *heap, struct HeapHeader *header) {
    *(header->newer ? &header->newer->older : &heap->newest) = header;
    if (header->older) header->older->newer = header;
}

void *heap_resize(Heap *heap, void *memory, size_t old_size, size_t new_size) {
    size_t old_bytes = memory ? old_size + HEAP_OVERHEAD : 0, new_bytes = new_size + HEAP_OVERHEAD;
    if (new_bytes > old_bytes) memory_limit_take(heap, new_bytes - old_bytes);
    else memory_limit_give_back(heap, old_bytes - new_bytes);
    heap->bytes += new_bytes - old_bytes;

    struct HeapHeader *header = memory ? (struct HeapHeader *)memory - 1 : NULL;
    header = memory_resize(header, sizeof *header + new_size);
    if (!memory) *header = (struct HeapHeader){.older = heap->newest};
    link_header(heap, header);
    char *bytes = (char *)(header + 1);
    if (new_size > old_size) memset(bytes + old_size, 0, new_size - old_size);
    return bytes;
}

void heap_free(Heap *heap, void *memory, size_t size) {
    if (!memory) return;
    struct HeapHeader *header = (struct HeapHeader *)memory - 1;
    *(header->newer ? &header->newer->older : &heap->newest) = header->older;
    if (header->older) header->older->newer = header->newer;
    memory_limit_give_back(heap, size + HEAP_OVERHEAD);
    heap->bytes -= size + HEAP_OVERHEAD;
    free(header);
}

void heap_free_all(Heap *heap) {
    for (struct HeapHeader *header = heap->newest; header;) {
        struct HeapHeader *older = header->older;
        free(header);
        header = older;
    }
    memory_limit_give_back(heap, heap->bytes);
    *heap = (Heap){0};
}

void scratch_grow(Arena *arena, size_t size) {
    size_t room = arena->chunk ? arena->chunk->size * 2 : FIRST_CHUNK_BYTES;
    if (room > MOST_KEPT_BYTES) room = MOST_KEPT_BYTES;
    if (room < size) room = size;
    memory_limit_take(NULL, room);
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
    va_list again;
    va_copy(again, arguments);
    size_t size = (size_t)vsnprintf(NULL, 0, format, again) + 1;
    va_end(again);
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
        memory_limit_give_back(NULL, chunk->size);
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

/* Both of these set `capacity` last, because a memory limit may stop them. */

void *vector_grow(Arena *arena, void *items, size_t *capacity, size_t needed, size_t item_size) {
    size_t old = *capacity, grown = old * 2 > needed ? old * 2 : needed + 3;
    void *moved =
        arena ? scratch_take(arena, grown * item_size) : memory_resize(items, grown * item_size);
    if (arena && old) memcpy(moved, items, old * item_size);
    *capacity = grown;
    return moved;
}

void *vector_grow_on(Heap *heap, void *items, size_t *capacity, size_t item_size) {
    size_t grown = *capacity + *capacity / 2 + 4;
    void *moved = heap_resize(heap, items, *capacity * item_size, grown * item_size);
    *capacity = grown;
    return moved;
}
