/* The keys of `cooldown`, `ready` and `exclusive`. A key is a string or a member of an enum. Keys
 * of different types are never equal: "bite" is not `Spell.bite`. */
#ifndef THICKET_LIBRARY_NODES_KEYS_H
#define THICKET_LIBRARY_NODES_KEYS_H

#include "compiler/compiler.h"
#include "eval/life_cycle.h"

static inline bool key_check(Compiler *compiler, const Expr *key) {
    return key->type == &string_type || key->type->kind == TYPE_ENUM ||
           compiler_error(compiler, key->site,
                          "a key is a string or an enum's member, but this is %s",
                          compiler_type_phrase(compiler, key->type));
}

/* `buffer` has a cell for each lane. A string that is too long gives an error. */
static inline Values key_eval(Tick *tick, const Expr *key, Lanes lanes, Cell *buffer) {
    Values keys = expr_eval(tick, key, lanes, buffer);
    FOR_EACH_LANE (lane, key->type->is_object ? keys.valid : 0) {
        if (object_count(keys.cells[lane].object) <= MAX_NAME_BYTES) continue;
        tick_fail(tick, lane_bit(lane), &key->site,
                  scratch_format(tick->temporaries, "a key has at most %d bytes", MAX_NAME_BYTES));
        keys.valid &= ~lane_bit(lane);
    }
    return keys;
}

#endif
