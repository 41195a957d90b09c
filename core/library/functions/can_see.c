/* Chooses an index for each line of sight. The result and the fuel are the same with either. */
#include "library/functions/can_see.h"

#include "geometry/sight_grid.h"
#include "state/dependencies.h"
#include "state/spatial_index.h"
#include "state/tick_cache.h"

/* The fuel for looking a line up in an index. */
enum { SEARCH_FUEL = 8 };

/* One end of the lines of all lanes: entities or vecs. */
typedef struct {
    bool is_entity;
    Values values;
    Register room;
} LineEnds;

static Lanes read_ends(Tick *tick, const Expr *end, Lanes lanes, LineEnds *ends) {
    ends->is_entity = end->type == &entity_type;
    ends->values = expr_eval_present(tick, end, lanes, ends->room);
    return ends->values.valid;
}

static Handle end_entity(const LineEnds *ends, unsigned lane) {
    return ends->is_entity ? ends->values.cells[lane].entity : 0;
}

static const Cell *end_point(const Tick *tick, const LineEnds *ends, unsigned lane) {
    return ends->is_entity ? entity_shape(tick->entities, handle_slot(end_entity(ends, lane))).point
                           : &ends->values.cells[lane * VEC_WIDTH];
}

/* A member that touches the line's box is within this circle. */
static void depend_on_line(const Tick *tick, unsigned lane, uint32_t tag, const SightLine *line) {
    Cell middle[VEC_WIDTH];
    for (size_t axis = 0; axis < VEC_WIDTH; axis++)
        middle[axis].f = line->from[axis].f / 2 + line->to[axis].f / 2;
    depend_on_area(tick, lane, tag, (Shape){middle, NULL},
                   sqrt(squared_length(line->way[0], line->way[1], 0)) / 2, false);
}

/* Returns the tag's grid once the tick has tested enough lines to pay for building it. Otherwise it
 * returns NULL. */
static const SightGrid *find_grid(Tick *tick, uint32_t tag, size_t lines) {
    enum { FEW_LINES = 32 };
    if (!tick->is_thinking) return NULL;
    struct {
        size_t lines;
        bool is_built;
        const SightGrid *grid;
    } *entry = tick_cache_entry(tick, (uint64_t[]){CACHED_SIGHT_GRID, tag}, 2, sizeof *entry);
    entry->lines += lines;
    if (!entry->is_built && entry->lines > FEW_LINES + group_size(tick->shared.groups, tag)) {
        entry->grid = sight_grid_build(tick->results, tick->entities,
                                       group_members(tick->shared.groups, tag, tick->temporaries));
        entry->is_built = true;
    }
    return entry->grid;
}

Truth can_see(Tick *tick, const Expr *expr, Lanes lanes) {
    const Expr *around = expr->operands[SIGHT_AROUND];
    bool is_tag = around->kind == EXPR_TAG;
    LineEnds from, to;
    Cell room[LANE_COUNT];
    lanes = read_ends(tick, expr->operands[SIGHT_FROM], lanes, &from);
    lanes = read_ends(tick, expr->operands[SIGHT_TO], lanes, &to);
    Values lists = is_tag ? (Values){room, lanes} : expr_eval(tick, around, lanes, room);
    /* Most of the fuel is spent after the search, so an agent that has none left may not begin. */
    lanes = tick_spend_each(tick, lists.valid, SEARCH_FUEL, &expr->site);
    const SightGrid *grid = is_tag ? find_grid(tick, around->index, count_lanes(lanes)) : NULL;
    Lanes clear = 0;
    FOR_EACH_LANE (lane, lanes) {
        SightLine line;
        if (!sight_begin(&line, end_point(tick, &from, lane), end_point(tick, &to, lane))) {
            tick_fail(tick, lane_bit(lane), &expr->site, "overflow: the line is too long");
            continue;
        }
        line.ignored[0] = end_entity(&from, lane);
        line.ignored[1] = end_entity(&to, lane);
        if (!is_tag) sight_scan(&line, tick->entities, lists.cells[lane].object);
        else if (!grid || !sight_grid_test(grid, &line))
            space_test_sight(tick->shared.groups, tick->temporaries, around->index, &line);
        tick_spend(tick, lane, line.work, &expr->site);
        if (is_tag && is_recording(tick)) depend_on_line(tick, lane, around->index, &line);
        clear |= (Lanes)!line.is_blocked << lane;
    }
    lanes &= ~tick->errors.lanes;
    return (Truth){clear & lanes, lanes};
}
