#include "tree/effects.h"

#include "lang/building.h"
#include "plan/model.h"
#include "world/place.h"
#include "world/ranges.h"

/* The evaluator takes every entity that it is given to be alive. */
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
    const Variable *variable = place_variable(effect->place);
    const Type *type = effect->place->type;
    if (!(variable->has_min || variable->has_max) || !type_is_number(type)) return lanes;
    Cell rooms[3][LANE_COUNT];
    Values owners = place_owners(tick, effect->place, lanes, rooms[0]);
    Values before = expr_eval(tick, effect->place, owners.valid, rooms[1]),
           values = expr_eval(tick, effect->value, before.valid, rooms[2]);
    FOR_EACH_LANE (lane, values.valid) {
        Variable narrowed = *variable;
        Handle owner = owners.cells[lane].entity;
        range_narrow(tick->entities, owner ? handle_slot(owner) : tick->block->slots[lane],
                     &narrowed);
        Cell after = values.cells[lane];
        bool overflows = effect->adds && type == &int_type &&
                         __builtin_add_overflow(after.i, before.cells[lane].i, &after.i);
        if (effect->adds && type == &float_type) after.f += before.cells[lane].f;
        if (overflows || !variable_admits(&narrowed, after)) values.valid &= ~lane_bit(lane);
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

/* Evaluates into memory of its own, which holds a reference to each object, since writes are to
 * come. */
static Values evaluate_apart(Tick *tick, const Expr *expr, Lanes lanes) {
    Register room;
    unsigned width = expr->type->width;
    Values values = expr_eval(tick, expr, lanes & ~tick->error, room);
    Cell *own = TAKE_ARRAY(tick->temporaries, Cell, (size_t)LANE_COUNT * width);
    FOR_EACH_LANE (lane, values.valid) {
        own[lane * width].object = NULL;
        value_store(&tick->world->heap, expr->type, &own[lane * width],
                    &values.cells[lane * width]);
    }
    return (Values){own, values.valid};
}

static bool is_own(const ModelEffect *effect) {
    Role role = place_variable(effect->place)->role;
    return role == ROLE_VAR || role == ROLE_SHARED;
}

void effects_apply(Tick *tick, const Node *node, Lanes lanes) {
    const Model *model = bind_arguments(tick, node, lanes);
    const ModelEffect *effects = model->effects.items;
    Values *values = NEW_ARRAY(tick->temporaries, Values, model->effects.count);
    for (size_t i = 0; i < model->effects.count; i++) {
        if (is_own(&effects[i])) values[i] = evaluate_apart(tick, effects[i].value, lanes);
    }
    /* A key or an entity may be read from a var that another effect writes, so those places go
     * first. */
    for (int is_plain = 0; is_plain < 2; is_plain++) {
        for (size_t i = 0; i < model->effects.count; i++) {
            const Expr *place = effects[i].place;
            if (!values[i].valid || (place->operand_count == 0) != is_plain) continue;
            place_change(tick, place, effects[i].adds ? CHANGE_ADD : CHANGE_SET,
                         (Values){values[i].cells, values[i].valid & ~tick->error}, NULL);
            FOR_EACH_LANE (lane, place->type->is_object ? values[i].valid : 0)
                object_release(&tick->world->heap, place->type, values[i].cells[lane].object);
        }
    }
}

void effects_note_writes(Building *building) {
    const Model *model = ((const Action *)building->node->data)->model;
    for (size_t i = 0; model && i < model->effects.count; i++)
        node_note_write(building->compiler, building->node, model->effects.items[i].place);
    if (model && model->needs) building->node->cost += model->needs->cost;
}

/* ---- Actions that expand ---- */

static Outcome expansion_tick(Tick *tick, const Node *node, Lanes lanes) {
    const Action *action = node->data;
    Lanes fresh = entering(tick, node, lanes), going = lanes & ~fresh;
    for (size_t i = 0; fresh && i < action->parameter_count; i++) {
        Register room;
        fresh = block_store(tick, node->cells.items[i],
                            expr_eval(tick, node->arguments[i], fresh, room), &node->site);
    }
    if (fresh && !node->is_planned) fresh = effects_are_possible(tick, node, fresh);
    Outcome outcome = node_tick_body(tick, node, going | fresh);
    if (outcome.success) effects_apply(tick, node, outcome.success);
    return outcome;
}

static bool expansion_prepare(Building *building) {
    const Action *action = building->node->data;
    effects_note_writes(building);
    building->scope = NULL;
    for (size_t i = 0; i < action->parameter_count; i++) {
        const Parameter *parameter = &building->signature->parameters[i];
        const Variable *cell =
            building_add_cell(building, (Slot){parameter->name, LIFE_RUNNING, parameter->type});
        building->scope =
            scope_add(building->compiler, building->scope, parameter->name,
                      expr_variable(building->compiler, cell, NULL, building->node->site));
    }
    return true;
}

const NodeType expansion_node = {
    .tick = expansion_tick, .children = CHILDREN_OPTIONAL_BODY, .prepare = expansion_prepare};
