/* Adds to the dependencies of the block that is thinking. */
#include "state/dependencies.h"

#include "value/collection.h"
#include "value/record.h"

#include <float.h>

void dependencies_begin(Tick *tick, Dependencies *dependencies) {
    dependencies->awake = dependencies->has_deadline = 0;
    dependencies->has_places = dependencies->has_many_places = 0;
    dependencies->topics.count = dependencies->many_place_reads = 0;
    tick->cursor.dependencies = dependencies;
}

void dependencies_free(const Tick *tick, Dependencies *dependencies) {
    FOR_EACH_LANE (lane, dependencies->has_many_places)
        heap_free(tick->buffers, dependencies->many_places[lane], sizeof(ManyPlaces));
}

void dependencies_add_topic(Dependencies *dependencies, uint32_t topic, Lanes lanes) {
    if (lanes && !topics_add(&dependencies->topics, topic, lanes)) dependencies->awake |= lanes;
}

/* A time that equals `now` may have been set to `now` in this think, as by `cooldown(0)`. The next
 * think would then set it to a later time, so the agent stays awake. */
void dependencies_add_deadlines(Dependencies *dependencies, Time now, const Cell *times,
                                Lanes lanes) {
    FOR_EACH_LANE (lane, lanes) {
        Time time = times[lane].i;
        if (time == now) dependencies->awake |= lane_bit(lane);
        if (time <= now) continue;
        if (!has_lane(dependencies->has_deadline, lane) || time < dependencies->deadlines[lane])
            dependencies->deadlines[lane] = time;
        dependencies->has_deadline |= lane_bit(lane);
    }
}

/* ---- Places ---- */

/* The table's entry for the place. It is 0 if the place is not among the items. */
static uint8_t *table_entry(ManyPlaces *many, const Place *place) {
    size_t at = place_hash(0, place) % COUNT_OF(many->table);
    while (many->table[at] && !places_equal(&many->items[many->table[at] - 1], place))
        at = (at + 1) % COUNT_OF(many->table);
    return &many->table[at];
}

static ManyPlaces *many_places(const Tick *tick, unsigned lane) {
    Dependencies *dependencies = tick->cursor.dependencies;
    if (has_lane(dependencies->has_many_places, lane)) return dependencies->many_places[lane];
    ManyPlaces *many = heap_zeroed(tick->buffers, sizeof *many);
    for (size_t i = 0; i < FEW_PLACES; i++) {
        many->items[i] = dependencies->few_places[lane][i];
        *table_entry(many, &many->items[i]) = (uint8_t)(i + 1);
    }
    dependencies->has_many_places |= lane_bit(lane);
    return dependencies->many_places[lane] = many;
}

/* Returns false if the lane has no room for the place. */
static bool add_place(const Tick *tick, unsigned lane, const Place *place) {
    Dependencies *dependencies = tick->cursor.dependencies;
    uint8_t *count = &dependencies->place_counts[lane];
    if (!has_lane(dependencies->has_places, lane)) *count = 0;
    dependencies->has_places |= lane_bit(lane);
    for (size_t i = 0; *count <= FEW_PLACES && i < *count; i++) {
        if (places_equal(&dependencies->few_places[lane][i], place)) return true;
    }
    if (*count < FEW_PLACES) {
        dependencies->few_places[lane][(*count)++] = *place;
    } else {
        ManyPlaces *many = many_places(tick, lane);
        uint8_t *entry = table_entry(many, place);
        dependencies->many_place_reads++;
        if (*entry || *count == MOST_PLACES) return *entry != 0;
        many->items[*count] = *place;
        *entry = ++*count;
    }
    dependencies_add_topic(dependencies, places_topic(place->group, place->only_count),
                           lane_bit(lane));
    return true;
}

/* ---- Entities ---- */

/* Returns false if the value has too many parts to record each. `*visits` counts them. */
static bool add_value(const Tick *tick, unsigned lane, const Type *type, const Cell *value,
                      size_t *visits) {
    if (!type_holds_entities(type) || !value->bits) return true;
    if (++*visits > (size_t)4 * MOST_PLACES) return false;
    if (type == &entity_type) {
        uint32_t slot = handle_slot(entity_if_alive(tick->entities, value->entity));
        return !slot || add_place(tick, lane, &(Place){.group = ONE_ENTITY, .slot = slot});
    }
    for (size_t i = 0; i < type->field_count; i++) {
        const TypeField *field = &type->fields[i];
        if (!add_value(tick, lane, field->type, record_value(value->object, field), visits))
            return false;
    }
    if (value->object->count > MOST_PLACES) return false;
    for (size_t i = 0; type->element && i < value->object->count; i++) {
        const Cell *entry = object_entry(type, value->object, i);
        if ((type->key == &entity_type &&
             !add_value(tick, lane, type->key, &entry[MAP_KEY], visits)) ||
            !add_value(tick, lane, type->element, type->key ? &entry[ENTRY_HEAD] : entry, visits))
            return false;
    }
    return true;
}

void dependencies_add_entities(const Tick *tick, const Type *type, Values values) {
    FOR_EACH_LANE (lane, type_holds_entities(type) ? values.valid : 0) {
        if (!add_value(tick, lane, type, &values.cells[lane], &(size_t){0}))
            depend_on_topic(tick, TOPIC_ANY_ENTITY, lane_bit(lane));
    }
}

void depend_on_existence(const Tick *tick, const Cell *entities, Lanes lanes) {
    FOR_EACH_LANE (lane, lanes) {
        uint32_t slot = handle_slot(entity_if_alive(tick->entities, entities[lane].entity));
        if (slot &&
            !add_place(tick, lane, &(Place){.group = ONE_ENTITY, .only_count = true, .slot = slot}))
            depend_on_topic(tick, TOPIC_ANY_ENTITY, lane_bit(lane));
    }
}

void dependencies_add_expression(const Tick *tick, const Expr *expr, Lanes lanes) {
    for (size_t i = 0; i < expr->operand_count; i++)
        dependencies_add_expression(tick, expr->operands[i], lanes);
    if (expr->kind == EXPR_TAG) depend_on_topic(tick, group_topic(expr->index), lanes);
    if (expr->kind != EXPR_VARIABLE) return;
    bool is_global = expr->variable->storage == STORAGE_WORLD;
    if (is_global) depend_on_global(tick, expr->variable, lanes);
    if (type_holds_entities(expr->type) && (is_global || expr->operand_count))
        depend_on_topic(tick, TOPIC_ANY_ENTITY, lanes);
}

/* ---- Areas ---- */

void depend_on_area(const Tick *tick, unsigned lane, uint32_t group, Shape from, double radius,
                    bool only_count) {
    Place place = {.group = group, .only_count = only_count};
    double size = radius = radius > 0 ? radius : 0;
    for (size_t axis = 0; axis < VEC_WIDTH; axis++) size += fabs(from.point[axis].f);
    bool is_sphere = !from.polygon && size < LARGEST_PLACE;
    for (size_t axis = 0; is_sphere && axis < VEC_WIDTH; axis++)
        place.sphere.centre[axis] = (float)from.point[axis].f;
    if (is_sphere) place.sphere.radius = (float)radius;
    if (!is_sphere || !add_place(tick, lane, &place))
        depend_on_topic(tick, group_topic(group), lane_bit(lane));
}
