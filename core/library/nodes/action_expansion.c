/* The node for an action that `expands`. */
#include "compiler/compiler.h"
#include "compiler/node_builder.h"
#include "eval/assignment.h"
#include "eval/effects.h"

static Outcome expansion_tick(Tick *tick, const Node *node, Lanes lanes) {
    const Action *action = node->data;
    Lanes fresh = entering(tick, node, lanes), going = lanes & ~fresh;
    for (size_t i = 0; fresh && i < action->parameter_count; i++) {
        Register buffer;
        fresh = block_store(tick, node->cells.items[i],
                            expr_eval(tick, node->arguments[i], fresh, buffer), &node->site);
    }
    if (fresh && !node->is_planned) fresh = effects_are_possible(tick, node, fresh);
    Outcome outcome = node_tick_body(tick, node, going | fresh);
    if (outcome.success) effects_apply(tick, node, outcome.success);
    return outcome;
}

static bool expansion_prepare(NodeBuilder *builder) {
    const Action *action = builder->node->data;
    effects_note_writes(builder);
    builder->scope = NULL;
    for (size_t i = 0; i < action->parameter_count; i++) {
        const Parameter *parameter = &builder->signature->parameters[i];
        const Variable *cell = builder_add_cell(
            builder, (Slot){parameter->name, LIFE_RUNNING, parameter->type, .may_overlay = true});
        builder->scope =
            scope_add(builder->compiler, builder->scope, parameter->name,
                      expr_variable(builder->compiler, cell, NULL, builder->node->site));
    }
    return true;
}

static bool expansion_late_success(Tick *tick, const Node *node, Lanes lanes, Lanes interrupted) {
    (void)lanes;
    if (interrupted) effects_apply(tick, node, interrupted);
    return false;
}

const NodeType expansion_node = {.construct = CONSTRUCT_EXPANSION,
                                 .family = "action",
                                 .simulated_as = SIMULATED_COMMAND,
                                 .tick = expansion_tick,
                                 .children = CHILDREN_OPTIONAL_BODY,
                                 .prepare = expansion_prepare,
                                 .reload.late_success = expansion_late_success};
