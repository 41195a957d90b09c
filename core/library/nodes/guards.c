/* Decorators that let their child run under a condition. */
#include "library/nodes/ticks/guards.h"
#include "compiler/node_builder.h"
#include "eval/assignment.h"
#include "library/nodes/tables.h"
#include "reload/tree_edit.h"

static bool chance_prepare(NodeBuilder *builder) {
    const Expr *probability = builder->node->arguments[0];
    if (probability->kind == EXPR_CONSTANT && probability->constant->f > 1)
        return builder_error(builder, probability->site, "a probability is from 0 to 1");
    return builder_refuse_negative(builder, 0);
}

static Outcome restart_on_tick(Tick *tick, const Node *node, Lanes lanes) {
    Register buffer;
    const Expr *watched = node->arguments[0];
    const Type *type = watched->type;
    Values values = expr_eval(tick, watched, lanes, buffer);
    Lanes *had_value = node_flag(tick, node, 0);
    Lanes changed = entering(tick, node, lanes) | (lanes & (*had_value ^ values.valid));
    FOR_EACH_LANE (lane, values.valid & ~changed) {
        const Cell *value = &values.cells[lane * type->width];
        tick_spend_on(tick, lane, type, value, &watched->site);
        changed |=
            (Lanes)value_changed(tick->entities, type, node_value(tick, node, 0, lane), value)
            << lane;
    }
    *had_value = (*had_value & ~lanes) | values.valid;
    values.valid &= changed;
    block_store(tick, node->cells.items[0], values, &watched->site);
    node_interrupt(tick, node->first, changed);
    return node_tick(tick, node->first, lanes);
}

static void restart_on_adopt(Tick *tick, const Node *node, Lanes lanes, const NodeEdit *source) {
    (void)source;
    Register buffer;
    const Expr *watched = node->arguments[0];
    *node_flag(tick, node, 0) &= ~lanes;
    *node_flag(tick, node, 0) |= block_store(
        tick, node->cells.items[0], expr_eval(tick, watched, lanes, buffer), &watched->site);
}

static bool restart_on_prepare(NodeBuilder *builder) {
    builder_add_cell(builder, (Slot){"value", LIFE_RUNNING, builder->node->arguments[0]->type});
    return true;
}

const NodeType guard_nodes[] = {
    {"when(condition: bool)", "Tests the condition on every tick; false is failure.",
     "when(hp < 25) { flee }", when_tick, CHILDREN_BODY, .passes_success = true, .is_tidy = true,
     .is_guard = true, .wide = &when_tick_wide, .simulated_as = SIMULATED_TEST},
    {"latch(condition: bool)", "Tests the condition on entry only; false is failure.",
     "latch(hp < 25) { flee }", latch_tick, CHILDREN_BODY, .passes_success = true, .is_tidy = true,
     .wide = &latch_tick_wide, .simulated_as = SIMULATED_TEST},
    {"in_out(enter: bool, leave: bool)",
     "On entry, failure unless `enter` holds. On later ticks, failure once `leave` does.",
     "in_out(hp < 25, hp > 60) { flee }", in_out_tick, CHILDREN_BODY, .passes_success = true,
     .is_tidy = true, .interrupts_child = true, .wide = &in_out_tick_wide,
     .simulated_as = SIMULATED_TEST},
    {"chance(probability: float)",
     "Draws on entry, and runs its child with this probability; otherwise failure.",
     "chance(0.3) { shoot }", chance_tick, CHILDREN_BODY, .passes_success = true, .is_tidy = true,
     .prepare = chance_prepare, .wide = &chance_tick_wide},
    {"restart_on(value: T)",
     "Interrupts its child and enters it again when the value changes, comes or goes.",
     "restart_on(target) { attack(target) }", restart_on_tick, CHILDREN_BODY,
     .passes_success = true, .flags = {{"has_value", LIFE_RUNNING}}, .prepare = restart_on_prepare,
     .interrupts_child = true, .reload.adopt = restart_on_adopt, .simulated_as = SIMULATED_BODY},
    {0}};
