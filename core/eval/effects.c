/* Evaluates an action's needs and effects with the arguments that its node has stored. */
#include "eval/effects.h"

#include "eval/assignment.h"
#include "program/action_model.h"
#include "state/ranges.h"

/* Binds the stored arguments to locals. Removed entities become `none`, because the evaluator
 * assumes that every entity in a local exists. */
static const Model *bind_arguments(Tick *tick, const Node *node, Lanes lanes) {
    const Model *model = ((const Action *)node->data)->model;
    for (size_t i = 0; i < model->local_count; i++) {
        Cell *cells = tick_cells(tick, node->cells.items[i]->offset);
        if (model->locals[i]->type == &entity_type) {
            Cell *alive = TAKE_ARRAY(tick->temporaries, Cell, LANE_COUNT);
            FOR_EACH_LANE (lane, lanes)
                alive[lane].entity = entity_if_alive(tick->entities, cells[lane].entity);
            cells = alive;
        }
        tick->locals[model->locals[i]->index] = (Values){cells, lanes};
    }
    return model;
}

static Lanes stays_in_range(Tick *tick, const ModelEffect *effect, Lanes lanes) {
    const Variable *variable = target_variable(effect->place);
    const Type *type = effect->place->type;
    if (!(variable->has_min || variable->has_max) || !type_is_number(type)) return lanes;
    Cell buffers[3][LANE_COUNT];
    Values owners = target_owners(tick, effect->place, lanes, buffers[0]);
    Values before = expr_eval(tick, effect->place, owners.valid, buffers[1]),
           values = expr_eval(tick, effect->value, before.valid, buffers[2]);
    FOR_EACH_LANE (lane, values.valid) {
        Variable narrowed = *variable;
        Handle owner = owners.cells[lane].entity;
        range_narrow(tick->entities, owner ? handle_slot(owner) : tick->cursor.block->slots[lane],
                     &narrowed);
        Cell after = values.cells[lane];
        bool overflows = effect->adds && type == &int_type &&
                         __builtin_add_overflow(after.i, before.cells[lane].i, &after.i);
        if (effect->adds && type == &float_type) after.f += before.cells[lane].f;
        if (overflows || !variable_in_range(&narrowed, after)) values.valid &= ~lane_bit(lane);
    }
    return values.valid;
}

Lanes effects_are_possible(Tick *tick, const Node *node, Lanes lanes) {
    const Model *model = bind_arguments(tick, node, lanes);
    if (model->needs) lanes = expr_test(tick, model->needs, lanes).yes;
    for (size_t i = 0; i < model->effects.count; i++)
        lanes = stays_in_range(tick, &model->effects.items[i], lanes);
    return lanes;
}

/* Evaluates into a new buffer and retains each object, so that the writes that follow cannot change
 * or free the values. */
static Values evaluate_and_retain(Tick *tick, const Expr *expr, Lanes lanes) {
    Register buffer;
    unsigned width = expr->type->width;
    Values values = expr_eval(tick, expr, lanes & ~tick->errors.lanes, buffer);
    Cell *own = TAKE_ARRAY(tick->temporaries, Cell, (size_t)LANE_COUNT * width);
    FOR_EACH_LANE (lane, values.valid) {
        own[lane * width].object = NULL;
        value_store(tick->shared.heap, expr->type, &own[lane * width], &values.cells[lane * width]);
    }
    return (Values){own, values.valid};
}

static bool is_own(const ModelEffect *effect) {
    Role role = target_variable(effect->place)->role;
    return role == ROLE_VAR || role == ROLE_SHARED;
}

void effects_apply(Tick *tick, const Node *node, Lanes lanes) {
    const Model *model = bind_arguments(tick, node, lanes);
    const ModelEffect *effects = model->effects.items;
    Values *values = NEW_ARRAY(tick->temporaries, Values, model->effects.count);
    for (size_t i = 0; i < model->effects.count; i++) {
        if (is_own(&effects[i])) values[i] = evaluate_and_retain(tick, effects[i].value, lanes);
    }
    /* A target's key or owner may be read from a var that another effect writes. So the targets
     * that have a key or an owner are written first. */
    for (int is_plain = 0; is_plain < 2; is_plain++) {
        for (size_t i = 0; i < model->effects.count; i++) {
            const Expr *target = effects[i].place;
            if (!values[i].valid || (target->operand_count == 0) != is_plain) continue;
            target_change(tick, target, effects[i].adds ? CHANGE_ADD : CHANGE_SET,
                          (Values){values[i].cells, values[i].valid & ~tick->errors.lanes}, NULL);
            FOR_EACH_LANE (lane, target->type->is_object ? values[i].valid : 0)
                object_release(tick->shared.heap, target->type, values[i].cells[lane].object);
        }
    }
}
