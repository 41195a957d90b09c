/* Creates and frees blocks, and assigns their lanes to agents. */
#include "state/blocks.h"
#include "state/reload_notes.h"
#include "state/wake.h"
#include "state/world.h"

#include <utlist.h>

Block *block_allocate(Heap *heap, const Tree *tree, uint32_t width) {
    Block *block = heap_zeroed(heap, block_bytes(tree));
    block->tree = tree;
    block->width = width;
    block->cells = heap_zeroed(heap, block_cell_bytes(tree, width));
    return block;
}

void block_free(Heap *heap, Block *block) {
    heap_free(heap, block->cells, block_cell_bytes(block->tree, block->width));
    heap_free(heap, block, block_bytes(block->tree));
}

static Block *block_create(thk_world *world, const Tree *tree) {
    Blocks *blocks = &world->blocks;
    while (blocks->first_free < blocks->count && blocks->all[blocks->first_free])
        blocks->first_free++;
    if (blocks->first_free == blocks->capacity) {
        size_t from = blocks->capacity;
        blocks->capacity = blocks->capacity * 2 + 2;
        blocks->all = heap_resize(&world->heap, blocks->all, from * sizeof(Block *),
                                  blocks->capacity * sizeof(Block *));
    }
    if (blocks->first_free == blocks->count) blocks->count++;
    Block *block = block_allocate(&world->heap, tree, NARROW_LANES);
    block->index = blocks->first_free;
    block->is_busy = true;
    blocks->all[block->index] = block;
    DL_APPEND(blocks->not_full[tree->index], block);
    return block;
}

static void block_destroy(thk_world *world, Block *block) {
    Blocks *blocks = &world->blocks;
    sleep_stop_recording(world, block->index);
    blocks->all[block->index] = NULL;
    if (block->index < blocks->first_free) blocks->first_free = block->index;
    block_free(&world->heap, block);
}

/* Copies the variables from the narrow cells to the wide cells. All lanes of one variable are
 * adjacent, so each variable takes one copy. */
static void widen_variables(Block *block, const Block *narrow, const Variables *variables) {
    for (size_t i = 0; i < variables->count; i++) {
        const Variable *variable = variables->items[i];
        memcpy(block_cells(block, variable->offset), block_cells(narrow, variable->offset),
               sizeof(Cell) * NARROW_LANES * variable->type->width);
    }
}

static void widen(thk_world *world, Block *block) {
    Block narrow = *block;
    block->width = LANE_COUNT;
    block->cells = heap_zeroed(&world->heap, block_cell_bytes(block->tree, LANE_COUNT));
    widen_variables(block, &narrow, &block->tree->vars->all);
    widen_variables(block, &narrow, &block->tree->variables);
    heap_free(&world->heap, narrow.cells, block_cell_bytes(block->tree, NARROW_LANES));
}

static void clear_variables(thk_world *world, Block *block, unsigned lane,
                            const Variables *variables) {
    for (size_t i = 0; i < variables->count; i++) {
        const Variable *variable = variables->items[i];
        value_store(&world->heap, variable->type, block_value(block, variable, lane),
                    variable->initial);
    }
}

/* Resets the lane's vars and node memory to their initial values. */
static void clear_lane(thk_world *world, Block *block, unsigned lane) {
    clear_variables(world, block, lane, &block->tree->vars->all);
    clear_variables(world, block, lane, &block->tree->variables);
}

/* Like address_block, but returns NULL if the address belongs to a block that has been freed. */
static Block *block_if_any(const Blocks *blocks, LaneAddress address) {
    return address / LANE_COUNT < blocks->count ? address_block(blocks, address) : NULL;
}

/* Prefers the lane that the slot had last, if that lane is still free. The fields of the block's
 * agents then stay adjacent in their columns. */
static LaneAddress choose_lane(thk_world *world, uint32_t slot, const Tree *tree) {
    Blocks *blocks = &world->blocks;
    LaneAddress last = world->entities.lane_addresses[slot];
    Block *block = block_if_any(blocks, last);
    if (block && block->tree == tree && block->base + address_lane(last) == slot &&
        !has_lane(block->occupied, address_lane(last)))
        return last;
    block = blocks->not_full[tree->index];
    if (!block) block = block_create(world, tree);
    return lane_address(block, first_lane(~block->occupied));
}

Block *block_add_agent(thk_world *world, uint32_t slot, const Tree *tree) {
    if (is_agent(world, slot) != (tree->root != NULL))
        group_note_membership(world, agents_group(world->brain), slot, tree->root != NULL);
    LaneAddress address = choose_lane(world, slot, tree);
    Block *block = address_block(&world->blocks, address);
    unsigned lane = address_lane(address);
    if (lane >= block->width) widen(world, block);
    if (!block->occupied) block->base = slot;
    if (slot != block->base + lane) block->noncontiguous |= lane_bit(lane);
    block->slots[lane] = slot;
    block->occupied |= lane_bit(lane);
    if (block->occupied == ~(Lanes)0) DL_DELETE(world->blocks.not_full[tree->index], block);
    clear_lane(world, block, lane);
    world->arrays.lane_addresses[slot] = address;
    wake_agent(world, address);
    world->view.agent_count += tree->root != NULL;
    world->view.planner_count += tree->planning_nodes.count != 0;
    return block;
}

void block_remove_agent(thk_world *world, LaneAddress address) {
    Block *block = address_block(&world->blocks, address);
    const Tree *tree = block->tree;
    Lanes leaving = lane_bit(address_lane(address));
    if (tree->root) {
        world->view.agent_count--;
        world->view.planner_count -= tree->planning_nodes.count != 0;
        /* An agent that changes its tree has its new lane already. */
        uint32_t slot = block->slots[address_lane(address)];
        if (world->entities.lane_addresses[slot] == address)
            group_note_membership(world, agents_group(world->brain), slot, false);
    }
    for (uint32_t word = 0; word < tree->word_count; word++) block->words[word] &= ~leaving;
    clear_lane(world, block, address_lane(address));
    notes_clear(&world->heap, block, leaving);
    wake_agent(world, address);
    if (block->occupied == ~(Lanes)0) DL_PREPEND(world->blocks.not_full[tree->index], block);
    block->occupied &= ~leaving;
    block->noncontiguous &= ~leaving;
    block->signalled &= ~leaving;
    block->unread_signals &= ~leaving;
    if (block->occupied) return;
    DL_DELETE(world->blocks.not_full[tree->index], block);
    block_destroy(world, block);
}

Block *agent_block(const thk_world *world, uint32_t slot) {
    LaneAddress address = world->entities.lane_addresses[slot];
    Block *block = block_if_any(&world->blocks, address);
    unsigned lane = address_lane(address);
    return block && has_lane(block->occupied, lane) && block->slots[lane] == slot ? block : NULL;
}

void blocks_index(thk_world *world) {
    Blocks *blocks = &world->blocks;
    blocks->not_full = heap_zeroed(&world->heap, world->brain->trees.count * sizeof(Block *));
    world->view.agent_count = world->view.planner_count = 0;
    for (uint32_t i = 0; i < blocks->count; i++) {
        Block *block = blocks->all[i];
        if (!block) continue;
        if (~block->occupied) DL_APPEND(blocks->not_full[block->tree->index], block);
        if (block->tree->root) world->view.agent_count += count_lanes(block->occupied);
        if (block->tree->planning_nodes.count)
            world->view.planner_count += count_lanes(block->occupied);
    }
}
