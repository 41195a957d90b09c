/* `exclusive`. The line for a key is not stored in one place. Each node in the line has the key and
 * a number in its own memory, and the lowest number goes first. So a node leaves the line simply by
 * ending.
 *
 * A waiter may stand earlier in the tree than the holder. It has then been ticked already when the
 * holder ends, so its body starts after the root's tick. If that body ends at once, the node keeps
 * the status for its parent until the next think. */
#include "compiler/node_builder.h"
#include "eval/assignment.h"
#include "eval/pending_ends.h"
#include "library/nodes/keys.h"
#include "library/nodes/tables.h"
#include "reload/tree_edit.h"

enum { FLAG_WAITING, FLAG_HOLDING, FLAG_SUCCEEDED, FLAG_HAS_ERROR };
enum { CELL_KEY, CELL_NUMBER, CELL_ERROR };

static Lanes in_line(const Tick *tick, const Node *node) {
    return *node_flag(tick, node, FLAG_WAITING) | *node_flag(tick, node, FLAG_HOLDING);
}

static bool have_same_key(const Tick *tick, const Node *a, const Node *b, unsigned lane) {
    const Type *type = a->arguments[0]->type;
    return a->type == b->type && type == b->arguments[0]->type &&
           values_equal(tick->entities, type, &node_cells(tick, a, CELL_KEY)[lane],
                        &node_cells(tick, b, CELL_KEY)[lane]);
}

/* The nearest node above that holds the same key, or NULL. The nodes inside it have a line of their
 * own, so that none of them waits for it. */
static const Node *holder_above(const Tick *tick, const Node *node, unsigned lane) {
    const Node *above = node->parent;
    while (above && !have_same_key(tick, node, above, lane)) above = above->parent;
    return above;
}

/* A reload that removes a holder joins the line inside it with the line around it. So a holder may
 * not have the lowest number, and two numbers may be equal. */
static bool goes_before(const Tick *tick, const Node *other, const Node *waiter, unsigned lane) {
    if (has_lane(*node_flag(tick, other, FLAG_HOLDING), lane)) return true;
    uint64_t number = node_cells(tick, other, CELL_NUMBER)[lane].bits,
             own = node_cells(tick, waiter, CELL_NUMBER)[lane].bits;
    return number != own ? number < own : other->id < waiter->id;
}

/* Returns the lanes in which another node is before this one in the line. The lanes of `joining`
 * get a number behind all others. */
static Lanes find_blocked(Tick *tick, const Node *node, Lanes lanes, Lanes joining) {
    const Tree *tree = tick->cursor.block->tree;
    Cell *numbers = node_cells(tick, node, CELL_NUMBER);
    FOR_EACH_LANE (lane, joining) numbers[lane].i = 0;
    Lanes blocked = lanes & ~tick_spend_each(tick, lanes, tree->late_nodes.count, &node->site);
    for (size_t i = 0; (lanes & ~tick->errors.lanes) && i < tree->late_nodes.count; i++) {
        const Node *other = tree->late_nodes.items[i];
        if (other == node || other->type != node->type) continue;
        FOR_EACH_LANE (lane, lanes & in_line(tick, other)) {
            if (!have_same_key(tick, node, other, lane) ||
                holder_above(tick, node, lane) != holder_above(tick, other, lane))
                continue;
            uint64_t number = node_cells(tick, other, CELL_NUMBER)[lane].bits;
            if (has_lane(joining, lane) && numbers[lane].bits <= number)
                numbers[lane].bits = number + 1;
            add_lane_if(&blocked, lane, goes_before(tick, other, node, lane));
        }
    }
    return blocked;
}

/* Returns the lanes that were waiting, and now hold the key. */
static Lanes take_turn(Tick *tick, const Node *node, Lanes lanes, Lanes joining) {
    Lanes *flags = node_flag(tick, node, 0), waiting = lanes & flags[FLAG_WAITING];
    Lanes starting = waiting ? waiting & ~find_blocked(tick, node, waiting, joining) : 0;
    flags[FLAG_WAITING] &= ~starting;
    flags[FLAG_HOLDING] |= starting;
    return starting;
}

