/* See novelty.h. */
#include "search/novelty.h"

#include "base/hash.h"
#include "search/tuning.h"

/* Returns whether the bit was clear. */
static bool set_bit(const SeenConditions *seen, uint64_t hash) {
    uint64_t bit = hash * GOLDEN_RATIO_64 >> 32 & (seen->bits->used * 8 - 1);
    uint64_t *word = store_at(seen->bits, (uint32_t)(bit / 64)), before = *word;
    *word |= UINT64_C(1) << bit % 64;
    return *word != before;
}

/* The bits are first cleared when they are needed, so that a short search does not pay for them. */
static bool make_bits(SeenConditions *seen) {
    size_t size = MOST_NOVELTY_BYTES;
    while (size > seen->bits->limit) size /= 2;
    if (size < sizeof(uint64_t) || !store_reserve(seen->bits, size)) return false;
    memset(store_at(seen->bits, store_take(seen->bits, size)), 0, size);
    seen->view->result.work += size / 32;
    return true;
}

Novelty novelty_record(SeenConditions *seen, const GroundOperator *last_step, uint64_t kind) {
    StateView *view = seen->view;
    const SearchSpace *space = view->space;
    if (!seen->bits->used && !make_bits(seen)) return NOT_NOVEL;
    uint32_t count = 0;
    for (uint32_t i = FIRST_TESTED_CONDITION; i < space->conditions.count; i++) {
        seen->true_conditions[count] = i;
        count += view->truth[i] != TRUTH_NO;
    }
    uint64_t salt = scramble(kind);
    bool has_new_condition = false, has_new_pair = false;
    for (uint32_t i = 0; !last_step && i < count; i++)
        has_new_condition |= set_bit(seen, salt + seen->true_conditions[i]);
    for (uint32_t i = 0; last_step && i < last_step->give_count; i++) {
        uint64_t given = last_step->gives[i];
        if (!view->truth[given]) continue;
        has_new_condition |= set_bit(seen, salt + given);
        for (uint32_t j = 0; j < count; j++) {
            uint64_t other = seen->true_conditions[j];
            has_new_pair |=
                set_bit(seen, salt + (given < other ? given << 20 | other : other << 20 | given));
        }
        view->result.work += 2 * (uint64_t)count;
    }
    view->result.work += space->conditions.count;
    return has_new_condition ? NOVEL_CONDITION : has_new_pair ? NOVEL_PAIR : NOT_NOVEL;
}
