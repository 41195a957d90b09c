/* Composites that pick a child by chance or by score. A flag per child says that it has been tried.
 */
#include "lang/building.h"
#include "tree/library.h"
#include "tree/timer.h"

typedef struct {
    Lanes made;
    const Node *child[LANE_COUNT];
} Picks;

/* Picks among the children that haven't been tried. */
typedef void (*Picker)(Tick *tick, const Node *node, Lanes lanes, Picks *picks);

static Lanes take_pickers(Picks *picks, const Node *child) {
    Lanes lanes = 0;
    FOR_EACH_LANE (lane, picks->made) lanes |= (Lanes)(picks->child[lane] == child) << lane;
    picks->made &= ~lanes;
    return lanes;
}

/* One pass: each child in turn replaces the pick so far with its share of the weight so far. */
static void draw(Tick *tick, const Node *node, Lanes lanes, Picks *picks) {
    double totals[LANE_COUNT];
    Cell room[LANE_COUNT];
    const Lanes *tried = node_flag(tick, node, 0);
    FOR_EACH_CHILD (child, node) {
        Lanes open = lanes & ~*tried++ & ~tick->error;
        Values weights = node->type->parts ? expr_eval(tick, child->arguments[0], open, room)
                                           : (Values){NULL, open};
        FOR_EACH_LANE (lane, weights.valid) {
            double weight = weights.cells ? weights.cells[lane].f : 1;
            if (weight <= 0) continue;
            bool is_first = !has_lane(picks->made, lane);
            totals[lane] = is_first ? weight : totals[lane] + weight;
            if (is_first || tick_draw_fraction(tick, lane) * totals[lane] < weight)
                picks->child[lane] = child;
            picks->made |= lane_bit(lane);
        }
    }
}

/* Only once the pick is running: one that fails at once disturbs nothing. */
static void interrupt_rivals(Tick *tick, const Node *node, const Picks *picks, Lanes lanes) {
    for (const Node *child = node->first; child && lanes; child = child->next) {
        Lanes beaten = 0;
        FOR_EACH_LANE (lane, lanes & running(tick, child))
            beaten |= (Lanes)(picks->child[lane] != child) << lane;
        node_interrupt(tick, child, beaten);
    }
}

/* What a chooser does with the lanes that are done with one child and want the next. */
typedef void (*Parting)(Tick *tick, const Node *node, uint32_t nth, Lanes lanes);

/* `staying` go on with their running child; the others pick one. */
ALWAYS_INLINE Outcome choose(Tick *tick, const Node *node, Lanes lanes, Lanes staying, Picker pick,
                             Parting part, bool is_sequence) {
    Outcome outcome = {0, 0};
    Picks picks;
    for (Lanes picking = lanes & ~staying; picking | staying; staying = 0) {
        picks.made = 0;
        if (picking) pick(tick, node, picking, &picks);
        if (is_sequence) outcome.success |= picking & ~picks.made;
        Lanes *tried = node_flag(tick, node, 0), onward = 0;
        uint32_t nth = 0;
        FOR_EACH_CHILD (child, node) {
            Lanes picked = take_pickers(&picks, child),
                  here = picked | (staying & running(tick, child));
            Outcome result = node_tick(tick, child, here);
            Lanes done = is_sequence ? result.success : failures(tick, here, result);
            outcome.running |= result.running;
            if (!is_sequence) outcome.success |= result.success;
            if (part && done) part(tick, node, nth, done);
            tried[nth++] |= done;
            onward |= done;
        }
        interrupt_rivals(tick, node, &picks, picking & outcome.running);
        picking = tick_spend_each(tick, onward, node->child_count, &node->site);
    }
    return outcome;
}

static Outcome random_sequence_tick(Tick *tick, const Node *node, Lanes lanes) {
    return choose(tick, node, lanes, lanes & running(tick, node), draw, NULL, true);
}

static Outcome random_selector_tick(Tick *tick, const Node *node, Lanes lanes) {
    return choose(tick, node, lanes, lanes & running(tick, node), draw, NULL, false);
}

