/* The nodes that loop over a list. All lanes handle one item each per round. */
#include "compiler/node_builder.h"
#include "eval/assignment.h"
#include "library/nodes/list_steps.h"
#include "library/nodes/tables.h"
#include "reload/tree_edit.h"
#include "state/written.h"

/* A loop writes each item to a var. In its binding form, `for_each(e in list)`, that variable is
 * the node's last cell, and the metric is an expression. */
enum { SCAN_LIST, SCAN_ELEMENT, SCAN_METRIC, SCAN_STRICT };
enum { CELL_INDEX, CELL_LIST, CELL_BEST, CELL_BEST_METRIC, CELL_OLD_METRIC, CELL_OLD_ELEMENT };

typedef struct {
    Tick *tick;
    const Node *node;
    Cell *indexes;
    Lanes iterating;     /* the lanes that have a list and have not reached its end */
    Lanes child_running; /* the lanes whose child is running */
    Lanes finished;      /* the lanes that have reached the end */
    Lanes borrowed; /* the lanes whose list is a temporary, which a suspended loop must store */
    bool is_plain, may_suspend;
    uint32_t item_cost;
    Lanes *written; /* of the var; NULL in the binding form */
    TemporariesMark mark;
    Cell lists[LANE_COUNT], ends[LANE_COUNT];
} Scan;

static bool is_binding_form(const Node *node) { return !node->type->signature; }

static void scan_begin(Scan *scan, Tick *tick, const Node *node, Lanes lanes) {
    const Expr *list = node->arguments[SCAN_LIST];
    const Cell *stored = node_cells(tick, node, CELL_LIST);
    scan->tick = tick;
    scan->node = node;
    scan->indexes = node_cells(tick, node, CELL_INDEX);
    scan->child_running = lanes & running(tick, node);
    scan->finished = scan->borrowed = 0;
    const Variable *element = node->arguments[SCAN_ELEMENT]->variable;
    scan->is_plain = element->type->width == 1 && !element->type->is_object && !element->has_min &&
                     !element->has_max;
    scan->written = is_binding_form(node) ? NULL : written_lanes(tick->cursor.block, element);
    scan->may_suspend = node->first && (node->first->gives & MAY_RUN);
    scan->item_cost = (node->first ? node->first->cost : 0) +
                      (node->type->binds_result ? node->arguments[SCAN_METRIC]->cost : 0);
    Values fresh = expr_eval(tick, list, lanes & ~scan->child_running, scan->lists);
    FOR_EACH_LANE (lane, fresh.valid) {
        const Object *items = fresh.cells[lane].object;
        scan->lists[lane] = fresh.cells[lane];
        scan->indexes[lane].i = 0;
        scan->finished |= (Lanes)!object_count(items) << lane;
        if (!scan->may_suspend)
            tick_spend(tick, lane, object_count(items) * (size_t)scan->item_cost, &node->site);
        scan->borrowed |= (Lanes)(!items || items->references == OBJECT_TEMPORARY) << lane;
    }
    /* The child may overwrite the variables from which the list, or its items, came. */
    if (list->type->element->is_object) scan->borrowed = 0;
    Values kept = {scan->lists, fresh.valid & ~scan->borrowed & ~tick->errors.lanes};
    Lanes held =
        scan->child_running | block_store(tick, node->cells.items[CELL_LIST], kept, &node->site);
    FOR_EACH_LANE (lane, held) scan->lists[lane] = stored[lane];
    scan->mark = tick_mark_temporaries(tick);
    scan->iterating = (held | scan->borrowed) & ~(scan->finished | tick->errors.lanes);
    memset(scan->ends, 0, tick->cursor.width * sizeof(Cell));
    FOR_EACH_LANE (lane, scan->iterating) scan->ends[lane].i = scan->lists[lane].object->count;
}

/* Writes the item at each lane's index to the var. Returns the lanes in which the var accepted the
 * item. */
