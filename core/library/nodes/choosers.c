/* Composites that pick a child by chance or by score. A flag per child marks it as tried. */
#include "compiler/node_builder.h"
#include "library/nodes/tables.h"
#include "library/nodes/timer.h"
#include "reload/tree_edit.h"
#include "state/random.h"

/* Chooses among the children that have not been tried. Sets `leads[n]` to the lanes for which child
 * n is better than all earlier children, so a lane's pick is the last child that has its bit.
 * Returns the lanes that have a pick. */
typedef Lanes (*Picker)(Tick *tick, const Node *node, Lanes lanes, Lanes *leads);

/* Weighted reservoir sampling: each child replaces the current pick with the probability weight /
 * (sum of the weights so far). */
static Lanes pick_at_random(Tick *tick, const Node *node, Lanes lanes, Lanes *leads) {
    double totals[LANE_COUNT];
    Cell buffer[LANE_COUNT];
    const Lanes *tried = node_flag(tick, node, 0);
    Lanes made = 0;
    FOR_EACH_CHILD (child, node) {
        Lanes open = lanes & ~*tried++ & ~tick->errors.lanes, lead = 0;
        Values weights = node->type->parts ? expr_eval(tick, child->arguments[0], open, buffer)
                                           : (Values){NULL, open};
        FOR_EACH_LANE (lane, weights.valid) {
            double weight = weights.cells ? weights.cells[lane].f : 1;
            if (weight <= 0) continue;
            bool is_first = !has_lane(made, lane);
            totals[lane] = is_first ? weight : totals[lane] + weight;
            lead |= (Lanes)(is_first || tick_random_fraction(tick, lane) * totals[lane] < weight)
                    << lane;
        }
        made |= *leads++ = lead;
    }
    return made;
}

/* Called for the lanes that have finished with the nth child and will pick another. */
typedef void (*ChildDoneHook)(Tick *tick, const Node *node, uint32_t nth, Lanes lanes);

/* The lanes in `staying` continue with their running child, and the other lanes pick a child. A
 * running child is interrupted only when another child is running. So a pick that fails at once
 * does not disturb the running child. */
ALWAYS_INLINE Outcome choose(Tick *tick, const Node *node, Lanes lanes, Lanes staying, Picker pick,
                             ChildDoneHook on_child_done, bool is_sequence) {
    Outcome outcome = {0, 0};
    Lanes *picks = TAKE_ARRAY(tick->temporaries, Lanes, node->child_count),
          *tried = node_flag(tick, node, 0);
    for (Lanes picking = lanes & ~staying; picking | staying; staying = 0) {
        Lanes open = picking ? pick(tick, node, picking, picks) : 0, onward = 0;
        if (is_sequence) outcome.success |= picking & ~open;
        for (uint32_t nth = node->child_count; nth-- > 0; open &= ~picks[nth])
            picks[nth] = open ? picks[nth] & open : 0;
        uint32_t nth = 0;
        FOR_EACH_CHILD (child, node) {
            Lanes here = picks[nth] | (staying & running(tick, child));
            Outcome result = node_tick(tick, child, here);
            Lanes done = is_sequence ? result.success : failures(tick, here, result);
            outcome.running |= result.running;
            if (!is_sequence) outcome.success |= result.success;
            if (on_child_done && done) on_child_done(tick, node, nth, done);
            tried[nth++] |= done;
            onward |= done;
        }
        nth = 0;
        FOR_EACH_CHILD (child, node)
            node_interrupt(tick, child, picking & outcome.running & ~picks[nth++]);
        picking = tick_spend_each(tick, onward, node->child_count, &node->site);
    }
    return outcome;
}

static Outcome random_sequence_tick(Tick *tick, const Node *node, Lanes lanes) {
    return choose(tick, node, lanes, lanes & children_running(tick, node), pick_at_random, NULL,
                  true);
}

static Outcome random_selector_tick(Tick *tick, const Node *node, Lanes lanes) {
    return choose(tick, node, lanes, lanes & children_running(tick, node), pick_at_random, NULL,
                  false);
}

static bool chooser_link(NodeBuilder *builder) {
    for (uint32_t i = 0; i < builder->node->child_count; i++)
        builder_add_flag(builder, (Slot){"tried", LIFE_RUNNING, .child = i + 1});
    return true;
}

/* ---- utility: each option has a second flag, "left out", and a cell with the end time ---- */

enum { UTILITY_MARGIN, UTILITY_RETRY };

