/* The spatial functions: searches such as `near` and `nearest`, and measurements such as
 * `distance`. */
#include "library/functions/space.h"
#include "eval/call.h"
#include "eval/filter_cache.h"
#include "eval/shared_results.h"
#include "program/expr_form.h"
#include "program/function.h"
#include "state/dependencies.h"

/* Gets the shape of a value. Returns false for `none` and for an empty polygon. */
static bool shape_of(const Entities *entities, const Type *type, const Cell *value, Shape *shape) {
    if (type == &entity_type) *shape = entity_shape(entities, handle_slot(value->entity));
    else
        *shape = type == &vec_type
                     ? (Shape){value, NULL}
                     : (Shape){value->object ? value->object->cells : value, value->object};
    return type == &vec_type ||
           (type == &entity_type ? value->entity != 0 : object_count(value->object) != 0);
}

/* ---- Searches ---- */

typedef struct {
    Lanes valid;
    FuelAccount account;
    Probe probes[LANE_COUNT]; /* one per valid lane, without gaps */
    Register room;
} Probes;

/* `radius` and `from` may be NULL. */
static void make_probes(Tick *tick, const Site *site, const Expr *radius, const Expr *from,
                        Lanes lanes, Probes *probe_set) {
    Cell room[LANE_COUNT];
    Values radii = radius ? expr_eval(tick, radius, lanes, room) : (Values){NULL, lanes};
    Values origins = from ? expr_eval(tick, from, radii.valid, probe_set->room) : radii;
    Probe *probe = probe_set->probes;
    probe_set->valid = 0;
    probe_set->account = (FuelAccount){&tick->fuel, &tick->errors, tick->temporaries, site};
    /* Most of a search's fuel is spent after the search. So an agent that has run out of fuel, and
     * has caught that error, may not begin another search. */
    FOR_EACH_LANE (lane, origins.valid & tick->fuel.has_spent) {
        if (!tick->fuel.left[lane]) tick_out_of_fuel(tick, lane, site);
    }
    FOR_EACH_LANE (lane, origins.valid & ~tick->errors.lanes) {
        uint32_t slot = tick->cursor.block->slots[lane];
        *probe =
            (Probe){entity_shape(tick->entities, slot), radius ? radii.cells[lane].f : INFINITY,
                    entity_handle(tick->entities, slot), &probe_set->account, lane};
        if (from && !shape_of(tick->entities, from->type, &origins.cells[lane * from->type->width],
                              &probe->from))
            continue;
        /* Computing the polygon's bounding box reads every point. */
        if (probe->from.polygon && !tick_spend(tick, lane, probe->from.polygon->count, site))
            continue;
        probe_set->valid |= lane_bit(lane);
        probe++;
    }
}

Values query_group(Tick *tick, uint32_t group, const Expr *radius, const Expr *from, Lanes lanes,
                   unsigned options, Cell *out) {
    Probes probe_set;
    Object *lists[LANE_COUNT];
    make_probes(tick, &radius->site, radius, from, lanes, &probe_set);
    space_near(tick->shared.groups, tick->temporaries, group, probe_set.probes,
               count_lanes(probe_set.valid),
               options | (radius->kind == EXPR_CONSTANT ? NEAR_FIXED_RADIUS : 0), lists);
    size_t next = 0;
    FOR_EACH_LANE (lane, probe_set.valid) {
        const Probe *probe = &probe_set.probes[next];
        out[lane].object = lists[next++];
        tick_spend(tick, lane, object_count(out[lane].object), &radius->site);
        if (is_recording(tick))
            depend_on_area(tick, lane, group, probe->from, probe->radius,
                           options & NEAR_ONLY_COUNTED);
    }
    return (Values){out, probe_set.valid & ~tick->errors.lanes};
}

static const Probe *probe_of(const Probes *probe_set, unsigned lane) {
    return &probe_set->probes[count_lanes(probe_set->valid & (lane_bit(lane) - 1))];
}