static Lanes write_items(const Scan *scan, const Cell *indexes, Lanes lanes) {
    Register items;
    const Expr *element = scan->node->arguments[SCAN_ELEMENT];
    FOR_EACH_LANE (lane, lanes)
        list_read(scan->tick->entities, element->type, scan->lists[lane].object,
                  (size_t)indexes[lane].i, &items[lane * element->type->width]);
    return scan->written
               ? target_write(scan->tick, element, (Values){items, lanes})
               : block_store(scan->tick, element->variable, (Values){items, lanes}, &element->site);
}

/* A faster write_items for the current items, if the var has no range and is one plain cell. */
static Lanes write_plain_items(const Scan *scan, Lanes lanes) {
    const Variable *element = scan->node->arguments[SCAN_ELEMENT]->variable;
    Cell *values = tick_variable_cells(scan->tick, element);
    FOR_EACH_LANE (lane, lanes)
        values[lane] = scan->lists[lane].object->cells[scan->indexes[lane].i];
    if (scan->written) *scan->written |= lanes;
    return lanes;
}

/* Ticks the child on each lane's current item. An item that the var cannot hold is a failure. */
static Outcome scan_step(Scan *scan) {
    Tick *tick = scan->tick;
    const Node *child = scan->node->first;
    Lanes starting = scan->iterating & ~scan->child_running;
    /* A scan that cannot be suspended has paid for all of its items at once. */
    if (scan->may_suspend)
        starting = tick_spend_each(tick, starting, scan->item_cost, &scan->node->site);
    Lanes ready =
        scan->child_running | (scan->is_plain ? write_plain_items(scan, starting)
                                              : write_items(scan, scan->indexes, starting));
    scan->child_running = 0;
    if (child) return node_tick_in_loop(tick, child, ready, &scan->mark);
    tick_free_temporaries(tick, &scan->mark);
    return (Outcome){.success = ready};
}

static void scan_advance(Scan *scan, Lanes lanes) {
    Lanes ended = step_indexes(scan->indexes, scan->ends, lanes);
    scan->finished |= ended;
    scan->iterating = lanes & ~ended;
}

static void scan_suspend(const Scan *scan, Lanes lanes) {
    block_store(scan->tick, scan->node->cells.items[CELL_LIST],
                (Values){scan->lists, lanes & scan->borrowed}, &scan->node->site);
}

static Outcome for_each_tick(Tick *tick, const Node *node, Lanes lanes) {
    Scan scan;
    Lanes suspended = 0;
    for (scan_begin(&scan, tick, node, lanes); scan.iterating;) {
        Outcome child = scan_step(&scan);
        suspended |= child.running;
        scan_advance(&scan, child.success);
    }
    scan_suspend(&scan, suspended);
    return (Outcome){scan.finished, suspended};
}

static bool scan_is_sound(const Tick *tick, const Node *node, unsigned lane) {
    size_t count = object_count(node_cells(tick, node, CELL_LIST)[lane].object);
    bool has_best = node->flags.count && has_lane(*node_flag(tick, node, 0), lane);
    return !has_lane(running(tick, node), lane) ||
           (node_cells(tick, node, CELL_INDEX)[lane].bits < count &&
            (!has_best || node_cells(tick, node, CELL_BEST)[lane].bits < count));
}

static bool scan_prepare(NodeBuilder *builder) {
    const Expr *list = builder->node->arguments[SCAN_LIST];
    builder_add_cell(builder, (Slot){"index", LIFE_RUNNING, &int_type});
    builder_add_cell(builder, (Slot){"list", LIFE_RUNNING, list->type});
    return builder_require_var(builder, SCAN_ELEMENT);
}

/* ---- min_element and max_element ---- */

static void copy_variable(Tick *tick, const Variable *to, const Variable *from, Lanes lanes,
                          const Site *site) {
    block_store(tick, to, (Values){tick_variable_cells(tick, from), lanes}, site);
}

/* A var that a failed scan gives its old value back. */
typedef struct {
    const Variable *var, *old_value;
    Lanes *was_unwritten;
} Backup;

static void back_up(Tick *tick, Backup backup, Lanes lanes, const Site *site) {
    copy_variable(tick, backup.old_value, backup.var, lanes, site);
    *backup.was_unwritten |= lanes & ~*written_lanes(tick->cursor.block, backup.var);
}

