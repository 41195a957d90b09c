/* `cooldown` with a key, and `ready`. */
#include "library/nodes/keyed_cooldowns.h"

#include "compiler/node_builder.h"
#include "eval/assignment.h"
#include "library/nodes/keys.h"
#include "library/nodes/tables.h"
#include "library/nodes/timer.h"
#include "library/nodes/unused_keys.h"
#include "state/cooldowns.h"

/* Finds the var for the timers with keys of this type, or adds it. A compiler for a goal adds no
 * var, and gets NULL instead. */
static const Variable *declare_timers(Compiler *compiler, const Type *keys) {
    const Variable *known = cooldowns_find(compiler->brain, keys);
    if (known || compiler->is_for_goal) return known;
    const Symbol *declared = keys == &string_type
                                 ? NULL
                                 : names_find(&compiler->brain->declared.type_symbols, keys->name);
    Variable *timers = declare_built_in(
        compiler, scratch_format(compiler->arena, ".cooldowns %s", declared ? keys->name : ""),
        type_map_of(compiler->arena, keys, &time_type), ROLE_VAR);
    if (declared)
        timers->former_name = compiler_keep(compiler, declared->declaration->binding.former_name);
    PUSH_IN(compiler->arena, compiler->brain->cooldowns, timers);
    compiler->all_vars = NULL; /* it lacks the new var */
    return timers;
}

/* An agent whose timer has not ended can sleep until it does. */
static Lanes ended_timers(const Tick *tick, const Variable *timers, Values keys) {
    Cell ends[LANE_COUNT];
    FOR_EACH_LANE (lane, keys.valid)
        ends[lane].i = cooldown_end(tick, timers, lane, keys.cells[lane]);
    return timer_due(tick, ends, keys.valid);
}

/* ---- cooldown: its `data` is the var ---- */

bool keyed_cooldown_prepare(NodeBuilder *builder) {
    const Expr *key = builder->node->arguments[COOLDOWN_KEY];
    if (!key_check(builder->compiler, key)) return false;
    unused_keys_note_cooldown(builder->compiler, key);
    builder_add_cell(builder, (Slot){"key", LIFE_RUNNING, key->type});
    builder->node->data = declare_timers(builder->compiler, key->type);
    uses_note_var(builder->compiler, builder->node->data);
    return true;
}

Lanes keyed_cooldown_enter(Tick *tick, const Node *node, Lanes lanes) {
    Cell buffer[LANE_COUNT];
    Values keys = key_eval(tick, node->arguments[COOLDOWN_KEY], lanes, buffer);
    keys.valid = ended_timers(tick, node->data, keys);
    return block_store(tick, node->cells.items[COOLDOWN_KEY_CELL], keys, &node->site);
}

/* An interruption may start a timer too, and then there is no status that could be an error. */
static void set_end(Tick *tick, const Node *node, unsigned lane, Cell key, Time end) {
    keep_awake(tick, lane_bit(lane));
    if (!cooldown_set_end(tick, node->data, lane, key, end))
        outbox_add_fault(tick, tick_agent_id(tick, lane), &node->site,
                         "the agent has too many cooldowns with different keys");
}

Lanes keyed_cooldown_start(Tick *tick, const Node *node, Lanes lanes) {
    FOR_EACH_LANE (lane, lanes) {
        Cell key = *node_value(tick, node, COOLDOWN_KEY_CELL, lane);
        Time end = node_cells(tick, node, COOLDOWN_UNTIL)[lane].i;
        if (end > tick->now && end > cooldown_end(tick, node->data, lane, key))
            set_end(tick, node, lane, key, end);
    }
    return lanes;
}

void keyed_cooldown_adopt(Tick *tick, const Node *node, Lanes lanes) {
    Cell buffer[LANE_COUNT];
    block_store(tick, node->cells.items[COOLDOWN_KEY_CELL],
                key_eval(tick, node->arguments[COOLDOWN_KEY], lanes, buffer), &node->site);
}

void keyed_cooldown_follow_edit(Tick *tick, const NodeEdit *edit, Time change) {
    const Node *node = edit->to;
    bool gains_key = !edit->from->arguments[COOLDOWN_KEY];
    const Expr *key = node->arguments[COOLDOWN_KEY];
    if (key->kind != EXPR_CONSTANT) return;
    keyed_cooldown_adopt(tick, node, running(tick, node));
    Cell *old = node_cells(tick, node, COOLDOWN_UNTIL), moved[LANE_COUNT];
    Lanes lanes = tick->cursor.block->occupied;
    lanes &= ~timer_due(tick, old, lanes);
    FOR_EACH_LANE (lane, lanes) moved[lane] = old[lane];
    timer_shift(tick, moved, lanes, change);
    FOR_EACH_LANE (lane, lanes) {
        Time end = cooldown_end(tick, node->data, lane, *key->constant);
        if (end == old[lane].i || (gains_key && end < moved[lane].i))
            set_end(tick, node, lane, *key->constant, moved[lane].i);
    }
}

/* ---- ready: its second operand reads the var ---- */

static Truth test_ready(Tick *tick, const Expr *expr, Lanes lanes) {
    Cell buffer[LANE_COUNT];
    Values keys = key_eval(tick, expr->operands[0], lanes, buffer);
    return (Truth){ended_timers(tick, expr->operands[1]->variable, keys), keys.valid};
}

static const Expr *specialise_ready(Compiler *compiler, Expr *call) {
    const Expr *key = call->operands[0];
    if (!key_check(compiler, key)) return NULL;
    unused_keys_note_ready(compiler, key);
    const Variable *timers = declare_timers(compiler, key->type);
    if (!timers) return expr_constant(compiler, &bool_type, &(Cell){.i = true}, call->site);
    Expr *whole = expr_new(compiler, EXPR_CALL, &bool_type, call->site, 2);
    whole->function = call->function;
    whole->operands[0] = key;
    whole->operands[1] = expr_variable(compiler, timers, NULL, call->site);
    return expr_finish(compiler, whole);
}

const Function cooldown_functions[] = {
    {"ready(key: T) -> bool",
     "Whether the agent's `cooldown` with this key has ended, or has never started.",
     .test = {test_ready, test_ready}, .reads_world = true, .specialise = specialise_ready},
    {0}};