static const char *kept_error(const Tick *tick, const Node *node, unsigned lane) {
    const Object *message = node_cells(tick, node, CELL_ERROR)[lane].object;
    return scratch_text(tick->temporaries, string_bytes(message), object_count(message));
}

static Outcome exclusive_tick(Tick *tick, const Node *node, Lanes lanes) {
    Lanes *flags = node_flag(tick, node, 0);
    Cell buffer[LANE_COUNT];
    Values keys = key_eval(tick, node->arguments[0], entering(tick, node, lanes), buffer);
    Lanes joining = block_store(tick, node->cells.items[CELL_KEY], keys, &node->site);
    flags[FLAG_WAITING] |= joining;
    take_turn(tick, node, lanes, joining);
    FOR_EACH_LANE (lane, lanes & flags[FLAG_HAS_ERROR])
        tick_fail(tick, lane_bit(lane), &node->site, kept_error(tick, node, lane));
    Outcome body = node_tick(tick, node->first, lanes & flags[FLAG_HOLDING]);
    return (Outcome){body.success | (lanes & flags[FLAG_SUCCEEDED]),
                     body.running | (lanes & flags[FLAG_WAITING])};
}

/* The error must pass up through the node's parents, and those have been ticked already. */
static void keep_errors(Tick *tick, const Node *node, Lanes lanes) {
    FOR_EACH_LANE (lane, lanes) {
        Fault fault = tick->errors.faults[lane];
        const char *message =
            scratch_format(tick->temporaries, "on line %u: %s", fault.site->line, fault.message);
        Cell text[MAX_WIDTH] = {
            {.object = string_temporary(tick->temporaries, message, strlen(message))}};
        value_store(tick->shared.heap, &string_type, &node_cells(tick, node, CELL_ERROR)[lane],
                    text);
    }
    *node_flag(tick, node, FLAG_HAS_ERROR) |= lanes;
    tick->errors.lanes &= ~lanes;
}

static Lanes start_late(Tick *tick, const Node *node, Lanes lanes) {
    Lanes *flags = node_flag(tick, node, 0);
    lanes &= flags[FLAG_WAITING] & ~tick->errors.lanes;
    Lanes starting = take_turn(tick, node, lanes, 0);
    Outcome body = node_tick(tick, node->first, starting);
    Lanes failing = lanes & tick->errors.lanes;
    flags[FLAG_WAITING] &= ~failing;
    flags[FLAG_HOLDING] &= ~starting | body.running;
    flags[FLAG_SUCCEEDED] |= body.success;
    keep_errors(tick, node, failing);
    return starting | failing;
}

static Ending exclusive_pending_end(const Tick *tick, const Node *node, Ending child) {
    const Lanes *flags = node_flag(tick, node, 0);
    Lanes failed = running(tick, node) &
                   ~(in_line(tick, node) | flags[FLAG_SUCCEEDED] | flags[FLAG_HAS_ERROR]);
    return (Ending){child.success | flags[FLAG_SUCCEEDED], child.failure | failed,
                    child.error | flags[FLAG_HAS_ERROR]};
}

/* After an interruption, the error cannot pass up any more. */
static void report_kept_error(Tick *tick, const Node *node, Lanes lanes) {
    FOR_EACH_LANE (lane,
                   lanes_without_catch(tick, node, lanes & *node_flag(tick, node, FLAG_HAS_ERROR)))
        outbox_add_fault(tick, tick_agent_id(tick, lane), &node->site,
                         kept_error(tick, node, lane));
}

static bool exclusive_is_sound(const Tick *tick, const Node *node, unsigned lane) {
    return !has_lane(running(tick, node->first) & ~*node_flag(tick, node, FLAG_HOLDING), lane) &&
           !has_lane(*node_flag(tick, node, FLAG_WAITING) & *node_flag(tick, node, FLAG_HOLDING),
                     lane);
}

