/* `post` and `take`. */
#include "compiler/node_builder.h"
#include "eval/action_state.h"
#include "eval/assignment.h"
#include "library/nodes/tables.h"
#include "reload/tree_edit.h"
#include "state/dependencies.h"
#include "state/wake.h"

#include <float.h>
#include <math.h>

enum { POST_QUEUE, POST_ITEM, POST_PRIORITY, POST_UNIQUE };

static Outcome post_tick(Tick *tick, const Node *node, Lanes lanes) {
    Register item_capacity;
    Cell buffer[LANE_COUNT];
    const Expr *queue = node->arguments[POST_QUEUE], *item = node->arguments[POST_ITEM];
    bool is_unique = constant_argument(node, POST_UNIQUE).i;
    Values queues = expr_eval(tick, queue, lanes, buffer);
    FOR_EACH_LANE (lane, queues.valid) {
        if (object_count(queues.cells[lane].object) >= MAX_LIST_ITEMS)
            queues.valid &= ~lane_bit(lane);
    }
    Values items = expr_eval_present(tick, item, queues.valid, item_capacity);
    Values priorities = expr_eval(tick, node->arguments[POST_PRIORITY], items.valid, buffer);
    items.valid = priorities.valid;
    return (Outcome){.success =
                         target_change(tick, queue, is_unique ? CHANGE_POST_UNIQUE : CHANGE_POST,
                                       items, priorities.cells)};
}

/* ---- take ---- */

enum { TAKE_QUEUE, TAKE_INTO, TAKE_PENALTY };
enum { FLAG_ASKING, FLAG_HOLDING };
enum { CELL_OWNER, CELL_PRIORITY, CELL_SERIAL, CELL_ITEM };

static void take_settle(thk_world *world, Tick *tick, const Node *node, unsigned lane) {
    Lanes *flags = node_flag(tick, node, 0);
    if (!has_lane(flags[FLAG_ASKING], lane)) return;
    flags[FLAG_ASKING] &= ~lane_bit(lane);
    const Variable *variable = node->arguments[TAKE_QUEUE]->variable;
    Cell *queue = shared_cells(world, variable, node_value(tick, node, CELL_OWNER, lane)->entity);
    if (!queue->object) return;
    const Cell *entry = queue->object->cells;
    *node_value(tick, node, CELL_PRIORITY, lane) = entry[QUEUE_PRIORITY];
    *node_value(tick, node, CELL_SERIAL, lane) = entry[QUEUE_SERIAL];
    value_store(tick->shared.heap, variable->type->element, node_value(tick, node, CELL_ITEM, lane),
                &entry[ENTRY_HEAD]);
    queue_index_subtract(world, variable, queue, &entry[ENTRY_HEAD]);
    queue_pop(tick->shared.heap, variable->type, queue);
    wake_for_variable(world, variable,
                      handle_slot(node_value(tick, node, CELL_OWNER, lane)->entity));
    flags[FLAG_HOLDING] |= lane_bit(lane);
}

static void put_back(Tick *tick, const Node *node, Lanes lanes) {
    const Variable *queue = node->arguments[TAKE_QUEUE]->variable;
    FOR_EACH_LANE (lane, lanes & *node_flag(tick, node, FLAG_HOLDING)) {
        Cell entry[ENTRY_HEAD + MAX_WIDTH] = {*node_value(tick, node, CELL_PRIORITY, lane),
                                              *node_value(tick, node, CELL_SERIAL, lane)};
        cells_copy(&entry[ENTRY_HEAD], node_value(tick, node, CELL_ITEM, lane),
                   queue->type->element->width);
        shared_put_back(tick, lane, queue, node_value(tick, node, CELL_OWNER, lane)->entity, entry);
    }
}

/* Does not put the item back if its work has just succeeded. Otherwise a job would be done twice if
 * its result arrived in the same tick as an interruption. */
static void keep_if_done(Tick *tick, const Node *node, Lanes lanes) {
    *node_flag(tick, node, FLAG_HOLDING) &= ~lanes_about_to_succeed(tick, node, lanes);
}

static Lanes ask_for_item(Tick *tick, const Node *node, Lanes lanes) {
    Cell buffer[LANE_COUNT];
    const Expr *target = node->arguments[TAKE_QUEUE];
    Values owners = target_owners(tick, target, lanes, buffer);
    if (target->variable->storage == STORAGE_WORLD)
        depend_on_global(tick, target->variable, owners.valid);
    Lanes asking = 0;
    FOR_EACH_LANE (lane, owners.valid) {
        if (!view_value(tick->world, target->variable, handle_slot(owners.cells[lane].entity))
                 ->object)
            continue;
        *node_value(tick, node, CELL_OWNER, lane) = owners.cells[lane];
        asking |= lane_bit(lane);
    }
    node_request_settle(tick, node, asking);
    return asking;
}

