/* The think that recorded_think.h describes. */
#include "eval/recorded_think.h"

#include "program/action.h"
#include "state/dependencies.h"

/* ---- Comparing variables ---- */

static Cell *copy_values(const Tick *tick, const Variable *variable, Lanes lanes, Cell *copy) {
    size_t width = variable->type->width;
    const Cell *cells = tick_cells(tick, variable->offset);
    FOR_EACH_LANE (lane, lanes) {
        cells_copy(copy, &cells[lane * width], (unsigned)width);
        copy += width;
    }
    return copy;
}

/* Returns the lanes whose value differs from the copy, and moves `*copy` past the variable. An
 * object in a node's memory is compared by its address. assignment.c reports changes to a var's
 * object. */
static Lanes changed_values(const Tick *tick, const Variable *variable, Lanes lanes,
                            const Cell **copy) {
    size_t width = variable->type->width;
    const Cell *cells = tick_cells(tick, variable->offset);
    Lanes changed = 0;
    FOR_EACH_LANE (lane, lanes) {
        for (size_t i = 0; i < width; i++)
            changed |= (Lanes)(cells[lane * width + i].bits != (*copy)++->bits) << lane;
    }
    return variable->type->is_object && variable->role == ROLE_VAR ? 0 : changed;
}

/* ---- The vars that a think may write ---- */

/* A var's value is saved when the think first reaches a node that writes the var. So the vars of
 * the branches that the think does not enter cost nothing. */
typedef struct SavedVars {
    uint64_t *is_listed; /* one bit per offset */
    Lanes *lanes;        /* by offset, and set only for a listed var: the lanes that are saved */
    Cell *cells;         /* laid out as in a block of full width */
    const Variable **list;
    size_t count;
} SavedVars;

static SavedVars saved_vars_create(Arena *arena, const TreeVars *vars) {
    return (SavedVars){scratch_zeroed(arena, bit_set_bytes(vars->cell_count)),
                       TAKE_ARRAY(arena, Lanes, vars->cell_count),
                       TAKE_ARRAY(arena, Cell, (size_t)vars->cell_count * LANE_COUNT),
                       TAKE_ARRAY(arena, const Variable *, vars->all.count)};
}

/* assignment.c reports changes to objects, and a shared write goes to the outbox. */
static void save_var(const Tick *tick, const Variable *variable, Lanes lanes) {
    if (!variable->is_brain_var || variable->type->is_object) return;
    const Variable *var = tree_variable(tick->cursor.block->tree, variable);
    SavedVars *saved = tick->cursor.dependencies->saved_vars;
    if (!bit_set_has(saved->is_listed, var->offset)) {
        bit_set_put(saved->is_listed, var->offset, true);
        saved->lanes[var->offset] = 0;
        saved->list[saved->count++] = var;
    }
    size_t width = var->type->width;
    const Cell *cells = tick_cells(tick, var->offset);
    Cell *copy = &saved->cells[(size_t)var->offset * LANE_COUNT];
    FOR_EACH_LANE (lane, lanes & ~saved->lanes[var->offset])
        cells_copy(&copy[lane * width], &cells[lane * width], (unsigned)width);
    saved->lanes[var->offset] |= lanes;
}

static Lanes changed_vars(const Tick *tick, const SavedVars *saved, Lanes lanes) {
    Lanes changed = 0;
    for (size_t i = 0; i < saved->count; i++) {
        const Variable *var = saved->list[i];
        size_t width = var->type->width;
        const Cell *cells = tick_cells(tick, var->offset),
                   *copy = &saved->cells[(size_t)var->offset * LANE_COUNT];
        FOR_EACH_LANE (lane, lanes & saved->lanes[var->offset])
            changed |=
                (Lanes)!values_identical(var->type, &cells[lane * width], &copy[lane * width])
                << lane;
    }
    return changed;
}

/* ---- One node ---- */

/* A var's entities are recorded when the var is read. An action without a body keeps its entities
 * only to notice their removal, so an attacker sleeps while its target moves. */
