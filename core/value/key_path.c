#include "value/key_path.h"

#include "value/collection.h"

static const Cell *find_step(const Entities *entities, const Type *type, const Object *object,
                             Cell key) {
    static const Cell defaults[MAX_WIDTH];
    if (type->kind == TYPE_RECORD) return record_value(object, &type->fields[key.i]);
    if (type->kind == TYPE_LIST)
        return key.bits < object_count(object) ? object_entry(type, object, key.bits) : NULL;
    if (type->key == &entity_type && !entity_if_alive(entities, key.entity)) return NULL;
    const Cell *value = map_find(entities, type, object, key);
    return value ? value : defaults;
}

const Cell *key_path_find(const Entities *entities, const Type *type, const Cell *value,
                          const KeyPath *path, size_t count) {
    for (size_t i = 0; value && i < count; i++) {
        value = find_step(entities, type, value->object, path->keys[i]);
        type = key_path_step_type(type, path->keys[i]);
    }
    return value;
}

Cell *key_path_find_to_change(const Entities *entities, Heap *heap, const Type *type, Cell *value,
                              const KeyPath *path, size_t count) {
    for (size_t i = 0; value && i < count; i++) {
        Cell key = path->keys[i];
        value = type->kind == TYPE_MAP
                    ? map_value_to_change(entities, heap, type, value, key)
                    : (Cell *)find_step(entities, type, object_to_change(heap, type, value), key);
        type = key_path_step_type(type, key);
    }
    return value;
}

void key_path_retain(Heap *heap, const Type *type, KeyPath *path) {
    for (Cell *key = path->keys; key < path->keys + path->count; key++) {
        if (type->key == &string_type) key->object = object_retain(heap, type->key, key->object);
        type = key_path_step_type(type, *key);
    }
}

void key_path_release(Heap *heap, const Type *type, const KeyPath *path) {
    for (const Cell *key = path->keys; key < path->keys + path->count; key++) {
        if (type->key == &string_type) object_release(heap, type->key, key->object);
        type = key_path_step_type(type, *key);
    }
}