static Outcome take_tick(Tick *tick, const Node *node, Lanes lanes) {
    Lanes *flags = node_flag(tick, node, 0);
    const Variable *item = node->cells.items[CELL_ITEM];
    Lanes busy = node->first ? lanes & running(tick, node->first) : 0;
    Values items = {tick_cells(tick, item->offset), lanes & flags[FLAG_HOLDING] & ~busy};
    FOR_EACH_LANE (lane, item->type == &entity_type ? items.valid : 0)
        items.valid &= ~((Lanes)!entity_if_alive(tick->entities, items.cells[lane].entity) << lane);
    Outcome outcome =
        node_tick_body(tick, node, busy | target_write(tick, node->arguments[TAKE_INTO], items));
    FOR_EACH_LANE (lane, failures(tick, lanes, outcome) & flags[FLAG_HOLDING]) {
        Cell *priority = node_value(tick, node, CELL_PRIORITY, lane);
        priority->f =
            fmax(fmin(priority->f - constant_argument(node, TAKE_PENALTY).f, DBL_MAX), -DBL_MAX);
        node_value(tick, node, CELL_SERIAL, lane)->i = 0;
    }
    put_back(tick, node, lanes & ~(outcome.success | outcome.running));
    flags[FLAG_HOLDING] &= ~lanes | outcome.running;
    flags[FLAG_ASKING] |= ask_for_item(tick, node, entering(tick, node, lanes));
    outcome.running |= lanes & flags[FLAG_ASKING];
    return outcome;
}

static bool take_prepare(NodeBuilder *builder) {
    const Variable *queue = target_variable(builder->node->arguments[TAKE_QUEUE]);
    if (queue)
        builder->node->subject =
            scratch_format(builder->compiler->arena, "%s%s",
                           queue->storage == STORAGE_WORLD ? "" : ".", queue->name);
    builder_add_cell(builder,
                     (Slot){"item", LIFE_RUNNING, builder->node->arguments[TAKE_INTO]->type});
    return builder_require_var(builder, TAKE_INTO);
}

static bool take_late_success(Tick *tick, const Node *node, Lanes lanes, Lanes interrupted) {
    (void)interrupted;
    FOR_EACH_LANE (lane, lanes & *node_flag(tick, node, FLAG_HOLDING))
        shared_finish_job(tick, lane, node->arguments[TAKE_QUEUE]->variable,
                          node_value(tick, node, CELL_OWNER, lane)->entity,
                          node_value(tick, node, CELL_SERIAL, lane)->i);
    return true;
}

/* A job that is taken still belongs to its queue. */
static void take_count_losses(const Tick *tick, NodeEdit *edit, Converter *converter) {
    const VariableEdit *queue =
        edit_of_variable(edit->brain, edit->from->arguments[TAKE_QUEUE]->variable);
    if (!queue->loss || !queue->to) return;
    FOR_EACH_LANE (lane, *node_flag(tick, edit->from, FLAG_HOLDING))
        loss_add(converter, queue->loss,
                 !value_fits(converter, queue->conversion->element, NULL,
                             node_value(tick, edit->from, CELL_ITEM, lane)));
}

const NodeType queue_nodes[] = {
    {"post(var queue: queue<T>, item: T, priority: float = 0, const unique: bool = false)",
     "Adds an item to a shared queue when the tick is settled; with `unique`, only if no equal one "
     "is waiting there. Fails if the queue is full, or the item is `none`.",
     "post(jobs, target, priority: 2)", post_tick, .simulated_as = SIMULATED_BODY},
    {"take(var queue: queue<T>, var into: T, const penalty: float = 0)",
     "Takes the item with the highest priority, the oldest among equals; the lowest id chooses "
     "first. It is running for the tick in which that is settled, and fails if there is none. With "
     "a child it then runs that. If the child is interrupted, the item goes back to its place; if "
     "it fails, to the back of those with its priority less `penalty`.",
     "take(jobs, into: target) { attack(target) }", take_tick, CHILDREN_OPTIONAL_BODY,
     .waits = true, .passes_success = true, .before_interrupt = keep_if_done,
     .flags = {{"asking", LIFE_RUNNING}, {"holding", LIFE_RUNNING}},
     .cells = {{NULL, LIFE_RUNNING, &entity_type},
               {NULL, LIFE_RUNNING, &float_type},
               {NULL, LIFE_RUNNING, &int_type}},
     .prepare = take_prepare, .interrupt = put_back, .settle = take_settle,
     .reload = {reload_needs_same_variables, .count_losses = take_count_losses,
                .late_success = take_late_success}},
    {0}};
