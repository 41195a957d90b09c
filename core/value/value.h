/* Values in the engine's memory. A value is `type->width` cells of 8 bytes: an int is one cell, and
 * a vec is three. A string, a collection or a record is one cell that points to an Object. All zero
 * is the default value of every type. */
#ifndef THICKET_VALUE_VALUE_H
#define THICKET_VALUE_VALUE_H

#include "value/type.h"

#include <stdatomic.h>

/* An entity: its generation in the high half and its slot in the low one. 0 is `none`. */
typedef uint64_t Handle;

typedef struct Object Object;

typedef union {
    int64_t i; /* an int, a time, a bool (0 or 1) or an enum's member */
    double f;  /* always finite */
    Handle entity;
    uint64_t bits;
    Object *object; /* NULL is empty */
} Cell;

/* A string, a polygon, a collection or a record. An object with more than one reference is never
 * changed. Agents that think on different threads may hold the same object, so the count is atomic.
 */
struct Object {
    _Atomic uint32_t references; /* or OBJECT_TEMPORARY or OBJECT_CONSTANT */
    uint32_t count;              /* bytes of a string, otherwise items */
    size_t room;                 /* bytes allocated for `cells` */
    Cell cells[];
};

#define OBJECT_TEMPORARY 0U        /* in an arena: storing it makes a copy */
#define OBJECT_CONSTANT UINT32_MAX /* part of a brain, which threads share */

static inline uint32_t object_count(const Object *object) { return object ? object->count : 0; }

static inline const char *string_bytes(const Object *string) {
    return string ? (const char *)string->cells : "";
}

/* Returns a temporary object with `count` items of `item_bytes` each, for the caller to fill. */
static inline Object *object_temporary(Arena *arena, size_t count, size_t item_bytes) {
    Object *object = scratch_take(arena, sizeof(Object) + count * item_bytes);
    atomic_init(&object->references, OBJECT_TEMPORARY);
    object->count = (uint32_t)count;
    object->room = count * item_bytes;
    return object;
}

static inline Object *list_temporary(Arena *arena, const Type *element, size_t count) {
    return object_temporary(arena, count, element->width * sizeof(Cell));
}

Object *string_temporary(Arena *arena, const char *text, size_t size);

static inline void cells_copy(Cell *to, const Cell *from, unsigned width) {
    to[0] = from[0];
    if (width == VEC_WIDTH) {
        to[1] = from[1];
        to[2] = from[2];
    }
}

static inline bool vecs_equal(const Cell *a, const Cell *b) {
    return a[0].f == b[0].f && a[1].f == b[1].f && a[2].f == b[2].f;
}

/* Whether the cells have the same bits. Two objects are identical only if they are one. */
static inline bool values_identical(const Type *type, const Cell *a, const Cell *b) {
    bool is_same = a->bits == b->bits;
    for (size_t i = 1; i < type->width; i++) is_same &= a[i].bits == b[i].bits;
    return is_same;
}

/* Adds a reference to `object` and returns it. For a temporary, returns a copy in `heap`
 * instead. */
Object *object_retain(Heap *heap, const Type *type, Object *object);
/* An object in `heap` with one reference, and with `count` items that are all zero. */
Object *object_create(Heap *heap, const Type *type, size_t count);
/* A copy in `heap`, with one reference. */
Object *object_copy(Heap *heap, const Type *type, const Object *object);
void object_release(Heap *heap, const Type *type, Object *object);
/* Returns a copy that lives as long as `arena` and has no reference count. */
Object *object_constant(Arena *arena, const Type *type, Object *object);
/* The same, but it also copies what is a constant already. */
Object *object_copy_constant(Arena *arena, const Type *type, Object *object);

/* Returns the number of cells in the object and in all objects inside it. Counting stops once the
 * number is above `most`. */
size_t object_deep_size(const Type *type, const Object *object, size_t most);

