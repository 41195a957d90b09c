/* Functions of lists and strings, and equality of any type. */
#include "eval/call.h"
#include "library/functions/find_item.h"
#include "library/functions/space.h"
#include "program/function.h"
#include "state/random.h"
#include "state/tick.h"

/* Spends the fuel for reading all of an operand. */
static bool spend_on(const FunctionCall *call, size_t index) {
    return tick_spend_on(call->tick, call->lane, operand_type(call, index), call->in[index],
                         &call->expr->site);
}

static bool return_int(const FunctionCall *call, int64_t result) {
    call->out->i = result;
    return true;
}

static bool equal(const FunctionCall *call) {
    return spend_on(call, 1) &&
           return_int(call, values_equal(call->tick->entities, operand_type(call, 0), call->in[0],
                                         call->in[1]));
}

static bool unequal(const FunctionCall *call) {
    return equal(call) && return_int(call, !call->out->i);
}

static bool contains(const FunctionCall *call) {
    return spend_on(call, 1) && return_int(call, find_item(call, 1, 0) >= 0);
}

static bool index_of(const FunctionCall *call) {
    return spend_on(call, 0) && return_int(call, find_item(call, 0, 1)) && call->out->i >= 0;
}

static bool count(const FunctionCall *call) {
    return return_int(call, object_count(call->in[0]->object));
}

static bool return_item(const FunctionCall *call, int64_t index) {
    const Object *list = call->in[0]->object;
    if (index < 0 || index >= object_count(list)) return false;
    list_read(call->tick->entities, call->expr->type, list, (size_t)index, call->out);
    return true;
}

static bool item_at(const FunctionCall *call) { return return_item(call, call->in[1]->i); }
static bool first(const FunctionCall *call) { return return_item(call, 0); }

static bool last(const FunctionCall *call) {
    return return_item(call, (int64_t)object_count(call->in[0]->object) - 1);
}

static bool random_item(const FunctionCall *call) {
    uint32_t items = object_count(call->in[0]->object);
    return items && return_item(call, (int64_t)tick_random_below(call->tick, call->lane, items));
}

static bool sum(const FunctionCall *call) {
    const Object *list = call->in[0]->object;
    unsigned width = call->expr->type->width;
    if (!spend_on(call, 0)) return false;
    memset(call->out, 0, width * sizeof(Cell));
    for (size_t i = 0; i < (size_t)object_count(list) * width; i++) {
        if (call->expr->type != &int_type) call->out[i % width].f += list->cells[i].f;
        else if (__builtin_add_overflow(call->out->i, list->cells[i].i, &call->out->i))
            return call_fail(call, "overflow: the sum is too big for an int");
    }
    return true;
}

static bool extreme(const FunctionCall *call, bool least) {
    const Object *list = call->in[0]->object;
    if (!object_count(list) || !spend_on(call, 0)) return false;
    Cell best = list->cells[0];
    for (size_t i = 1; i < list->count; i++) {
        Cell low = least ? list->cells[i] : best, high = least ? best : list->cells[i];
        if (number_is_less(call->expr->type, low, high)) best = list->cells[i];
    }
    *call->out = best;
    return true;
}

static bool smallest(const FunctionCall *call) { return extreme(call, true); }
static bool largest(const FunctionCall *call) { return extreme(call, false); }

/* Gives a string or a list that has the items of both pieces. */
static bool return_joined(const FunctionCall *call, const void *head, size_t head_count,
                          const void *tail, size_t tail_count) {
    const Type *element = call->expr->type->element;
    size_t item = element ? element->width * sizeof(Cell) : 1, total = head_count + tail_count;
    if (!element && total > MAX_STRING_BYTES)
        return call_fail(call, scratch_format(call->tick->temporaries,
                                              "a string has at most %d bytes", MAX_STRING_BYTES));
    if (!call_spend(call, total * item / sizeof(Cell))) return false;
    Object *joined = object_temporary(call->tick->temporaries, total, item);
    if (head_count) memcpy(joined->cells, head, head_count * item);
    if (tail_count) memcpy((char *)joined->cells + head_count * item, tail, tail_count * item);
    call->out->object = joined;
    return true;
}

static bool join(const FunctionCall *call) {
    const Object *head = call->in[0]->object, *tail = call->in[1]->object;
    return return_joined(call, string_bytes(head), object_count(head), string_bytes(tail),
                         object_count(tail));
}

static bool append(const FunctionCall *call) {
    const Object *list = call->in[0]->object;
    return return_joined(call, string_bytes(list), object_count(list), call->in[1], 1);
}

static size_t within(int64_t index, size_t count) {
    return index < 0 ? 0 : (uint64_t)index > count ? count : (size_t)index;
}

