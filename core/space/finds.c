#include "space/finds.h"

enum { RANKED_BITS = 5, MOST_RANKED = 1 << RANKED_BITS, RANK_STEP = 16 };

void finds_scan(Records *finds, Arena *arena, const Entities *entities, const Object *list,
                const Probe *probe) {
    RESERVE_IN(arena, *finds, object_count(list));
    for (size_t i = 0; i < object_count(list); i++) {
        Handle entity = entity_if_alive(entities, list->cells[i].entity);
        if (!entity || entity == probe->excluded) continue;
        double distance = shape_distance(probe->from, entity_shape(entities, handle_slot(entity)));
        finds->items[finds->count] = find_of(distance, entity);
        finds->count += distance <= probe->radius;
    }
}

/* Puts a few finds in order, but for those that differ only in their low bits. Counting the smaller
 * keys vectorises and has no branch to mispredict, unlike any sort that compares and moves. */
ALWAYS_INLINE void rank(Record *finds, size_t count, size_t padded) {
    int32_t keys[MOST_RANKED];
    Record unsorted[MOST_RANKED];
    for (size_t i = 0; i < padded; i++) keys[i] = INT32_MAX;
    for (size_t i = 0; i < count; i++) {
        unsorted[i] = finds[i];
        keys[i] = (int32_t)(finds[i].id >> (32 + RANKED_BITS) << RANKED_BITS | i);
    }
    for (size_t i = 0; i < count; i++) {
        int32_t smaller = 0;
#pragma GCC unroll 1
        for (size_t k = 0; k < padded; k++) smaller += keys[k] < keys[i];
        finds[smaller] = unsorted[i];
    }
}

static void order_by_id(Record *tied, size_t count, Arena *arena, const Entities *entities) {
    uint64_t distance = tied->id;
    for (size_t i = 0; i < count; i++) tied[i].id = entities->ids[handle_slot(tied[i].number)];
    records_sort(tied, count, arena);
    for (size_t i = 0; i < count; i++) tied[i].id = distance;
}

void finds_sort(Records *finds, Arena *arena, const Entities *entities) {
    Record *items = finds->items;
    size_t count = finds->count;
    if (count <= RANK_STEP) rank(items, count, RANK_STEP);
    else if (count <= MOST_RANKED) rank(items, count, MOST_RANKED);
    bool is_strict = true;
    for (size_t i = 1; i < count; i++) is_strict &= items[i - 1].id < items[i].id;
    if (is_strict) return;
    records_sort(items, count, arena);
    for (size_t from = 0, to = 1; from < count; from = to++) {
        while (to < count && items[to].id == items[from].id) to++;
        if (to - from > 1) order_by_id(&items[from], to - from, arena, entities);
    }
}

Object *finds_list(const Records *finds, Arena *arena, size_t most) {
    Object *list = list_temporary(arena, &entity_type, finds->count < most ? finds->count : most);
    for (size_t i = 0; i < list->count; i++) list->cells[i].entity = finds->items[i].number;
    return list;
}
