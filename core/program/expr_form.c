#include "program/expr_form.h"

#include "base/hash.h"
#include "program/action_model.h"
#include "program/function.h"

static thk_value function_name(const Expr *call) {
    const char *name = call->function->signature + (call->function->signature[0] == '`');
    return thk_text(name, strcspn(name, "`( "));
}

bool expr_is_filter(const Expr *expr) {
    return expr->kind == EXPR_QUERY && expr->operands[2]->kind == EXPR_LOCAL &&
           expr->operands[2]->index == expr->index;
}

bool expr_reads_local(const Expr *expr, uint32_t local) {
    for (size_t i = 0; i < expr->operand_count; i++) {
        if (expr_reads_local(expr->operands[i], local)) return true;
    }
    return expr->kind == EXPR_LOCAL && expr->index == local;
}

const Expr *expr_find_draw(const Expr *expr) {
    const Expr *draw = expr->kind == EXPR_CALL && expr->function->draws ? expr : NULL;
    for (size_t i = 0; !draw && i < expr->operand_count; i++)
        draw = expr_find_draw(expr->operands[i]);
    return draw;
}

/* Of the members of an expression's union, only a vec constant goes beyond the first cell. */
static size_t detail_cells(const Expr *expr) {
    return expr->kind == EXPR_CONSTANT ? expr->type->width : 1;
}

bool expr_is_same(const Expr *a, const Expr *b) {
    if (a->kind != b->kind || a->operand_count != b->operand_count || !type_equal(a->type, b->type))
        return false;
    for (size_t i = 0; i < detail_cells(a); i++) {
        if (a->constant[i].bits != b->constant[i].bits) return false;
    }
    for (size_t i = 0; i < a->operand_count; i++) {
        if (!expr_is_same(a->operands[i], b->operands[i])) return false;
    }
    return true;
}

uint64_t expr_hash(const Expr *expr) {
    uint64_t hash = expr->kind;
    for (size_t i = 0; i < detail_cells(expr); i++) hash = hash_add(hash, expr->constant[i].bits);
    for (size_t i = 0; i < expr->operand_count; i++)
        hash = hash_add(hash, expr_hash(expr->operands[i]));
    return hash;
}

/* The locals that the expressions around this one bind, innermost first. */
typedef struct BoundLocal {
    const struct BoundLocal *outer;
    uint32_t index;
} BoundLocal;

static const char *say_local(const thk_brain *brain, const Expr *expr);

static uint64_t hash_constant(uint64_t hash, const Expr *expr) {
    const Type *type = expr->type;
    if (type->kind == TYPE_ENUM) hash = hash_text(hash, type->members[expr->constant->i]);
    /* A constant that is too large to read counts as different in every brain. */
    bool is_huge = type->is_object &&
                   object_deep_size(type, expr->constant->object, FUEL_PER_THINK) > FUEL_PER_THINK;
    return is_huge ? hash_add(hash, expr->constant->bits)
                   : value_hash(&no_entities, hash, type, expr->constant);
}

static uint64_t hash_variable(uint64_t hash, const Variable *variable) {
    hash = hash_add(hash_text(hash, variable->key ? variable->key : variable->name),
                    variable->storage * 8U + variable->is_planned * 4U + variable->has_min * 2U +
                        variable->has_max);
    return hash_add(hash_add(hash, variable->min.bits), variable->max.bits);
}

static uint64_t hash_content(const thk_brain *brain, uint64_t hash, const Expr *expr,
                             const BoundLocal *bound) {
    if (!expr) return hash_add(hash, 0);
    hash = hash_add(hash_text(hash_add(hash, 1 + expr->kind), expr->type->name),
                    expr->type->member_count);
    BoundLocal inner = {bound, expr->index};
    switch (expr->kind) {
    case EXPR_CONSTANT: return hash_constant(hash, expr);
    case EXPR_STATE: return hash_add(hash, expr->index);
    case EXPR_LOCAL:
        for (; bound && bound->index != expr->index; bound = bound->outer) hash = hash_add(hash, 1);
        return hash_text(hash, say_local(brain, expr));
    case EXPR_VARIABLE: hash = hash_variable(hash, expr->variable); break;
    case EXPR_TAG:
    case EXPR_IS: hash = hash_text(hash, brain->tags.items[expr->index]); break;
    case EXPR_CALL:
        hash = hash_text(hash, expr->function->signature);
        if (expr_calls(expr, OP_TABLE_COLUMN)) hash = hash_add(hash, expr_field(expr)->column_hash);
        break;
    case EXPR_BIND:
    case EXPR_QUERY: bound = &inner; break;
    default: break;
    }
    for (size_t i = 0; i < expr->operand_count; i++)
        hash = hash_content(brain, hash, expr->operands[i], bound);
    return hash_add(hash, expr->operand_count);
}

