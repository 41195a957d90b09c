/* Times and drops the signals that kept_signals.h describes. */
#include "state/kept_signals.h"

#include "state/dependencies.h"
#include "value/collection.h"

static void drop_items(Tick *tick, const Variable *list, unsigned lane, size_t count) {
    Cell *stored = &tick_variable_cells(tick, list)[lane];
    if (count >= object_count(stored->object)) {
        value_store(tick->shared.heap, list->type, stored, list->initial);
        return;
    }
    EntryEdits edits = {0};
    for (size_t i = 0; i < count; i++) PUSH_IN(tick->temporaries, edits, (EntryEdit){i});
    collection_edit(tick->shared.heap, list->type, stored, &edits);
}

static void drop_oldest(Tick *tick, const Signal *signal, unsigned lane, size_t count) {
    if (!count) return;
    for (size_t i = 0; i < signal->parameter_count; i++)
        drop_items(tick, signal->lists[i], lane, count);
    drop_items(tick, signal->since, lane, count);
    tick_variable_cells(tick, signal->count)[lane].bits -= count;
    tick_variable_cells(tick, signal->dropped)[lane].bits += count;
}

static void drop_handled(Tick *tick, const Signal *signal, Lanes lanes) {
    const Cell *counts = tick_variable_cells(tick, signal->count),
               *handled = tick_variable_cells(tick, signal->handled);
    FOR_EACH_LANE (lane, lanes) {
        int64_t done = (int64_t)(handled[lane].bits - kept_signals_first(tick, signal, lane));
        if (done > 0)
            drop_oldest(tick, signal, lane,
                        (size_t)(done < counts[lane].i ? done : counts[lane].i));
    }
}

/* Sets `deadline` to when the oldest signal that is left must go. Returns whether any is left. */
static bool update_times(Tick *tick, const Signal *signal, unsigned lane, Cell *deadline) {
    Cell *since = &tick_variable_cells(tick, signal->since)[lane];
    size_t over = 0;
    while (over < object_count(since->object) &&
           since->object->cells[over].i <= tick->now - signal->keep)
        over++;
    drop_oldest(tick, signal, lane, over);
    uint64_t count = tick_variable_cells(tick, signal->count)[lane].bits;
    for (size_t timed = object_count(since->object); timed < count; timed++)
        list_append(tick->shared.heap, signal->since->type, since, (Cell[MAX_WIDTH]){{tick->now}});
    if (count) deadline->i = since->object->cells->i + signal->keep;
    return count != 0;
}

void kept_signals_begin_think(Tick *tick, Lanes lanes, Lanes pinned) {
    Block *block = tick->cursor.block;
    for (size_t i = 0; i < block->tree->kept_signals.count; i++) {
        const Signal *signal = block->tree->kept_signals.items[i];
        const Cell *counts = tick_variable_cells(tick, signal->count);
        Cell deadlines[LANE_COUNT];
        Lanes waiting = 0, timed = 0;
        FOR_EACH_LANE (lane, lanes) add_lane_if(&waiting, lane, counts[lane].i != 0);
        drop_handled(tick, signal, waiting);
        FOR_EACH_LANE (lane, waiting & ~pinned)
            add_lane_if(&timed, lane, update_times(tick, signal, lane, &deadlines[lane]));
        depend_on_deadlines(tick, deadlines, timed);
        block->signalled |= waiting;
    }
}

void kept_signals_end_think(Tick *tick, Lanes lanes) {
    const Block *block = tick->cursor.block;
    for (size_t i = 0; i < block->tree->kept_signals.count; i++)
        drop_handled(tick, block->tree->kept_signals.items[i], lanes & block->signalled);
}
