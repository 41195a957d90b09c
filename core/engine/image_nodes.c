/* Saves and restores one tree's running bits, node memory and tickets. */
#include "engine/image.h"
#include "eval/action_state.h"
#include "eval/pins.h"
#include "program/tree_shape.h"
#include "state/written.h"

/* The index of the node's nth bookkeeping word, or 0 if the node lacks it. Words that are always
 * clear between ticks are not counted. */
static uint32_t extra_word(const Node *node, size_t nth) {
    if (nth == 0) return node->visit_word ? node->visit_word + 1 : 0;
    if (nth == 1) return node->reset_word;
    return node->pin_word ? node->pin_word + PIN_ENDED + (uint32_t)nth - 2 : 0;
}

enum { EXTRA_WORDS = 2 + PIN_WORDS - PIN_ENDED };

/* Agents that are consecutive in order of id, and are in adjacent lanes of one block. Saving
 * handles all bits of a span at once. */
typedef struct {
    const Block *block;
    Lanes lanes;
    size_t first; /* the index of its first agent among those of the tree */
} Span;

typedef VECTOR(Span) Spans;

static Spans find_spans(Arena *arena, const AgentLane *agents, size_t count) {
    Spans spans = {0};
    for (size_t i = 0; i < count; i++) {
        if (!i || agents[i].block != agents[i - 1].block ||
            agents[i].lane != agents[i - 1].lane + 1)
            PUSH_IN(arena, spans, (Span){agents[i].block, 0, i});
        spans.items[spans.count - 1].lanes |= lane_bit(agents[i].lane);
    }
    return spans;
}

/* Saves one bit per agent as run lengths, starting with a run of clear bits. For example, the bits
 * 1, 1, 0, 0, 0 become 0, 2, 3. */
static void save_word(StreamWriter *writer, uint32_t word, Spans spans, size_t count) {
    size_t run_start = 0;
    Lanes previous_bit = 0;
    for (const Span *span = spans.items; span < spans.items + spans.count; span++) {
        unsigned shift = first_lane(span->lanes);
        Lanes mask = span->lanes >> shift, bits = span->block->words[word] >> shift & mask;
        FOR_EACH_LANE (change, (bits ^ (bits << 1 | previous_bit)) & mask) {
            write_number(writer, span->first + change - run_start);
            run_start = span->first + change;
        }
        /* The last agent's bit is the highest one of the mask. */
        previous_bit = bits > mask >> 1;
    }
    write_number(writer, count - run_start);
}

static void restore_word(StreamReader *reader, uint32_t word, const AgentLane *agents,
                         size_t count) {
    for (size_t done = 0, value = 0; done < count && !reader->problem; value = !value) {
        size_t end = done + read_below(reader, count - done + 1);
        for (; value && done < end; done++)
            agents[done].block->words[word] |= lane_bit(agents[done].lane);
        done = end;
    }
}

static Lanes open_tickets(const Block *block, const Node *node) {
    if (!node->type->has_ticket) return 0;
    return block->words[node->word] & ~block->words[node->word + 1 + ACTION_ANSWERED];
}

/* The lanes whose value of the cell is in the image. */
static Lanes meaningful_lanes(const Block *block, const Node *node, const Variable *cell) {
    return cell->lifetime == LIFE_RUNNING ? block->words[node->word] : ~(Lanes)0;
}

static void save_node(StreamWriter *writer, const Node *node, Spans spans, size_t count) {
    const Span *end = spans.items + spans.count;
    for (uint32_t i = 0; i <= node->flags.count; i++)
        save_word(writer, node->word + i, spans, count);
    for (size_t i = 0; i < EXTRA_WORDS; i++) {
        if (extra_word(node, i)) save_word(writer, extra_word(node, i), spans, count);
    }
    for (size_t i = 0; i < node->cells.count; i++) {
        const Variable *cell = node->cells.items[i];
        for (const Span *span = spans.items; span < end; span++) {
            FOR_EACH_LANE (lane, span->lanes & meaningful_lanes(span->block, node, cell))
                write_value(writer, cell->type, block_value(span->block, cell, lane));
        }
        if (cell->role == ROLE_VAR)
            save_word(writer, spans.items->block->tree->written_word + cell->written_index, spans,
                      count);
    }
    for (const Span *span = spans.items; node->type->has_ticket && span < end; span++) {
        FOR_EACH_LANE (lane, span->lanes & open_tickets(span->block, node))
            write_number(writer, block_cells(span->block, node->ticket_cell)[lane].bits);
    }
}

/* Each note is 1 plus the agent's index, the node's index and the kind. A 0 ends them. */
static void save_notes(StreamWriter *writer, const Tree *tree, const AgentLane *agents,
                       size_t count) {
    for (size_t i = 0; i < count; i++) {
        const ReloadNotes *notes = agents[i].block->reload_notes;
        for (size_t k = 0; notes && k < notes->all.count; k++) {
            if (!has_lane(notes->all.items[k].lanes, agents[i].lane)) continue;
            write_number(writer, 1 + i);
            write_number(writer, notes->all.items[k].node - tree->root->id);
            write_number(writer, notes->all.items[k].kind);
        }
    }
    write_number(writer, 0);
}

static void restore_notes(StreamReader *reader, thk_world *world, const Tree *tree,
                          const AgentLane *agents, size_t count) {
    for (size_t number = 0; reader->format > 1 && (number = read_below(reader, count + 1));) {
        ReloadNote note = {tree->root->id + (uint32_t)read_below(reader, tree_node_count(tree))};
        note.kind = (NoteKind)read_below(reader, NOTE_KIND_COUNT);
        note.lanes = lane_bit(agents[number - 1].lane);
        notes_add(&world->heap, agents[number - 1].block, note);
    }
}