uint64_t expr_content_hash(const thk_brain *brain, uint64_t hash, const Expr *expr) {
    return hash_content(brain, hash, expr, NULL);
}

/* ---- Words ---- */

enum { MOST_SHOWN_DEPTH = 5, MOST_SHOWN_ITEMS = 6, MOST_SHOWN_CHARACTERS = 40 };

const char *value_text(Arena *arena, const Type *type, const Cell *value) {
    switch (type->kind) {
    case TYPE_BOOL: return value->i ? "true" : "false";
    case TYPE_INT: return scratch_format(arena, "%lld", (long long)value->i);
    case TYPE_FLOAT: return scratch_format(arena, "%g", value->f);
    case TYPE_ENUM: return value->bits < type->member_count ? type->members[value->i] : "?";
    case TYPE_VEC:
        return scratch_format(arena, "vec(%g, %g, %g)", value[0].f, value[1].f, value[2].f);
    case TYPE_ENTITY: return value->entity ? "an entity" : "none";
    case TYPE_STRING:
        return scratch_format(arena, "\"%s\"",
                              text_printable(arena, string_bytes(value->object),
                                             object_count(value->object), MOST_SHOWN_CHARACTERS));
    case TYPE_RECORD: return scratch_format(arena, "%s(...)", type->name);
    case TYPE_MAP: return value->object ? "{...}" : "{}";
    default: return value->object ? "[...]" : "[]";
    }
}

typedef struct {
    Arena *arena;
    const thk_brain *brain;
    int depth;
} Speaker;

static const char *say(Speaker speaker, const Expr *expr);

static bool is_infix(const Expr *expr) {
    if (expr->kind != EXPR_CALL)
        return expr->kind == EXPR_AND || expr->kind == EXPR_OR || expr->kind == EXPR_CHOICE ||
               expr->kind == EXPR_IS;
    return expr->function->signature[0] == '`' && expr->operand_count == 2 &&
           !strchr("[{", expr->function->signature[1]);
}

static const char *say_operand(Speaker speaker, const Expr *expr, size_t nth) {
    const Expr *operand = expr->operands[nth];
    while (expr_calls(operand, OP_TO_FLOAT)) operand = operand->operands[0];
    bool is_logic = expr->kind == EXPR_AND || expr->kind == EXPR_OR;
    bool is_clear = !is_infix(operand) ||
                    (is_logic && (operand->kind == expr->kind || operand->kind >= EXPR_CALL));
    return scratch_format(speaker.arena, is_clear ? "%s" : "(%s)", say(speaker, operand));
}

static const char *say_all(Speaker speaker, const Expr *expr) {
    const char *all = "";
    for (size_t i = 0; i < expr->operand_count && i <= MOST_SHOWN_ITEMS; i++)
        all = scratch_format(speaker.arena, "%s%s%s", all, i ? ", " : "",
                             i == MOST_SHOWN_ITEMS ? "..." : say(speaker, expr->operands[i]));
    return all;
}

static const char *say_query_call(Speaker speaker, const char *name, const Expr *call) {
    const Expr *query = call->operands[0], *condition = query->operands[1];
    bool has_condition = condition->kind != EXPR_CONSTANT || !condition->constant->i;
    bool has_key = call->function->takes_query == QUERY_WITH_KEY;
    return scratch_format(speaker.arena, "%s(e in %s%s%s%s%s)", name,
                          say(speaker, query->operands[0]), has_condition ? " where " : "",
                          has_condition ? say(speaker, condition) : "", has_key ? " by " : "",
                          has_key ? say(speaker, query->operands[2]) : "");
}