/* Searches lists that are not tags. Each is scanned, unless many agents search the same list. The
 * fuel is that of a scan in both cases, so a search that would measure polygons is always a scan.
 */
static Values scan_lists(Tick *tick, const Expr *list, const Probes *probe_set, Lanes lanes,
                         size_t most, Cell *out) {
    Cell room[LANE_COUNT];
    Values lists = expr_eval(tick, list, lanes, room);
    if (lists.valid && tick->is_thinking && expr_is_of_world(list))
        filter_cache_add_list(tick, lists.cells[first_lane(lists.valid)].object);
    bool may_be_shared = expr_is_of_world(list) || result_may_be_shared(list);
    IdRecords results = {0};
    FOR_EACH_LANE (lane, lists.valid) {
        const Object *items = lists.cells[lane].object;
        const Probe *probe = probe_of(probe_set, lane);
        if (!tick_spend(tick, lane, object_count(items), &list->site)) continue;
        FilteredGroup *indexed =
            may_be_shared && !probe->from.polygon ? filter_cache_find_list(tick, items) : NULL;
        if (indexed) {
            out[lane].object = filtered_nearest(tick, indexed, probe, most);
            continue;
        }
        results.count = 0;
        query_results_scan(&results, tick->temporaries, tick->entities, items, probe);
        out[lane].object = query_results_nearest(&results, tick->temporaries, tick->entities, most);
    }
    return (Values){out, lists.valid & ~tick->errors.lanes};
}

static const Expr *optional_operand(const Expr *expr, size_t nth) {
    return nth < expr->operand_count ? expr->operands[nth] : NULL;
}

static Values near_with_options(Tick *tick, const Expr *expr, Lanes lanes, unsigned options,
                                Cell *out) {
    const Expr *list = expr->operands[0], *radius = expr->operands[1],
               *from = optional_operand(expr, 2);
    if (list->kind == EXPR_TAG)
        return query_group(tick, list->index, radius, from, lanes, options, out);
    Probes probe_set;
    make_probes(tick, &expr->site, radius, from, lanes, &probe_set);
    return scan_lists(tick, list, &probe_set, probe_set.valid, SIZE_MAX, out);
}

static Values near(Tick *tick, const Expr *expr, Lanes lanes, Cell *out) {
    return near_with_options(tick, expr, lanes, NEAR_IN_ORDER, out);
}
static Values near_to_count(Tick *tick, const Expr *expr, Lanes lanes, Cell *out) {
    return near_with_options(tick, expr, lanes, NEAR_ONLY_COUNTED, out);
}

/* Tests up to `most` members from the nearest outwards. Returns the lanes still searching. */
static Lanes test_nearest_first(Tick *tick, const Expr *filter, const Probes *probe_set,
                                size_t most, Cell *out) {
    const Expr *condition = filter->operands[1];
    const Object *batches[LANE_COUNT];
    Cell candidates[LANE_COUNT];
    Lanes searching = probe_set->valid;
    for (size_t nth = 0, fetched = 0; searching && nth < most; nth++) {
        bool fetches = nth == fetched;
        if (fetches) fetched = fetched * 4 + 3;
        FOR_EACH_LANE (lane, searching) {
            if (fetches)
                batches[lane] =
                    space_nearest(tick->shared.groups, tick->temporaries,
                                  filter->operands[0]->index, probe_of(probe_set, lane), fetched);
            out[lane].entity = 0;
            if (nth < batches[lane]->count &&
                tick_spend(tick, lane, condition->cost, &filter->site))
                candidates[lane] = batches[lane]->cells[nth];
            else searching &= ~lane_bit(lane);
        }
        tick->locals[filter->index] = (Values){candidates, searching};
        Lanes found = expr_test(tick, condition, searching).yes;
        FOR_EACH_LANE (lane, found) out[lane] = candidates[lane];
        searching &= ~(found | tick->errors.lanes);
    }
    return searching;
}

static void store_by_lane(const Handle *found, Lanes lanes, Cell *out) {
    FOR_EACH_LANE (lane, lanes) out[lane].entity = *found++;
}

