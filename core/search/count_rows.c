/* See count_rows.h. A row may always be left out: that only weakens the bound. */
#include "search/count_rows.h"

#include "search/amounts.h"

#include <math.h>

/* A row whose numbers differ by a larger factor would be lost in rounding errors. */
#define MOST_SPREAD 1e6
/* Sums of floats may round in the plan's favour, so their rows are weakened by this fraction. */
#define FLOAT_MARGIN 1e-9

typedef struct {
    StateView *view;
    Arena *arena;
    MatrixLine *rows;
    double *least; /* by row */
    uint32_t row_count;
} RowList;

static MatrixLine new_row(RowList *list, size_t most_entries) {
    list->view->result.work += 4 + 2 * most_entries;
    return (MatrixLine){TAKE_ARRAY(list->arena, MatrixEntry, most_entries)};
}

static void add_entry(MatrixLine *row, uint32_t op, double factor) {
    if (factor != 0) row->entries[row->count++] = (MatrixEntry){op, factor};
    row->has_negative_factor |= factor < 0;
}

/* Scales the row so that its largest factor is 1, and keeps it if a solution could violate it. */
static void keep_row(RowList *list, MatrixLine row, double least) {
    double largest = 0, smallest = INFINITY;
    for (uint32_t i = 0; i < row.count; i++) {
        double size = fabs(row.entries[i].factor);
        largest = size > largest ? size : largest;
        smallest = size < smallest ? size : smallest;
    }
    if (!row_may_bind(row, least) || !(largest < smallest * MOST_SPREAD) ||
        !(fabs(least) < smallest * MOST_SPREAD))
        return;
    for (uint32_t i = 0; i < row.count; i++) row.entries[i].factor /= largest;
    list->least[list->row_count] = row.count ? least / largest : 1;
    list->rows[list->row_count++] = row;
}

static void add_achiever_row(RowList *list, uint32_t index) {
    const Condition *condition = &list->view->space->conditions.items[index];
    uint32_t count = list->view->truth[index] ? 0 : condition->achiever_count;
    MatrixLine row = new_row(list, count);
    for (const Achiever *achiever = condition->achievers; count--; achiever++) {
        double share =
            achiever->gradual ? 1 / repeats_needed(list->view, condition, achiever->gradual) : 1;
        /* An operator can change several variables that an evaluated term reads. */
        if (!row.count || row.entries[row.count - 1].index != achiever->op)
            add_entry(&row, achiever->op,
                      share > 0 && share < 1 / MOST_SPREAD ? 1 / MOST_SPREAD : share);
    }
    list->least[list->row_count] = index == CONDITION_GOAL;
    list->rows[list->row_count++] = row;
}

static void add_net_change_row(RowList *list, uint32_t variable, double sign) {
    StateView *view = list->view;
    const SearchSpace *space = view->space;
    const StateSlot *slot = &space->slots[variable];
    double lowest = least_reachable(view, variable, sign), at_end = INFINITY;
    for (uint32_t i = 0; i < space->task.goal_count; i++) {
        double needed = least_needed(view, &space->ops.items[i], variable, sign);
        at_end = needed < at_end ? needed : at_end;
    }
    at_end = lowest > at_end ? lowest : at_end;
    double now = sign * view_number(view, slot), margin = slot->is_float ? FLOAT_MARGIN : 0;
    /* A larger int is not exact as a double. */
    if (!(fabs(at_end) + fabs(now) < 0x1p52)) return;

    size_t count = space->task.goal_count;
    for (const Change *change = slot->changes; change; change = change->next) count++;
    MatrixLine row = new_row(list, count);
    for (const Change *change = slot->changes; change; change = change->next) {
        double added = most_added(view, change, sign, lowest);
        if (added == INFINITY) return;
        add_entry(&row, change->op, added + fabs(added) * margin);
    }
    for (uint32_t i = 0; space->task.goal_count > 1 && i < space->task.goal_count; i++) {
        double needed = least_needed(view, &space->ops.items[i], variable, sign);
        if (needed > at_end) add_entry(&row, i, (at_end - needed) * (1 - margin));
    }
    keep_row(list, row, at_end - now - (fabs(at_end) + fabs(now)) * margin);
}

static bool needs(const GroundOperator *op, uint32_t condition) {
    for (uint32_t i = 0; i < op->need_count; i++) {
        if (op->needs[i] == condition) return true;
    }
    return false;
}

/* Whether the condition is false after the operator. The goal ends the plan, so it uses up all. */
static bool uses_up(const GroundOperator *op, const Condition *condition) {
    for (const Change *change = op->changes; change < op->changes + op->change_count; change++) {
        if (change->effect->variable == condition->test.variable)
            return !condition_admits(condition, change->code);
    }
    return !op->action;
}