static bool exclusive_prepare(NodeBuilder *builder) {
    const Expr *key = builder->node->arguments[0];
    builder_add_cell(builder, (Slot){"key", LIFE_RUNNING, key->type});
    builder_add_cell(builder, (Slot){"order_in_line", LIFE_RUNNING, &int_type});
    builder_add_cell(builder, (Slot){NULL, LIFE_RUNNING, &string_type});
    return key_check(builder->compiler, key);
}

static bool has_use_of_key(const Node *top, const Node *node) {
    const Expr *key = node->arguments[0],
               *other = top->type == node->type ? top->arguments[0] : NULL;
    if (other && other->kind == EXPR_CONSTANT && other->type == key->type &&
        values_equal(&no_entities, key->type, key->constant, other->constant))
        return true;
    FOR_EACH_CHILD (child, top) {
        if (has_use_of_key(child, node)) return true;
    }
    return false;
}

/* Whether the node tries its earlier children again while a later one runs, until one does not
 * fail. */
static bool is_reactive_choice(const Node *node) {
    const NodeType *type = node->type;
    return type->passes_success && !type->has_exclusive_children && !node_resumes(node);
}

/* A branch that waits for the key is running, and so interrupts the holder in a later branch. If
 * its test then fails, the holder starts again, and the two take turns for ever. */
static void exclusive_lint(Report *report, const Node *node) {
    const Node *test = node->first;
    while (test->first && (test->type->is_sequential || test->type->opens_scope))
        test = test->first;
    bool is_test = test->type->is_guard || (!test->first && !test->type->sends_command &&
                                            strcmp(test->title, "check") == 0);
    if (!is_test || !(test->gives & MAY_FAIL) || node->arguments[0]->kind != EXPR_CONSTANT) return;
    for (const Node *branch = node; branch->parent; branch = branch->parent) {
        for (const Node *later = branch->next; later && is_reactive_choice(branch->parent);
             later = later->next) {
            if (!has_use_of_key(later, node)) continue;
            report_warning(
                report, test->site,
                "this test is made only after the 'exclusive' around it has interrupted "
                "a later branch with the same key; put the test outside the 'exclusive'");
            return;
        }
    }
}

/* A node whose key is edited to another constant must ask for the new key. A key that is not a
 * constant is read only on entry. */
static bool keeps_its_key(NodeEdit *edit) {
    const Expr *from = edit->from->arguments[0], *to = edit->to->arguments[0];
    const Conversion *conversion = edit_conversion(edit->brain, from->type, to->type);
    if (!conversion || to->kind != EXPR_CONSTANT) return conversion;
    if (from->kind != EXPR_CONSTANT) return false;
    return conversion->members ? conversion->members[from->constant->i] == to->constant->i
                               : values_equal(&no_entities, to->type, from->constant, to->constant);
}

static void exclusive_inspect(Tick *tick, const Node *node, unsigned lane, WireMap *entry) {
    wire_put(tick->results, entry, "waiting",
             thk_bool(has_lane(*node_flag(tick, node, FLAG_WAITING), lane)));
}

const NodeType exclusive_nodes[] = {
    {"exclusive(key: T)",
     "Runs its child while no other `exclusive` of the agent runs one with this key, which is a "
     "string or an enum's member. Until then it is running. Those that wait start in the order in "
     "which they asked, in the tick in which the key becomes free.",
     "parallel { exclusive(\"hands\") { aim }  exclusive(\"hands\") { shoot } }", exclusive_tick,
     CHILDREN_BODY, .passes_success = true, .waits = true,
     .flags = {{"waiting", LIFE_RUNNING},
               {"holding", LIFE_RUNNING},
               {"succeeded", LIFE_RUNNING},
               {"has_error", LIFE_RUNNING}},
     .prepare = exclusive_prepare, .after_root = start_late, .pending_end = exclusive_pending_end,
     .interrupt = report_kept_error, .lint = exclusive_lint, .is_sound = exclusive_is_sound,
     .inspect = exclusive_inspect, .reload.prepare = keeps_its_key, .simulated_as = SIMULATED_BODY},
    {0}};
