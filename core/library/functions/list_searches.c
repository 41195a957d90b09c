/* The functions that go through a list with a named item: `any`, `all`, `sorted` and `best`.
 *
 * The operand of each is an EXPR_QUERY, which is never evaluated as a whole. The function walks the
 * query's list itself, so it builds no list of results and can stop early. */
#include "base/id_sort.h"
#include "eval/list_walk.h"
#include "library/functions/space.h"
#include "program/function.h"

static Values any(Tick *tick, const Expr *expr, Lanes lanes, Cell *out) {
    const Expr *condition = expr->operands[0]->operands[1];
    ListWalk walk;
    Lanes found = 0;
    for (walk_begin(&walk, tick, expr->operands[0], lanes); walk_next(&walk); walk.lanes &= ~found)
        found |= expr_test(tick, condition,
                           tick_spend_each(tick, walk.lanes, condition->cost + 1, &expr->site))
                     .yes;
    FOR_EACH_LANE (lane, walk.lists.valid) out[lane].i = has_lane(found, lane);
    return (Values){out, walk_finished(&walk)};
}

/* An unsigned number that sorts as the key does. */
static uint64_t key_rank(const Type *type, Cell key) {
    const uint64_t sign = (uint64_t)1 << 63;
    if (type != &float_type) return key.bits ^ sign;
    return key.f < 0 ? ~key.bits : key.bits | sign;
}

static Values best(Tick *tick, const Expr *expr, Lanes lanes, Cell *out) {
    const Type *key_type = expr->operands[0]->type->element;
    unsigned width = expr->type->width;
    ListWalk walk;
    Cell room[LANE_COUNT];
    uint64_t highest[LANE_COUNT];
    Lanes found = 0;
    walk_begin(&walk, tick, expr->operands[0], lanes);
    for (walk_pay_for_all(&walk); walk_next(&walk);) {
        Values keys = walk_results(&walk, room);
        FOR_EACH_LANE (lane, keys.valid) {
            uint64_t rank = key_rank(key_type, keys.cells[lane]);
            if (has_lane(found, lane) && rank <= highest[lane]) continue;
            highest[lane] = rank;
            cells_copy(&out[lane * width], &walk.items[lane * width], width);
        }
        found |= keys.valid;
    }
    return (Values){out, found & walk_finished(&walk)};
}

/* Each record has a key's rank, and the place of its item in `list`. */
static Object *items_in_order(Tick *tick, const Type *element, const Object *list,
                              IdRecords *records) {
    records_sort(records->items, records->count, tick->temporaries);
    Object *ordered = list_temporary(tick->temporaries, element, records->count);
    for (size_t i = 0; i < records->count; i++)
        list_read(tick->entities, element, list, records->items[i].number,
                  &ordered->cells[i * element->width]);
    return ordered;
}

static Values sorted(Tick *tick, const Expr *expr, Lanes lanes, Cell *out) {
    const Type *key_type = expr->operands[0]->type->element;
    ListWalk walk;
    Cell room[LANE_COUNT];
    IdRecords records[LANE_COUNT] = {0};
    walk_begin(&walk, tick, expr->operands[0], lanes);
    walk_pay_for_all(&walk);
    FOR_EACH_LANE (lane, walk.lanes)
        RESERVE_IN(tick->temporaries, records[lane], walk_length(&walk, lane));
    while (walk_next(&walk)) {
        Values keys = walk_results(&walk, room);
        FOR_EACH_LANE (lane, keys.valid)
            PUSH_IN(tick->temporaries, records[lane],
                    (IdRecord){key_rank(key_type, keys.cells[lane]), {walk.taken - 1}});
    }
    FOR_EACH_LANE (lane, walk_finished(&walk))
        out[lane].object = items_in_order(tick, expr->type->element, walk.lists.cells[lane].object,
                                          &records[lane]);
    return (Values){out, walk_finished(&walk)};
}

/* ---- Compiling ---- */

/* `all(e in list where c)` is `not any(e in list where not c)`. */
static const Expr *specialise_all(Compiler *compiler, Expr *call) {
    Expr *query = expr_copy(compiler, call->operands[0]);
    query->operands[1] = expr_logic(compiler, EXPR_NOT, query->operands[1], NULL);
    call->operands[0] = expr_finish(compiler, query);
    call->function = compiler->registry->by_opcode[OP_ANY]->entry;
    const Expr *exception = expr_finish(compiler, call);
    return exception ? expr_logic(compiler, EXPR_NOT, exception, NULL) : NULL;
}

static bool require_ordered_key(Compiler *compiler, const Expr *query) {
    const Expr *key = query->operands[2];
    return type_is_number(key->type) || key->type == &bool_type || key->type->kind == TYPE_ENUM ||
           compiler_error(compiler, key->site,
                          "'by' needs a number, a bool or an enum's member, but this is %s",
                          compiler_type_phrase(compiler, key->type));
}

static const Expr *specialise_sorted(Compiler *compiler, Expr *call) {
    const Expr *query = call->operands[0];
    call->type = type_list_of(compiler->arena, query->operands[0]->type->element);
    return require_ordered_key(compiler, query) ? expr_finish(compiler, call) : NULL;
}

static const Expr *specialise_best(Compiler *compiler, Expr *call) {
    const Expr *query = call->operands[0];
    call->type = query->operands[0]->type->element;
    if (call->type == &nothing_type) call->type = &int_type;
    if (!require_ordered_key(compiler, query)) return NULL;
    const Expr *search = best_as_search(compiler, query);
    return search ? search : expr_finish(compiler, call);
}

#define WALKS(code) .eval = {code, code}, .is_linear = true

const Function list_search_functions[] = {
    {"any(query: code) -> bool",
     "`any(e in list where condition)`: whether some item passes. It stops at the first that does.",
     WALKS(any), .takes_query = QUERY_WITHOUT_KEY, .specialise = expr_finish, .opcode = OP_ANY},
    {"all(query: code) -> bool",
     "`all(e in list where condition)`: whether no item fails. It stops at the first that does. An "
     "item whose condition has no value is left out.",
     .takes_query = QUERY_WITHOUT_KEY, .specialise = specialise_all},
    {"sorted(query: code) -> list<T>",
     "`sorted(e in list where condition by key)`: the items that pass, lowest key first. Equal "
     "keys "
     "keep their order.",
     WALKS(sorted), .takes_query = QUERY_WITH_KEY, .specialise = specialise_sorted},
    {"best(query: code) -> T",
     "`best(e in list where condition by score)`: the item that passes and has the highest score, "
     "and the first of those that tie. No value if none passes.",
     WALKS(best), .takes_query = QUERY_WITH_KEY, .specialise = specialise_best},
    {0}};