/* A reload may have changed the default while the scan was suspended. */
static void give_back(Tick *tick, Backup backup, Lanes lanes, const Site *site) {
    Lanes unwritten = lanes & *backup.was_unwritten;
    copy_variable(tick, backup.var, backup.old_value, lanes & ~unwritten, site);
    FOR_EACH_LANE (lane, unwritten)
        value_store(tick->shared.heap, backup.var->type,
                    block_value(tick->cursor.block, backup.var, lane), backup.var->initial);
    *written_lanes(tick->cursor.block, backup.var) &= ~unwritten;
}

/* The flag says that there is a best item so far. */
ALWAYS_INLINE void note_best(const Scan *scan, const Cell *scores, Lanes lanes, bool wants_least) {
    const Expr *metric = scan->node->arguments[SCAN_METRIC];
    Lanes *has_best = node_flag(scan->tick, scan->node, 0);
    BestItems best = {node_cells(scan->tick, scan->node, CELL_BEST_METRIC),
                      node_cells(scan->tick, scan->node, CELL_BEST), metric->type == &int_type,
                      wants_least};
    FOR_EACH_LANE (lane, lanes & ~*has_best)
        best.scores[lane] = scores[lane], best.indexes[lane] = scan->indexes[lane];
    keep_better_items(best, scores, scan->indexes, lanes & *has_best);
    *has_best |= lanes;
}

/* Scans on, and writes the best item to the element in the lanes that succeed. */
ALWAYS_INLINE Outcome find_best(Tick *tick, const Node *node, Lanes lanes, bool wants_least,
                                bool is_bound) {
    const Expr *metric = node->arguments[SCAN_METRIC];
    bool is_strict = constant_argument(node, SCAN_STRICT).i;
    Scan scan;
    Lanes suspended = 0;
    Cell buffer[LANE_COUNT];
    for (scan_begin(&scan, tick, node, lanes); scan.iterating;) {
        Outcome child = scan_step(&scan);
        suspended |= child.running;
        Values scores = is_bound
                            ? expr_eval(tick, metric, child.success, buffer)
                            : (Values){tick_variable_cells(tick, metric->variable), child.success};
        if (scores.valid) note_best(&scan, scores.cells, scores.valid, wants_least);
        scan_advance(&scan, is_strict ? scores.valid
                                      : scan.iterating & ~(child.running | tick->errors.lanes));
    }
    scan_suspend(&scan, suspended);
    return (Outcome){write_items(&scan, node_cells(tick, node, CELL_BEST),
                                 scan.finished & *node_flag(tick, node, 0)),
                     suspended};
}

ALWAYS_INLINE Outcome extreme_tick(Tick *tick, const Node *node, Lanes lanes, bool wants_least) {
    const Variable *element = node->arguments[SCAN_ELEMENT]->variable;
    const Variable *metric = node->arguments[SCAN_METRIC]->variable;
    Variable *const *cells = node->cells.items;
    const Backup backups[] = {{element, cells[CELL_OLD_ELEMENT], node_flag(tick, node, 1)},
                              {metric, cells[CELL_OLD_METRIC], node_flag(tick, node, 2)}};
    for (size_t i = 0; i < COUNT_OF(backups); i++)
        back_up(tick, backups[i], entering(tick, node, lanes), &node->site);
    Outcome outcome = find_best(tick, node, lanes, wants_least, false);
    copy_variable(tick, metric, cells[CELL_BEST_METRIC], outcome.success, &node->site);
    *written_lanes(tick->cursor.block, metric) |= outcome.success;
    for (size_t i = 0; i < COUNT_OF(backups); i++)
        give_back(tick, backups[i], lanes & ~(outcome.success | outcome.running), &node->site);
    return outcome;
}

static Outcome min_element_tick(Tick *tick, const Node *node, Lanes lanes) {
    return extreme_tick(tick, node, lanes, true);
}

static Outcome max_element_tick(Tick *tick, const Node *node, Lanes lanes) {
    return extreme_tick(tick, node, lanes, false);
}

