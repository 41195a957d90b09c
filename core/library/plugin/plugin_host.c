/* The functions that a plugin's hooks call through `host`. An invalid call gives the agent an
 * error, and returns a harmless value. */
#include "eval/assignment.h"
#include "library/plugin/plugin.h"
#include "state/random.h"
#include "value/heatmap.h"

static PluginCall *plugin_call_of(thk_call *call) { return (PluginCall *)call; }

static Lanes current(const PluginCall *call) {
    return call->public_call.lane < LANE_COUNT ? call->lanes & lane_bit(call->public_call.lane) : 0;
}

/* Returns `is_right`. If that is false, all of the hook's agents get the error, because none of the
 * hook's results can be trusted. */
static bool require(PluginCall *call, bool is_right, const char *problem) {
    if (!is_right)
        tick_fail(call->tick, call->lanes, call->site,
                  scratch_format(call->tick->temporaries, "a plugin's mistake: %s", problem));
    return is_right;
}

static bool require_pointer(PluginCall *call, const void *pointer) {
    require(call, pointer, "it passed a null pointer");
    return pointer;
}

static bool require_lane(PluginCall *call) {
    return require(call, current(call), "it named a lane that it wasn't given");
}

static bool require_agent(PluginCall *call) {
    return require(call, call->node, "a function asked for what only a node has") &&
           require_lane(call);
}

/* ---- Work that the memory limit may stop ---- */

/* A value of up to this many cells is shown to a plugin even after the limit has refused. */
enum { SMALL_VALUE_CELLS = 1024 };

/* The arguments and the results of one piece of such work. Each uses some of the fields. */
typedef struct {
    Tick *tick;
    Lanes lanes;
    const Node *node;
    const Expr *expr;
    const Type *type;
    Cell *room;
    Values values;
    Outcome outcome;
    thk_value wire;
    const char *problem;
} HostWork;

/* Returns false if the limit has refused. The hook's agents then have an error, so that the hook
 * ends soon. The game never sees that error, because the whole tick fails when the hook returns. */
static bool try_work(const PluginCall *call, LimitedFunction *function, HostWork *work) {
    work->tick = call->tick;
    if (memory_limit_try(function, work)) return true;
    tick_fail(call->tick, call->lanes, call->site, "the memory limit has stopped the tick");
    return false;
}

static void run_from_wire(void *context) {
    HostWork *work = context;
    work->problem = value_from_wire(work->tick->entities, work->tick->temporaries, work->type,
                                    work->wire, work->room);
}

static void run_to_wire(void *context) {
    HostWork *work = context;
    work->wire = value_to_wire(work->tick->entities, work->tick->temporaries, work->type,
                               work->values.cells);
}

static void run_evaluation(void *context) {
    HostWork *work = context;
    work->values = expr_eval(work->tick, work->expr, work->lanes, work->room);
}

static void run_test(void *context) {
    HostWork *work = context;
    work->lanes = expr_test(work->tick, work->expr, work->lanes).yes;
}

static void run_write(void *context) {
    HostWork *work = context;
    work->lanes = target_write(work->tick, work->expr, work->values);
}

static void run_child(void *context) {
    HostWork *work = context;
    work->outcome = node_tick(work->tick, work->node, work->lanes);
}

static Values evaluate(const PluginCall *call, const Expr *expr, Lanes lanes, Cell *room) {
    HostWork work = {.expr = expr, .lanes = lanes & ~call->tick->errors.lanes, .room = room};
    return try_work(call, run_evaluation, &work) ? work.values : (Values){room, 0};
}

/* ---- Arguments and results ---- */

static bool convert(PluginCall *call, const Type *type, thk_value value, Cell *out) {
    HostWork work = {.tick = call->tick, .type = type, .wire = value, .room = out};
    /* A number is still stored after a refusal, since it may be what ends the plugin's loop. */
    if (!type->is_object) run_from_wire(&work);
    else if (!try_work(call, run_from_wire, &work)) return false;
    return require(call, !work.problem, work.problem);
}

static thk_value to_plugin_value(const PluginCall *call, const Type *type, const Cell *value) {
    if (type == &heatmap_type) return heatmap_lend(call->tick->temporaries, value->object);
    tick_spend_on(call->tick, call->public_call.lane, type, value, call->site);
    HostWork work = {.type = type, .values = {value}};
    if (type->is_object && try_work(call, run_to_wire, &work)) return work.wire;
    bool is_large = type->is_object &&
                    object_deep_size(type, value->object, SMALL_VALUE_CELLS) > SMALL_VALUE_CELLS;
    return value_to_wire(call->tick->entities, call->tick->temporaries, type,
                         is_large ? &(Cell){0} : value);
}

