/* Composites that pick a child by chance or by score. A flag per child marks it as tried. */
#include "library/nodes/ticks/choosers.h"
#include "compiler/node_builder.h"
#include "library/nodes/tables.h"
#include "library/nodes/timer.h"
#include "reload/tree_edit.h"

static bool chooser_link(NodeBuilder *builder) {
    for (uint32_t i = 0; i < builder->node->child_count; i++)
        builder_add_flag(builder, (Slot){"tried", LIFE_RUNNING, .child = i + 1});
    return true;
}

/* ---- utility ---- */

static int64_t utility_left_out_until(const Tick *tick, const Node *node, uint32_t nth,
                                      unsigned lane) {
    bool is_left_out = has_lane(*node_flag(tick, node, node->child_count + nth), lane);
    return is_left_out ? node_value(tick, node, nth, lane)->i : 0;
}

static bool utility_link(NodeBuilder *builder) {
    chooser_link(builder);
    for (uint32_t i = 0; i < builder->node->child_count; i++) {
        builder_add_flag(builder, (Slot){"left out", LIFE_KEPT, .child = i + 1});
        builder_add_cell(builder, (Slot){NULL, LIFE_KEPT, &time_type, .child = i + 1});
    }
    return builder_refuse_negative(builder, UTILITY_MARGIN) &&
           builder_refuse_negative(builder, UTILITY_RETRY);
}

static bool utility_prepare_reload(NodeEdit *edit) {
    edit->needs_apply = timer_argument_change(edit, UTILITY_RETRY) != 0;
    return true;
}

static void utility_apply_reload(Tick *tick, const NodeEdit *edit) {
    for (uint32_t i = 0; i < edit->to->child_count; i++)
        timer_shift(tick, node_cells(tick, edit->to, i),
                    *node_flag(tick, edit->to, edit->to->child_count + i),
                    timer_argument_change(edit, UTILITY_RETRY));
}

const NodeType chooser_nodes[] = {
    {"random_sequence", "A sequence whose order is shuffled on entry.",
     "random_sequence { aim  shoot  patrol }", random_sequence_tick, CHILDREN_LIST,
     .has_exclusive_children = true, .link = chooser_link, .wide = &random_sequence_tick_wide},
    {"random_selector", "A selector whose order is shuffled on entry.",
     "random_selector { shoot  flee }", random_selector_tick, CHILDREN_LIST, .passes_success = true,
     .has_exclusive_children = true, .link = chooser_link, .wide = &random_selector_tick_wide},
    {"weighted",
     "Draws one of its options by weight, and after a failure draws among the rest. An option "
     "without a weight above 0 is never drawn.",
     "weighted { option(3) { shoot }  option(1) { flee } }", random_selector_tick, CHILDREN_PARTS,
     .passes_success = true, .parts = "option", .has_exclusive_children = true,
     .link = chooser_link, .wide = &random_selector_tick_wide},
    {"utility(margin: float = 0, retry: float = 1)",
     "Runs the option with the best score above 0, rescored on every tick; failure if there is "
     "none. A rival must beat the running one by more than `margin`. After a failure it tries the "
     "next best, and leaves the failed one out for `retry` seconds (kept).",
     "utility(margin: 0.1) {\n  option(linear(hp, 60, 10)) { flee }\n  option(0.5) { patrol }\n}",
     utility_tick, CHILDREN_PARTS, .passes_success = true, .parts = "option", .link = utility_link,
     .left_out_until = utility_left_out_until,
     .reload = {utility_prepare_reload, .apply = utility_apply_reload}, .wide = &utility_tick_wide},
    {"option(score: float)",
     "One choice: with its weight in `weighted`, or its score in `utility`.",
     "weighted { option(hp) { shoot }  option(20) { flee } }", node_tick_body, CHILDREN_BODY,
     .passes_success = true, .is_tidy = true, .whole = "'weighted' or 'utility'", .has_score = true,
     .wide = &node_tick_body_wide},
    {0}};