static Lanes nearest_in_lists(Tick *tick, const Expr *list, const Probes *probe_set, Lanes lanes,
                              Cell *out) {
    Cell room[LANE_COUNT];
    Values lists = scan_lists(tick, list, probe_set, lanes, 1, room);
    FOR_EACH_LANE (lane, lists.valid)
        out[lane].entity = query_results_first(lists.cells[lane].object);
    return lists.valid;
}

/* Finds the nearest member of a tag that passes a filter.
 *
 * A filter that is the same for every agent runs once, and the members that pass get their own
 * index. But if the tag has many more members than there are agents, the closest members are tested
 * first. Any other filter is tested on the closest members first, and then on all members.
 * Agents for which the filter is the same share that last step. */
static Lanes nearest_that_passes(Tick *tick, const Expr *filter, const Probes *probe_set,
                                 Cell *out) {
    enum { FIRST_CANDIDATES = 15, MEMBERS_PER_AGENT = 16 };
    uint32_t tag = filter->operands[0]->index;
    bool is_common = filter_is_same_for_all(filter);
    Lanes searching = probe_set->valid;
    depend_on_expression(tick, filter, searching);
    if (!is_common ||
        group_size(tick->shared.groups, tag) > tick->world->agent_count * MEMBERS_PER_AGENT) {
        /* With more agents the filter would run on every member, and might give an error. */
        depend_on_topic(tick, TOPIC_AGENT_COUNT, is_common ? searching : 0);
        searching = test_nearest_first(
            tick, filter, probe_set, is_common ? FIRST_CANDIDATES : 4 * FIRST_CANDIDATES + 3, out);
    }
    FilteredGroup *selection =
        is_common && searching
            ? filter_cache_get(tick, filter,
                               group_members(tick->shared.groups, tag, tick->temporaries))
            : NULL;
    if (selection) {
        Probe probes[LANE_COUNT];
        Handle found[LANE_COUNT];
        size_t count = 0;
        FOR_EACH_LANE (lane, searching) probes[count++] = *probe_of(probe_set, lane);
        filtered_nearest_each(tick, selection, probes, count, found);
        store_by_lane(found, searching, out);
    }
    if (!selection && searching) nearest_in_lists(tick, filter, probe_set, searching, out);
    return probe_set->valid & ~tick->errors.lanes;
}

/* No member beyond the one that was found can change the result. But the fuel for measuring
 * polygons depends on all members.
 *
 * If the distance to the member is only compared with `*limit`, it is enough to know who crosses
 * that radius, and that there still is a member to find. `limit` may be NULL. */
static void depend_on_nearest(const Tick *tick, uint32_t tag, const Probes *probe_set,
                              const Cell *found, const Cell *limit) {
    const Probe *probe = probe_set->probes;
    bool has_polygons = tick->entities->columns[COLUMN_BOUNDARY];
    depend_on_topic(tick, TOPIC_BOUNDARIES, probe_set->valid);
    FOR_EACH_LANE (lane, probe_set->valid) {
        uint32_t slot = handle_slot(found[lane].entity);
        double distance =
            slot && !has_polygons
                ? point_distance(probe->from.point, entity_shape(tick->entities, slot).point)
                : INFINITY;
        bool is_limited = limit && distance < LARGEST_PLACE;
        if (is_limited) depend_on_existence(tick, found, lane_bit(lane));
        depend_on_area(tick, lane, tag, probe++->from, is_limited ? limit->f : distance,
                       is_limited);
    }
}

