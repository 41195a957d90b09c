/* `on` and `send`. */
#include "state/signals.h"
#include "compiler/node_builder.h"
#include "eval/pending_ends.h"
#include "library/functions/space.h"
#include "library/nodes/lost_signals.h"
#include "library/nodes/tables.h"
#include "reload/tree_edit.h"
#include "state/kept_signals.h"

static Symbol *find_signal(NodeBuilder *builder, const Term *term, TermKind other_form) {
    Compiler *compiler = builder->compiler;
    term = term_with_module(compiler, builder->scope, term);
    bool is_named = term->kind == TERM_NAME || term->kind == other_form;
    Symbol *symbol = is_named ? find_value(compiler, WRITTEN_NAME(term)) : NULL;
    if (symbol && symbol->declaration->kind == DECLARE_SIGNAL) {
        symbol->used = true;
        return symbol->broken ? NULL : symbol;
    }
    WrittenName name = {is_named ? term->name : "", term->section};
    compiler_error(compiler, term_start(term), "this must be a signal%s",
                   module_names_advise(&compiler->brain->signal_names, name, &(Guess){name.text},
                                       compiler->scratch));
    return NULL;
}

/* ---- on: keeps its own copy of the signals, so that its child can run for many ticks ---- */

enum { CELL_NEXT, CELL_COUNT, CELL_LISTS };

static size_t end_of_lists(const Node *node) {
    return CELL_LISTS + ((const Signal *)node->data)->parameter_count;
}

/* Only for a kept signal: the number of the signal after the last one in the line. */
static Cell *end_of_line(const Tick *tick, const Node *node, unsigned lane) {
    return node_value(tick, node, end_of_lists(node), lane);
}

/* How many of the agent's waiting signals the running node has put in its line already. */
static size_t count_collected(const Tick *tick, const Node *node, unsigned lane) {
    const Signal *signal = node->data;
    if (!signal->keep) return 0;
    int64_t count =
        (int64_t)(end_of_line(tick, node, lane)->bits - kept_signals_first(tick, signal, lane));
    return count > 0 ? (size_t)count : 0;
}

/* Drops the signals that have been handled, and appends the waiting signals after the first
 * `skipped`. */
static void collect_signals(Tick *tick, const Node *node, unsigned lane, size_t skipped) {
    const Signal *signal = node->data;
    Cell *next = node_value(tick, node, CELL_NEXT, lane),
         *count = node_value(tick, node, CELL_COUNT, lane);
    size_t left = (size_t)(count->i - next->i),
           arrived = (size_t)block_value(tick->cursor.block, signal->count, lane)->i - skipped;
    if (left + arrived > MAX_WAITING_SIGNALS)
        tick_fail(tick, lane_bit(lane), &node->site,
                  scratch_format(tick->temporaries,
                                 "more than %d signals are waiting for this 'on'",
                                 MAX_WAITING_SIGNALS));
    if (has_lane(tick->errors.lanes, lane) ||
        !tick_spend(tick, lane, left * signal->parameter_count, &node->site))
        return;
    for (size_t i = 0; i < signal->parameter_count; i++) {
        const Type *type = signal->lists[i]->type;
        Cell *own = node_value(tick, node, CELL_LISTS + i, lane),
             all[MAX_WIDTH] = {*block_value(tick->cursor.block, signal->lists[i], lane)};
        if (left || skipped) {
            size_t width = type->element->width;
            Object *joined = list_temporary(tick->temporaries, type->element, left + arrived);
            memcpy(joined->cells, &own->object->cells[(size_t)next->i * width],
                   left * width * sizeof(Cell));
            memcpy(&joined->cells[left * width], &all->object->cells[skipped * width],
                   arrived * width * sizeof(Cell));
            all->object = joined;
        }
        value_store(tick->shared.heap, type, own, all);
    }
    next->i = 0;
    count->i = (int64_t)(left + arrived);
    if (signal->keep)
        end_of_line(tick, node, lane)->bits =
            kept_signals_first(tick, signal, lane) + skipped + arrived;
}

/* Notes that the child has ended for the signal at the front of the line. A signal that has caused
 * an error is not tried again either. */
static void note_handled(Tick *tick, const Node *node, Lanes lanes) {
    const Signal *signal = node->data;
    const Cell *next = node_cells(tick, node, CELL_NEXT),
               *counts = node_cells(tick, node, CELL_COUNT);
    FOR_EACH_LANE (lane, signal->keep ? lanes : 0)
        kept_signals_note_handled(tick, signal, lane,
                                  end_of_line(tick, node, lane)->bits -
                                      (counts[lane].bits - next[lane].bits - 1));
}