static void depend_on_cell(const Tick *tick, const Node *node, const Variable *cell, Lanes lanes) {
    if (cell->role == ROLE_VAR) return;
    const Cell *values = tick_cells(tick, cell->offset);
    if (cell->type == &entity_type && node->type->has_ticket &&
        !((const Action *)node->data)->model)
        depend_on_existence(tick, values, lanes);
    else depend_on_entities(tick, cell->type, (Values){values, lanes});
}

static Outcome tick_node_with_cells(Tick *tick, const Node *node, Lanes lanes) {
    enum { FEW_CELLS = 64 };
    Lanes was_running = lanes & running(tick, node);
    Cell few[FEW_CELLS];
    size_t most = node->cells.count * MAX_WIDTH * count_lanes(lanes);
    Cell *copy = most <= FEW_CELLS ? few : TAKE_ARRAY(tick->temporaries, Cell, most), *end = copy;
    /* A running cell has no meaning while its node is not running. */
    for (size_t i = 0; i < node->cells.count; i++) {
        const Variable *cell = node->cells.items[i];
        end = copy_values(tick, cell, cell->lifetime == LIFE_RUNNING ? was_running : lanes, end);
    }
    Outcome outcome = node->tick(tick, node, lanes);
    const Cell *next = copy;
    for (size_t i = 0; i < node->cells.count; i++) {
        const Variable *cell = node->cells.items[i];
        Lanes meaningful = cell->lifetime == LIFE_RUNNING ? was_running : lanes;
        keep_awake(tick, changed_values(tick, cell, meaningful, &next));
        depend_on_cell(tick, node, cell, meaningful & ~tick->cursor.dependencies->awake);
    }
    return outcome;
}

/* A node that is interrupted and entered again in one think leaves its running bit as it was. So
 * an entry counts as a change by itself. */
Outcome node_tick_recorded(Tick *tick, const Node *node, Lanes lanes) {
    Lanes was_running = running(tick, node);
    for (size_t i = 0; i < node->writes.count; i++) save_var(tick, node->writes.items[i], lanes);
    Outcome outcome =
        node->cells.count ? tick_node_with_cells(tick, node, lanes) : node->tick(tick, node, lanes);
    tick->cursor.dependencies->awake |= outcome.running ^ (lanes & was_running);
    return outcome;
}

/* ---- One block ---- */

/* The state of a block and of the outbox before a think. */
typedef struct {
    Lanes *words;
    Lanes signalled;
    Outbox outbox;
} Snapshot;

static Snapshot take_snapshot(Tick *tick) {
    const Block *block = tick->cursor.block;
    size_t word_count = block->tree->word_count;
    Snapshot snapshot = {TAKE_ARRAY(tick->temporaries, Lanes, word_count), block->signalled,
                         *tick->outbox};
    memcpy(snapshot.words, block->words, word_count * sizeof(Lanes));
    return snapshot;
}

static Lanes changed_lanes(const Tick *tick, const Snapshot *before) {
    const Block *block = tick->cursor.block;
    Lanes changed = before->signalled ^ block->signalled;
    for (size_t i = 0; i < block->tree->word_count; i++)
        changed |= before->words[i] ^ block->words[i];
    return changed;
}

static Lanes sending_lanes(const Tick *tick, const Outbox *before) {
    Lanes lanes = tick->output.starts.lanes | tick->errors.lanes;
    const IdRecords *old[] = OUTBOX_PARTS(before), *now[] = OUTBOX_PARTS(tick->outbox);
    for (size_t part = 0; part < COUNT_OF(old); part++) {
        for (size_t i = old[part]->count; i < now[part]->count; i++) {
            uint32_t slot = entity_find(tick->entities, now[part]->items[i].id);
            lanes |= lane_bit(address_lane(tick->entities->lane_addresses[slot]));
        }
    }
    return lanes;
}

/* The fuel for a few functions depends on things that their results do not depend on, such as how
 * many members a tag has. That could matter only to an agent that is close to running out. */
