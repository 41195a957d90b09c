/* The ticks of the nodes in ../choosers.c, for single blocks and for wide blocks. */
#ifndef THICKET_LIBRARY_NODES_TICKS_CHOOSERS_H
#define THICKET_LIBRARY_NODES_TICKS_CHOOSERS_H

#include "library/nodes/ticks/deadlines.h"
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
    Lanes made = NO_LANES;
    bool has_weights = node->type->parts != NULL;
    FOR_EACH_CHILD (child, node) {
        Lanes open = lanes & ~*tried++ & ~tick->errors.lanes, lead = NO_LANES;
        Values weights = has_weights ? expr_eval(tick, child->arguments[0], open, buffer)
                                     : (Values){cells_in(buffer), open};
        FOR_EACH_LANE (lane, weights.valid) {
            double weight = has_weights ? CELL_AT(weights.cells, lane).f : 1;
            if (weight <= 0) continue;
            bool is_first = !has_lane(made, lane);
            totals[lane] = is_first ? weight : totals[lane] + weight;
            add_lane_if(&lead, lane,
                        is_first || tick_random_fraction(tick, lane) * totals[lane] < weight);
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
    Outcome outcome = {NO_LANES, NO_LANES};
    Lanes *picks = take_masks(tick, node->child_count), *tried = node_flag(tick, node, 0);
    for (Lanes picking = lanes & ~staying; has_any(picking | staying); staying = NO_LANES) {
        Lanes open = has_any(picking) ? pick(tick, node, picking, picks) : NO_LANES,
              onward = NO_LANES;
        if (is_sequence) outcome.success |= picking & ~open;
        for (uint32_t nth = node->child_count; nth-- > 0; open &= ~picks[nth])
            picks[nth] = has_any(open) ? picks[nth] & open : NO_LANES;
        uint32_t nth = 0;
        FOR_EACH_CHILD (child, node) {
            Lanes here = picks[nth] | (staying & running(tick, child));
            Outcome result = node_tick(tick, child, here);
            Lanes done = is_sequence ? result.success : failures(tick, here, result);
            outcome.running |= result.running;
            if (!is_sequence) outcome.success |= result.success;
            if (on_child_done && has_any(done)) on_child_done(tick, node, nth, done);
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

/* ---- utility: each option has a second flag, "left out", and a cell with the end time ---- */

enum { UTILITY_MARGIN, UTILITY_RETRY };

/* Updates each lane's best score. Returns the lanes in which the new score is better. */
static inline Lanes update_best(double *best, Values scores, Lanes lanes) {
    Lanes lead = NO_LANES;
    FOR_EACH_LANE (lane, lanes) {
        double score = CELL_AT(scores.cells, lane).f;
        add_lane_if(&lead, lane, score > best[lane]);
        best[lane] = score > best[lane] ? score : best[lane];
    }
    return lead;
}

/* Like update_best, for the running option. That option gets the margin added to its score, and
 * wins a tie. */
static Lanes update_best_with_margin(Tick *tick, const Node *node, double *best, Values scores,
                                     Lanes lanes) {
    Cell buffer[LANE_COUNT];
    Values margins = expr_eval(tick, node->arguments[UTILITY_MARGIN], lanes, buffer);
    Lanes lead = NO_LANES;
    FOR_EACH_LANE (lane, lanes) {
        double margin = has_lane(margins.valid, lane) ? CELL_AT(margins.cells, lane).f : 0;
        double plain = CELL_AT(scores.cells, lane).f, score = (plain + margin) * (plain > 0);
        add_lane_if(&lead, lane, (score >= best[lane]) & (score > 0));
        best[lane] = score > best[lane] ? score : best[lane];
    }
    return lead;
}

static Lanes pick_best(Tick *tick, const Node *node, Lanes lanes, Lanes *leads) {
    double best[LANE_COUNT];
    Cell buffer[LANE_COUNT];
    Lanes *tried = node_flag(tick, node, 0), *left_out = tried + node->child_count, made = NO_LANES;
    memset(best, 0, tick->cursor.width * sizeof *best);
    uint32_t nth = 0;
    FOR_EACH_CHILD (child, node) {
        left_out[nth] &= ~timer_due(tick, node_cells(tick, node, nth), lanes & left_out[nth]);
        Values scores =
            expr_eval(tick, child->arguments[0],
                      lanes & ~(tried[nth] | left_out[nth] | tick->errors.lanes), buffer);
        Lanes holding = scores.valid & running(tick, child);
        made |= leads[nth++] = update_best(best, scores, scores.valid & ~holding) |
                               update_best_with_margin(tick, node, best, scores, holding);
    }
    return made;
}

static void leave_out(Tick *tick, const Node *node, uint32_t nth, Lanes lanes) {
    *node_flag(tick, node, node->child_count + nth) |=
        timer_start(tick, node->arguments[UTILITY_RETRY], node_cells(tick, node, nth), lanes);
}

static Outcome utility_tick(Tick *tick, const Node *node, Lanes lanes) {
    for (uint32_t i = 0; i < node->child_count; i++) *node_flag(tick, node, i) &= ~lanes;
    return choose(tick, node, lanes, NO_LANES, pick_best, leave_out, false);
}

WIDE_TOO(random_sequence_tick);
WIDE_TOO(random_selector_tick);
WIDE_TOO(utility_tick);
WIDE_TOO(node_tick_body);

#endif
