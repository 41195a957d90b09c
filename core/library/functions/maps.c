/* Functions of maps and queues. */
#include "eval/call.h"
#include "library/functions/find_item.h"
#include "program/function.h"
#include "state/tick.h"
#include "value/collection.h"

static bool value_at(const FunctionCall *call) {
    static const Cell defaults[MAX_WIDTH];
    const Type *type = operand_type(call, 0);
    if (type->key == &entity_type && !call->in[1]->entity) return false;
    const Cell *value = map_find(call->tick->entities, type, call->in[0]->object, *call->in[1]);
    value_read(call->tick->entities, type->element, value ? value : defaults, call->out);
    return true;
}

static bool has_key(const FunctionCall *call) {
    call->out->i = map_find(call->tick->entities, operand_type(call, 1), call->in[1]->object,
                            *call->in[0]) != NULL;
    return true;
}

/* Lists the part of each entry that starts at cell `offset`. */
static bool list_entries(const FunctionCall *call, const Type *part, size_t offset) {
    const Type *type = operand_type(call, 0);
    const Object *map = call->in[0]->object;
    if (!call_spend(call, object_count(map))) return false;
    Object *list = list_temporary(call->tick->temporaries, part, object_count(map));
    list->count = 0;
    for (size_t i = 0; i < object_count(map); i++) {
        const Cell *entry = object_entry(type, map, i);
        if (map_entry_is_live(call->tick->entities, type, entry))
            cells_copy(&list->cells[(size_t)list->count++ * part->width], &entry[offset],
                       part->width);
    }
    call->out->object = list;
    return true;
}

static bool keys(const FunctionCall *call) {
    return list_entries(call, operand_type(call, 0)->key, MAP_KEY);
}
static bool values(const FunctionCall *call) {
    return list_entries(call, operand_type(call, 0)->element, ENTRY_HEAD);
}

static bool count_keys(const FunctionCall *call) {
    const Type *type = operand_type(call, 0);
    const Object *map = call->in[0]->object;
    if (!call_spend(call, object_count(map))) return false;
    call->out->i = 0;
    for (size_t i = 0; i < object_count(map); i++)
        call->out->i += map_entry_is_live(call->tick->entities, type, object_entry(type, map, i));
    return true;
}

static bool extreme_key(const FunctionCall *call, bool wants_least) {
    const Type *type = operand_type(call, 0);
    const Object *map = call->in[0]->object;
    const Cell *best = NULL;
    if (!call_spend(call, object_count(map))) return false;
    for (size_t i = 0; i < object_count(map); i++) {
        const Cell *entry = object_entry(type, map, i);
        if (!map_entry_is_live(call->tick->entities, type, entry)) continue;
        if (!best || number_is_less(type->element, (wants_least ? entry : best)[ENTRY_HEAD],
                                    (wants_least ? best : entry)[ENTRY_HEAD]))
            best = entry;
    }
    *call->out = best ? best[MAP_KEY] : (Cell){0};
    return best || type->key == &entity_type;
}

static bool min_key(const FunctionCall *call) { return extreme_key(call, true); }
static bool max_key(const FunctionCall *call) { return extreme_key(call, false); }

static bool count_items(const FunctionCall *call) {
    call->out->i = object_count(call->in[0]->object);
    return true;
}

static bool is_queued(const FunctionCall *call) {
    const Type *type = operand_type(call, 1);
    call->out->i = find_item(call, 1, 0) >= 0;
    return tick_spend_on(call->tick, call->lane, type, call->in[1], &call->expr->site);
}

const Function map_functions[] = {
    {"`[]`(map: map<T, U>, key: T) -> U", .call = value_at, .opcode = OP_MAP_VALUE},
    {"`in`(key: T, map: map<T, U>) -> bool", .call = has_key, .opcode = OP_IN},
    {"`in`(item: T, queue: queue<T>) -> bool", .call = is_queued, .opcode = OP_IN},
    {"count(map: map<T, U>) -> int", "How many keys or items it has.", .call = count_keys,
     .is_linear = true, .opcode = OP_COUNT},
    {"count(queue: queue<T>) -> int", .call = count_items, .opcode = OP_COUNT},
    {"keys(map: map<T, U>) -> list<T>",
     "Its keys in ascending order: by id, by the enum's order, or by the bytes of a string.",
     .call = keys, .is_linear = true},
    {"values(map: map<T, U>) -> list<U>", "Its values, in the order of its keys.", .call = values,
     .is_linear = true, .opcode = OP_VALUES},
    {"min_key(map: map<T, number>) -> T",
     "The key with the lowest value, the first on a tie. An empty map gives `none`, or for other "
     "keys no value.",
     .call = min_key, .is_linear = true},
    {"max_key(map: map<T, number>) -> T",
     "The key with the highest value, the first on a tie. An empty map gives `none`, or for other "
     "keys no value.",
     .call = max_key, .is_linear = true},
    {0}};
