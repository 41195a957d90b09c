/* Gives agents their seats in blocks, and takes them away. */
#include "tree/node.h"

#include <utlist.h>

static size_t cell_bytes(const Block *block) {
    return (size_t)block->tree->cell_count * block->width * sizeof(Cell);
}

static Block *block_create(thk_world *world, const Tree *tree) {
    Blocks *blocks = &world->blocks;
    while (blocks->first_hole < blocks->count && blocks->all[blocks->first_hole])
        blocks->first_hole++;
    if (blocks->first_hole == blocks->capacity) {
        size_t from = blocks->capacity;
        blocks->capacity = blocks->capacity * 2 + 2;
        blocks->all = heap_resize(&world->heap, blocks->all, from * sizeof(Block *),
                                  blocks->capacity * sizeof(Block *));
    }
    if (blocks->first_hole == blocks->count) blocks->count++;
    Block *block = heap_zeroed(&world->heap, block_bytes(tree));
    block->tree = tree;
    block->index = blocks->first_hole;
    block->width = NARROW_LANES;
    block->cells = heap_zeroed(&world->heap, cell_bytes(block));
    blocks->all[block->index] = block;
    DL_APPEND(blocks->with_room[tree->index], block);
    return block;
}

static void block_destroy(thk_world *world, Block *block) {
    Blocks *blocks = &world->blocks;
    blocks->all[block->index] = NULL;
    if (block->index < blocks->first_hole) blocks->first_hole = block->index;
    heap_free(&world->heap, block->cells, cell_bytes(block));
    heap_free(&world->heap, block, block_bytes(block->tree));
}

/* The cells of a vec lie side by side, so its values move as one piece. */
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
    block->cells = heap_zeroed(&world->heap, cell_bytes(block));
    widen_variables(block, &narrow, &world->brain->vars);
    widen_variables(block, &narrow, &block->tree->variables);
    heap_free(&world->heap, narrow.cells, cell_bytes(&narrow));
}

static void clear_variables(thk_world *world, Block *block, unsigned lane,
                            const Variables *variables) {
    for (size_t i = 0; i < variables->count; i++) {
        const Variable *variable = variables->items[i];
        value_store(&world->heap, variable->type, block_value(block, variable, lane),
                    variable->initial);
    }
}

/* Puts the lane's vars and node memory back as they are before an agent arrives. */
static void clear_lane(thk_world *world, Block *block, unsigned lane) {
    clear_variables(world, block, lane, &world->brain->vars);
    clear_variables(world, block, lane, &block->tree->variables);
}

/* For a seat that may be left over from a block that has gone. */
static Block *block_if_any(const Blocks *blocks, Seat seat) {
    return seat / LANE_COUNT < blocks->count ? seat_block(blocks, seat) : NULL;
}

/* The seat that the slot last had keeps its block's fields side by side, if it is still free. */
static Seat choose_seat(thk_world *world, uint32_t slot, const Tree *tree) {
    Blocks *blocks = &world->blocks;
    Seat last = world->entities.seats[slot];
    Block *block = block_if_any(blocks, last);
    if (block && block->tree == tree && block->base + seat_lane(last) == slot &&
        !has_lane(block->occupied, seat_lane(last)))
        return last;
    block = blocks->with_room[tree->index];
    if (!block) block = block_create(world, tree);
    return seat_of(block, first_lane(~block->occupied));
}

static Block *take_seat(thk_world *world, uint32_t slot, const Tree *tree) {
    Seat seat = choose_seat(world, slot, tree);
    Block *block = seat_block(&world->blocks, seat);
    unsigned lane = seat_lane(seat);
    if (lane >= block->width) widen(world, block);
    if (!block->occupied) block->base = slot;
    if (slot != block->base + lane) block->strays |= lane_bit(lane);
    block->slots[lane] = slot;
    block->occupied |= lane_bit(lane);
    if (block->occupied == ~(Lanes)0) DL_DELETE(world->blocks.with_room[tree->index], block);
    clear_lane(world, block, lane);
    world->entities.seats[slot] = seat;
    world->blocks.agents += tree->root != NULL;
    world->blocks.planners += tree->achieves.count != 0;
    group_forget(world, agents_group(world->brain));
    return block;
}

static void leave_seat(thk_world *world, thk_workspace *workspace, Seat seat, bool is_silent) {
    Block *block = seat_block(&world->blocks, seat);
    const Tree *tree = block->tree;
    Lanes leaving = lane_bit(seat_lane(seat));
    if (tree->root) {
        Tick *tick = tick_enter_block(workspace, block);
        tick->is_silent = is_silent;
        node_interrupt(tick, tree->root, leaving);
        world->blocks.agents--;
        world->blocks.planners -= tree->achieves.count != 0;
        group_forget(world, agents_group(world->brain));
    }
    for (uint32_t word = 0; word < tree->word_count; word++) block->words[word] &= ~leaving;
    clear_lane(world, block, seat_lane(seat));
    if (block->occupied == ~(Lanes)0) DL_PREPEND(world->blocks.with_room[tree->index], block);
    block->occupied &= ~leaving;
    block->strays &= ~leaving;
    block->signalled &= ~leaving;
    if (block->occupied) return;
    DL_DELETE(world->blocks.with_room[tree->index], block);
    block_destroy(world, block);
}

Block *agent_block(const thk_world *world, uint32_t slot) {
    Seat seat = world->entities.seats[slot];
    Block *block = block_if_any(&world->blocks, seat);
    unsigned lane = seat_lane(seat);
    return block && has_lane(block->occupied, lane) && block->slots[lane] == slot ? block : NULL;
}

void agent_assign(thk_world *world, thk_workspace *workspace, uint32_t slot, const Tree *tree) {
    Block *old = agent_block(world, slot);
    if (old && old->tree == tree) return;
    Seat old_seat = world->entities.seats[slot];
    /* Before the vars move, since a plugin's `close` may write them. */
    if (old && old->tree->root)
        node_interrupt(tick_enter_block(workspace, old), old->tree->root,
                       lane_bit(seat_lane(old_seat)));
    Block *block = take_seat(world, slot, tree);
    /* With a new tree it thinks at once, whatever its period. */
    Cell *next_think = world->entities.columns[COLUMN_NEXT_THINK];
    if (next_think) next_think[slot].i = 0;
    if (!old) return;
    unsigned lane = seat_lane(world->entities.seats[slot]);
    for (size_t i = 0; i < world->brain->vars.count; i++) {
        const Variable *var = world->brain->vars.items[i];
        value_store(&world->heap, var->type, block_value(block, var, lane),
                    block_value(old, var, seat_lane(old_seat)));
    }
    block->signalled |= (Lanes)has_lane(old->signalled, seat_lane(old_seat)) << lane;
    leave_seat(world, workspace, old_seat, false);
}

void agent_dismiss(thk_world *world, thk_workspace *workspace, uint32_t slot) {
    if (agent_block(world, slot)) leave_seat(world, workspace, world->entities.seats[slot], true);
}

void blocks_init(thk_world *world) {
    world->blocks.with_room =
        heap_zeroed(&world->heap, world->brain->trees.count * sizeof(Block *));
}
