/* Linear constraints on how often a plan uses each operator. Every plan meets them, whatever its
 * order. This is operator counting (Pommerening, Röger, Helmert and Bonet, 2014).
 *
 * - A net change row says that the steps which add to a number must make up for those which use it
 *   up. With `chop` giving 3 wood and `burn` taking 5, it is: wood + 3 * chops - 5 * burns >= 0.
 * - A flow row says the same of a condition that steps make true and use up, such as being at home.
 * - An achiever row says that a false condition gets enough steps towards it. It applies only once
 *   a step that needs the condition is in the plan. So a tool is paid for once. */
#ifndef THICKET_SEARCH_COUNT_ROWS_H
#define THICKET_SEARCH_COUNT_ROWS_H

#include "search/simplex.h"
#include "search/state_view.h"

typedef struct {
    /* It has a column for each operator. Row n is the achiever row of condition n, and has no
     * entries if the condition is true at the start. An achiever row applies when its lower bound
     * is 1. */
    LinearProgram program;
    MatrixLine *columns; /* the same entries, by column */
} CountRows;

/* The view has the start state loaded. */
CountRows count_rows_make(StateView *view, Arena *arena);
/* A rough cost for each variable of the program: for one use of an operator with all that it uses
 * up, and for one unit of a row. `ops` has each operator after those that bring it into reach. */
double *count_rows_price(const CountRows *rows, StateView *view, Arena *arena, const uint32_t *ops,
                         uint32_t count);

#endif