static const char *say_call(Speaker speaker, const Expr *expr) {
    Arena *arena = speaker.arena;
    const char *name = scratch_text(arena, function_name(expr).as.text, function_name(expr).count);
    if (expr_calls(expr, OP_OVERLAY_READ)) return say(speaker, expr->operands[1]);
    if (expr_calls(expr, OP_MAKE_MAP)) return "{...}";
    if (expr_calls(expr, OP_MAKE_RECORD))
        return scratch_format(arena, "%s(%s)", expr->type->name, say_all(speaker, expr));
    if (expr_calls(expr, OP_RECORD_MEMBER) || expr_calls(expr, OP_TABLE_COLUMN))
        return scratch_format(arena, "%s.%s", say_operand(speaker, expr, 0),
                              expr_field(expr)->name);
    if (!expr->operand_count) return name;
    if (expr_calls(expr, OP_TO_FLOAT)) return say(speaker, expr->operands[0]);
    if (expr->function->takes_query) return say_query_call(speaker, name, expr);
    if (expr->function->signature[0] != '`')
        return scratch_format(arena, "%s(%s)", name, say_all(speaker, expr));
    const char *first = say_operand(speaker, expr, 0);
    if (expr->operand_count == 1)
        return name[0] == '.' ? scratch_format(arena, "%s%s", first, name)
                              : scratch_format(arena, "%s%s", name, first);
    if (name[0] == '[')
        return scratch_format(arena, "%s[%s]", first, say(speaker, expr->operands[1]));
    return scratch_format(arena, "%s %s %s", first, name, say_operand(speaker, expr, 1));
}

static const char *say_local(const thk_brain *brain, const Expr *expr) {
    for (size_t i = 0; i < brain->roles.count; i++) {
        if (brain->roles.items[i]->local->index == expr->index) return brain->roles.items[i]->name;
    }
    return "e";
}

static const char *say(Speaker speaker, const Expr *expr) {
    Arena *arena = speaker.arena;
    if (speaker.depth++ > MOST_SHOWN_DEPTH && expr->operand_count) return "...";
    switch (expr->kind) {
    case EXPR_CONSTANT: return value_text(arena, expr->type, expr->constant);
    case EXPR_VARIABLE: {
        const char *name = expr->variable->name ? expr->variable->name : "a signal";
        return expr->operand_count
                   ? scratch_format(arena, "%s.%s", say_operand(speaker, expr, 0), name)
                   : name;
    }
    case EXPR_LOCAL: return say_local(speaker.brain, expr);
    case EXPR_TAG: return speaker.brain->tags.items[expr->index];
    case EXPR_IS:
        return scratch_format(arena, "%s is %s", say_operand(speaker, expr, 0),
                              speaker.brain->tags.items[expr->index]);
    case EXPR_AND:
    case EXPR_OR:
        return scratch_format(arena, "%s %s %s", say_operand(speaker, expr, 0),
                              expr->kind == EXPR_AND ? "and" : "or", say_operand(speaker, expr, 1));
    case EXPR_NOT: return scratch_format(arena, "not %s", say_operand(speaker, expr, 0));
    case EXPR_CHOICE:
        return scratch_format(arena, "%s ? %s : %s", say_operand(speaker, expr, 0),
                              say_operand(speaker, expr, 1), say_operand(speaker, expr, 2));
    case EXPR_LIST: return scratch_format(arena, "[%s]", say_all(speaker, expr));
    case EXPR_QUERY:
        return scratch_format(arena, "[%s%se in %s where %s]",
                              expr_is_filter(expr) ? "" : say(speaker, expr->operands[2]),
                              expr_is_filter(expr) ? "" : " for ", say(speaker, expr->operands[0]),
                              say(speaker, expr->operands[1]));
    case EXPR_CALL: return say_call(speaker, expr);
    default: return "...";
    }
}

const char *expr_text(Arena *arena, const thk_brain *brain, const Expr *expr) {
    return say((Speaker){arena, brain, 0}, expr);
}
