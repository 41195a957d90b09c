/* The probes of a traceable brain, and the tracer that stores what they record. */
#include "eval/trace.h"

#include "program/expr_form.h"
#include "program/function.h"
#include "program/registry.h"

#include <thicket/debug.h>

enum { MOST_VISITS = 10000, MOST_VALUES = 64, MOST_SHOWN_ITEMS = 64 };

/* A visit that has not ended. */
typedef struct {
    const Node *node;
    WireArray values;
} OpenVisit;

typedef struct Tracer {
    uint64_t agent;
    Arena arena; /* until the next tick */
    VECTOR(thk_visit) visits;
    size_t omitted;
    OpenVisit *innermost;
    uint32_t *crowd;
    size_t crowd_size;
} Tracer;

static Lanes watched_lane(const Tick *tick, Lanes lanes) {
    uint32_t slot = tick->tracer ? entity_find(tick->entities, tick->tracer->agent) : 0;
    unsigned lane = slot ? address_lane(tick->entities->lane_addresses[slot]) : 0;
    return slot && tick->cursor.block && tick->cursor.block->slots[lane] == slot
               ? lanes & lane_bit(lane)
               : 0;
}

/* ---- Nodes ---- */

static bool add_visit(Tracer *tracer, const Node *node, thk_visit_status status) {
    bool has_room = tracer->visits.count < MOST_VISITS;
    if (has_room)
        PUSH_IN(&tracer->arena, tracer->visits, (thk_visit){node->id, status, thk_array(NULL, 0)});
    tracer->omitted += !has_room;
    return has_room;
}

static Outcome probe_node(Tick *tick, const Node *node, Lanes lanes) {
    Tracer *tracer = tick->tracer;
    if (tracer && node->id < tracer->crowd_size) tracer->crowd[node->id] += count_lanes(lanes);
    Lanes watched = watched_lane(tick, lanes);
    if (!watched) return node_code(node)(tick, node, lanes);

    size_t index = tracer->visits.count;
    OpenVisit visit = {node}, *outer = tracer->innermost;
    bool is_kept = add_visit(tracer, node, THK_VISIT_FAILURE);
    tracer->innermost = is_kept ? &visit : NULL;
    Outcome outcome = node_code(node)(tick, node, lanes);
    tracer->innermost = outer;
    if (!is_kept) return outcome;

    thk_visit *ended = &tracer->visits.items[index];
    ended->values = wire_array(visit.values);
    if (tick->errors.lanes & watched) ended->status = THK_VISIT_ERROR;
    else if (outcome.running & watched) ended->status = THK_VISIT_RUNNING;
    else if (outcome.success & watched) ended->status = THK_VISIT_SUCCESS;
    return outcome;
}

void trace_interruption(Tick *tick, const Node *node, Lanes lanes) {
    if (node->tick == probe_node && watched_lane(tick, lanes))
        add_visit(tick->tracer, node, THK_VISIT_INTERRUPTED);
}

/* ---- Expressions ---- */

/* Wraps an expression. Code that inspects the form of an operand sees the form of the wrapped
 * expression. */
typedef struct {
    Expr disguise, real;
    const Node *owner;
} ExprProbe;

static thk_value shown_value(const Tick *tick, const Type *type, const Cell *value) {
    Arena *arena = &tick->tracer->arena;
    if (type->is_object && type->kind != TYPE_STRING && type != &heatmap_type &&
        object_count(value->object) > MOST_SHOWN_ITEMS)
        return thk_string(scratch_format(arena, "%u items", object_count(value->object)));
    return value_to_wire(tick->entities, arena, type, value);
}

/* `value` is NULL if there was none. */
static void note_value(const Tick *tick, const ExprProbe *probe, const Cell *value) {
    Arena *arena = &tick->tracer->arena;
    OpenVisit *visit = tick->tracer->innermost;
    if (!visit || visit->values.count == MOST_VALUES) return;
    const char *text = expr_text(arena, tick->world->brain, &probe->real);
    bool is_own = probe->owner == visit->node;
    for (size_t i = 0; is_own && !expr_find_draw(&probe->real) && i < visit->values.count; i++) {
        if (thk_is_text(thk_get(visit->values.items[i], "text"), text)) return;
    }
    WireMap entry = {0};
    wire_put(arena, &entry, "text", thk_string(text));
    if (value) wire_put(arena, &entry, "value", shown_value(tick, probe->real.type, value));
    if (!is_own) wire_put(arena, &entry, "node", thk_uint(probe->owner->id));
    PUSH_IN(arena, visit->values, wire_map(entry));
}