static Values search_nearest(Tick *tick, const Expr *expr, Lanes lanes, bool finds_agent,
                             const Cell *limit, Cell *out) {
    const Expr *list = expr->operands[0];
    Probes probe_set;
    make_probes(tick, &expr->site, NULL, optional_operand(expr, 1), lanes, &probe_set);
    for (size_t i = 0; finds_agent && i < count_lanes(probe_set.valid); i++)
        probe_set.probes[i].excluded = 0;
    if (expr_is_filter(list) && list->operands[0]->kind == EXPR_TAG)
        return (Values){out, nearest_that_passes(tick, list, &probe_set, out)};
    if (list->kind != EXPR_TAG)
        return (Values){out, nearest_in_lists(tick, list, &probe_set, probe_set.valid, out)};
    Handle found[LANE_COUNT];
    space_nearest_each(tick->shared.groups, tick->temporaries, list->index, probe_set.probes,
                       count_lanes(probe_set.valid), found);
    store_by_lane(found, probe_set.valid, out);
    if (is_recording(tick)) depend_on_nearest(tick, list->index, &probe_set, out, limit);
    return (Values){out, probe_set.valid & ~tick->errors.lanes};
}

static Values nearest(Tick *tick, const Expr *expr, Lanes lanes, Cell *out) {
    return search_nearest(tick, expr, lanes, false, NULL, out);
}
static Values nearest_to_compare(Tick *tick, const Expr *expr, Lanes lanes, Cell *out) {
    return search_nearest(tick, expr, lanes, false, &expr->right, out);
}

/* Unlike `nearest`, it may find the agent itself, and it gives no value in place of `none`. */
static Values best_by_distance(Tick *tick, const Expr *expr, Lanes lanes, Cell *out) {
    Values found = search_nearest(tick, expr, lanes, true, NULL, out);
    FOR_EACH_LANE (lane, found.valid) found.valid &= ~((Lanes)!out[lane].entity << lane);
    return found;
}

/* ---- Measuring ---- */

/* The shape of the nth operand, or of the agent if the call has no such operand. */
static bool operand_shape(const FunctionCall *call, size_t nth, Shape *shape) {
    const Entities *entities = call->tick->entities;
    if (nth < call->expr->operand_count)
        return shape_of(entities, operand_type(call, nth), call->in[nth], shape);
    *shape = entity_shape(entities, call->tick->cursor.block->slots[call->lane]);
    return true;
}

static bool pay_for_shapes(const FunctionCall *call, Shape *a, Shape *b) {
    return operand_shape(call, 0, a) && operand_shape(call, 1, b) &&
           (!(a->polygon || b->polygon) || call_spend(call, shape_work(*a, *b)));
}

static bool distance(const FunctionCall *call) {
    Shape a, b;
    if (!pay_for_shapes(call, &a, &b)) return false;
    call->out->f = shape_distance(a, b);
    return true;
}

static bool is_within(const FunctionCall *call) {
    if (!distance(call)) return false;
    call->out->i = call->out->f == 0;
    return true;
}

static bool closest_point(const FunctionCall *call) {
    Shape shape, from;
    if (!pay_for_shapes(call, &shape, &from)) return false;
    shape_closest_point(shape, from.point, call->out);
    return true;
}

/* Uses the Taylor series, so that the result does not depend on the C library. `x` is within a
 * quarter turn of 0. */
static double sine(double x) {
    double sum = 1;
    for (int odd = 23; odd > 1; odd -= 2) sum = 1 - sum * x * x / (odd * (odd - 1));
    return x * sum;
}

enum { CONE_TARGET, CONE_FACING, CONE_DEGREES, CONE_RANGE };

static bool in_cone(const FunctionCall *call) {
    Shape target,
        eye = entity_shape(call->tick->entities, call->tick->cursor.block->slots[call->lane]);
    if (!operand_shape(call, CONE_TARGET, &target) ||
        !call_spend(call, object_count(target.polygon)))
        return false;
    Cell seen[VEC_WIDTH];
    shape_closest_point(target, eye.point, seen);
    const Cell *facing = call->in[CONE_FACING];
    double way[VEC_WIDTH], along = 0, degrees = call->in[CONE_DEGREES]->f;
    for (size_t i = 0; i < VEC_WIDTH; i++) {
        way[i] = seen[i].f - eye.point[i].f;
        along += way[i] * facing[i].f;
    }
    double length = sqrt(squared_length(way[0], way[1], way[2])),
           facing_length = sqrt(squared_length(facing[0].f, facing[1].f, facing[2].f));
    if (facing_length == 0) return false;
    /* The cosine of half the cone's angle. The cone is made slightly wider, so that a point on its
     * edge is inside. */
    double least = degrees >= 360 ? -2
                   : degrees < 0  ? 2
                                 : sine((180 - degrees) * (3.14159265358979323846 / 360)) - 0x1p-40;
    call->out->i = length <= call->in[CONE_RANGE]->f && along >= least * length * facing_length;
    return true;
}