/* Whether a list in a temporary object has more items than can be stored. It looks at no more than
 * `*visits` objects, and counts them off. */
bool object_has_long_list(const Type *type, const Object *object, size_t *visits);

/* Copies `value` to `stored`, and updates the reference counts of the old and the new object. */
static inline void value_store(Heap *heap, const Type *type, Cell *stored, const Cell *value) {
    if (type->is_object) {
        Object *old = stored->object;
        if (old == value->object) return;
        stored->object = object_retain(heap, type, value->object);
        object_release(heap, type, old);
    } else {
        cells_copy(stored, value, type->width);
    }
}

/* Where a variable's values are. */
typedef enum {
    STORAGE_COLUMN, /* one per entity: `offset` indexes the world's columns */
    STORAGE_WORLD,  /* one per world: `offset` counts cells of its globals */
    STORAGE_BLOCK   /* one per agent: `offset` counts the cells of a lane, unless `is_brain_var` */
} Storage;

typedef enum { ROLE_FIELD, ROLE_GLOBAL, ROLE_VAR, ROLE_SHARED, ROLE_MEMORY, ROLE_SIGNAL } Role;

/* When a node's memory is forgotten. */
typedef enum {
    LIFE_RUNNING, /* when the node ends or is interrupted */
    LIFE_RESUME,  /* when the agent thinks without visiting the node: reset on resume, or RoR */
    LIFE_KEPT     /* only by `reset`, or when the agent changes tree */
} Lifetime;

/* Anything that holds a value: a field, a global, a var, or a node's memory. */
typedef struct Variable {
    const char *name;        /* NULL for one of the engine's own */
    const char *key;         /* its name in images; NULL if images store it in another way */
    const char *former_name; /* from `was`; may be NULL */
    const Type *type;
    uint32_t offset;
    /* It has a place only in the trees that use it, and `offset` is its index among the brain's
     * vars. See program/tree_vars.h. */
    bool is_brain_var;
    const struct Variable *original; /* of a tree's copy of such a var */
    uint32_t number;                 /* among the brain's columns and vars together */
    uint32_t written_index; /* of a declared var: its mask, counted from Tree.written_word */
    uint32_t running_word;  /* of node memory: the word with its node's running bits */
    uint32_t child;   /* of node memory that is about one child: that child's number, from 1 */
    bool holds_child; /* of node memory: the value is the index of a child */
    bool
        is_overlaid; /* of node memory: other nodes may use its cell while its node isn't running */
    uint8_t storage; /* Storage */
    uint8_t role;    /* Role */
    uint8_t lifetime;       /* Lifetime, of node memory */
    bool is_planned;        /* some action has an effect on it */
    bool has_replaced_maps; /* an effect replaces a map in it whose keys the planner cannot list */
    bool has_min, has_max;
    Cell min, max;
    Cell initial[MAX_WIDTH];
} Variable;

/* Whether the source declares the variable. The engine records who has written such a variable:
 * see state/written.h. */
static inline bool variable_is_declared(const Variable *variable) {
    return variable->name && variable->role != ROLE_MEMORY && variable->role != ROLE_SIGNAL;
}

static inline bool number_is_less(const Type *type, Cell a, Cell b) {
    return type == &int_type ? a.i < b.i : a.f < b.f;
}

/* The type to which the variable's range applies. For a map, that is the type of the values. */
static inline const Type *variable_number_type(const Variable *variable) {
    return variable->type->kind == TYPE_MAP ? variable->type->element : variable->type;
}

static inline bool variable_in_range(const Variable *variable, Cell value) {
    if (variable_number_type(variable) == &float_type)
        return !(variable->has_min && value.f < variable->min.f) &&
               !(variable->has_max && value.f > variable->max.f);
    return !(variable->has_min && value.i < variable->min.i) &&
           !(variable->has_max && value.i > variable->max.i);
}

/* The range in the brain's syntax, such as "0..". */
const char *variable_range_text(const Variable *variable, Arena *arena);

#endif
