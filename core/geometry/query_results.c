/* Scans, sorts and lists the results of spatial searches. */
#include "geometry/query_results.h"

double probe_polygon_distance(const Probe *probe, Shape shape) {
    const FuelAccount *account = probe->account;
    if (account && has_lane(account->errors->lanes, probe->lane)) return INFINITY;
    if (!account || fuel_take(account->fuel, probe->lane, 1 + shape_work(probe->from, shape)))
        return polygon_distance(probe->from, shape);
    fuel_run_out(account->fuel, account->errors, account->messages, probe->lane, account->site);
    return INFINITY;
}

void query_results_scan(IdRecords *results, Arena *arena, const Entities *entities,
                        const Object *list, const Probe *probe) {
    RESERVE_IN(arena, *results, object_count(list));
    for (size_t i = 0; i < object_count(list); i++) {
        Handle entity = entity_if_alive(entities, list->cells[i].entity);
        if (!entity || entity == probe->excluded) continue;
        Shape shape = entity_shape(entities, handle_slot(entity));
        double distance = probe->from.polygon || shape.polygon
                              ? probe_polygon_distance(probe, shape)
                              : shape_distance(probe->from, shape);
        results->items[results->count] = query_result(distance, entity);
        results->count += distance <= probe->radius;
    }
}

static void order_by_id(IdRecord *tied, size_t count, Arena *arena, const Entities *entities) {
    uint64_t distance = tied->id;
    for (size_t i = 0; i < count; i++) tied[i].id = entities->ids[handle_slot(tied[i].number)];
    records_sort(tied, count, arena);
    for (size_t i = 0; i < count; i++) tied[i].id = distance;
}

void query_results_sort(IdRecords *results, Arena *arena, const Entities *entities) {
    IdRecord *items = results->items;
    size_t count = results->count;
    records_sort(items, count, arena);
    for (size_t from = 0, to = 1; from < count; from = to++) {
        while (to < count && items[to].id == items[from].id) to++;
        if (to - from > 1) order_by_id(&items[from], to - from, arena, entities);
    }
}

typedef int32_t Ints __attribute__((vector_size(32)));

/* A rank sort: the position of each result is the number of smaller keys. Unlike a comparison sort,
 * it has no branch to mispredict. A key is the high bits of a distance. The padding keys after
 * `count` are larger than all real keys, so they all get the position just after the end. */
ALWAYS_INLINE bool rank(const IdRecord *results, int32_t count, int32_t padded, Cell *entities) {
    enum { WIDTH = sizeof(Ints) / sizeof(int32_t) };
    union {
        Ints vectors[MAX_RANKED / WIDTH];
        int32_t items[MAX_RANKED];
    } keys, ranks;
    for (int32_t i = 0; i < padded; i++) {
        keys.items[i] =
            (int32_t)((results[i].id >> 33 | -(uint64_t)(i >= count)) & (INT32_MAX >> 1));
    }
    Ints close = {0};
    for (int32_t v = 0; v < padded / WIDTH; v++) {
        Ints own = keys.vectors[v], smaller = {0}, within_reach = {0};
        for (int32_t k = 0; k < padded; k++) {
            smaller -= own > keys.items[k];
            within_reach -= own + 2 > keys.items[k];
        }
        ranks.vectors[v] = smaller;
        close |=
            (within_reach != smaller + 1) & ((Ints){0, 1, 2, 3, 4, 5, 6, 7} + v * WIDTH < count);
    }
    for (int32_t i = 0; i < padded; i++) entities[ranks.items[i]].entity = results[i].number;
    uint64_t halves[sizeof close / sizeof(uint64_t)];
    memcpy(halves, &close, sizeof close);
    return !(halves[0] | halves[1] | halves[2] | halves[3]);
}

FOR_EACH_ISA Object *query_results_rank(const IdRecords *results, Arena *arena) {
    if (results->count > MAX_RANKED) return NULL;
    int32_t count = (int32_t)results->count;
    Object *list =
        list_temporary(arena, &entity_type, count <= MAX_RANKED / 2 ? MAX_RANKED / 2 : MAX_RANKED);
    list->count = (uint32_t)count;
    return (count <= MAX_RANKED / 2 ? rank(results->items, count, MAX_RANKED / 2, list->cells)
                                    : rank(results->items, count, MAX_RANKED, list->cells))
               ? list
               : NULL;
}

Object *query_results_list(const IdRecords *results, Arena *arena, size_t most) {
    Object *list =
        list_temporary(arena, &entity_type, results->count < most ? results->count : most);
    for (size_t i = 0; i < list->count; i++) list->cells[i].entity = results->items[i].number;
    return list;
}

Object *query_results_nearest(IdRecords *results, Arena *arena, const Entities *entities,
                              size_t most) {
    if (most > 1) query_results_sort(results, arena, entities);
    for (size_t i = 1; most == 1 && i < results->count; i++) {
        IdRecord find = results->items[i], best = results->items[0];
        if (find.id < best.id ||
            (find.id == best.id &&
             entities->ids[handle_slot(find.number)] < entities->ids[handle_slot(best.number)]))
            results->items[0] = find;
    }
    return query_results_list(results, arena, most);
}
