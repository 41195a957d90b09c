/* Remembers, for each long list, how far the search for a claim that fits has come. */
#include "state/claim_choices.h"
#include "state/tick_cache.h"

typedef struct ChoiceProgress {
    struct ChoiceProgress *next; /* of those that hold their list */
    Object *held;
    size_t taken;     /* the claim fits none of this many entities at the start of the list */
    IdRecords sorted; /* the list's handles as ids; empty until they are needed */
} Progress;

/* Returns NULL if the list is not worth remembering. A list is known by its address. So while
 * agents think, a reference keeps it from being changed or freed. Granting claims creates no lists
 * of choices, so it needs no reference. */
static Progress *find_progress(Tick *tick, Object *list, const Claim *claim) {
    if (object_count(list) <= FEW_ITEMS || list->references == 1) return NULL;
    uint64_t key[] = {CACHED_CHOICES, (uintptr_t)list, (uintptr_t)claim->pool,
                      (uint64_t)claim->amount, (uint64_t)claim->capacity};
    Progress *progress = tick_cache_entry(tick, key, COUNT_OF(key), sizeof *progress);
    if (tick->is_thinking && !progress->held) {
        progress->held = object_retain(tick->shared.heap, &entity_list_type, list);
        progress->next = tick->cache->held_choices;
        tick->cache->held_choices = progress;
    }
    return progress;
}

Handle choices_first(Tick *tick, Object *list, Claim claim) {
    Progress *progress = find_progress(tick, list, &claim);
    size_t at = progress ? progress->taken : 0;
    for (; at < object_count(list); at++) {
        claim.entity = list->cells[at].entity;
        if (claim_fits(tick->world, &claim)) break;
    }
    if (progress) progress->taken = at;
    return at < object_count(list) ? claim.entity : 0;
}

static bool is_listed(Tick *tick, const Object *list, Progress *progress, Handle entity) {
    if (!progress) {
        size_t at = 0;
        while (at < object_count(list) && list->cells[at].entity != entity) at++;
        return at < object_count(list);
    }
    if (!progress->sorted.count) {
        for (size_t i = 0; i < list->count; i++)
            PUSH_IN(tick->results, progress->sorted, (IdRecord){list->cells[i].entity});
        records_sort(progress->sorted.items, progress->sorted.count, tick->temporaries);
    }
    return records_have(&progress->sorted, entity);
}

/* Releasing a claim makes room only in that claim's entity. */
bool choices_any(Tick *tick, Object *list, Claim claim, const Claims *own) {
    if (choices_first(tick, list, claim)) return true;
    for (size_t i = 0; i < own->count; i++) {
        claim.entity = own->items[i].entity;
        if (claim_fits_without(tick->world, &claim, own) &&
            is_listed(tick, list, find_progress(tick, list, &claim), claim.entity))
            return true;
    }
    return false;
}

void choices_release_lists(Tick *tick) {
    for (; tick->cache->held_choices; tick->cache->held_choices = tick->cache->held_choices->next)
        object_release(tick->shared.heap, &entity_list_type, tick->cache->held_choices->held);
}
