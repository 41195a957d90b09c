/* Records which values of the declared variables have been written, by the game or by a tree. A
 * value that is not written is the variable's default, and follows that default in a reload. A
 * written value stays, even if it equals the default. `clear` makes a value unwritten again.
 *
 * A column has one bit per slot, the globals have one bit per cell, and a block has one mask per
 * var. */
#ifndef THICKET_STATE_WRITTEN_H
#define THICKET_STATE_WRITTEN_H

#include "state/world.h"

static inline size_t bit_set_bytes(size_t bits) { return (bits + 63) / 64 * sizeof(uint64_t); }
static inline bool bit_set_has(const uint64_t *set, size_t bit) {
    return set[bit / 64] >> bit % 64 & 1;
}

static inline void bit_set_put(uint64_t *set, size_t bit, bool value) {
    set[bit / 64] = (set[bit / 64] & ~(UINT64_C(1) << bit % 64)) | (uint64_t)value << bit % 64;
}

/* The lanes that have written a declared var. */
static inline Lanes *written_lanes(Block *block, const Variable *var) {
    return &block->words[block->tree->written_word + var->written_index];
}

/* These two take any declared variable. `slot` is ignored for one of the world. */
bool variable_is_written(const thk_world *world, const Variable *variable, uint32_t slot);
/* The value's column or block must exist. */
void variable_set_written(thk_world *world, const Variable *variable, uint32_t slot,
                          bool is_written);

/* Marks a column's value as written for each of `slots`. If `is_run`, they are consecutive. */
void column_set_written(thk_world *world, uint32_t column, const uint32_t *slots, size_t count,
                        bool is_run);

/* Release 0.1.0 did not record what was written. This takes all of a field that the game has sent
 * as written, and any other value if it differs from its default. */
void written_guess(thk_world *world);

#endif
