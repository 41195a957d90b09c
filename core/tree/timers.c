/* The nodes that count game time. */
#include "lang/building.h"
#include "tree/library.h"
#include "tree/timer.h"

enum { TIMER_DURATION, TIMER_HOLD };

/* Starts the timer for those who enter. Gives success where it is due, and running where not. */
static Outcome count_down(Tick *tick, const Node *node, Lanes lanes) {
    Cell *deadlines = node_cells(tick, node, 0);
    Lanes timing = lanes & running(tick, node);
    timing |= timer_start(tick, node->arguments[TIMER_DURATION], deadlines, lanes & ~timing);
    Lanes due = timer_due(tick, deadlines, timing);
    return (Outcome){due, timing & ~due};
}

/* The same, but with `hold` it stays due. */
static Outcome count_down_and_hold(Tick *tick, const Node *node, Lanes lanes) {
    if (!node->flags.count) return count_down(tick, node, lanes);
    Lanes *held = node_flag(tick, node, 0);
    Outcome timer = count_down(tick, node, lanes & ~*held);
    *held |= timer.success;
    return (Outcome){lanes & *held, timer.running};
}

static bool prepare_hold(Building *building) {
    if (constant_argument(building->node, TIMER_HOLD).i)
        building_add_flag(building, (Slot){"held", LIFE_RESUME, NULL});
    return true;
}

const NodeType timer_nodes[] = {
    {"wait(duration: float, const hold: bool = false)",
     "Running until the duration has passed since entry, then success. With `hold` it then stays "
     "successful (RoR).",
     "wait(1.5s)", count_down_and_hold, .cells = {{"until", LIFE_RUNNING, &time_type}},
     .prepare = prepare_hold},
    {0}};
