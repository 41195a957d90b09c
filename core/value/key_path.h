/* A key path names a part of a value, such as `seen[0].at`. Each of its keys is one step into a
 * value: a key of a map, an index of a list, or the number of a record's member. */
#ifndef THICKET_VALUE_KEY_PATH_H
#define THICKET_VALUE_KEY_PATH_H

#include "base/limits.h"
#include "value/entities.h"
#include "value/record.h"

enum { MAX_PATH_KEYS = MAX_TYPE_LEVELS - 1 };

typedef struct {
    size_t count;
    Cell keys[MAX_PATH_KEYS];
} KeyPath;

static inline bool type_has_parts(const Type *type) {
    return type->kind == TYPE_MAP || type->kind == TYPE_LIST || type->kind == TYPE_RECORD;
}

/* The type of the keys that lead into a value of `type`. */
static inline const Type *key_path_key_type(const Type *type) {
    return type->kind == TYPE_MAP ? type->key : &int_type;
}

/* The type that one step leads to. */
static inline const Type *key_path_step_type(const Type *type, Cell key) {
    return type->kind == TYPE_RECORD ? type->fields[key.i].type : type->element;
}

/* The type that the first `count` keys lead to. */
static inline const Type *key_path_type(const Type *type, const KeyPath *path, size_t count) {
    for (size_t i = 0; i < count; i++) type = key_path_step_type(type, path->keys[i]);
    return type;
}

/* Follows the first `count` keys. A key that a map lacks leads to the default value. Returns NULL
 * if an index is outside its list, or if a key is an entity that has been removed. */
const Cell *key_path_find(const Entities *entities, const Type *type, const Cell *value,
                          const KeyPath *path, size_t count);
/* The same, but the caller may change the value in place, and missing keys are added. key_path_find
 * must have found the part. Returns NULL if a map is full. */
Cell *key_path_find_to_change(const Entities *entities, Heap *heap, const Type *type, Cell *value,
                              const KeyPath *path, size_t count);

/* A path that outlasts a think needs references to its strings. */
void key_path_retain(Heap *heap, const Type *type, KeyPath *path);
void key_path_release(Heap *heap, const Type *type, const KeyPath *path);

#endif
