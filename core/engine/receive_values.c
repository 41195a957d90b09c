/* Writes one of the game's values to a variable: whole, or key by key, or as posts to a queue. */
#include "engine/request.h"
#include "state/wake.h"
#include "value/collection.h"
#include "value/convert.h"
#include "value/heatmap.h"

/* Either value may be NULL, for a key that is absent. */
static bool differs(const Entities *entities, const Type *type, const Cell *old,
                    const Cell *value) {
    if (!old || !value) return old != value;
    return type->is_object ? !values_equal(entities, type, old, value)
                           : !values_identical(type, old, value);
}

void received_value_store(thk_world *world, const Type *type, Cell *stored, const Cell *value,
                          bool *has_changed) {
    if (has_sleepers(world)) *has_changed |= differs(&world->entities, type, stored, value);
    value_store(&world->heap, type, stored, value);
}

/* `has_changed` is NULL if the caller need not know. */
static const char *receive_key(const Tick *tick, const Variable *map, Cell *stored, thk_entry entry,
                               bool *has_changed) {
    Heap *heap = tick->shared.heap;
    Cell key, value[MAX_WIDTH];
    const char *problem =
        key_from_wire(tick->entities, tick->temporaries, map->type, entry.key, &key);
    if (problem || (map->type->key == &entity_type && !key.entity)) return problem;
    bool removes = entry.value.kind == THK_NIL;
    if (!removes)
        problem = variable_from_wire(tick->entities, tick->temporaries, map, entry.value, value);
    if (problem) return problem;
    if (has_changed && !*has_changed)
        *has_changed = differs(tick->entities, map->type->element,
                               map_find(tick->entities, map->type, stored->object, key),
                               removes ? NULL : value);
    if (removes) map_remove(tick->entities, heap, map->type, stored, key);
    if (removes || map_put(tick->entities, heap, map->type, stored, key, value)) return NULL;
    return scratch_format(tick->temporaries, "a map has at most %d keys", MAX_LIST_ITEMS);
}

static void prepare_keys(const Tick *tick, const Variable *map, Cell *stored, thk_value given,
                         bool *has_changed) {
    KeyChanges changes = {0};
    RESERVE_IN(tick->temporaries, changes, given.count);
    for (const thk_entry *entry = given.as.entries; entry < given.as.entries + given.count;
         entry++) {
        Cell key, value[MAX_WIDTH];
        bool removes = entry->value.kind == THK_NIL;
        if (!key_from_wire(tick->entities, tick->temporaries, map->type, entry->key, &key) &&
            (map->type->key != &entity_type || key.entity) &&
            (removes ||
             !variable_from_wire(tick->entities, tick->temporaries, map, entry->value, value)))
            PUSH_IN(tick->temporaries, changes, (KeyChange){map->type, stored, key, removes});
    }
    for (size_t i = 0; has_changed && i < changes.count; i++)
        *has_changed |= changes.items[i].removes ==
                        !!map_find(tick->entities, map->type, stored->object, changes.items[i].key);
    maps_prepare(tick->entities, tick->shared.heap, tick->temporaries, &changes);
}

static const char *receive_post(thk_world *world, const Tick *tick, const Variable *queue,
                                Cell *stored, thk_value item) {
    const Type *type = queue->type;
    Arena *arena = tick->temporaries;
    double priority = 0;
    /* A record may have a member of this name, and a map such a key. */
    bool is_sent_as_map = type->element->kind == TYPE_RECORD || type->element->kind == TYPE_MAP;
    if (is_sent_as_map ? wire_is_map(thk_get(item, "item"))
                       : thk_get(item, "item").kind != THK_NIL) {
        thk_value given = thk_get(item, "priority");
        const char *problem =
            request_find_unknown_key(arena, item, (const char *[]){"item", "priority", NULL});
        if (problem) return problem;
        if (given.kind != THK_NIL && !thk_to_float(given, &priority))
            return wire_mismatch(arena, "a priority", given);
        item = thk_get(item, "item");
    }
    Cell value[MAX_WIDTH];
    const char *problem = value_from_wire(tick->entities, arena, type->element, item, value);
    if (problem) return problem;
    if (type->element == &entity_type && !value->entity) return "there is no such entity";
    if (object_count(stored->object) >= MAX_LIST_ITEMS)
        return scratch_format(arena, "a queue has at most %d items", MAX_LIST_ITEMS);
    queue_push(tick->shared.heap, type, stored, priority, ++world->posts, value);
    queue_index_add(world, queue, stored, value);
    return NULL;
}

static void receive_entries(thk_workspace *workspace, thk_value id, const Variable *variable,
                            Cell *stored, thk_value given, bool *has_changed) {
    const Tick *tick = &workspace->tick;
    const Type *type = variable->type;
    bool is_map = type->kind == TYPE_MAP;
    size_t count = given.count / (given.kind == THK_PACKED ? type->element->width : 1);
    if (is_map && count >= MANY_KEY_CHANGES)
        prepare_keys(tick, variable, stored, given, has_changed);
    if (!is_map && count && has_changed) *has_changed = true;
    for (size_t i = 0; i < count; i++) {
        const char *problem =
            is_map ? receive_key(tick, variable, stored, given.as.entries[i], has_changed)
                   : receive_post(workspace->world, tick, variable, stored,
                                  wire_item(given, type->element, i));
        if (!problem) continue;
        request_reject(workspace, id, thk_string(variable->name),
                       is_map ? wire_under_key(tick->temporaries, given.as.entries[i].key, problem)
                              : scratch_format(tick->temporaries, "item %zu: %s", i, problem));
    }
}

static const char *receive_collection(thk_workspace *workspace, thk_value id,
                                      const Variable *variable, Cell *stored, thk_value given,
                                      bool *has_changed) {
    thk_world *world = workspace->world;
    const Type *type = variable->type;
    bool is_map = type->kind == TYPE_MAP;
    if (wire_is_none(given)) {
        *has_changed |= stored->object != variable->initial->object;
        value_store(&world->heap, type, stored, variable->initial);
    } else if (!(is_map ? wire_is_map(given) : wire_is_list(given))) {
        return wire_mismatch(&workspace->temporaries,
                             is_map ? "a map" : "an array of items to post", given);
    } else if (is_map && workspace->is_full) {
        Cell whole[MAX_WIDTH] = {0};
        value_store(&world->heap, type, whole, variable->initial);
        receive_entries(workspace, id, variable, whole, given, NULL);
        received_value_store(world, type, stored, whole, has_changed);
        object_release(&world->heap, type, whole->object);
    } else {
        receive_entries(workspace, id, variable, stored, given,
                        has_sleepers(world) ? has_changed : NULL);
    }
    return NULL;
}

const char *variable_receive(thk_workspace *workspace, thk_value id, const Variable *variable,
                             Cell *stored, thk_value given, bool *has_changed) {
    if (variable->type->key)
        return receive_collection(workspace, id, variable, stored, given, has_changed);
    thk_world *world = workspace->world;
    if (variable->type == &heatmap_type)
        return heatmap_receive(&world->heap, &workspace->temporaries, stored, given, has_changed);
    Cell value[MAX_WIDTH];
    const char *problem =
        variable_from_wire(&world->entities, &workspace->temporaries, variable, given, value);
    if (!problem) received_value_store(world, variable->type, stored, value, has_changed);
    return problem;
}