/* Updates each lane's best score. Returns the lanes in which the new score is better. */
static inline Lanes update_best(double *best, const Cell *scores, Lanes lanes) {
    Lanes lead = 0;
    FOR_EACH_LANE (lane, lanes) {
        double score = scores[lane].f;
        lead |= (Lanes)(score > best[lane]) << lane;
        best[lane] = score > best[lane] ? score : best[lane];
    }
    return lead;
}

/* Like update_best, for the running option. That option gets the margin added to its score, and
 * wins a tie. */
static Lanes update_best_with_margin(Tick *tick, const Node *node, double *best, const Cell *scores,
                                     Lanes lanes) {
    Cell buffer[LANE_COUNT];
    Values margins = expr_eval(tick, node->arguments[UTILITY_MARGIN], lanes, buffer);
    Lanes lead = 0;
    FOR_EACH_LANE (lane, lanes) {
        double margin = has_lane(margins.valid, lane) ? margins.cells[lane].f : 0;
        double score = (scores[lane].f + margin) * (scores[lane].f > 0);
        lead |= (Lanes)((score >= best[lane]) & (score > 0)) << lane;
        best[lane] = score > best[lane] ? score : best[lane];
    }
    return lead;
}

static Lanes pick_best(Tick *tick, const Node *node, Lanes lanes, Lanes *leads) {
    double best[LANE_COUNT];
    Cell buffer[LANE_COUNT];
    Lanes *tried = node_flag(tick, node, 0), *left_out = tried + node->child_count, made = 0;
    memset(best, 0, tick->cursor.width * sizeof *best);
    uint32_t nth = 0;
    FOR_EACH_CHILD (child, node) {
        left_out[nth] &= ~timer_due(tick, node_cells(tick, node, nth), lanes & left_out[nth]);
        Values scores =
            expr_eval(tick, child->arguments[0],
                      lanes & ~(tried[nth] | left_out[nth] | tick->errors.lanes), buffer);
        Lanes holding = scores.valid & running(tick, child);
        made |= leads[nth++] = update_best(best, scores.cells, scores.valid & ~holding) |
                               update_best_with_margin(tick, node, best, scores.cells, holding);
    }
    return made;
}

static void leave_out(Tick *tick, const Node *node, uint32_t nth, Lanes lanes) {
    *node_flag(tick, node, node->child_count + nth) |=
        timer_start(tick, node->arguments[UTILITY_RETRY], node_cells(tick, node, nth), lanes);
}

static Outcome utility_tick(Tick *tick, const Node *node, Lanes lanes) {
    for (uint32_t i = 0; i < node->child_count; i++) *node_flag(tick, node, i) &= ~lanes;
    return choose(tick, node, lanes, 0, pick_best, leave_out, false);
}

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
     .has_exclusive_children = true, .link = chooser_link},
    {"random_selector", "A selector whose order is shuffled on entry.",
     "random_selector { shoot  flee }", random_selector_tick, CHILDREN_LIST, .passes_success = true,
     .has_exclusive_children = true, .link = chooser_link},
    {"weighted",
     "Draws one of its options by weight, and after a failure draws among the rest. An option "
     "without a weight above 0 is never drawn.",
     "weighted { option(3) { shoot }  option(1) { flee } }", random_selector_tick, CHILDREN_PARTS,
     .passes_success = true, .parts = "option", .has_exclusive_children = true,
     .link = chooser_link},
    {"utility(margin: float = 0, retry: float = 1)",
     "Runs the option with the best score above 0, rescored on every tick; failure if there is "
     "none. A rival must beat the running one by more than `margin`. After a failure it tries the "
     "next best, and leaves the failed one out for `retry` seconds (kept).",
     "utility(margin: 0.1) {\n  option(linear(hp, 60, 10)) { flee }\n  option(0.5) { patrol }\n}",
     utility_tick, CHILDREN_PARTS, .passes_success = true, .parts = "option", .link = utility_link,
     .left_out_until = utility_left_out_until,
     .reload = {utility_prepare_reload, .apply = utility_apply_reload}},
    {"option(score: float)",
     "One choice: with its weight in `weighted`, or its score in `utility`.",
     "weighted { option(hp) { shoot }  option(20) { flee } }", node_tick_body, CHILDREN_BODY,
     .passes_success = true, .is_tidy = true, .whole = "'weighted' or 'utility'",
     .has_score = true},
    {0}};
