/* The ticks of the nodes in ../counters.c, for single blocks and for wide blocks. */
#ifndef THICKET_LIBRARY_NODES_TICKS_COUNTERS_H
#define THICKET_LIBRARY_NODES_TICKS_COUNTERS_H

#include "eval/life_cycle.h"

enum { ONCE_DONE, ONCE_SUCCEEDED };

static Outcome once_tick(Tick *tick, const Node *node, Lanes lanes) {
    Lanes *flags = node_flag(tick, node, 0), trying = lanes & ~flags[ONCE_DONE];
    Outcome child = node_tick(tick, node->first, trying);
    flags[ONCE_DONE] |= trying & ~(child.running | tick->errors.lanes);
    flags[ONCE_SUCCEEDED] |= child.success;
    return (Outcome){lanes & flags[ONCE_SUCCEEDED], child.running};
}

/* A round ends in a success for `repeat`, and in a failure for `retry`. */
ALWAYS_INLINE Outcome rounds_tick(Tick *tick, const Node *node, Lanes lanes, bool is_repeat) {
    const Expr *bound = node->arguments[0];
    Cell room[LANE_COUNT];
    Cells left = node_cells(tick, node, 0);
    Lanes playing = bound ? lanes & running(tick, node) : lanes, finished = NO_LANES;
    Values counts =
        bound ? expr_eval(tick, bound, lanes & ~playing, room) : (Values){cells_in(room), NO_LANES};
    FOR_EACH_LANE (lane, counts.valid) {
        CELL_AT(left, lane) = CELL_AT(counts.cells, lane);
        add_lane_if(&finished, lane, CELL_AT(left, lane).i <= 0);
    }
    playing |= counts.valid & ~finished;
    Outcome child = node_tick(tick, node->first, playing);
    Lanes between = is_repeat ? child.success : failures(tick, playing, child);
    FOR_EACH_LANE (lane, bound ? between : NO_LANES)
        add_lane_if(&finished, lane, --CELL_AT(left, lane).i <= 0);
    return (Outcome){is_repeat ? finished : child.success, child.running | (between & ~finished)};
}

static Outcome repeat_tick(Tick *tick, const Node *node, Lanes lanes) {
    return rounds_tick(tick, node, lanes, true);
}

static Outcome retry_tick(Tick *tick, const Node *node, Lanes lanes) {
    return rounds_tick(tick, node, lanes, false);
}

static Outcome limit_tick(Tick *tick, const Node *node, Lanes lanes) {
    Cell room[LANE_COUNT];
    Cells used = node_cells(tick, node, 0);
    Lanes open = lanes & running(tick, node);
    Values limits = expr_eval(tick, node->arguments[0], lanes & ~open, room);
    FOR_EACH_LANE (lane, limits.valid)
        add_lane_if(&open, lane, CELL_AT(used, lane).i < CELL_AT(limits.cells, lane).i);
    Outcome child = node_tick(tick, node->first, open);
    FOR_EACH_LANE (lane, open & ~(child.running | tick->errors.lanes)) CELL_AT(used, lane).i++;
    return child;
}

WIDE_TOO(once_tick);
WIDE_TOO(repeat_tick);
WIDE_TOO(retry_tick);
WIDE_TOO(limit_tick);

#endif
