/* Reads a table's column, for single blocks in records.c and for wide blocks in wide_operators.c.
 */
#ifndef THICKET_LIBRARY_FUNCTIONS_TABLE_COLUMNS_H
#define THICKET_LIBRARY_FUNCTIONS_TABLE_COLUMNS_H

#include "program/function.h"

extern const struct WideOperatorCode read_column_wide;

/* For one block, and a column whose values take one cell. The lanes outside `lanes` may hold any
 * number in `rows`. */
ALWAYS_INLINE void read_column_cells(const Expr *expr, const Cell *rows, Lanes lanes,
                                     Cell *restrict out) {
    const Cell *column = expr_field(expr)->column;
    uint64_t row_count = expr->operands[0]->type->member_count;
    if (!is_dense(lanes)) {
        FOR_EACH_LANE (lane, lanes) out[lane] = column[rows[lane].bits];
        return;
    }
#pragma GCC unroll 8
    for (size_t lane = 0; lane < LANE_COUNT; lane++)
        out[lane] = column[rows[lane].bits < row_count ? rows[lane].bits : 0];
}

#endif