/* NULL if it was left out. `type` may be NULL for any. */
static const Expr *find_argument(PluginCall *call, size_t nth, const Type *type) {
    if (!require(call, call->node && nth < ((const PluginUse *)call->node->data)->signature->count,
                 "there is no such parameter"))
        return NULL;
    const Expr *expr = call->node->arguments[nth];
    return expr && require(call, !type || expr->type == type, "the parameter has another type")
               ? expr
               : NULL;
}

static bool argument(thk_call *public_call, size_t nth, thk_value *value) {
    PluginCall *call = plugin_call_of(public_call);
    if (!require_pointer(call, value)) return false;
    *value = thk_nil();
    if (!require_lane(call)) return false;
    if (call->function) {
        const Expr *expr = call->function->expr;
        if (!require(call, nth < expr->operand_count, "there is no such parameter")) return false;
        *value = to_plugin_value(call, expr->operands[nth]->type, call->function->in[nth]);
        return true;
    }
    Register room;
    const Expr *expr = find_argument(call, nth, NULL);
    if (!expr) return false;
    Values values = evaluate(call, expr, current(call), room);
    if (!values.valid) return false;
    *value = to_plugin_value(call, expr->type,
                             &values.cells[(size_t)public_call->lane * expr->type->width]);
    return true;
}

static bool write_target(PluginCall *call, const Expr *target, thk_value value) {
    Register room;
    HostWork work = {.expr = target, .values = {room, current(call)}};
    return convert(call, target->type, value,
                   &room[(size_t)call->public_call.lane * target->type->width]) &&
           try_work(call, run_write, &work) && work.lanes;
}

static bool assign(thk_call *public_call, size_t nth, thk_value value) {
    PluginCall *call = plugin_call_of(public_call);
    const Expr *target = require_agent(call) ? find_argument(call, nth, NULL) : NULL;
    if (!target) return false;
    const Parameter *parameter = &((const PluginUse *)call->node->data)->signature->parameters[nth];
    return require(call, parameter->passing == PASS_VAR, "it wrote to a parameter without 'var'") &&
           write_target(call, target, value);
}

static void give(thk_call *public_call, thk_value value) {
    PluginCall *call = plugin_call_of(public_call);
    if (require(call, call->function, "only a function gives a value"))
        call->has_given = convert(call, call->function->expr->type, value, call->function->out);
}

static thk_result fail(thk_call *public_call, const char *message) {
    PluginCall *call = plugin_call_of(public_call);
    if (!require_lane(call) || !require_pointer(call, message)) return THK_ERROR;
    tick_fail(call->tick, current(call), call->site,
              text_printable(call->tick->temporaries, message, strlen(message), MAX_NAME_BYTES));
    return THK_ERROR;
}

/* ---- The blackboard and memory ---- */

static const Variable *find_variable(PluginCall *call, const char *name) {
    if (!require_agent(call) || !require_pointer(call, name)) return NULL;
    const thk_brain *brain = call->tick->world->brain;
    const Variable *variable = names_find(&brain->global_names, name);
    const UpdateKey *key = variable ? NULL : names_find(&brain->update_keys, name);
    if (key) variable = key->variable;
    if (!variable)
        require(call, false,
                scratch_format(call->tick->temporaries, "the brain has no '%s'",
                               wire_printable(call->tick->temporaries, thk_string(name))));
    return variable;
}

static thk_value get(thk_call *public_call, const char *name) {
    PluginCall *call = plugin_call_of(public_call);
    const Variable *variable = find_variable(call, name);
    if (!variable) return thk_nil();
    return to_plugin_value(call, variable->type,
                           tick_value(call->tick, variable, public_call->lane));
}

static bool set(thk_call *public_call, const char *name, thk_value value) {
    PluginCall *call = plugin_call_of(public_call);
    const Variable *variable = find_variable(call, name);
    if (!variable || !require(call, variable->role == ROLE_VAR || variable->role == ROLE_SHARED,
                              "it wrote to what only the game writes"))
        return false;
    Expr target = {.kind = EXPR_VARIABLE,
                   .variable = variable,
                   .type = variable->type,
                   .site = call->node->site};
    Lanes errors_before = call->tick->errors.lanes;
    bool is_written = write_target(call, &target, value);
    /* A fault points to its site until the tick is settled, and `target` is gone by then. */
    FOR_EACH_LANE (lane, call->tick->errors.lanes & ~errors_before)
        call->tick->errors.faults[lane].site = call->site;
    return is_written;
}

