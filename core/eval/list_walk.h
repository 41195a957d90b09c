/* Goes through the list of an EXPR_QUERY in many lanes. All lanes handle their nth item together.
 *
 *     for (walk_begin(&walk, tick, query, lanes); walk_next(&walk);)
 *         ... evaluate the query's other operands for walk.lanes ...
 *
 * A lane stops after its last item, after an error, or when the caller takes it out of `lanes`. */
#ifndef THICKET_EVAL_LIST_WALK_H
#define THICKET_EVAL_LIST_WALK_H

#include "state/tick.h"
#include "value/collection.h"

typedef struct {
    Tick *tick;
    const Expr *query;
    Values lists;
    Lanes lanes;    /* those that have a current item */
    Lanes last;     /* those whose current item is their last */
    uint32_t taken; /* the number of steps so far */
    Cell list_room[LANE_COUNT];
    Register items; /* the current ones, which are also the query's local */
} ListWalk;

static inline size_t walk_length(const ListWalk *walk, unsigned lane) {
    return object_count(walk->lists.cells[lane].object);
}

static inline void walk_begin(ListWalk *walk, Tick *tick, const Expr *query, Lanes lanes) {
    walk->tick = tick;
    walk->query = query;
    walk->lists = expr_eval(tick, query->operands[0], lanes, walk->list_room);
    walk->lanes = walk->last = walk->taken = 0;
    FOR_EACH_LANE (lane, walk->lists.valid)
        walk->lanes |= (Lanes)(walk_length(walk, lane) != 0) << lane;
}

/* Spends the fuel for all items at once. Lanes that cannot pay stop. */
static inline void walk_pay_for_all(ListWalk *walk) {
    const Expr *query = walk->query;
    size_t cost = (size_t)query->operands[1]->cost + query->operands[2]->cost;
    FOR_EACH_LANE (lane, walk->lanes) {
        if (!tick_spend(walk->tick, lane, walk_length(walk, lane) * cost, &query->site))
            walk->lanes &= ~lane_bit(lane);
    }
}

/* Moves to the next items. Returns false if no lane has one. */
static inline bool walk_next(ListWalk *walk) {
    Tick *tick = walk->tick;
    const Type *element = walk->query->operands[0]->type->element;
    Lanes lanes = walk->lanes & ~(walk->last | tick->errors.lanes), last = 0;
    uint32_t index = walk->taken++;
    FOR_EACH_LANE (lane, lanes) {
        const Object *list = walk->lists.cells[lane].object;
        list_read(tick->entities, element, list, index, &walk->items[lane * element->width]);
        last |= (Lanes)(index + 1 == list->count) << lane;
    }
    walk->lanes = lanes;
    walk->last = last;
    if (lanes) tick->locals[walk->query->index] = (Values){walk->items, lanes};
    return lanes != 0;
}

/* Evaluates the query's result for the current items that pass its condition. */
static inline Values walk_results(const ListWalk *walk, Cell *out) {
    Lanes wanted = expr_test(walk->tick, walk->query->operands[1], walk->lanes).yes;
    return expr_eval(walk->tick, walk->query->operands[2], wanted, out);
}

/* The lanes that had a list, and have no error. */
static inline Lanes walk_finished(const ListWalk *walk) {
    return walk->lists.valid & ~walk->tick->errors.lanes;
}

#endif
