/* Creates, copies and frees reference-counted objects. */
#include "value/value.h"
#include "base/limits.h"
#include "value/entities.h"

Object *string_temporary(Arena *arena, const char *text, size_t size) {
    if (!size) return NULL;
    Object *string = object_temporary(arena, size, 1);
    memcpy(string->cells, text, size);
    return string;
}

static size_t item_bytes(const Type *type) {
    if (type->kind == TYPE_RECORD) return type->record_cells * sizeof(Cell);
    return type->element ? type_stride(type) * sizeof(Cell) : 1;
}

static size_t used_bytes(const Type *type, const Object *object) {
    return object->count * item_bytes(type);
}

/* Walks the cells of an object that point to other objects. */
typedef struct {
    const InnerObject *inner, *end;
    size_t cell, step, cell_count; /* `cell` is an index in the object's cells */
} InnerWalk;

static inline InnerWalk inner_walk_begin(const Type *type, const Object *object) {
    if (!type->inner_count || !object->count) return (InnerWalk){0};
    size_t step = item_bytes(type) / sizeof(Cell);
    return (InnerWalk){type->inner, type->inner + type->inner_count, type->inner->offset, step,
                       object->count * step};
}

static inline void inner_walk_next(InnerWalk *walk) {
    walk->cell += walk->step;
    if (walk->cell >= walk->cell_count && ++walk->inner != walk->end)
        walk->cell = walk->inner->offset;
}

#define FOR_EACH_INNER_OBJECT(walk, type, object)                                                  \
    for (InnerWalk(walk) = inner_walk_begin(type, object); (walk).inner != (walk).end;             \
         inner_walk_next(&(walk)))

/* Returns the new count. An atomic addition is slow, and only a branch of a heap needs one. */
static uint32_t add_references(const Heap *heap, Object *object, uint32_t count, int32_t added) {
    if (heap->branch)
        return atomic_fetch_add(&object->references, (uint32_t)added) + (uint32_t)added;
    atomic_store_explicit(&object->references, count + (uint32_t)added, memory_order_relaxed);
    return count + (uint32_t)added;
}

Object *object_retain(Heap *heap, const Type *type, Object *object) {
    if (!object_count(object)) return NULL;
    uint32_t count = object->references;
    if (count == OBJECT_TEMPORARY) return object_copy(heap, type, object);
    if (count != OBJECT_CONSTANT) add_references(heap, object, count, 1);
    return object;
}

Object *object_create(Heap *heap, const Type *type, size_t count) {
    size_t bytes = count * item_bytes(type);
    Object *object = heap_zeroed(heap, sizeof(Object) + bytes);
    *object = (Object){.references = 1, .count = (uint32_t)count, .room = bytes};
    return object;
}

Object *object_copy(Heap *heap, const Type *type, const Object *object) {
    Object *copy = object_create(heap, type, object->count);
    memcpy(copy->cells, object->cells, copy->room);
    FOR_EACH_INNER_OBJECT (at, type, copy)
        copy->cells[at.cell].object =
            object_retain(heap, at.inner->type, copy->cells[at.cell].object);
    return copy;
}

void object_release(Heap *heap, const Type *type, Object *object) {
    uint32_t count = object ? object->references : OBJECT_CONSTANT;
    if (count == OBJECT_CONSTANT || (count != 1 && add_references(heap, object, count, -1))) return;
    FOR_EACH_INNER_OBJECT (at, type, object)
        object_release(heap, at.inner->type, object->cells[at.cell].object);
    heap_free(heap, object, sizeof(Object) + object->room);
}

static Object *copy_to_arena(Arena *arena, const Type *type, Object *object,
                             bool shares_constants) {
    if (!object_count(object)) return NULL;
    if (shares_constants && object->references == OBJECT_CONSTANT) return object;
    size_t bytes = used_bytes(type, object);
    Object *copy = scratch_take(arena, sizeof(Object) + bytes);
    *copy = (Object){.references = OBJECT_CONSTANT, .count = object->count, .room = bytes};
    memcpy(copy->cells, object->cells, bytes);
    FOR_EACH_INNER_OBJECT (at, type, copy)
        copy->cells[at.cell].object =
            copy_to_arena(arena, at.inner->type, copy->cells[at.cell].object, shares_constants);
    return copy;
}

Object *object_constant(Arena *arena, const Type *type, Object *object) {
    return copy_to_arena(arena, type, object, true);
}

Object *object_copy_constant(Arena *arena, const Type *type, Object *object) {
    return copy_to_arena(arena, type, object, false);
}

size_t object_deep_size(const Type *type, const Object *object, size_t most) {
    if (!object) return type->default_size;
    size_t weight = used_bytes(type, object) / sizeof(Cell);
    FOR_EACH_INNER_OBJECT (at, type, object) {
        if (weight > most) return weight;
        weight += object_deep_size(at.inner->type, object->cells[at.cell].object, most - weight);
    }
    return weight;
}

bool object_has_long_list(const Type *type, const Object *object, size_t *visits) {
    if (!object) return false;
    if (type->kind == TYPE_LIST && object->count > MAX_LIST_ITEMS) return true;
    if (object->references != OBJECT_TEMPORARY) return false;
    FOR_EACH_INNER_OBJECT (at, type, object) {
        if (!*visits) return false;
        --*visits;
        if (object_has_long_list(at.inner->type, object->cells[at.cell].object, visits))
            return true;
    }
    return false;
}

static const char *bound_text(const Variable *variable, Cell bound, Arena *arena) {
    return variable_number_type(variable) == &float_type
               ? scratch_format(arena, "%g", bound.f)
               : scratch_format(arena, "%lld", (long long)bound.i);
}

const char *variable_range_text(const Variable *variable, Arena *arena) {
    return scratch_format(arena, "%s..%s",
                          variable->has_min ? bound_text(variable, variable->min, arena) : "",
                          variable->has_max ? bound_text(variable, variable->max, arena) : "");
}

static uint32_t generation_of_none;
const Entities no_entities = {.generations = &generation_of_none};
