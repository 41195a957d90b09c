#include "geometry/sight.h"

void sight_scan(SightLine *line, const Entities *entities, const Object *list) {
    line->work += object_count(list);
    for (size_t i = 0; i < object_count(list); i++) {
        Handle entity = entity_if_alive(entities, list->cells[i].entity);
        Shape shape = entity_shape(entities, handle_slot(entity));
        if (!entity || !shape.polygon) continue;
        Box box = box_of(shape);
        line->work += shape.polygon->count;
        if (sight_touches_box(line, &box)) sight_test(line, entity, shape.polygon);
    }
}