static Outcome on_tick(Tick *tick, const Node *node, Lanes lanes) {
    const Signal *signal = node->data;
    const Cell *arrived = tick_variable_cells(tick, signal->count);
    Cell *next = node_cells(tick, node, CELL_NEXT), *counts = node_cells(tick, node, CELL_COUNT);
    Lanes busy = lanes & running(tick, node), iterating = busy;
    /* Between thinks, a kept signal may wait in a lane that is not marked as `signalled`. */
    FOR_EACH_LANE (lane, signal->keep ? lanes : lanes & tick->cursor.block->signalled) {
        size_t skipped = has_lane(busy, lane) ? count_collected(tick, node, lane) : 0;
        if (arrived[lane].bits <= skipped) continue;
        if (!has_lane(busy, lane)) next[lane].i = counts[lane].i = 0;
        collect_signals(tick, node, lane, skipped);
        iterating |= lane_bit(lane);
    }
    Outcome outcome = {0, 0};
    for (TemporariesMark mark = tick_mark_temporaries(tick); iterating;) {
        iterating = tick_spend_each(tick, iterating, node->first->cost, &node->site);
        outcome.running |= node_tick_in_loop(tick, node->first, iterating, &mark).running;
        note_handled(tick, node, iterating & ~outcome.running);
        iterating &= ~(outcome.running | tick->errors.lanes);
        FOR_EACH_LANE (lane, iterating)
            outcome.success |= (Lanes)(++next[lane].i == counts[lane].i) << lane;
        iterating &= ~outcome.success;
    }
    return outcome;
}

static void on_take_pending_end(Tick *tick, const Node *node, Lanes lanes) {
    Ending child = node_pending_end(tick, node->first, lanes, WITH_PINS);
    note_handled(tick, node, child.success | child.failure | child.error);
}

static Ending on_pending_end(const Tick *tick, const Node *node, Ending child) {
    Ending end = {.error = child.error};
    FOR_EACH_LANE (lane, child.success | child.failure)
        add_lane_if(&end.success, lane,
                    node_cells(tick, node, CELL_NEXT)[lane].i + 1 ==
                        node_cells(tick, node, CELL_COUNT)[lane].i);
    return end;
}

static bool on_is_sound(const Tick *tick, const Node *node, unsigned lane) {
    if (!has_lane(running(tick, node), lane)) return true;
    uint64_t count = node_value(tick, node, CELL_COUNT, lane)->bits;
    for (size_t i = CELL_LISTS; i < end_of_lists(node); i++) {
        if (object_count(node_value(tick, node, i, lane)->object) != count) return false;
    }
    return node_value(tick, node, CELL_NEXT, lane)->bits < count && count <= MAX_WAITING_SIGNALS;
}

static bool on_prepare(NodeBuilder *builder) {
    Compiler *compiler = builder->compiler;
    const Symbol *symbol = find_signal(builder, builder->terms[0], TERM_NAME);
    if (!symbol) return false;
    const Signal *signal = builder->node->data = symbol->signal;
    Site site = builder->node->site;
    builder->node->subject = signal->name;
    uses_note_signal(compiler, signal);
    const Expr *next = expr_variable(compiler, builder->node->cells.items[CELL_NEXT], NULL, site);
    for (size_t i = 0; i < signal->parameter_count; i++) {
        const char *name = signal->parameters[i]->name;
        const Variable *list =
            builder_add_cell(builder, (Slot){name, LIFE_RUNNING, signal->lists[i]->type});
        const Expr *value =
            check_operation(compiler, "[]", expr_variable(compiler, list, NULL, site), next, site);
        builder->scope = scope_add(compiler, builder->scope, name, value);
    }
    if (signal->keep) builder_add_cell(builder, (Slot){NULL, LIFE_RUNNING, &int_type});
    return true;
}

static void on_after_layout(Compiler *compiler, const Node *root) {
    lint_lost_signals(compiler, root, &signal_nodes[0]);
}

static bool on_prepare_reload(NodeEdit *edit) {
    const Signal *old = edit->from->data, *new = edit->to->data;
    edit->needs_apply = !edit->brain->has_same_signals;
    /* Without `keep`, the node would put the waiting signals in its line a second time. */
    return edit_variable(edit->brain, old->count) == new->count && (new->keep || !old->keep);
}

/* A list of values follows its parameter through a rename. */
static const char *on_new_cell_name(const NodeEdit *edit, size_t cell) {
    if (cell < CELL_LISTS || cell == end_of_lists(edit->from) || !edit->to)
        return edit->from->cells.items[cell]->name;
    const Signal *old = edit->from->data, *new = edit->to->data;
    const Variable *list = edit_variable(edit->brain, old->lists[cell - CELL_LISTS]);
    for (size_t i = 0; i < new->parameter_count; i++) {
        if (new->lists[i] == list) return new->parameters[i]->name;
    }
    return NULL;
}

/* The signal that the child is handling counts too. */
static void on_count_losses(const Tick *tick, NodeEdit *edit, Converter *converter) {
    const Node *node = edit->from;
    FOR_EACH_LANE (lane, edit->brain->has_same_signals ? 0 : running(tick, node)) {
        const Cell *lists[MAX_WRITTEN_PARAMETERS];
        for (size_t i = CELL_LISTS; i < end_of_lists(node); i++)
            lists[i - CELL_LISTS] = node_value(tick, node, i, lane);
        edit_count_lost_signals(edit->brain, node->data, lists,
                                node_value(tick, node, CELL_COUNT, lane)->bits -
                                    node_value(tick, node, CELL_NEXT, lane)->bits,
                                converter);
    }
}