void node_memory_save(StreamWriter *writer, thk_workspace *workspace, const Tree *tree,
                      const AgentLane *agents, size_t count) {
    Spans spans = find_spans(&workspace->temporaries, agents, count);
    for (uint32_t id = tree->root->id; id <= tree->root->last_id; id++)
        save_node(writer, workspace->world->brain->nodes.items[id], spans, count);
    save_notes(writer, tree, agents, count);
}

static void restore_ticket(StreamReader *reader, thk_world *world, const Node *node,
                           AgentLane agent) {
    uint64_t ticket = read_below(reader, world->tickets.next);
    if (!ticket) read_fail(reader, "tickets count from 1");
    block_cells(agent.block, node->ticket_cell)[agent.lane].bits = ticket;
}

static void restore_node(StreamReader *reader, thk_world *world, const Node *node,
                         const AgentLane *agents, size_t count) {
    for (uint32_t i = 0; i <= node->flags.count; i++) {
        if (!i || node->flags.items[i - 1].first_format <= reader->format)
            restore_word(reader, node->word + i, agents, count);
    }
    for (size_t i = 0; i < EXTRA_WORDS; i++) {
        if (extra_word(node, i)) restore_word(reader, extra_word(node, i), agents, count);
    }
    for (size_t i = 0; i < node->cells.count; i++) {
        const Variable *cell = node->cells.items[i];
        for (const AgentLane *agent = agents; agent < agents + count && !reader->problem; agent++) {
            Cell value[MAX_WIDTH] = {0};
            if (!has_lane(meaningful_lanes(agent->block, node, cell), agent->lane)) continue;
            read_value(reader, cell->type, value);
            if (type_is_number(cell->type) && !variable_in_range(cell, *value))
                read_fail(reader, "the private var '%s' is outside its range", cell->name);
            value_store(&world->heap, cell->type, block_value(agent->block, cell, agent->lane),
                        value);
        }
        if (cell->role == ROLE_VAR && reader->format > 1)
            restore_word(reader, agents->block->tree->written_word + cell->written_index, agents,
                         count);
    }
    for (const AgentLane *agent = agents; node->type->has_ticket && agent < agents + count;
         agent++) {
        if (has_lane(open_tickets(agent->block, node), agent->lane))
            restore_ticket(reader, world, node, *agent);
    }
}

/* Whether the restored memory is a state that the engine can produce. Nodes trust their memory, but
 * an image may be damaged. */
static bool is_sound(const Tick *tick, const Node *node, Lanes allowed) {
    Lanes bits = running(tick, node), taken = 0;
    if (node->type->ticks_children_late) allowed = 0;
    if ((bits & ~allowed) || !pins_are_sound(tick, node)) return false;
    for (size_t i = 0; i < node->flags.count; i++) {
        Slot flag = node->flags.items[i];
        Lanes may_be_set = flag.lasts_with_parent ? running(tick, node->parent) : bits;
        if (flag.lifetime == LIFE_RUNNING && (*node_flag(tick, node, i) & ~may_be_set))
            return false;
    }
    FOR_EACH_LANE (lane, node->type->is_sound ? tick->cursor.block->occupied : 0) {
        if (!node->type->is_sound(tick, node, lane)) return false;
    }
    FOR_EACH_CHILD (child, node) {
        if (!is_sound(tick, child, bits & ~taken)) return false;
        if (!node->type->is_concurrent) taken |= running(tick, child);
    }
    return true;
}

void node_memory_restore(StreamReader *reader, thk_workspace *workspace, const Tree *tree,
                         const AgentLane *agents, size_t count) {
    thk_world *world = workspace->world;
    for (uint32_t id = tree->root->id; id <= tree->root->last_id && !reader->problem; id++)
        restore_node(reader, world, world->brain->nodes.items[id], agents, count);
    restore_notes(reader, world, tree, agents, count);
    for (size_t i = 0; i < count && !reader->problem; i++) {
        if ((!i || agents[i].block != agents[i - 1].block) &&
            !is_sound(tick_enter_block(workspace, agents[i].block), tree->root,
                      agents[i].block->occupied))
            read_fail(reader, "the memory of the tree '%s' contradicts itself", tree->name);
    }
}

/* Counts each of the block's open tickets in `ages`. If `ages` is NULL, reopens each instead. */
static void visit_open_tickets(StreamReader *reader, thk_world *world, const Block *block,
                               TicketAges *ages) {
    const Node *root = block->tree->root;
    if (!root) return;
    for (uint32_t id = root->id; id <= root->last_id; id++) {
        const Node *node = world->brain->nodes.items[id];
        FOR_EACH_LANE (lane, open_tickets(block, node)) {
            uint64_t ticket = block_cells(block, node->ticket_cell)[lane].bits;
            NodeInstance owner = node_instance(id, lane_address(block, lane));
            if (ages) tickets_count_age(&world->tickets, ticket, ages);
            else if (!tickets_reopen(&world->tickets, &world->heap, ticket, owner))
                read_fail(reader, "a ticket is open twice");
        }
    }
}

void open_tickets_restore(StreamReader *reader, thk_world *world) {
    TicketAges ages = {0};
    for (uint32_t i = 0; i < world->blocks.count; i++)
        visit_open_tickets(reader, world, world->blocks.all[i], &ages);
    tickets_size_ring(&world->tickets, &world->heap, &ages);
    for (uint32_t i = 0; i < world->blocks.count; i++)
        visit_open_tickets(reader, world, world->blocks.all[i], NULL);
}
