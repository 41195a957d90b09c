/* Lets the same source be compiled for wide blocks, which wide_block.h describes. After this file,
 * `Lanes`, `Tick` and the other names below mean their wide forms. So include every other header
 * first, except those that are to be compiled for wide blocks.
 *
 * Such source has a few more rules than other code, and the compiler enforces them:
 * - It writes NO_LANES, has_any and add_lane_if, and never treats Lanes as a number.
 * - It reaches a lane's cell with CELL_AT.
 * - It calls a function that is not listed here through by_block.
 *
 * A function that by_block calls does not see changes to the flags of the node that is being
 * ticked. It must not write them. */
#ifndef THICKET_EVAL_WIDE_NAMES_H
#define THICKET_EVAL_WIDE_NAMES_H

#include "eval/wide_block.h"

#define Lanes WideLanes
#define Tick WideTick
#define Cells WideCells
#define Values WideValues
#define Truth WideTruth
#define Outcome WideOutcome
#define LANE_COUNT WIDE_LANE_COUNT

#undef CELL_AT
#define CELL_AT(cells, lane) (*wide_cell(cells, lane))
#undef FOR_EACH_LANE
#define FOR_EACH_LANE FOR_EACH_WIDE_LANE
#undef WIDE_TOO
#define WIDE_TOO(function) const struct WideNodeCode function##_wide = {function}

#define running(tick, node) wide_running(tick, node)
#define has_lane(lanes, lane) wide_has_lane(&(lanes), lane)
#define tick_cells wide_tick_cells
#define node_cells wide_node_cells
#define node_flag wide_node_flag
#define node_begin wide_node_begin
#define node_end wide_node_end
#define take_masks wide_take_masks
#define by_block wide_by_block
#define node_call wide_node_call
#define node_clean_up wide_node_clean_up
#define node_interrupt_running wide_node_interrupt_running
#define tick_fail wide_tick_fail
#define tick_spend_each wide_tick_spend_each
#define tick_random_fraction wide_tick_random_fraction
#define expr_eval wide_expr_eval
#define expr_test wide_expr_test
#define cells_in wide_cells_in
#define has_any wide_has_any
#define add_lane_if wide_add_lane_if

/* No block of a wide block has the notes of a reload, or records its think. */
#define take_start_notes(tick, child, lanes) NO_LANES
#define depend_on_deadlines(tick, times, lanes) ((void)0)

/* node_calls.h defines these. */
#define entering wide_entering
#define children_running wide_children_running
#define argument_holds wide_argument_holds
#define failures wide_failures
#define outcome_add wide_outcome_add
#define node_interrupt wide_node_interrupt
#define node_tick wide_node_tick
#define node_tick_guarded wide_node_tick_guarded
#define node_tick_body wide_node_tick_body
#include "eval/node_calls.h"

#endif