static void add_flow_row(RowList *list, uint32_t index) {
    const SearchSpace *space = list->view->space;
    const Condition *condition = &space->conditions.items[index];
    if (condition->kind == CONDITION_NEVER || condition->kind == CONDITION_EVALUATED ||
        space->slots[condition->test.variable].change_kinds != CHANGE_SETS)
        return;
    MatrixLine row = new_row(list, condition->achiever_count + (size_t)condition->consumer_count);
    for (uint32_t i = 0; i < condition->consumer_count; i++) {
        const GroundOperator *op = &space->ops.items[condition->consumers[i]];
        if (uses_up(op, condition)) add_entry(&row, condition->consumers[i], -1);
        list->view->result.work += op->change_count;
    }
    if (!row.count) return;
    for (uint32_t i = 0; i < condition->achiever_count; i++) {
        const GroundOperator *op = &space->ops.items[condition->achievers[i].op];
        if (!needs(op, index)) add_entry(&row, condition->achievers[i].op, 1);
        list->view->result.work += op->need_count;
    }
    keep_row(list, row, list->view->truth[index] ? -1 : 0);
}

static MatrixLine *transpose(const RowList *list, size_t column_count) {
    MatrixLine *columns = NEW_ARRAY(list->arena, MatrixLine, column_count);
    for (const MatrixLine *row = list->rows; row < list->rows + list->row_count; row++) {
        for (uint32_t i = 0; i < row->count; i++) columns[row->entries[i].index].count++;
    }
    for (size_t i = 0; i < column_count; i++) {
        list->view->result.work += 2 + 2 * (uint64_t)columns[i].count;
        columns[i] = (MatrixLine){TAKE_ARRAY(list->arena, MatrixEntry, columns[i].count)};
    }
    for (uint32_t row = 0; row < list->row_count; row++) {
        const MatrixEntry *entries = list->rows[row].entries;
        for (uint32_t i = 0; i < list->rows[row].count; i++)
            add_entry(&columns[entries[i].index], row, entries[i].factor);
    }
    return columns;
}

CountRows count_rows_make(StateView *view, Arena *arena) {
    const SearchSpace *space = view->space;
    uint32_t column_count = (uint32_t)space->ops.count;
    size_t most_rows = 2 * (space->conditions.count + space->kept.count);
    double *lower = TAKE_ARRAY(arena, double, column_count + most_rows);
    RowList list = {view, arena, TAKE_ARRAY(arena, MatrixLine, most_rows), lower + column_count};
    for (uint32_t i = 0; i < space->conditions.count; i++) add_achiever_row(&list, i);
    for (uint32_t i = FIRST_TESTED_CONDITION; i < space->conditions.count; i++)
        add_flow_row(&list, i);
    for (size_t i = 0; i < space->kept.count; i++) {
        if (!slot_is_amount(&space->slots[space->kept.items[i]])) continue;
        add_net_change_row(&list, space->kept.items[i], 1);
        add_net_change_row(&list, space->kept.items[i], -1);
    }
    double *upper = TAKE_ARRAY(arena, double, column_count + list.row_count),
           *costs = TAKE_ARRAY(arena, double, column_count);
    for (uint32_t i = 0; i < column_count + list.row_count; i++)
        upper[i] = i < space->task.goal_count ? 1 : INFINITY;
    for (uint32_t i = 0; i < column_count; i++) {
        lower[i] = 0;
        costs[i] = space->ops.items[i].cost;
    }
    return (CountRows){{list.rows, costs, lower, upper, column_count, list.row_count},
                       transpose(&list, column_count)};
}

double *count_rows_price(const CountRows *rows, StateView *view, Arena *arena, const uint32_t *ops,
                         uint32_t count) {
    const LinearProgram *program = &rows->program;
    double *prices = NEW_ARRAY(arena, double, program->column_count + (size_t)program->row_count),
           *row_prices = prices + program->column_count;
    for (uint32_t i = 0; i < count; i++) {
        MatrixLine column = rows->columns[ops[i]];
        const MatrixEntry *end = column.entries + column.count;
        double price = program->costs[ops[i]] + SIMPLEX_TOLERANCE;
        for (const MatrixEntry *entry = column.entries; entry < end; entry++)
            price -= entry->factor < 0 ? entry->factor * row_prices[entry->index] : 0;
        prices[ops[i]] = price = price < 1e100 ? price : 1e100;
        for (const MatrixEntry *entry = column.entries; entry < end; entry++) {
            double *known = &row_prices[entry->index];
            if (entry->factor > 0 && (*known == 0 || price < *known * entry->factor))
                *known = price / entry->factor;
        }
        view->result.work += 2 + 2 * (uint64_t)column.count;
    }
    return prices;
}
