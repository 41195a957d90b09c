/* Gives agents their trees and removes entities, after interrupting what they were doing. */
#include "engine/agents.h"
#include "engine/think_periods.h"
#include "eval/life_cycle.h"
#include "state/claims.h"
#include "state/vars.h"
#include "state/wake.h"

static void leave_block(thk_world *world, thk_workspace *workspace, LaneAddress address,
                        bool is_silent) {
    Block *block = address_block(&world->blocks, address);
    if (block->tree->root) {
        Tick *tick = tick_enter_block(workspace, block);
        tick->output.is_silent = is_silent;
        size_t earlier_starts = tick->outbox->starts.count;
        node_interrupt(tick, block->tree->root, lane_bit(address_lane(address)));
        /* The game gets no event for an agent that it has removed. */
        if (is_silent) tick->outbox->starts.count = earlier_starts;
    }
    block_remove_agent(world, address);
}

void agent_assign(thk_world *world, thk_workspace *workspace, uint32_t slot, const Tree *tree) {
    Block *old = agent_block(world, slot);
    if (old && old->tree == tree) return;
    LaneAddress old_address = world->entities.lane_addresses[slot];
    /* Interrupt the old tree before the vars move, because a plugin's `close` may write them. */
    if (old && old->tree->root)
        node_interrupt(tick_enter_block(workspace, old), old->tree->root,
                       lane_bit(address_lane(old_address)));
    block_add_agent(world, slot, tree);
    agent_think_next_tick(world, slot);
    if (!old) return;
    vars_follow_agent(world, slot, old_address);
    leave_block(world, workspace, old_address, false);
}

void agent_remove_silently(thk_world *world, thk_workspace *workspace, uint32_t slot) {
    if (agent_block(world, slot))
        leave_block(world, workspace, world->entities.lane_addresses[slot], true);
}

void entity_remove(thk_world *world, thk_workspace *workspace, uint32_t slot) {
    if (workspace->records_removed_ids)
        PUSH_ON(&workspace->buffers, workspace->removed_ids, (IdRecord){world->entities.ids[slot]});
    wake_for_removal(world, slot);
    agent_remove_silently(world, workspace, slot);
    claims_note_removal(world, slot);
    queues_note_removal(world, slot);
    entity_destroy(world, slot);
}