static bool make_polygon(const FunctionCall *call) {
    uint32_t count = object_count(call->in[0]->object);
    *call->out = *call->in[0];
    return (count >= 3 && count <= MAX_POLYGON_POINTS) ||
           call_fail(call, scratch_format(call->tick->temporaries, "a polygon has 3 to %d points",
                                          MAX_POLYGON_POINTS));
}

/* ---- Compiling ---- */

bool require_shape(Compiler *compiler, const Expr *expr, const char *what) {
    const Type *type = expr->type;
    return type == &entity_type || type == &vec_type || type == &polygon_type ||
           compiler_error(compiler, expr->site,
                          "%s needs an entity, a vec or a polygon, but this is %s", what,
                          compiler_type_phrase(compiler, type));
}

/* The parameters with a generic type are shapes. One that is left out stands for the agent. */
static const Expr *check_shapes(Compiler *compiler, Expr *call) {
    const char *signature = call->function->signature;
    int size = (int)strcspn(signature, "(");
    if (!call->operands[call->operand_count - 1]) call->operand_count--;
    bool is_search = !call->function->call;
    /* A search's shape comes after its list, and after the radius of one that gives a list. */
    size_t from = is_search ? 1 + (call->type->element != NULL) : 0;
    size_t to = call->function->call == in_cone ? CONE_TARGET + 1 : call->operand_count;
    for (size_t i = from; i < to; i++) {
        if (!require_shape(compiler, call->operands[i],
                           scratch_format(compiler->scratch, "'%.*s'", size, signature)))
            return NULL;
    }
    if (call->function->call == closest_point && call->operand_count == 2 &&
        call->operands[1]->type == &polygon_type) {
        compiler_error(compiler, call->operands[1]->site,
                       "'closest_point' needs an entity or a vec for 'from'");
        return NULL;
    }
    return expr_finish(compiler, call);
}

/* `near([e in list where c], r)` is `[e in near(list, r) where c]`, which can use an index. */
static const Expr *specialise_near(Compiler *compiler, Expr *call) {
    const Expr *list = call->operands[0];
    if (!expr_is_filter(list)) return check_shapes(compiler, call);
    Expr *filter = expr_copy(compiler, list);
    call->operands[0] = list->operands[0];
    filter->operands[0] = specialise_near(compiler, call);
    return expr_finish(compiler, filter);
}

const Expr *best_as_search(Compiler *compiler, const Expr *query) {
    static const Function search = {"best_by_distance(list: list<entity>, from?: T) -> entity",
                                    .eval = {best_by_distance, best_by_distance},
                                    .reads_world = true, .operands_without_agent = 2,
                                    .specialise = expr_finish};
    const Expr *list = query->operands[0], *condition = query->operands[1],
               *score = query->operands[2];
    if (list->kind != EXPR_TAG || expr_find_draw(query) || !expr_calls(score, OP_MINUS) ||
        score->operand_count != 1 || !expr_calls(score->operands[0], OP_DISTANCE))
        return NULL;
    const Expr *measure = score->operands[0];
    size_t item_at =
        expr_reads_local(measure->operands[0], query->index) ? 0 : measure->operand_count - 1;
    const Expr *item = measure->operands[item_at], *from = optional_operand(measure, !item_at);
    if (item->kind != EXPR_LOCAL || item->index != query->index ||
        (from && expr_reads_local(from, query->index)))
        return NULL;
    if (condition->kind != EXPR_CONSTANT || !condition->constant->i) {
        Expr *filter = expr_copy(compiler, query);
        filter->type = list->type;
        filter->operands[2] = item;
        list = expr_finish(compiler, filter);
    }
    Expr *call = expr_new(compiler, EXPR_CALL, &entity_type, query->site, from ? 2 : 1);
    call->function = &search;
    call->operands[0] = list;
    if (from) call->operands[1] = from;
    return expr_finish(compiler, call);
}