static bool slice(const FunctionCall *call) {
    const Object *list = call->in[0]->object;
    size_t from = within(call->in[1]->i, object_count(list));
    size_t to = within(call->in[2]->i, object_count(list));
    if (from >= to) return return_joined(call, NULL, 0, NULL, 0);
    return return_joined(call, &list->cells[from * call->expr->type->element->width], to - from,
                         NULL, 0);
}

static bool without(const FunctionCall *call) {
    const Type *element = call->expr->type->element;
    const Object *list = call->in[0]->object;
    if (!spend_on(call, 0)) return false;
    Object *rest = list_temporary(call->tick->temporaries, element, object_count(list));
    rest->count = 0;
    for (size_t i = 0; i < object_count(list); i++) {
        const Cell *item = &list->cells[i * element->width];
        if (!values_equal(call->tick->entities, element, item, call->in[1]))
            cells_copy(&rest->cells[(size_t)rest->count++ * element->width], item, element->width);
    }
    call->out->object = rest;
    return true;
}

static bool range(const FunctionCall *call) {
    int64_t from = call->in[0]->i, to = call->in[1]->i;
    uint64_t items = to > from ? (uint64_t)to - (uint64_t)from : 0;
    if (!call_spend(call, items)) return false;
    call->out->object = list_temporary(call->tick->temporaries, &int_type, items);
    for (uint64_t i = 0; i < items; i++) call->out->object->cells[i].i = from + (int64_t)i;
    return true;
}

static bool return_string(const FunctionCall *call, const char *text) {
    call->out->object = string_temporary(call->tick->temporaries, text, strlen(text));
    return true;
}

static bool int_text(const FunctionCall *call) {
    return return_string(
        call, scratch_format(call->tick->temporaries, "%lld", (long long)call->in[0]->i));
}

static bool symbol_text(const FunctionCall *call) {
    const Type *type = operand_type(call, 0);
    const Cell *value = call->in[0];
    if (type->kind == TYPE_ENUM) return return_string(call, type->members[value->i]);
    if (type->kind == TYPE_BOOL) return return_string(call, value->i ? "true" : "false");
    if (!value->entity) return return_string(call, "none");
    unsigned long long id = call->tick->entities->ids[handle_slot(value->entity)];
    return return_string(call, scratch_format(call->tick->temporaries, "%llu", id));
}

const Function list_functions[] = {
    {"`==`(a: T, b: T) -> bool", .call = equal, .opcode = OP_EQUAL},
    {"`!=`(a: T, b: T) -> bool", .call = unequal, .opcode = OP_UNEQUAL},
    {"`in`(item: T, list: list<T>) -> bool", .call = contains, .opcode = OP_IN},
    {"`[]`(list: list<T>, index: int) -> T", .call = item_at, .opcode = OP_LIST_ITEM},
    {"`+`(a: string, b: string) -> string", .call = join, .opcode = OP_PLUS},
    {"`+`(a: list<T>, b: list<T>) -> list<T>", .call = join, .opcode = OP_PLUS},
    {"count(list: list<T>) -> int", "How many items it has.", .call = count,
     .specialise = specialise_count, .opcode = OP_COUNT},
    {"first(list: list<T>) -> T", "Its first item; no value if it is empty.", .call = first},
    {"last(list: list<T>) -> T", "Its last item; no value if it is empty.", .call = last},
    {"random_item(list: list<T>) -> T", "One of its items; no value if it is empty.",
     .call = random_item, .reads_world = true, .draws = true},
    {"index_of(list: list<T>, item: T) -> int",
     "The item's first place, from 0; no value if it isn't there.", .call = index_of},
    {"sum(list: list<number>) -> number", "Its items added up from the left; 0 if it is empty.",
     .call = sum, .opcode = OP_SUM, .is_linear = true},
    {"sum(list: list<vec>) -> vec", .call = sum, .opcode = OP_SUM, .is_linear = true},
    {"min(list: list<number>) -> number", "Its smallest item; no value if it is empty.",
     .call = smallest, .is_linear = true},
    {"max(list: list<number>) -> number", "Its largest item; no value if it is empty.",
     .call = largest, .is_linear = true},
    {"append(list: list<T>, item: T) -> list<T>", "The list with the item at its end.",
     .call = append, .opcode = OP_APPEND},
    {"without(list: list<T>, item: T) -> list<T>",
     "The list without any item that equals this one.", .call = without, .opcode = OP_WITHOUT},
    {"slice(list: list<T>, from: int, to: int = 9223372036854775807) -> list<T>",
     "The items that it has from place `from` up to, but without, place `to`.", .call = slice},
    {"range(from: int, to: int) -> list<int>", "The ints from `from` up to, but without, `to`.",
     .call = range},
    {"text(value: int) -> string",
     "An int, a bool, an enum's member or an entity's id as a string.", .call = int_text},
    {"text(value: symbol) -> string", .call = symbol_text},
    {0}};