static bool chooser_link(Building *building) {
    for (uint32_t i = 0; i < building->node->child_count; i++)
        building_add_flag(building, (Slot){"tried", LIFE_RUNNING, NULL});
    return true;
}

/* ---- utility: a cell per option says until when it is left out ---- */

enum { UTILITY_MARGIN, UTILITY_RETRY };

static void pick_best(Tick *tick, const Node *node, Lanes lanes, Picks *picks) {
    double best[LANE_COUNT];
    Cell room[LANE_COUNT], margin_room[LANE_COUNT];
    const Lanes *tried = node_flag(tick, node, 0);
    uint32_t nth = 0;
    FOR_EACH_CHILD (child, node) {
        Lanes open =
            timer_due(tick, node_cells(tick, node, nth), lanes & ~tried[nth] & ~tick->error);
        nth++;
        Values scores = expr_eval(tick, child->arguments[0], open, room);
        Lanes holding = scores.valid & running(tick, child);
        Values margins = expr_eval(tick, node->arguments[UTILITY_MARGIN], holding, margin_room);
        FOR_EACH_LANE (lane, scores.valid) {
            double score = scores.cells[lane].f;
            if (score <= 0) continue;
            if (has_lane(margins.valid, lane)) score += margins.cells[lane].f;
            /* A tie goes to the running option, and otherwise to the first. */
            if (has_lane(picks->made, lane) &&
                (has_lane(holding, lane) ? score < best[lane] : score <= best[lane]))
                continue;
            best[lane] = score;
            picks->child[lane] = child;
            picks->made |= lane_bit(lane);
        }
    }
}

static void leave_out(Tick *tick, const Node *node, uint32_t nth, Lanes lanes) {
    timer_start(tick, node->arguments[UTILITY_RETRY], node_cells(tick, node, nth), lanes);
}

static Outcome utility_tick(Tick *tick, const Node *node, Lanes lanes) {
    for (uint32_t i = 0; i < node->child_count; i++) *node_flag(tick, node, i) &= ~lanes;
    return choose(tick, node, lanes, 0, pick_best, leave_out, false);
}

static bool utility_link(Building *building) {
    for (uint32_t i = 0; i < building->node->child_count; i++)
        building_add_cell(building, (Slot){NULL, LIFE_KEPT, &time_type});
    return chooser_link(building) && building_refuse_negative(building, UTILITY_MARGIN) &&
           building_refuse_negative(building, UTILITY_RETRY);
}

const NodeType chooser_nodes[] = {
    {"random_sequence", "A sequence whose order is shuffled on entry.",
     "random_sequence { aim  shoot  patrol }", random_sequence_tick, CHILDREN_LIST,
     .link = chooser_link},
    {"random_selector", "A selector whose order is shuffled on entry.",
     "random_selector { shoot  flee }", random_selector_tick, CHILDREN_LIST, .link = chooser_link},
    {"weighted",
     "Draws one of its options by weight, and after a failure draws among the rest. An option "
     "without "
     "a weight above 0 is never drawn.",
     "weighted { option(3) { shoot }  option(1) { flee } }", random_selector_tick, CHILDREN_PARTS,
     .parts = "option", .link = chooser_link},
    {"utility(margin: float = 0, retry: float = 1)",
     "Runs the option with the best score above 0, rescored on every tick; failure if there is "
     "none. A "
     "rival must beat the running one by more than `margin`. After a failure it tries the next "
     "best, "
     "and leaves the failed one out for `retry` seconds (kept).",
     "utility(margin: 0.1) {\n  option(linear(hp, 60, 10)) { flee }\n  option(0.5) { patrol }\n}",
     utility_tick, CHILDREN_PARTS, .parts = "option", .link = utility_link},
    {"option(score: float)",
     "One choice: with its weight in `weighted`, or its score in `utility`.",
     "weighted { option(hp) { shoot }  option(20) { flee } }", node_tick_body, CHILDREN_BODY,
     .is_tidy = true, .whole = "'weighted' or 'utility'"},
    {0}};