const Expr *specialise_comparison(Compiler *compiler, Expr *call) {
    if (!call->operands[0] || !call->operands[1]) return NULL;
    size_t side = call->operands[0]->kind == EXPR_CONSTANT;
    const Expr *measure = call->operands[side], *limit = call->operands[!side];
    const Expr *search = expr_calls(measure, OP_DISTANCE) && measure->operand_count == 1
                             ? measure->operands[0]
                             : NULL;
    if (limit->kind == EXPR_CONSTANT && search && search->eval == nearest &&
        search->operand_count == 1) {
        Expr *limited = expr_copy(compiler, search), *copy = expr_copy(compiler, measure);
        limited->eval = nearest_to_compare;
        limited->right = *limit->constant;
        copy->operands[0] = limited;
        call->operands[side] = copy;
    }
    return expr_finish(compiler, call);
}

static Values count_members(Tick *tick, const Expr *expr, Lanes lanes, Cell *out) {
    Cell size = {.i = (int64_t)group_size(tick->shared.groups, expr->operands[0]->index)};
    depend_on_topic(tick, group_topic(expr->operands[0]->index), lanes);
    FOR_EACH_LANE (lane, lanes) out[lane] = size;
    return (Values){out, lanes};
}

const Expr *specialise_count(Compiler *compiler, Expr *call) {
    if (call->operands[0]->eval == near) {
        Expr *unordered = expr_copy(compiler, call->operands[0]);
        unordered->eval = near_to_count;
        call->operands[0] = unordered;
    }
    const Expr *finished = expr_finish(compiler, call);
    if (finished == call && call->operands[0]->kind == EXPR_TAG) call->eval = count_members;
    return finished;
}

#define SPATIAL .reads_world = true, .specialise = check_shapes

const Function space_functions[] = {
    {"distance(a: T, b?: U) -> float",
     "Between two entities, vecs or polygons, or from the agent to one. It is to the edge of a "
     "polygon, or of an entity that has a boundary, and 0 inside it.",
     distance, SPATIAL, .opcode = OP_DISTANCE, .operands_without_agent = 2},
    {"`in`(point: vec, area: polygon) -> bool", .call = is_within, .reads_world = true,
     .opcode = OP_IN},
    {"`in`(e: entity, area: polygon) -> bool", .call = is_within, .reads_world = true,
     .opcode = OP_IN},
    {"closest_point(of: T, from?: U) -> vec",
     "The point of an entity or a polygon that is nearest to the agent's position, or to `from`; "
     "that point itself if it is inside.",
     closest_point, SPATIAL, .operands_without_agent = 2},
    {"near(list: list<entity>, radius: float, from?: T) -> list<entity>",
     "Those at most `radius` from the agent, or from `from`: nearest first, ties by id, and never "
     "the agent.",
     .eval = {near, near}, .reads_world = true, .specialise = specialise_near, .opcode = OP_NEAR,
     .operands_without_agent = 3},
    {"nearest(list: list<entity>, from?: T) -> entity",
     "The first that `near` would give at any radius, or `none`.", .eval = {nearest, nearest},
     SPATIAL, .operands_without_agent = 2},
    {"in_cone(target: T, facing: vec, degrees: float, range: float = 1e300) -> bool",
     "Whether the target's closest point is within `range` of the agent's position, and within a "
     "cone that is `degrees` wide in all, around the direction `facing`. No value if that is the "
     "origin.",
     in_cone, SPATIAL, .operands_without_agent = ALWAYS_OF_AGENT},
    {"polygon(points: list<vec>) -> polygon", "The area that the points enclose.", make_polygon},
    {0}};