static Lanes low_on_fuel(const Tick *tick) {
    Lanes lanes = 0;
    FOR_EACH_LANE (lane, tick->fuel.has_spent)
        lanes |= (Lanes)(tick->fuel.left[lane] < FUEL_PER_THINK / 2) << lane;
    return lanes;
}

/* `thinking` has the lanes whose old topics no longer count. */
static void store_topics(const Topics *read, Lanes thinking, Topics *stored, Sleepers *sleepers) {
    Lanes readers[MOST_TOPICS] = {0};
    size_t old_count = stored->count;
    for (size_t i = 0; i < read->count; i++) {
        Lanes lanes = read->items[i].lanes & sleepers->lanes;
        size_t at = 0;
        while (at < old_count && stored->items[at].topic != read->items[i].topic) at++;
        if (at < old_count && stored->items[at].lanes) readers[at] = lanes;
        else if (lanes) sleepers->has_new_topics = true;
    }
    for (size_t i = 0; i < old_count; i++)
        stored->items[i].lanes = (stored->items[i].lanes & ~thinking) | readers[i];
    for (size_t i = 0; sleepers->has_new_topics && i < read->count; i++) {
        Lanes lanes = read->items[i].lanes & sleepers->lanes;
        if (lanes && !topics_add(stored, read->items[i].topic, lanes)) sleepers->lanes &= ~lanes;
    }
}

static void store_places(Tick *tick, const Dependencies *read, unsigned lane, PlaceKind kind,
                         BlockSleep *details, Sleepers *sleepers) {
    const Place *places = dependencies_places(read, lane), *end = places + read->place_counts[lane];
    uint32_t count = 0;
    uint64_t hash = 0;
    for (const Place *place = places; place < end; place++) {
        if (place_kind(place) != kind) continue;
        hash = place_hash(hash, place);
        count++;
    }
    if (!count) return;
    details->has_places[kind] |= lane_bit(lane);
    if (hash == details->places[lane][kind].hash) return;
    details->places[lane][kind].hash = hash;
    NewPlaces *list = scratch_take(tick->results, sizeof *list + count * sizeof(Place));
    *list = (NewPlaces){sleepers->places, lane};
    for (const Place *place = places; place < end; place++) {
        if (place_kind(place) == kind) list->places[list->count++] = *place;
    }
    sleepers->places = list;
}

Sleepers tree_tick_recorded(Tick *tick, Lanes lanes, BlockSleep *details) {
    const Tree *tree = tick->cursor.block->tree;
    SavedVars saved = saved_vars_create(tick->temporaries, tree->vars);
    Dependencies read;
    read.saved_vars = &saved;
    Snapshot before = take_snapshot(tick);
    dependencies_begin(tick, &read);
    tick->cursor.is_indirect = true;
    /* Any expression may draw a random number, which counts up this var. */
    save_var(tick, tick->world->brain->vars.items[CELL_DRAWS], lanes);
    tree_tick(tick, tree, lanes);
    tick->cursor.dependencies = NULL;

    Sleepers sleepers = {lanes & ~(read.awake | low_on_fuel(tick)), NEVER,
                         .many_place_reads = read.many_place_reads};
    if (sleepers.lanes)
        sleepers.lanes &= ~(sending_lanes(tick, &before.outbox) | changed_lanes(tick, &before) |
                            changed_vars(tick, &saved, sleepers.lanes));
    if (sleepers.lanes) store_topics(&read.topics, lanes, &details->topics, &sleepers);
    FOR_EACH_LANE (lane, sleepers.lanes) {
        Time deadline = has_lane(read.has_deadline, lane) ? read.deadlines[lane] : NEVER;
        details->deadlines[lane] = deadline;
        if (deadline < sleepers.earliest) sleepers.earliest = deadline;
    }
    for (PlaceKind kind = 0; kind < PLACE_KINDS; kind++) {
        details->has_places[kind] &= ~lanes;
        FOR_EACH_LANE (lane, sleepers.lanes & read.has_places)
            store_places(tick, &read, lane, kind, details, &sleepers);
    }
    dependencies_free(tick, &read);
    return sleepers;
}