static bool extreme_prepare(NodeBuilder *builder) {
    const Expr *const *arguments = builder->node->arguments;
    bool is_sound = scan_prepare(builder);
    builder_add_cell(builder, (Slot){NULL, LIFE_RUNNING, &int_type});
    builder_add_cell(builder, (Slot){NULL, LIFE_RUNNING, arguments[SCAN_METRIC]->type});
    builder_add_cell(builder, (Slot){NULL, LIFE_RUNNING, arguments[SCAN_METRIC]->type});
    builder_add_cell(builder, (Slot){NULL, LIFE_RUNNING, arguments[SCAN_ELEMENT]->type});
    return builder_require_var(builder, SCAN_METRIC) && is_sound;
}

/* ---- The binding forms ---- */

enum { BOUND_ITEM, BOUND_METRIC, BOUND_STRICT };

ALWAYS_INLINE Outcome bound_extreme_tick(Tick *tick, const Node *node, Lanes lanes,
                                         bool wants_least) {
    Outcome outcome = find_best(tick, node, lanes, wants_least, true);
    if (node->data)
        copy_variable(tick, node->data, node->arguments[SCAN_ELEMENT]->variable, outcome.success,
                      &node->site);
    return outcome;
}

static Outcome bound_min_tick(Tick *tick, const Node *node, Lanes lanes) {
    return bound_extreme_tick(tick, node, lanes, true);
}

static Outcome bound_max_tick(Tick *tick, const Node *node, Lanes lanes) {
    return bound_extreme_tick(tick, node, lanes, false);
}

/* Gives the node the arguments and the first cells of the form with a var. The cells have no names,
 * since the item may have any name. */
static bool bound_scan_prepare(NodeBuilder *builder, ItemSyntax item, uint32_t argument_count) {
    Compiler *compiler = builder->compiler;
    Node *node = builder->node;
    const Expr *list = check_term(compiler, builder->scope, item.list, NULL);
    if (!list) return false;
    if (list->type->kind != TYPE_LIST)
        return builder_error(builder, term_start(item.list), "'in' needs a list, but this is %s%s",
                             compiler_type_phrase(compiler, list->type),
                             list->type->kind == TYPE_MAP ? "; keys(map) makes one" : "");
    if (list->type->element == &nothing_type)
        return builder_error(builder, term_start(item.list), "this list is always empty");
    node->arguments = NEW_ARRAY(compiler->arena, const Expr *, argument_count);
    node->argument_count = argument_count;
    node->arguments[SCAN_LIST] = list;
    node->cost += list->cost;
    builder_add_cell(builder, (Slot){NULL, LIFE_RUNNING, &int_type});
    builder_add_cell(builder, (Slot){NULL, LIFE_RUNNING, list->type});
    return true;
}

static void bind_item(NodeBuilder *builder, ItemSyntax item) {
    const Expr **arguments = builder->node->arguments;
    builder_bind(builder, item.name, arguments[SCAN_LIST]->type->element, builder->node->site);
    arguments[SCAN_ELEMENT] = builder->scope->value;
}

static bool bound_for_each_prepare(NodeBuilder *builder) {
    ItemSyntax item = item_syntax(builder->compiler, builder->terms[BOUND_ITEM]);
    if (item.key)
        return builder_error(builder, term_start(item.key),
                             "'for_each' takes no 'by'; 'sorted' puts a list in order");
    if (!bound_scan_prepare(builder, item, SCAN_ELEMENT + 1)) return false;
    bind_item(builder, item);
    return true;
}

static bool bound_extreme_prepare(NodeBuilder *builder) {
    Compiler *compiler = builder->compiler;
    Node *node = builder->node;
    ItemSyntax item = item_syntax(compiler, builder->terms[BOUND_ITEM]);
    const Term *key = item.key ? item.key : builder->terms[BOUND_METRIC];
    const Expr *strict = node->arguments[BOUND_STRICT];
    if (!key || (item.key && builder->terms[BOUND_METRIC]))
        return builder_error(builder, node->site,
                             "'%s' needs one metric, as in %s(e in list by e.hp)", node->title,
                             node->title);
    if (!bound_scan_prepare(builder, item, SCAN_STRICT + 1)) return false;
    builder_add_cell(builder, (Slot){NULL, LIFE_RUNNING, &int_type});
    Variable *best_metric = builder_add_cell(builder, (Slot){NULL, LIFE_RUNNING, &int_type});
    bind_item(builder, item);
    const Expr *metric = check_term(compiler, builder->scope, key, NULL);
    if (!metric) return false;
    if (!type_is_number(metric->type))
        return builder_error(builder, term_start(key),
                             "'%s' needs a number to compare, but this is %s", node->title,
                             compiler_type_phrase(compiler, metric->type));
    best_metric->type = metric->type;
    node->arguments[SCAN_METRIC] = metric;
    node->arguments[SCAN_STRICT] =
        strict ? strict : expr_constant(compiler, &bool_type, &(Cell){0}, node->site);
    node->cost += metric->cost;
    return true;
}

