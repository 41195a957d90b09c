/* Records which values of the declared variables have been written, by the game or by a tree. A
 * value that is not written is the variable's default, and follows that default in a reload. A
 * written value stays, even if it equals the default. `clear` makes a value unwritten again.
 *
 * A column has one bit per row, the globals have one bit per cell, and a block has one mask per
 * var that its tree uses. */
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

/* The lanes that have written a declared var, which the block's tree must use. */
static inline Lanes *written_lanes(Block *block, const Variable *var) {
    return &block
                ->words[block->tree->written_word + tree_variable(block->tree, var)->written_index];
}

/* These two take any declared variable. `slot` is ignored for one of the world. */
bool variable_is_written(const thk_world *world, const Variable *variable, uint32_t slot);
/* For a var, the entity must have a block. */
void variable_set_written(thk_world *world, const Variable *variable, uint32_t slot,
                          bool is_written);

/* Sets the bit of each of `rows` in a column's `written`. If `is_run`, they are consecutive. */
void rows_set_written(uint64_t *written, const uint32_t *rows, size_t count, bool is_run);

/* Whether a value counts as changed, for an image that does not say what was written. */
bool value_differs_from_default(const thk_world *world, const Variable *variable,
                                const Cell *value);

/* Release 0.1.0 did not record what was written. This takes all of a field that the game has sent
 * as written, and any other value if it differs from its default. */
void written_guess(thk_world *world);

#endif
