/* The functions for choosing a position: candidate points, lines of sight and heatmaps. */
#include "compiler/compiler.h"
#include "eval/call.h"
#include "library/functions/can_see.h"
#include "library/functions/elementary.h"
#include "value/heatmap.h"

/* ---- Candidate points ---- */

/* Returns NULL, with the error given, if there are too many or the fuel has run out. */
static Cell *return_points(const FunctionCall *call, double count, size_t fuel_each) {
    Arena *arena = call->tick->temporaries;
    if (count > MAX_LIST_ITEMS) {
        call_fail(call, scratch_format(arena, "a list has at most %d points", MAX_LIST_ITEMS));
        return NULL;
    }
    if (!call_spend(call, (size_t)count * fuel_each)) return NULL;
    call->out->object = list_temporary(arena, &vec_type, (size_t)count);
    return call->out->object->cells;
}

/* Writes a point at the centre's height. Returns whether the point is finite. */
static bool put_point(Cell *point, const Cell *centre, double x, double y) {
    point[0].f = centre[0].f + x;
    point[1].f = centre[1].f + y;
    point[2] = centre[2];
    return (point[0].f - point[0].f) + (point[1].f - point[1].f) == 0;
}

static bool directions(const FunctionCall *call) {
    enum { FUEL_PER_DIRECTION = 12 };
    int64_t count = call->in[0]->i;
    if (count < 0) return call_fail(call, "a ring cannot have a negative number of points");
    Cell *point = return_points(call, (double)count, FUEL_PER_DIRECTION);
    for (uint32_t i = 0; point && i < count; i++, point += VEC_WIDTH) {
        Direction direction = direction_of_fraction(i, (uint32_t)count);
        put_point(point, (Cell[VEC_WIDTH]){0}, direction.cosine, direction.sine);
    }
    return point != NULL;
}

/* The third operand is the result of `directions`. */
static bool ring(const FunctionCall *call) {
    const Object *ways = call->in[2]->object;
    double radius = call->in[1]->f;
    Cell *points = return_points(call, object_count(ways), 1);
    bool is_finite = true;
    for (size_t i = 0; points && i < (size_t)object_count(ways) * VEC_WIDTH; i += VEC_WIDTH)
        is_finite &= put_point(&points[i], call->in[0], radius * ways->cells[i].f,
                               radius * ways->cells[i + 1].f);
    return points && (is_finite || call_fail(call, "the result is not finite"));
}

static bool grid(const FunctionCall *call) {
    double spacing = call->in[1]->f;
    int64_t columns = call->in[2]->i, rows = call->in[call->expr->operand_count - 1]->i;
    if (columns < 0 || rows < 0)
        return call_fail(call, "a grid cannot have a negative number of columns or rows");
    Cell *point = return_points(call, (double)columns * (double)rows, 1);
    bool is_finite = true;
    for (int64_t row = 0; point && columns && row < rows; row++) {
        for (int64_t column = 0; column < columns; column++, point += VEC_WIDTH)
            is_finite &=
                put_point(point, call->in[0], (double)(2 * column + 1 - columns) / 2 * spacing,
                          (double)(2 * row + 1 - rows) / 2 * spacing);
    }
    return point && (is_finite || call_fail(call, "the result is not finite"));
}

/* ---- Heatmaps ---- */

static Values sample(Tick *tick, const Expr *expr, Lanes lanes, Cell *out) {
    Cell map_room[LANE_COUNT], outside_room[LANE_COUNT];
    Register point_room;
    Values maps = expr_eval(tick, expr->operands[0], lanes, map_room);
    Values points = expr_eval(tick, expr->operands[1], maps.valid, point_room);
    Values outside = expr_eval(tick, expr->operands[2], points.valid, outside_room);
    FOR_EACH_LANE (lane, outside.valid)
        out[lane].f = heatmap_sample(maps.cells[lane].object, &points.cells[lane * VEC_WIDTH],
                                     outside.cells[lane].f);
    return (Values){out, outside.valid};
}

/* ---- Compiling ---- */

static bool require_point(Compiler *compiler, const Expr *call, size_t nth) {
    const Expr *operand = call->operands[nth];
    const char *signature = call->function->signature;
    return operand->type == &entity_type || operand->type == &vec_type ||
           compiler_error(compiler, operand->site,
                          "'%.*s' needs an entity or a vec, but this is %s",
                          (int)strcspn(signature, "("), signature,
                          compiler_type_phrase(compiler, operand->type));
}

/* Makes the nth operand a vec: an entity stands for its position. */
static const Expr *finish_with_point(Compiler *compiler, Expr *call, size_t nth) {
    const Expr *operand = call->operands[nth];
    if (!require_point(compiler, call, nth)) return NULL;
    if (operand->type == &entity_type)
        call->operands[nth] = expr_variable(compiler, compiler->brain->columns.items[COLUMN_POS],
                                            operand, operand->site);
    return expr_finish(compiler, call);
}

/* The directions are an operand of their own. So with a constant count, the compiler computes
 * them. */
static const Expr *specialise_ring(Compiler *compiler, Expr *call) {
    static const Function function = {"directions(count: int) -> list<vec>", .call = directions};
    Expr *ways = expr_new(compiler, EXPR_CALL, call->type, call->site, 1);
    ways->function = &function;
    ways->operands[0] = call->operands[2];
    call->operands[2] = expr_finish(compiler, ways);
    return finish_with_point(compiler, call, 0);
}

static const Expr *specialise_grid(Compiler *compiler, Expr *call) {
    if (!call->operands[call->operand_count - 1]) call->operand_count--;
    return finish_with_point(compiler, call, 0);
}

static const Expr *specialise_sample(Compiler *compiler, Expr *call) {
    return finish_with_point(compiler, call, 1);
}

static const Expr *specialise_can_see(Compiler *compiler, Expr *call) {
    return require_point(compiler, call, SIGHT_FROM) && require_point(compiler, call, SIGHT_TO)
               ? expr_finish(compiler, call)
               : NULL;
}

const Function position_functions[] = {
    {"ring(centre: T, radius: float, count: int) -> list<vec>",
     "Points spread evenly on a circle around an entity or a vec. The first lies towards +x, and "
     "the others follow towards +y.",
     .call = ring, .specialise = specialise_ring},
    {"grid(centre: T, spacing: float, columns: int, rows?: int) -> list<vec>",
     "Points in a rectangle around an entity or a vec, row by row from the lowest x and y. Without "
     "`rows` it is a square.",
     .call = grid, .specialise = specialise_grid},
    {"can_see(a: T, b: U, around: list<entity>) -> bool",
     "Whether the line between two entities or vecs touches no boundary of `around`. The "
     "boundaries of `a` and `b` themselves do not count.",
     .test = {can_see, can_see}, .reads_world = true, .specialise = specialise_can_see},
    {"sample(map: heatmap, at: T, outside: float = 0) -> float",
     "The value of the heatmap's cell that holds an entity or a vec, or `outside` if no cell does.",
     .eval = {sample, sample}, .specialise = specialise_sample},
    {0}};