/* The form with a var has left its item in that var. */
static bool was_binding_form(NodeEdit *edit) { return is_binding_form(edit->from); }

/* An item keeps its value when it gets another name. */
static const char *item_new_name(const NodeEdit *edit, size_t cell) {
    bool is_same_form = edit->to && is_binding_form(edit->to);
    return (is_same_form ? edit->to : edit->from)->cells.items[cell]->name;
}

#define BOUND_SCAN                                                                                 \
    .binds_names = true, .is_sound = scan_is_sound,                                                \
    .reload = {was_binding_form, .new_cell_name = item_new_name}
#define BOUND_EXTREME                                                                              \
    .children = CHILDREN_OPTIONAL_BODY, BOUND_SCAN, .binds_result = true,                          \
    .flags = {{"has_best", LIFE_RUNNING}}, .prepare = bound_extreme_prepare

static const NodeType bound_for_each = {.tick = for_each_tick,
                                        .children = CHILDREN_BODY,
                                        BOUND_SCAN,
                                        .prepare = bound_for_each_prepare};
static const NodeType bound_min = {.tick = bound_min_tick, BOUND_EXTREME};
static const NodeType bound_max = {.tick = bound_max_tick, BOUND_EXTREME};

static const Parameter bound_parameters[] = {{"item", .is_code = true},
                                             {"metric", .optional = true, .is_code = true},
                                             {"strict", &bool_type, PASS_CONST, .optional = true}};

#define BINDING_FORM(name, count, type)                                                            \
    { name, (Parameter *)bound_parameters, count, count, .entry = &(type) }

static const Signature for_each_form = BINDING_FORM("for_each", 1, bound_for_each);
static const Signature min_form = BINDING_FORM("min_element", 3, bound_min);
static const Signature max_form = BINDING_FORM("max_element", 3, bound_max);

/* ---- reduce ---- */

enum { REDUCE_EXPRESSION = 1, REDUCE_INTO, REDUCE_INITIAL };

/* A reduce's `data`. */
typedef struct {
    const Expr *so_far, *item; /* locals */
    const Expr *first; /* the first item as the starting value; NULL if there is an initial value */
} ReduceSettings;

static Lanes take_results(Cell *so_far, Values results, unsigned width) {
    FOR_EACH_LANE (lane, results.valid)
        cells_copy(&so_far[lane * width], &results.cells[lane * width], width);
    return results.valid;
}

static Outcome reduce_tick(Tick *tick, const Node *node, Lanes lanes) {
    const ReduceSettings *folding = node->data;
    const Expr *step = node->arguments[REDUCE_EXPRESSION];
    const Type *element = folding->item->type;
    unsigned width = step->type->width;
    Cell list_buffer[LANE_COUNT];
    Register so_far, items, buffer;
    Values lists = expr_eval(tick, node->arguments[SCAN_LIST], lanes, list_buffer);
    FOR_EACH_LANE (lane, lists.valid)
        tick_spend(tick, lane, object_count(lists.cells[lane].object) * (size_t)step->cost,
                   &node->site);
    Lanes iterating = lists.valid & ~tick->errors.lanes, finished = 0;
    if (!folding->first)
        iterating = take_results(
            so_far, expr_eval(tick, node->arguments[REDUCE_INITIAL], iterating, buffer), width);
    for (uint32_t index = 0; iterating; index++) {
        bool is_start = index == 0 && folding->first;
        FOR_EACH_LANE (lane, iterating) {
            const Object *list = lists.cells[lane].object;
            if (index < object_count(list)) {
                list_read(tick->entities, element, list, index, &items[lane * element->width]);
                continue;
            }
            iterating &= ~lane_bit(lane);
            if (!is_start) finished |= lane_bit(lane);
        }
        tick->locals[folding->so_far->index] = (Values){so_far, iterating};
        tick->locals[folding->item->index] = (Values){items, iterating};
        iterating = take_results(
            so_far, expr_eval(tick, is_start ? folding->first : step, iterating, buffer), width);
    }
    return (Outcome){
        .success = target_write(tick, node->arguments[REDUCE_INTO], (Values){so_far, finished})};
}

