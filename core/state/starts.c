/* Turns batches of starts into a list per agent, and moves the lists to the outbox. */
#include "state/starts.h"

void starts_flush_batches(Starts *starts, Arena *arena) {
    const StartBatch *batch = starts->batches, *end = batch + starts->batch_count;
    Lanes listed = starts->listed;
    for (Lanes rest = batch->lanes; batch < end;) {
        unsigned lane = first_lane(rest);
        Start *start =
            scratch_take(arena, sizeof(Start) + batch->argument_count * sizeof(thk_value));
        *start = (Start){NULL, batch->tickets ? &batch->tickets[lane] : NULL,
                         batch->instance + lane, batch->action, batch->argument_count};
        *(has_lane(listed, lane) ? &starts->last[lane]->next : &starts->first[lane]) = start;
        starts->last[lane] = start;
        listed |= lane_bit(lane);

        /* Moves to the next lane or the next batch, without a branch. */
        rest &= rest - 1;
        bool is_spent = !rest;
        rest |= batch[1].lanes & -(Lanes)is_spent;
        batch += is_spent;
    }
    starts->listed = listed;
    starts->batch_count = 0;
}

Start *starts_find(Starts *starts, Arena *arena, uint32_t node, unsigned lane) {
    starts_flush_batches(starts, arena);
    Start *found = NULL;
    if (!has_lane(starts->listed, lane)) return NULL;
    for (Start *start = starts->first[lane]; start; start = start->next)
        found = instance_node(start->instance) == node ? start : found;
    return found;
}

void starts_withdraw(Starts *starts, const Start *start, unsigned lane) {
    Start **link = &starts->first[lane], *before = NULL;
    for (; *link != start; link = &before->next) before = *link;
    *link = start->next;
    if (!start->next) starts->last[lane] = before;
    if (!starts->first[lane]) starts->listed &= ~lane_bit(lane);
}

void starts_move_to_outbox(Starts *starts, Arena *arena, const uint64_t *ids, const uint32_t *slots,
                           Heap *heap, IdRecords *records) {
    starts_flush_batches(starts, arena);
    FOR_EACH_LANE (lane, starts->listed) {
        Start *start = starts->first[lane];
        do PUSH_ON(heap, *records, (IdRecord){ids[slots[lane]], .data = start});
        while ((start = start->next));
    }
}
