/* See count_bounds.h. */
#include "search/count_bounds.h"

#include <math.h>

typedef struct {
    double *bound;
    double value;
} TrailEntry;

static void enqueue(CountBounds *bounds, uint32_t row) {
    const LinearProgram *program = &bounds->rows.program;
    if (bounds->is_queued[row] ||
        !row_may_bind(program->rows[row], program->lower[program->column_count + row]))
        return;
    bounds->is_queued[row] = true;
    uint32_t place = bounds->queue_head + bounds->queue_length++;
    bounds->queue[place < program->row_count ? place : place - program->row_count] = row;
}

static uint32_t dequeue(CountBounds *bounds) {
    uint32_t row = bounds->queue[bounds->queue_head++];
    if (bounds->queue_head == bounds->rows.program.row_count) bounds->queue_head = 0;
    bounds->queue_length--;
    bounds->is_queued[row] = false;
    return row;
}

void bounds_start(CountBounds *bounds, Arena *arena) {
    uint32_t row_count = bounds->rows.program.row_count;
    bounds->queue = TAKE_ARRAY(arena, uint32_t, row_count);
    bounds->is_queued = NEW_ARRAY(arena, bool, row_count);
    for (uint32_t i = 0; i < row_count; i++) enqueue(bounds, i);
}

static bool change(CountBounds *bounds, double *bound, double value) {
    bounds->is_full |= !store_reserve(bounds->trail, sizeof(TrailEntry));
    if (bounds->is_full) return false;
    *(TrailEntry *)store_at(bounds->trail, store_take(bounds->trail, sizeof(TrailEntry))) =
        (TrailEntry){bound, *bound};
    *bound = value;
    bounds->view->result.work += 4;
    return true;
}

/* Queues the rows in which the column's factor has this sign. */
static void note_change(CountBounds *bounds, uint32_t op, double sign) {
    MatrixLine column = bounds->rows.columns[op];
    if (bounds->rows.program.lower[op] > bounds->rows.program.upper[op])
        change(bounds, &bounds->is_contradictory, 1);
    for (uint32_t i = 0; i < column.count; i++) {
        if (column.entries[i].factor * sign > 0) enqueue(bounds, column.entries[i].index);
    }
    bounds->view->result.work += column.count;
}

void bounds_raise(CountBounds *bounds, uint32_t op, double least) {
    double *lower = &bounds->rows.program.lower[op], earlier = *lower;
    if (least <= earlier || !change(bounds, lower, least)) return;
    note_change(bounds, op, -1);
    const GroundOperator *used = &bounds->view->space->ops.items[op];
    for (uint32_t i = 0; earlier == 0 && i < used->need_count; i++)
        bounds_require(bounds, used->needs[i]);
}

void bounds_limit(CountBounds *bounds, uint32_t op, double most) {
    double *upper = &bounds->rows.program.upper[op];
    if (most < *upper && change(bounds, upper, most)) note_change(bounds, op, 1);
}

void bounds_require(CountBounds *bounds, uint32_t condition) {
    const LinearProgram *program = &bounds->rows.program;
    double *lower = &program->lower[program->column_count + condition];
    bool is_true = !program->rows[condition].count && bounds->view->truth[condition];
    if (!is_true && *lower < 1 && change(bounds, lower, 1)) enqueue(bounds, condition);
}

void bounds_forbid(CountBounds *bounds, uint32_t index) {
    const Condition *condition = &bounds->view->space->conditions.items[index];
    for (uint32_t i = 0; i < condition->consumer_count; i++)
        bounds_limit(bounds, condition->consumers[i], 0);
}

static void narrow_by_row(CountBounds *bounds, uint32_t index) {
    const LinearProgram *program = &bounds->rows.program;
    const MatrixEntry *first = program->rows[index].entries,
                      *end = first + program->rows[index].count, *unlimited = NULL;
    /* How far the row's sum can exceed its bound, without the operator that has no limit. */
    double room = SIMPLEX_TOLERANCE / 10 - program->lower[program->column_count + index];
    bounds->view->result.work += 4 + (uint64_t)(end - first);
    for (const MatrixEntry *entry = first; entry < end; entry++) {
        double count = (entry->factor > 0 ? program->upper : program->lower)[entry->index];
        if (count < INFINITY) room += entry->factor * count;
        else if (unlimited) return;
        else unlimited = entry;
    }
    if (unlimited) {
        bounds_raise(bounds, unlimited->index, ceil(-room / unlimited->factor));
        return;
    }
    if (room < 0) change(bounds, &bounds->is_contradictory, 1);
    for (const MatrixEntry *entry = first; room >= 0 && entry < end; entry++) {
        uint32_t op = entry->index;
        if (entry->factor > 0)
            bounds_raise(bounds, op, program->upper[op] - floor(room / entry->factor));
        /* Other upper bounds would take longer to find than they save. */
        else if (room < -entry->factor) bounds_limit(bounds, op, program->lower[op]);
    }
}

bool bounds_propagate(CountBounds *bounds) {
    /* Two steps that each use up the other's product can raise their bounds without end. */
    for (size_t left = 4 * (size_t)bounds->rows.program.row_count; bounds->queue_length;) {
        uint32_t row = dequeue(bounds);
        if (!left || bounds->is_contradictory > 0) continue;
        narrow_by_row(bounds, row);
        left--;
    }
    return bounds->is_contradictory == 0;
}

void bounds_undo(CountBounds *bounds, size_t mark) {
    while (bounds->trail->used > mark) {
        bounds->trail->used -= sizeof(TrailEntry);
        const TrailEntry *entry = store_at(bounds->trail, store_end(bounds->trail));
        *entry->bound = entry->value;
        bounds->view->result.work++;
    }
    while (bounds->queue_length) dequeue(bounds);
}
