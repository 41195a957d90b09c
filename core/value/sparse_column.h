/* The values of a variable that few entities have: a hash table from a slot to a row.
 *
 * Like a dense column, it has an array of values and one written bit per row. A free row holds the
 * variable's default. So a lookup needs no test for a missing slot: it ends at a free row. Row 0 is
 * always free, as slot 0 is. state/side_table.h changes these tables. */
#ifndef THICKET_VALUE_SPARSE_COLUMN_H
#define THICKET_VALUE_SPARSE_COLUMN_H

#include "base/hash.h"
#include "value/value.h"

typedef struct SparseColumn {
    uint32_t *slots; /* by row; 0 if the row is free */
    Cell *cells;
    uint32_t row_count, used_count;
    uint64_t *written;
    struct SparseColumn **next; /* by row: the next sparse column that has this slot, or NULL */
    const Variable *variable;
} SparseColumn;

/* The row at which the search for a slot begins. */
static inline uint32_t sparse_home(const SparseColumn *column, uint32_t slot) {
    return 1 + (uint32_t)((scramble(slot) >> 32) * (column->row_count - 1) >> 32);
}

static inline uint32_t sparse_next_row(const SparseColumn *column, uint32_t row) {
    return row + 1 == column->row_count ? 1 : row + 1;
}

/* The slot's row, or the free row where the slot would go. */
static inline uint32_t sparse_row(const SparseColumn *column, uint32_t slot) {
    uint32_t row = sparse_home(column, slot);
    while (column->slots[row] != slot && column->slots[row]) row = sparse_next_row(column, row);
    return row;
}

static inline Cell *sparse_cells(const SparseColumn *column, uint32_t row) {
    return &column->cells[(size_t)row * column->variable->type->width];
}

#endif