/* A new parameter has its default in the signals that are in line. */
static void on_apply_reload(Tick *tick, const NodeEdit *edit) {
    const Node *node = edit->to;
    const Signal *signal = node->data;
    FOR_EACH_LANE (lane, running(tick, node)) {
        for (size_t i = 0; i < signal->parameter_count; i++)
            signal_fill_list(tick, signal, i, node_value(tick, node, CELL_LISTS + i, lane),
                             node_value(tick, node, CELL_COUNT, lane)->bits);
    }
}

/* ---- send ---- */

enum { SEND_TO = 1, SEND_WITHIN };

/* A send's `data`. */
typedef struct {
    const Signal *signal;
    const Expr **arguments;
} Message;

static Outcome send_tick(Tick *tick, const Node *node, Lanes lanes) {
    const Message *message = node->data;
    const Expr *to = node->arguments[SEND_TO], *within = node->arguments[SEND_WITHIN];
    size_t stride = message->signal->parameter_count * MAX_WIDTH;
    Cell *arguments = TAKE_ARRAY(tick->temporaries, Cell, stride * count_lanes(lanes));
    Lanes all = lanes;
    Register buffer;
    for (size_t i = 0; i < message->signal->parameter_count; i++) {
        const Type *type = message->arguments[i]->type;
        Values values = expr_eval(tick, message->arguments[i], lanes, buffer);
        FOR_EACH_LANE (lane, values.valid) {
            Cell *argument =
                &arguments[count_lanes(all & (lane_bit(lane) - 1)) * stride + i * MAX_WIDTH];
            cells_copy(argument, &values.cells[lane * type->width], type->width);
            tick_spend_on(tick, lane, type, argument, &node->site);
        }
        lanes = values.valid & ~tick->errors.lanes;
    }
    Values receivers =
        within ? query_group(tick, agents_group(tick->world->brain), within, to, lanes, 0, buffer)
               : expr_eval(tick, to, lanes, buffer);
    bool is_one = !within && to->type == &entity_type;
    FOR_EACH_LANE (lane, receivers.valid) {
        const Cell *receiver = &receivers.cells[lane];
        size_t count = is_one ? receiver->entity != 0 : object_count(receiver->object);
        if (is_one && !count) receivers.valid &= ~lane_bit(lane);
        if (count && tick_spend(tick, lane, FUEL_PER_MESSAGE + count * (1 + stride), &node->site))
            signal_send(tick, lane, message->signal, &node->site,
                        &arguments[count_lanes(all & (lane_bit(lane) - 1)) * stride],
                        is_one ? receiver : receiver->object->cells, count);
    }
    return (Outcome){.success = receivers.valid};
}

static bool send_prepare(NodeBuilder *builder) {
    Compiler *compiler = builder->compiler;
    Node *node = builder->node;
    const Term *term = builder->terms[0];
    const Symbol *symbol = find_signal(builder, term, TERM_CALL);
    Match match;
    if (!symbol || !check_arguments(compiler, builder->scope, &symbol->signature, &term->arguments,
                                    term->site, &match))
        return false;
    Message *message = NEW(compiler->arena, Message);
    *message = (Message){symbol->signal, match.values};
    node->data = message;
    for (size_t i = 0; i < symbol->signal->parameter_count; i++)
        node->cost += match.values[i]->cost;
    const Expr *to = node->arguments[SEND_TO];
    if (node->arguments[SEND_WITHIN])
        return !to || require_shape(compiler, to, "'to' with 'within'");
    if (!to) return builder_error(builder, node->site, "'send' needs 'to', 'within' or both");
    return to->type == &entity_type || type_converts(to->type, &entity_list_type) ||
           builder_error(builder, term_start(builder->terms[SEND_TO]),
                         "'to' needs an entity or a list of them, but this is %s",
                         compiler_type_phrase(compiler, to->type));
}

const NodeType signal_nodes[] = {
    {"on(signal: code)",
     "Runs its child once for each signal of this kind that has arrived, oldest first, with the "
     "signal's parameters as names. Those that arrive while the child runs join the line. Success "
     "after the last, however the child ended; failure if there is none.",
     "alongside { on(hit) { add(threat[by], amount) }  patrol }", on_tick, CHILDREN_BODY,
     .binds_names = true,
     .cells = {{"next", LIFE_RUNNING, &int_type}, {NULL, LIFE_RUNNING, &int_type}},
     .prepare = on_prepare, .is_sound = on_is_sound, .after_layout = on_after_layout,
     .take_pending_end = on_take_pending_end, .pending_end = on_pending_end,
     .reload = {on_prepare_reload, .count_losses = on_count_losses, .apply = on_apply_reload,
                .new_cell_name = on_new_cell_name, .fills_new_cells = true}},
    {"send(signal: code, to?: T, within?: float)",
     "Sends a signal `to` an agent or a list of them, or to every other agent `within` a distance "
     "of the sender, or of `to`. They see it in their next think. Fails if `to` is `none`.",
     "send(hit(by: self, amount: 5), within: 10)", send_tick, .prepare = send_prepare,
     .simulated_as = SIMULATED_BODY},
    {0}};