static const Variable *find_memory(PluginCall *call, size_t nth) {
    return require_agent(call) &&
                   require(call, nth < call->node->cells.count, "there is no such memory")
               ? call->node->cells.items[nth]
               : NULL;
}

static thk_value recall(thk_call *public_call, size_t nth) {
    PluginCall *call = plugin_call_of(public_call);
    const Variable *cell = find_memory(call, nth);
    return cell ? to_plugin_value(call, cell->type,
                                  block_value(call->tick->cursor.block, cell, public_call->lane))
                : thk_nil();
}

static void remember(thk_call *public_call, size_t nth, thk_value value) {
    PluginCall *call = plugin_call_of(public_call);
    const Variable *cell = find_memory(call, nth);
    Cell converted[MAX_WIDTH];
    if (cell && convert(call, cell->type, value, converted))
        value_store(call->tick->shared.heap, cell->type,
                    block_value(call->tick->cursor.block, cell, public_call->lane), converted);
}

static double draw(thk_call *public_call) {
    return require_agent(plugin_call_of(public_call))
               ? tick_random_fraction(plugin_call_of(public_call)->tick, public_call->lane)
               : 0;
}

/* ---- Children, and many agents at once ---- */

static const Node *find_child(PluginCall *call, size_t nth) {
    return require(call, call->node && nth < call->node->child_count, "there is no such child")
               ? ((const PluginUse *)call->node->data)->children[nth]
               : NULL;
}

/* Ticking a child again within a tick costs fuel, so that a plugin's loop comes to an end. */
static thk_outcome tick_child_lanes(thk_call *public_call, size_t nth, thk_lanes lanes) {
    PluginCall *call = plugin_call_of(public_call);
    const Node *child = find_child(call, nth);
    if (!child || !require(call, call->is_ticking, "only 'tick' may tick a child"))
        return (thk_outcome){0, 0};
    Lanes *ticked = node_flag(call->tick, call->node, nth);
    lanes &= call->lanes;
    tick_spend_each(call->tick, lanes & *ticked, child->cost, &call->node->site);
    *ticked |= lanes;
    HostWork work = {.node = child, .lanes = lanes};
    try_work(call, run_child, &work);
    return (thk_outcome){work.outcome.success, work.outcome.running};
}

static thk_result tick_child(thk_call *public_call, size_t nth) {
    PluginCall *call = plugin_call_of(public_call);
    if (!require_agent(call)) return THK_ERROR;
    thk_outcome outcome = tick_child_lanes(public_call, nth, current(call));
    if (call->tick->errors.lanes & current(call)) return THK_ERROR;
    return outcome.success ? THK_SUCCESS : outcome.running ? THK_RUNNING : THK_FAILURE;
}

static thk_lanes own_running(thk_call *public_call) {
    PluginCall *call = plugin_call_of(public_call);
    return call->node ? call->lanes & running(call->tick, call->node) : 0;
}

static thk_lanes child_running(thk_call *public_call, size_t nth) {
    PluginCall *call = plugin_call_of(public_call);
    const Node *child = find_child(call, nth);
    return child ? call->lanes & running(call->tick, child) : 0;
}

static thk_lanes errors(thk_call *public_call) {
    return plugin_call_of(public_call)->lanes & plugin_call_of(public_call)->tick->errors.lanes;
}

static thk_lanes test(thk_call *public_call, size_t nth, thk_lanes lanes) {
    PluginCall *call = plugin_call_of(public_call);
    const Expr *expr = find_argument(call, nth, &bool_type);
    HostWork work = {.expr = expr, .lanes = lanes & call->lanes & ~call->tick->errors.lanes};
    return expr && try_work(call, run_test, &work) ? work.lanes : 0;
}

static thk_lanes floats(thk_call *public_call, size_t nth, thk_lanes lanes, double out[64]) {
    PluginCall *call = plugin_call_of(public_call);
    const Expr *expr = find_argument(call, nth, &float_type);
    if (!expr || !require_pointer(call, out)) return 0;
    Cell room[LANE_COUNT];
    Values values = evaluate(call, expr, lanes & call->lanes, room);
    FOR_EACH_LANE (lane, values.valid) out[lane] = values.cells[lane].f;
    return values.valid;
}

const thk_host plugin_host = {.argument = argument,
                              .assign = assign,
                              .give = give,
                              .fail = fail,
                              .duration = time_from_seconds,
                              .get = get,
                              .set = set,
                              .recall = recall,
                              .remember = remember,
                              .random = draw,
                              .tick_child = tick_child,
                              .tick_child_lanes = tick_child_lanes,
                              .running = own_running,
                              .child_running = child_running,
                              .errors = errors,
                              .test = test,
                              .floats = floats};
