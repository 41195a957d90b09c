/* Reads, writes, saves and receives the timers that cooldowns.h describes. */
#include "state/cooldowns.h"

#include "state/vars.h"
#include "value/collection.h"
#include "value/convert.h"

const Variable *cooldowns_find(const thk_brain *brain, const Type *key_type) {
    for (size_t i = 0; i < brain->cooldowns.count; i++) {
        if (brain->cooldowns.items[i]->type->key == key_type) return brain->cooldowns.items[i];
    }
    return NULL;
}

Time cooldown_end(const Tick *tick, const Variable *timers, unsigned lane, Cell key) {
    const Cell *end =
        map_find(tick->entities, timers->type, tick_value(tick, timers, lane)->object, key);
    return end ? end->i : 0;
}

static void drop_ended(const Tick *tick, const Type *type, Cell *map) {
    EntryEdits edits = {0};
    for (size_t i = 0; i < object_count(map->object); i++) {
        if (object_entry(type, map->object, i)[ENTRY_HEAD].i <= tick->now)
            PUSH_IN(tick->temporaries, edits, (EntryEdit){i});
    }
    if (edits.count) collection_edit(tick->shared.heap, type, map, &edits);
}

bool cooldown_set_end(Tick *tick, const Variable *timers, unsigned lane, Cell key, Time end) {
    const Type *type = timers->type;
    Cell *map = &tick_variable_cells(tick, timers)[lane];
    size_t count = object_count(map->object);
    /* An agent can make any number of strings. Ended timers are dropped whenever the map is about
     * to grow past a power of two, which includes its limit. */
    if (type->key->is_object && !(count & (count - 1)) &&
        !map_find(tick->entities, type, map->object, key) &&
        count <= fuel_left(&tick->fuel, lane) && fuel_take(&tick->fuel, lane, count))
        drop_ended(tick, type, map);
    return map_put(tick->entities, tick->shared.heap, type, map, key, (Cell[MAX_WIDTH]){{end}});
}

/* ---- On the wire ---- */

enum { SAVED_ENUM, SAVED_KEY, SAVED_SECONDS, SAVED_ITEMS };

/* `origin` is the time from which the seconds count. */
static thk_value list_timers(const thk_world *world, Arena *arena, uint32_t slot, Time origin) {
    WireArray all = {0};
    for (size_t i = 0; i < world->brain->cooldowns.count; i++) {
        const Variable *timers = world->brain->cooldowns.items[i];
        const Type *keys = timers->type->key;
        const Object *map = variable_value(world, timers, slot)->object;
        for (size_t k = 0; k < object_count(map); k++) {
            const Cell *entry = object_entry(timers->type, map, k);
            if (entry[ENTRY_HEAD].i <= world->now) continue;
            thk_value *items = TAKE_ARRAY(arena, thk_value, SAVED_ITEMS);
            items[SAVED_ENUM] = thk_string(keys == &string_type ? "" : keys->name);
            items[SAVED_KEY] = value_to_wire(&world->entities, arena, keys, &entry[MAP_KEY]);
            items[SAVED_SECONDS] = thk_float(time_to_seconds(entry[ENTRY_HEAD].i - origin));
            PUSH_IN(arena, all, thk_array(items, SAVED_ITEMS));
        }
    }
    return wire_array(all);
}

thk_value cooldowns_describe(const thk_world *world, Arena *arena, uint32_t slot) {
    thk_value timers = list_timers(world, arena, slot, 0);
    WireMap ends = {0};
    for (size_t i = 0; i < timers.count; i++) {
        const thk_value *items = timers.as.items[i].as.items;
        const char *name = scratch_format(arena, "%s%s%.*s", items[SAVED_ENUM].as.text,
                                          items[SAVED_ENUM].count ? "." : "",
                                          (int)items[SAVED_KEY].count, items[SAVED_KEY].as.text);
        wire_put(arena, &ends, name, items[SAVED_SECONDS]);
    }
    return wire_map(ends);
}

thk_value cooldowns_save(const thk_world *world, Arena *arena, uint32_t slot) {
    return list_timers(world, arena, slot, world->now);
}

bool cooldowns_are_well_formed(thk_value saved) {
    for (size_t i = 0; saved.kind == THK_ARRAY && i < saved.count; i++) {
        thk_value timer = saved.as.items[i];
        if (timer.kind != THK_ARRAY || timer.count != SAVED_ITEMS ||
            timer.as.items[SAVED_ENUM].kind != THK_TEXT ||
            timer.as.items[SAVED_KEY].kind != THK_TEXT ||
            timer.as.items[SAVED_KEY].count > MAX_NAME_BYTES ||
            !thk_to_float(timer.as.items[SAVED_SECONDS], &(double){0}))
            return false;
    }
    return saved.kind == THK_NIL || (saved.kind == THK_ARRAY && saved.count <= MAX_LIST_ITEMS);
}

/* An enum is also known by the name that it had before. */
static const Variable *find_by_name(const thk_brain *brain, thk_value name) {
    const Variable *renamed = NULL;
    for (size_t i = 0; i < brain->cooldowns.count; i++) {
        const Variable *timers = brain->cooldowns.items[i];
        const Type *keys = timers->type->key;
        if (thk_is_text(name, keys == &string_type ? "" : keys->name)) return timers;
        if (timers->former_name && thk_is_text(name, timers->former_name)) renamed = timers;
    }
    return renamed;
}

void cooldowns_receive(thk_world *world, const Tick *tick, uint32_t slot, thk_value saved) {
    for (size_t i = 0; i < world->brain->cooldowns.count; i++) {
        const Variable *timers = world->brain->cooldowns.items[i];
        if (variable_value(world, timers, slot)->object)
            value_store(&world->heap, timers->type, variable_cells(world, timers, slot),
                        timers->initial);
    }
    for (size_t i = 0; i < saved.count; i++) {
        const thk_value *items = saved.as.items[i].as.items;
        const Variable *timers = find_by_name(world->brain, items[SAVED_ENUM]);
        Cell key[MAX_WIDTH] = {0};
        double seconds = 0;
        thk_to_float(items[SAVED_SECONDS], &seconds);
        if (timers && !value_from_wire(tick->entities, tick->temporaries, timers->type->key,
                                       items[SAVED_KEY], key))
            map_put(tick->entities, &world->heap, timers->type, variable_cells(world, timers, slot),
                    *key, (Cell[MAX_WIDTH]){{tick->now + time_from_seconds(seconds)}});
    }
}