static bool reduce_prepare(NodeBuilder *builder) {
    Compiler *compiler = builder->compiler;
    Node *node = builder->node;
    const Type *element = node->arguments[SCAN_LIST]->type->element,
               *result = node->arguments[REDUCE_INTO]->type;
    ReduceSettings *folding = NEW(compiler->arena, ReduceSettings);
    folding->so_far = expr_new_local(compiler, result, node->site);
    folding->item = expr_new_local(compiler, element, node->site);
    node->data = folding;
    if (!node->arguments[REDUCE_INITIAL]) {
        if (!type_converts(element, result))
            return builder_error(
                builder, node->site,
                "'reduce' needs an 'initial', since the first item is %s and not %s",
                compiler_type_phrase(compiler, element), compiler_type_phrase(compiler, result));
        folding->first = expr_convert(compiler, folding->item, result);
    }
    const Scope *scope = scope_add(compiler, builder->scope, "a", folding->so_far);
    scope = scope_add(compiler, scope, "b", folding->item);
    node->arguments[REDUCE_EXPRESSION] =
        check_as(compiler, scope, builder->terms[REDUCE_EXPRESSION], result, "'reduce'");
    return node->arguments[REDUCE_EXPRESSION] != NULL;
}

#define EXTREME_PARAMETERS                                                                         \
    "(list: list<T>, var element: T, var metric: number, const strict: bool = false)"
#define EXTREME                                                                                    \
    CHILDREN_BODY,                                                                                 \
        .flags = {{"has_best", LIFE_RUNNING},                                                      \
                  {"element unwritten", LIFE_RUNNING, .first_format = 2},                          \
                  {"metric unwritten", LIFE_RUNNING, .first_format = 2}},                          \
        .prepare = extreme_prepare, .is_sound = scan_is_sound,                                     \
        .reload.prepare = reload_needs_same_variables

const NodeType list_loop_nodes[] = {
    {"min_element" EXTREME_PARAMETERS,
     "For each item, within one tick: writes it to `element`, ticks its child, and reads `metric`. "
     "Succeeds with the item of the lowest metric in `element` (the first on a tie) and its score "
     "in `metric`. A running child suspends the scan, over the list as it was on entry. An item "
     "whose child fails is passed over, or with `strict` fails the scan. A failure leaves both "
     "vars as they were. `min_element(e in list by e.hp)` needs no vars and no child: `e` names "
     "each item in the child and the metric, and the best item in the later nodes of a sequence.",
     "min_element(raider, target, score) { set(score, target.hp) }", min_element_tick, EXTREME,
     .binding_form = &min_form},
    {"max_element" EXTREME_PARAMETERS, "As `min_element`, for the highest.",
     "max_element(raider, target, score) { set(score, target.hp) }", max_element_tick, EXTREME,
     .binding_form = &max_form},
    {"for_each(list: list<T>, var element: T)",
     "A sequence over the items: writes each to `element`, and runs its child. `for_each(e in "
     "list)` needs no var: `e` names the item in the child.",
     "for_each(raider, target) { attack(target) }", for_each_tick, CHILDREN_BODY,
     .binding_form = &for_each_form, .prepare = scan_prepare, .is_sound = scan_is_sound,
     .reload.prepare = reload_needs_same_variables},
    {"reduce(list: list<T>, expression: code, var into: U, initial?: U)",
     "Folds the list from the left; the expression sees `a`, the result so far, and `b`, the item. "
     "Without `initial` it starts from the first item, and fails on an empty list.",
     "reduce(raider, a + b.hp, into: score, initial: 0)", reduce_tick, .prepare = reduce_prepare},
    {0}};