static Values probe_eval(Tick *tick, const Expr *expr, Lanes lanes, Cell *out) {
    const ExprProbe *probe = (const ExprProbe *)expr;
    Values values = expr_eval(tick, &probe->real, lanes, out);
    FOR_EACH_LANE (lane, watched_lane(tick, lanes))
        note_value(tick, probe,
                   has_lane(values.valid, lane) ? &values.cells[lane * expr->type->width] : NULL);
    return values;
}

static Truth probe_test(Tick *tick, const Expr *expr, Lanes lanes) {
    const ExprProbe *probe = (const ExprProbe *)expr;
    Truth truth = expr_test(tick, &probe->real, lanes);
    FOR_EACH_LANE (lane, watched_lane(tick, lanes))
        note_value(tick, probe,
                   has_lane(truth.valid, lane) ? &(Cell){has_lane(truth.yes, lane)} : NULL);
    return truth;
}

/* Inside a query, lanes can stand for items and not for agents, so the operands cannot be traced.
 * The same is true of a call that the compiler may have turned into a query. That never happens to
 * an operator on numbers, which has wide code. */
static bool has_plain_operands(const Expr *expr) {
    return expr->kind != EXPR_QUERY &&
           (expr->kind != EXPR_CALL || !expr->function->specialise || expr->function->wide);
}

static bool is_worth_showing(const Expr *expr) {
    if (expr->kind == EXPR_VARIABLE) return expr->variable->name != NULL;
    return expr->kind != EXPR_BIND && expr->kind != EXPR_LOCAL && expr->kind != EXPR_STATE &&
           !expr_calls(expr, OP_TO_FLOAT) && !expr_calls(expr, OP_SELF);
}

/* A score is shown even if it is a constant, because the other scores are compared with it. */
static bool is_score(const Node *owner, const Expr *expr) {
    return owner->type->has_score && expr == owner->arguments[0];
}

static const Expr *probe_expr(Arena *arena, const Node *owner, const Expr *expr) {
    if (!expr || (expr->kind == EXPR_CONSTANT && !is_score(owner, expr))) return expr;
    ExprProbe *probe = NEW(arena, ExprProbe);
    *probe = (ExprProbe){.real = *expr, .owner = owner};
    if (has_plain_operands(expr)) {
        probe->real.left_is_field = false; /* so that it is read through its probe */
        probe->real.operands = NEW_ARRAY(arena, const Expr *, expr->operand_count);
        for (size_t i = 0; i < expr->operand_count; i++)
            probe->real.operands[i] = probe_expr(arena, owner, expr->operands[i]);
    }
    if (!is_worth_showing(expr)) return &probe->real;
    probe->disguise = probe->real;
    probe->disguise.eval = probe_eval;
    probe->disguise.test = probe_test;
    return &probe->disguise;
}

void trace_instrument(thk_brain *brain) {
    for (size_t id = 1; id < brain->nodes.count; id++) {
        Node *node = (Node *)brain->nodes.items[id];
        const Expr **probes = NEW_ARRAY(&brain->arena, const Expr *, node->argument_count + 1);
        for (size_t i = 0; i < node->argument_count; i++)
            probes[i] = probe_expr(&brain->arena, node, node->arguments[i]);
        node->arguments = probes;
        node->tick = probe_node;
    }
}

/* ---- The tracer ---- */

void thk_registry_allow_tracing(thk_registry *registry) { registry->allows_tracing = true; }

static void forget_trace(Tracer *tracer, uint64_t agent) {
    scratch_reset(&tracer->arena);
    *tracer = (Tracer){agent, tracer->arena};
}

void thk_workspace_watch(thk_workspace *workspace, uint64_t agent) {
    if (!workspace->tick.tracer) workspace->tick.tracer = memory_zeroed(sizeof(Tracer));
    forget_trace(workspace->tick.tracer, agent);
}

void trace_forget(Tracer *tracer) { forget_trace(tracer, tracer->agent); }

void trace_begin_tick(Tick *tick) {
    Tracer *tracer = tick->tracer;
    trace_forget(tracer);
    tracer->crowd_size = tick->world->brain->nodes.count;
    tracer->crowd = NEW_ARRAY(&tracer->arena, uint32_t, tracer->crowd_size);
}

thk_trace thk_workspace_trace(const thk_workspace *workspace) {
    const Tracer *tracer = workspace->tick.tracer;
    if (!tracer) return (thk_trace){0};
    return (thk_trace){tracer->visits.items, tracer->visits.count, tracer->omitted, tracer->crowd,
                       tracer->crowd_size};
}

void trace_free(Tracer *tracer) {
    if (tracer) scratch_free(&tracer->arena);
    free(tracer);
}
