/* Scans a collection. If agents search the same long collection of the world many times in a tick,
 * its items are sorted by their hashes instead. */
#include "library/functions/find_item.h"

#include "eval/shared_results.h"
#include "state/tick_cache.h"

/* Sorting costs about as much as this many scans. */
enum { MOST_SCANS = 8 };

typedef struct {
    size_t scans;
    IdRecords by_hash; /* the first index of each hash */
} ItemPlaces;

static const Cell *item_at(const Type *type, const Object *items, size_t index) {
    return object_entry(type, items, index) + (type->key ? ENTRY_HEAD : 0);
}

/* Returns an index before which the item is not. */
static size_t first_candidate(Tick *tick, const Type *type, const Object *items, const Cell *item) {
    uint64_t key[] = {CACHED_ITEM_PLACES, (uintptr_t)items, (uintptr_t)type};
    ItemPlaces *places = tick_cache_entry(tick, key, COUNT_OF(key), sizeof *places);
    if (++places->scans <= MOST_SCANS) return 0;
    if (!places->by_hash.count) {
        RESERVE_IN(tick->results, places->by_hash, items->count);
        for (size_t i = items->count; i-- > 0;)
            PUSH_IN(
                tick->results, places->by_hash,
                (IdRecord){value_hash(tick->entities, 0, type->element, item_at(type, items, i)),
                           {i}});
        records_sort_unique(&places->by_hash, tick->temporaries);
    }
    const IdRecord *found =
        records_find(&places->by_hash, value_hash(tick->entities, 0, type->element, item));
    return found ? found->number : items->count;
}

int64_t find_item(const FunctionCall *call, size_t collection, size_t item) {
    const Type *type = operand_type(call, collection);
    const Object *items = call->in[collection]->object;
    bool is_shared = object_count(items) > FEW_ITEMS && call->tick->is_thinking &&
                     expr_is_of_world(call->expr->operands[collection]);
    size_t from = is_shared ? first_candidate(call->tick, type, items, call->in[item]) : 0;
    for (size_t i = from; i < object_count(items); i++) {
        if (values_equal(call->tick->entities, type->element, item_at(type, items, i),
                         call->in[item]))
            return (int64_t)i;
    }
    return -1;
}
