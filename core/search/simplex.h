/* Solves a linear program with the dual simplex method: minimize the sum of cost times value over
 * the columns, where each column lies between two bounds, and each row's sum has a lower bound. No
 * cost is negative. After bounds change, the next solution starts from the last one.
 *
 * A row enters the tableau only once a solution violates it, so rows that never bind cost little.
 *
 * The tableau holds doubles, and uses only the four basic operations in a fixed order. So it gives
 * the same result on every machine. No proof rests on it: simplex_bound and SIMPLEX_INFEASIBLE
 * check its answer against the original rows. */
#ifndef THICKET_SEARCH_SIMPLEX_H
#define THICKET_SEARCH_SIMPLEX_H

#include "search/bounded_buffer.h"

/* A value this near to a bound, or to a whole number, counts as equal to it. */
#define SIMPLEX_TOLERANCE 1e-6

typedef struct {
    uint32_t index; /* in a row, the column; in a column, the row */
    double factor;
} MatrixEntry;

typedef struct {
    MatrixEntry *entries;
    uint32_t count;
    bool has_negative_factor;
} MatrixLine;

/* Variables are numbered: first the columns, and then the sum of each row. */
typedef struct {
    const MatrixLine *rows;
    const double *costs;
    double *lower, *upper; /* by variable. A row's upper bound is INFINITY. */
    uint32_t column_count, row_count;
} LinearProgram;

typedef struct {
    LinearProgram program;
    uint64_t *work;
    /* Line 0 is the cost. Each other line gives one basic variable in terms of the nonbasic ones.
     */
    BoundedStore *tableau;
    uint32_t line_count, stride;
    uint32_t *basic, *nonbasic; /* the variable of each line, and of each place in a line */
    uint32_t *line_of;          /* by variable: its line, NONBASIC or ABSENT */
    uint32_t *place_of;         /* by nonbasic variable */
    double *values;             /* by variable */
    double cost;                /* of `values` */
    double *reduced_costs;      /* by column, from the last simplex_bound */
    uint32_t pivots, pivots_since_reset;
} Simplex;

typedef enum {
    SIMPLEX_RUNNING,
    SIMPLEX_OPTIMAL,
    SIMPLEX_INFEASIBLE, /* or every solution costs more than the cutoff */
    SIMPLEX_FAILED      /* through rounding errors, or for lack of memory */
} SimplexStatus;

/* `program`, `work` and `tableau` are set already. Returns false if there is too little memory. */
bool simplex_start(Simplex *simplex, Arena *arena);
/* Call this after changing bounds, and then simplex_run until it has an answer. */
void simplex_begin(Simplex *simplex);
SimplexStatus simplex_run(Simplex *simplex, double cutoff);
/* No solution costs less than this. It is the optimum unless there were rounding errors. */
double simplex_bound(Simplex *simplex);

/* No column goes below 0, so some rows hold whatever the solution is. */
static inline bool row_may_bind(MatrixLine row, double lower) {
    return row.has_negative_factor || lower > 0;
}

static inline double row_sum(MatrixLine row, const double *values) {
    double sum = 0;
    for (uint32_t i = 0; i < row.count; i++)
        sum += row.entries[i].factor * values[row.entries[i].index];
    return sum;
}

#endif
