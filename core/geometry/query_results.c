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

enum { WIDTH = sizeof(Ints) / sizeof(int32_t) };

typedef union {
    Ints vectors[MAX_RANKED / WIDTH];
    int32_t items[MAX_RANKED];
} Numbers;

/* Loads the high and the low halves of the distances of 8 results. */
ALWAYS_INLINE void split_distances(const IdRecord *results, Ints *high, Ints *low) {
    typedef Ints Pair __attribute__((aligned(1), may_alias));
    const Pair *pairs = (const Pair *)results;
    Ints first = SHUFFLE(pairs[0], pairs[2], 0, 1, 8, 9, 4, 5, 12, 13),
         second = SHUFFLE(pairs[1], pairs[3], 0, 1, 8, 9, 4, 5, 12, 13);
    Ints even = SHUFFLE(first, second, 0, 4, 8, 12, 2, 6, 10, 14),
         odd = SHUFFLE(first, second, 1, 5, 9, 13, 3, 7, 11, 15);
    *high = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? odd : even;
    *low = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? even : odd;
}

/* A rank sort: the position of each result is the number of smaller keys. Unlike a comparison sort,
 * it has no branch to mispredict. A key is the high half of a distance. The padding keys after
 * `count` are larger than all real keys, so they all get the position just after the end.
 *
 * Returns false if two distances may have the same square root. They then have the same key, which
 * makes the sum of the positions too small, or one of them is just below the next key. */
ALWAYS_INLINE bool rank(const IdRecord *results, int32_t count, int32_t padded, Numbers *ranks) {
    enum { NEARLY_EQUAL = 8 };
    Numbers keys;
    Ints is_real[MAX_RANKED / WIDTH], sums = {0};
    for (int32_t v = 0; v < padded / WIDTH; v++) {
        Ints high, low;
        split_distances(&results[(size_t)v * WIDTH], &high, &low);
        is_real[v] = (Ints){0, 1, 2, 3, 4, 5, 6, 7} + v * WIDTH < count;
        keys.vectors[v] = (high | ~is_real[v]) & INT32_MAX;
        sums += ((low | (NEARLY_EQUAL - 1)) == -1) & is_real[v];
    }
    for (int32_t v = 0; v < padded / WIDTH; v++) {
        Ints own = keys.vectors[v], smaller = {0};
#pragma GCC unroll 16
        for (int32_t k = 0; k < padded; k++) smaller -= own > keys.items[k];
        ranks->vectors[v] = smaller;
        sums += smaller & is_real[v];
    }
    int32_t sum = 0;
    for (int32_t i = 0; i < WIDTH; i++) sum += sums[i];
    return sum == count * (count - 1) / 2;
}

/* Loads a group of results before it stores any of them, because a CPU may delay each load until
 * the addresses of all earlier stores are known. */
ALWAYS_INLINE void place(const IdRecord *results, const Numbers *ranks, int32_t padded,
                         Cell *entities) {
    for (int32_t first = 0; first < padded; first += WIDTH) {
        int32_t places[WIDTH];
        for (int32_t i = 0; i < WIDTH; i++) places[i] = ranks->items[first + i];
        for (int32_t i = 0; i < WIDTH; i++) entities[places[i]].entity = results[first + i].number;
    }
}

FOR_EACH_ISA void query_results_rank(const IdRecord *results, const size_t *starts, size_t count,
                                     Object **lists, Arena *arena) {
    enum { HALF = MAX_RANKED / 2 };
    Numbers ranks[LANE_COUNT];
    Lanes ranked = 0;
    for (size_t i = 0; i < count; i++) {
        size_t size = starts[i + 1] - starts[i];
        const IdRecord *own = &results[starts[i]];
        lists[i] = NULL;
        ranked |= (Lanes)(size <= HALF ? rank(own, (int32_t)size, HALF, &ranks[i])
                                       : size <= MAX_RANKED &&
                                             rank(own, (int32_t)size, MAX_RANKED, &ranks[i]))
                  << i;
    }
    FOR_EACH_LANE (i, ranked) {
        size_t size = starts[i + 1] - starts[i];
        Object *list = lists[i] =
            object_temporary(arena, size <= HALF ? HALF : MAX_RANKED, sizeof(Cell));
        list->count = (uint32_t)size;
        if (size <= HALF) place(&results[starts[i]], &ranks[i], HALF, list->cells);
        else place(&results[starts[i]], &ranks[i], MAX_RANKED, list->cells);
    }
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
