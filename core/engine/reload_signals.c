/* Counts the waiting signals that a reload would drop or change, for its report. */
#include "engine/reload.h"

void reload_check_signals(const BrainEdit *edit, const Tick *tick, Converter *converter) {
    const Block *block = tick->cursor.block;
    for (size_t i = 0; !edit->has_same_signals && i < edit->from->signals.count; i++) {
        const Signal *signal = edit->from->signals.items[i];
        FOR_EACH_LANE (lane,
                       signal->keep ? block->occupied : block->signalled | block->unread_signals) {
            const Cell *lists[MAX_WRITTEN_PARAMETERS];
            for (size_t k = 0; k < signal->parameter_count; k++)
                lists[k] = block_read(block, tick->entities, signal->lists[k], lane);
            edit_count_lost_signals(edit, signal, lists,
                                    block_read(block, tick->entities, signal->count, lane)->bits,
                                    converter);
        }
    }
}
