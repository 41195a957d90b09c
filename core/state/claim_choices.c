/* Remembers, for each long list, how far the search for a claim that fits has come. */
#include "state/claim_choices.h"

enum { MOST_SCANNED = 32 };

typedef struct {
    const Object *list;
    Claim claim;
    size_t taken;     /* the claim fits none of this many entities at the start of the list */
    IdRecords sorted; /* the list's handles as ids; empty until they are needed */
} Progress;

/* Returns NULL if the list is not worth remembering. */
static Progress *find_progress(Tick *tick, const Object *list, bool is_lasting,
                               const Claim *claim) {
    if (!is_lasting || object_count(list) <= MOST_SCANNED) return NULL;
    uint64_t key = hash_add(hash_add(hash_add(hash_add(0, (uintptr_t)list), (uintptr_t)claim->pool),
                                     (uint64_t)claim->amount),
                            (uint64_t)claim->capacity);
    Progress *progress = idmap_get_pointer(&tick->choice_progress, key);
    if (!progress) {
        progress = NEW(tick->results, Progress);
        *progress = (Progress){list, *claim};
        idmap_put_pointer(&tick->choice_progress, tick->buffers, key, progress);
    }
    bool is_same = progress->list == list && progress->claim.pool == claim->pool &&
                   progress->claim.amount == claim->amount &&
                   progress->claim.capacity == claim->capacity;
    return is_same ? progress : NULL;
}

Handle choices_first(Tick *tick, const Object *list, bool is_lasting, Claim claim) {
    Progress *progress = find_progress(tick, list, is_lasting, &claim);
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
bool choices_any(Tick *tick, const Object *list, bool is_lasting, Claim claim, const Claims *own) {
    if (choices_first(tick, list, is_lasting, claim)) return true;
    for (size_t i = 0; i < own->count; i++) {
        claim.entity = own->items[i].entity;
        if (claim_fits_without(tick->world, &claim, own) &&
            is_listed(tick, list, find_progress(tick, list, is_lasting, &claim), claim.entity))
            return true;
    }
    return false;
}

void choices_forget(Tick *tick) {
    if (tick->choice_progress.count) idmap_free(&tick->choice_progress, tick->buffers);
}
