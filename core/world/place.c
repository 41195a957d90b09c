#include "world/place.h"

typedef struct {
    const Variable *variable;
    Cell value[MAX_WIDTH]; /* holds a reference, if it is an object */
} SharedWrite;

/* Storing a temporary copies it; storing anything else only counts a reference. */
static Lanes pay_for_copies(Tick *tick, const Type *type, Values values, const Site *site) {
    FOR_EACH_LANE (lane, type->is_object ? values.valid : 0) {
        const Object *object = values.cells[lane].object;
        if (object && object->references == OBJECT_TEMPORARY)
            tick_spend_on(tick, lane, type, &values.cells[lane], site);
    }
    return values.valid & ~tick->error;
}

Lanes block_store(Tick *tick, const Variable *variable, Values values, const Site *site) {
    const Type *type = variable->type;
    Cell *cells = tick_cells(tick, variable->offset);
    if (type->width == 1 && !type->is_object) {
        FOR_EACH_LANE (lane, values.valid) cells[lane] = values.cells[lane];
        return values.valid;
    }
    Lanes paid = pay_for_copies(tick, type, values, site);
    FOR_EACH_LANE (lane, paid)
        value_store(&tick->world->heap, type, &cells[lane * type->width],
                    &values.cells[lane * type->width]);
    return paid;
}

static Lanes admitted(Tick *tick, const Expr *place, Values values) {
    const Variable *variable = place->variable;
    Lanes refused = 0;
    if (variable->has_min || variable->has_max) {
        FOR_EACH_LANE (lane, values.valid)
            refused |= (Lanes)!variable_admits(variable, values.cells[lane]) << lane;
    } else if (place->type->kind == TYPE_LIST) {
        FOR_EACH_LANE (lane, values.valid)
            refused |= (Lanes)(object_count(values.cells[lane].object) > MAX_LIST_ITEMS) << lane;
        if (refused)
            tick_fail(tick, refused, &place->site,
                      scratch_format(tick->temporaries, "a variable holds at most %d items",
                                     MAX_LIST_ITEMS));
    }
    return values.valid & ~refused;
}

Lanes place_write(Tick *tick, const Expr *place, Values values) {
    const Variable *variable = place->variable;
    values.valid = admitted(tick, place, values);
    if (variable->storage == STORAGE_BLOCK)
        return block_store(tick, variable, values, &place->site);
    Lanes paid = pay_for_copies(tick, variable->type, values, &place->site);
    FOR_EACH_LANE (lane, paid) {
        SharedWrite *write = NEW(tick->results, SharedWrite);
        write->variable = variable;
        value_store(&tick->world->heap, variable->type, write->value,
                    &values.cells[lane * variable->type->width]);
        PUSH(tick->outbox->writes, (Record){tick_agent_id(tick, lane), .data = write});
    }
    return paid;
}

void settle_shared_writes(thk_world *world, const Records *writes) {
    for (size_t i = 0; i < writes->count; i++) {
        SharedWrite *write = writes->items[i].data;
        const Type *type = write->variable->type;
        value_store(&world->heap, type, &world->globals[write->variable->offset], write->value);
        if (type->is_object) object_release(&world->heap, type, write->value->object);
    }
}
