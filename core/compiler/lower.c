/* Splits an expression into the parts that a plan's steps can change, and the parts that stay
 * fixed. */
#include "compiler/compiler.h"
#include "compiler/planning.h"
#include "eval/assignment.h"
#include "planner/domain/domain.h"
#include "planner/grounding/facts.h"
#include "program/function.h"

/* A condition with more alternatives than this stays an expression. */
enum { MOST_ALTERNATIVES = 16 };

/* Maps a local to the expression that replaces it. `value` is NULL if the local is the loop
 * variable of a list expression. */
typedef struct LocalBinding {
    const struct LocalBinding *outer;
    uint32_t local;
    const Expr *value;
} LocalBinding;

static const LocalBinding *find_binding(const LocalBinding *binding, uint32_t local) {
    while (binding && binding->local != local) binding = binding->outer;
    return binding;
}

static void give_up(const Lowering *lowering, const Expr *expr, const char *why) {
    Compiler *compiler = lowering->compiler;
    if (lowering->schema->obstacle) return;
    lowering->schema->obstacle =
        scratch_format(compiler->arena, "the planner cannot follow '%s', since %s",
                       expr_text(compiler->scratch, compiler->brain, expr), why);
    lowering->schema->site = expr->site;
}

/* ---- Filling in parameters and lets ---- */

/* NULL once the brain has passed a limit. */
static const Expr *substitute(const Lowering *lowering, const LocalBinding *bindings,
                              const Expr *expr) {
    Compiler *compiler = lowering->compiler;
    const LocalBinding *binding =
        expr->kind == EXPR_LOCAL ? find_binding(bindings, expr->index) : NULL;
    if (bindings &&
        (compiler->planned_terms += binding ? binding->value->cost : 1) > MAX_PLANNED_TERMS)
        compiler_over_limit(compiler, expr->site, MAX_PLANNED_TERMS,
                            "operators and operands in the planner's steps");
    if (compiler->report->stopped) return NULL;
    if (binding) return binding->value;
    if (expr->kind == EXPR_BIND) {
        LocalBinding bound = {bindings, expr->index,
                              substitute(lowering, bindings, expr->operands[0])};
        return bound.value ? substitute(lowering, &bound, expr->operands[1]) : NULL;
    }
    Expr *copy = NULL;
    for (size_t i = 0; i < expr->operand_count; i++) {
        const Expr *operand = substitute(lowering, bindings, expr->operands[i]);
        if (operand != expr->operands[i] && !copy) copy = expr_copy(compiler, expr);
        if (copy) copy->operands[i] = operand;
    }
    return copy ? expr_finish(compiler, copy) : expr;
}

static const Expr *filled_in(const Lowering *lowering, const Expr *expr) {
    const StepSchema *caller = lowering->caller;
    LocalBinding bindings[MAX_WRITTEN_PARAMETERS];
    size_t count = caller ? caller->model->own_count : 0;
    for (size_t i = 0; i < count; i++)
        bindings[i] = (LocalBinding){i ? &bindings[i - 1] : NULL, caller->model->locals[i]->index,
                                     caller->arguments[i]};
    return substitute(lowering, count ? &bindings[count - 1] : NULL, expr);
}

/* ---- What an expression depends on ---- */

static RoleSet roles_in(const thk_brain *brain, const Expr *expr) {
    RoleSet roles = 0;
    for (size_t i = 0; expr->kind == EXPR_LOCAL && i < brain->roles.count; i++) {
        if (brain->roles.items[i]->local->index == expr->index)
            roles = lane_bit(i) | brain->roles.items[i]->parents;
    }
    for (size_t i = 0; i < expr->operand_count; i++) roles |= roles_in(brain, expr->operands[i]);
    return roles;
}

static bool uses_item(const LocalBinding *items, const Expr *expr) {
    for (size_t i = 0; items && i < expr->operand_count; i++) {
        if (uses_item(items, expr->operands[i])) return true;
    }
    return expr->kind == EXPR_LOCAL && find_binding(items, expr->index);
}

static bool is_agent_itself(const Expr *expr) { return expr_calls(expr, OP_SELF); }

static bool is_moving_distance(const Domain *domain, const Expr *expr) {
    if (!domain->agent_location || !expr_calls(expr, OP_DISTANCE)) return false;
    bool moves = expr->operand_count == 1;
    for (size_t i = 0; i < expr->operand_count; i++) {
        const Expr *end = expr->operands[i];
        if (end->type == &polygon_type) return false;
        moves |= is_agent_itself(end) || (domain->has_bringers && end->type == &entity_type);
    }
    return moves;
}

/* Whether a step can change it. The items of a list expression are taken as they are now. */
static bool changes_within(const Domain *domain, const LocalBinding *items, const Expr *expr) {
    if (expr->kind == EXPR_VARIABLE && expr->variable->is_planned && !uses_item(items, expr))
        return true;
    if (is_moving_distance(domain, expr) && !uses_item(items, expr)) return true;
    LocalBinding item = {items, expr->index, NULL};
    for (size_t i = 0; i < expr->operand_count; i++) {
        if (changes_within(domain, expr->kind == EXPR_QUERY && i ? &item : items,
                           expr->operands[i]))
            return true;
    }
    return false;
}

static bool changes(const Lowering *lowering, const Expr *expr) {
    return expr && changes_within(lowering->compiler->domain, NULL, expr);
}

/* ---- Refs ---- */

static const Ref *find_ref(const Domain *domain, uint64_t *hash, const Ref *wanted) {
    for (;; ++*hash) {
        const Ref *known = idmap_get_pointer(&domain->by_form, *hash);
        if (!known || (known->kind == wanted->kind &&
                       (known->read && wanted->read ? expr_is_same(known->read, wanted->read)
                                                    : known->read == wanted->read)))
            return known;
    }
}

static const Ref *intern(const Lowering *lowering, Ref wanted) {
    Compiler *compiler = lowering->compiler;
    Domain *domain = compiler->domain;
    uint64_t hash = hash_add(wanted.read ? expr_hash(wanted.read) : 0, wanted.kind),
             host_hash = hash;
    const Ref *known = domain->host ? find_ref(domain->host, &host_hash, &wanted) : NULL;
    if (!known) known = find_ref(domain, &hash, &wanted);
    if (!known) {
        wanted.index = domain->ref_count++;
        wanted.roles = wanted.read ? roles_in(compiler->brain, wanted.read) : 0;
        known = memcpy(NEW(compiler->arena, Ref), &wanted, sizeof wanted);
        idmap_put_pointer(&domain->by_form, &domain->heap, hash, known);
    }
    lowering->schema->roles |= known->roles;
    return known;
}

static bool is_scalar(const Type *type) { return type->width == 1 && !type->is_object; }

static const Ref *input_of(const Lowering *lowering, const Expr *expr) {
    return intern(lowering, (Ref){REF_INPUT, .type = expr->type, .read = expr});
}

/* The parts that an effect on a whole value of this type is split into. Counting stops soon after
 * MAX_EFFECTS. */
static size_t count_parts(const Type *type) {
    if (type->kind == TYPE_MAP && type->key->kind == TYPE_ENUM) {
        size_t count = type->key->member_count * count_parts(type->element);
        return count > MAX_EFFECTS ? MAX_EFFECTS + 1 : count;
    }
    size_t count = type->kind != TYPE_RECORD;
    for (size_t i = 0; type->kind == TYPE_RECORD && i < type->field_count && count <= MAX_EFFECTS;
         i++)
        count += count_parts(type->fields[i].type);
    return count;
}

/* Whether an effect on the whole map becomes one for each key. */
static bool has_listed_keys(const Type *map) {
    return map->key && map->key->kind == TYPE_ENUM && count_parts(map) <= MAX_EFFECTS;
}

static bool has_unlisted_keys(const Type *type) {
    if (type->kind == TYPE_MAP) return !has_listed_keys(type) || has_unlisted_keys(type->element);
    for (size_t i = 0; type->kind == TYPE_RECORD && i < type->field_count; i++) {
        if (has_unlisted_keys(type->fields[i].type)) return true;
    }
    return false;
}

/* A brain of release 0.1.0 may both replace a map of entities or of a large enum, and plan with its
 * keys. It must still compile, so the planner overlooks that effect. */
void lower_note_effect(const Expr *place) {
    Variable *variable = (Variable *)target_variable(place);
    const Type *key = place->type->key;
    bool is_overlooked = !is_path_step(place) && key &&
                         (key == &entity_type || key->kind == TYPE_ENUM) &&
                         is_scalar(place->type->element);
    variable->is_planned = true;
    variable->has_replaced_maps |= !is_overlooked && has_unlisted_keys(place->type);
}

/* Returns a number, a bool, an enum or an entity that tells this part of a variable from the
 * others. For a path of constants, that is their hash. Returns NULL if there is no such value. An
 * item of a list has none, because a step that changes the list may move it. */
static const Expr *key_of_part(const Lowering *lowering, const Expr *part) {
    for (const Expr *step = part; is_path_step(step); step = step->operands[0]) {
        if (expr_calls(step, OP_MAP_VALUE) && target_variable(part) &&
            target_variable(part)->has_replaced_maps && !has_listed_keys(step->operands[0]->type))
            return NULL;
    }
    if (expr_calls(part, OP_MAP_VALUE) && !is_path_step(part->operands[0]) &&
        is_scalar(part->operands[1]->type))
        return part->operands[1];
    uint64_t hash = 0;
    for (const Expr *step = part; is_path_step(step); step = step->operands[0]) {
        if (expr_calls(step, OP_LIST_ITEM) || step->operands[1]->kind != EXPR_CONSTANT) return NULL;
        hash = expr_content_hash(lowering->compiler->brain, hash, step->operands[1]);
    }
    return expr_constant(lowering->compiler, &int_type, &(Cell){.bits = hash}, part->site);
}

/* NULL unless the expression is just something that steps change. */
static const Ref *changing_ref(const Lowering *lowering, const Expr *expr) {
    bool is_member = expr_calls(expr, OP_IN) && expr->operands[1]->type->kind == TYPE_LIST;
    const Expr *base = is_member ? expr->operands[1] : target_base(expr);
    if (base->kind != EXPR_VARIABLE || !base->variable->is_planned || !is_scalar(expr->type))
        return NULL;
    const Expr *key = is_member      ? expr->operands[0]
                      : base == expr ? NULL
                                     : key_of_part(lowering, expr);
    const Expr *owner = base->operand_count ? base->operands[0] : NULL;
    if ((base != expr && !(key && is_scalar(key->type))) || changes(lowering, key) ||
        changes(lowering, owner))
        return NULL;
    return intern(lowering, (Ref){is_member ? REF_MEMBER : REF_VALUE, 0, expr->type, expr,
                                  base->variable, owner, key});
}

/* NULL unless it counts a list that steps change, through filters that they don't. */
static const Ref *counting_ref(const Lowering *lowering, const Expr *expr) {
    if (!expr_calls(expr, OP_COUNT)) return NULL;
    const Expr *list = expr->operands[0];
    for (; expr_is_filter(list); list = list->operands[0]) {
        if (changes_within(lowering->compiler->domain, &(LocalBinding){NULL, list->index},
                           list->operands[1]))
            return NULL;
    }
    if (list->kind != EXPR_VARIABLE || !list->variable->is_planned ||
        list->type->kind != TYPE_LIST || !is_scalar(list->type->element))
        return NULL;
    const Expr *owner = list->operand_count ? list->operands[0] : NULL;
    if (changes(lowering, owner)) return NULL;
    return intern(lowering, (Ref){REF_COUNT, 0, expr->type, expr, list->variable, owner});
}

static const Ref *place_of(const Lowering *lowering, const Expr *thing) {
    if (changes(lowering, thing))
        give_up(lowering, thing, "it is a place that depends on what steps change");
    return intern(lowering, (Ref){REF_LOCATION, .type = &int_type,
                                  .read = thing && !is_agent_itself(thing) ? thing : NULL});
}

const Ref *lower_location(const Lowering *lowering, const Expr *thing) {
    return place_of(lowering, thing ? filled_in(lowering, thing) : NULL);
}

/* ---- Residuals ---- */

static const Expr *read_of(const Lowering *lowering, Residual *residual, const Ref *ref,
                           Site site) {
    uint32_t at = 0;
    while (at < residual->reads.count && residual->reads.items[at] != ref) at++;
    if (at == residual->reads.count) PUSH_IN(lowering->compiler->arena, residual->reads, ref);
    Expr *state = expr_new(lowering->compiler, EXPR_STATE, ref->type, site, 0);
    state->index = at;
    return expr_finish(lowering->compiler, state);
}

/* `sum(values(map))` is the sum over every member of the enum. */
static const Expr *spell_out_values(const Lowering *lowering, const Expr *sum) {
    Compiler *compiler = lowering->compiler;
    const Expr *values = sum->operands[0], *map = values->operands[0];
    const Type *keys = map->type->key;
    /* Each member becomes a key, a lookup and a read. */
    compiler->domain->residual_terms += 2 * (size_t)keys->member_count;
    Expr *list = expr_new(compiler, EXPR_LIST, values->type, values->site, keys->member_count);
    for (uint32_t i = 0; i < keys->member_count; i++)
        list->operands[i] =
            check_opcode(compiler, OP_MAP_VALUE, map,
                         expr_constant(compiler, keys, &(Cell){.i = i}, map->site), map->site);
    Expr *copy = expr_copy(compiler, sum);
    copy->operands[0] = expr_finish(compiler, list);
    return expr_finish(compiler, copy);
}

/* `any(query)` is `count(query) > 0`, and steps can change a count. */
static const Expr *any_as_count(Compiler *compiler, const Expr *any) {
    const Expr *count = check_opcode(compiler, OP_COUNT, any->operands[0], NULL, any->site);
    return check_opcode(compiler, OP_GREATER, count,
                        expr_constant(compiler, &int_type, &(Cell){0}, any->site), any->site);
}

static const Expr *over_refs(const Lowering *lowering, Residual *residual, const Expr *expr) {
    Compiler *compiler = lowering->compiler;
    if (!expr || expr->kind == EXPR_CONSTANT) return expr;
    if (compiler->report->stopped) return NULL;
    if (++compiler->domain->residual_terms > MAX_PLANNED_TERMS) {
        compiler_over_limit(compiler, expr->site, MAX_PLANNED_TERMS,
                            "operators and operands in the planner's steps");
        return NULL;
    }
    if (expr_calls(expr, OP_ANY) && changes(lowering, expr))
        return over_refs(lowering, residual, any_as_count(compiler, expr));
    const Ref *ref = changing_ref(lowering, expr);
    if (!ref) ref = counting_ref(lowering, expr);
    if (!ref && is_scalar(expr->type) && !changes(lowering, expr)) ref = input_of(lowering, expr);
    if (ref) return read_of(lowering, residual, ref, expr->site);
    if (is_moving_distance(compiler->domain, expr)) {
        Expr *call = expr_new(compiler, EXPR_CALL, &float_type, expr->site, 2);
        call->function = &distance_between_locations;
        for (size_t i = 0; i < 2; i++)
            call->operands[i] = read_of(
                lowering, residual,
                place_of(lowering, i < expr->operand_count ? expr->operands[i] : NULL), expr->site);
        return expr_finish(compiler, call);
    }
    if (expr_calls(expr, OP_SUM) && expr_calls(expr->operands[0], OP_VALUES) &&
        expr->operands[0]->operands[0]->type->key->kind == TYPE_ENUM)
        return over_refs(lowering, residual, spell_out_values(lowering, expr));
    bool is_pure = expr->kind == EXPR_CALL ? !expr->function->reads_world
                                           : expr->kind == EXPR_LIST || (expr->kind >= EXPR_AND &&
                                                                         expr->kind <= EXPR_CHOICE);
    if (!is_pure) {
        give_up(lowering, expr,
                changes(lowering, expr)
                    ? "steps change it, and it is no single number, bool, enum or entity"
                    : "it is mixed with what steps change, and is no number, bool, enum or entity");
        return NULL;
    }
    Expr *copy = expr_copy(compiler, expr);
    for (size_t i = 0; i < expr->operand_count; i++)
        copy->operands[i] = over_refs(lowering, residual, expr->operands[i]);
    return expr_finish(compiler, copy);
}

static Operand operand_of(const Lowering *lowering, const Expr *expr) {
    if (!expr || expr->kind == EXPR_CONSTANT)
        return (Operand){expr ? expr->constant[0] : (Cell){0}};
    if (!changes(lowering, expr)) return (Operand){.input = input_of(lowering, expr)};
    Residual *residual = NEW(lowering->compiler->arena, Residual);
    residual->source = expr;
    residual->expr = over_refs(lowering, residual, expr);
    return residual->expr ? (Operand){.residual = residual} : (Operand){{0}};
}

Operand lower_operand(const Lowering *lowering, const Expr *expr) {
    return operand_of(lowering, filled_in(lowering, expr));
}

/* `value` is NULL if the effect has its value already. */
static void add_effect(const Lowering *lowering, const Expr *place, Effect effect,
                       const Expr *value) {
    effect.ref = changing_ref(lowering, place);
    if (value) effect.value = operand_of(lowering, value);
    if (effect.ref) PUSH_IN(lowering->compiler->arena, lowering->schema->effects, effect);
    else
        give_up(lowering, place,
                is_path_step(place) && !key_of_part(lowering, place)
                    ? "it is an item of a list, is in a map that an effect replaces, or is reached "
                      "by keys that are not constants"
                    : "its entity or its key depends on what steps change");
}

static const Expr *nth_part(Compiler *compiler, const Expr *whole, size_t nth) {
    const Type *type = whole->type;
    if (type->kind == TYPE_RECORD)
        return expr_read_field(compiler, whole, &type->fields[nth], whole->site);
    return check_opcode(compiler, OP_MAP_VALUE, whole,
                        expr_constant(compiler, type->key, &(Cell){.bits = nth}, whole->site),
                        whole->site);
}

static void add_effects_on_parts(const Lowering *lowering, const Expr *place, const Expr *value,
                                 bool adds) {
    Compiler *compiler = lowering->compiler;
    if (!place || !value || compiler->report->stopped) return;
    const Type *type = place->type;
    if (is_scalar(type)) add_effect(lowering, place, (Effect){NULL, adds}, value);
    size_t count = type->kind == TYPE_RECORD                         ? type->field_count
                   : type->kind == TYPE_MAP && has_listed_keys(type) ? type->key->member_count
                                                                     : 0;
    if ((compiler->planned_terms += count * (4 + value->cost)) > MAX_PLANNED_TERMS)
        compiler_over_limit(compiler, place->site, MAX_PLANNED_TERMS,
                            "operators and operands in the planner's steps");
    /* These terms count against the limit above, and not against that of the source. */
    size_t terms = compiler->terms;
    for (size_t i = 0; i < count; i++, compiler->terms = terms)
        add_effects_on_parts(lowering, nth_part(compiler, place, i), nth_part(compiler, value, i),
                             false);
}

void lower_effect(const Lowering *lowering, const ModelEffect *source) {
    const Expr *place = source->item ? check_opcode(lowering->compiler, OP_IN, source->item,
                                                    source->place, source->place->site)
                                     : source->place;
    place = place ? filled_in(lowering, place) : NULL;
    if (!source->item)
        add_effects_on_parts(lowering, place, filled_in(lowering, source->value), source->adds);
    else if (place && is_scalar(source->item->type))
        add_effect(lowering, place, (Effect){NULL, source->adds, {{.i = !source->removes}}}, NULL);
}

/* ---- Conditions ---- */

static bool read_comparison(const Lowering *lowering, const Expr *expr, bool negated, Test *test) {
    static const struct {
        Opcode opcode;
        GroundRelation opposite, mirrored;
    } relations[] = {[RELATION_EQUAL] = {OP_EQUAL, RELATION_UNEQUAL, RELATION_EQUAL},
                     [RELATION_UNEQUAL] = {OP_UNEQUAL, RELATION_EQUAL, RELATION_UNEQUAL},
                     [RELATION_LESS] = {OP_LESS, RELATION_AT_LEAST, RELATION_GREATER},
                     [RELATION_AT_MOST] = {OP_AT_MOST, RELATION_GREATER, RELATION_AT_LEAST},
                     [RELATION_GREATER] = {OP_GREATER, RELATION_AT_MOST, RELATION_LESS},
                     [RELATION_AT_LEAST] = {OP_AT_LEAST, RELATION_LESS, RELATION_AT_MOST}};
    size_t relation = 0;
    while (relation < COUNT_OF(relations) && !expr_calls(expr, relations[relation].opcode))
        relation++;
    if (relation == COUNT_OF(relations)) return false;
    size_t side = !changes(lowering, expr->operands[0]);
    const Ref *ref = changes(lowering, expr->operands[!side])
                         ? NULL
                         : changing_ref(lowering, expr->operands[side]);
    if (!ref) return false;
    if (side) relation = relations[relation].mirrored;
    *test = (Test){ref, negated ? relations[relation].opposite : (GroundRelation)relation,
                   operand_of(lowering, expr->operands[!side])};
    return true;
}

static Test test_of(const Lowering *lowering, const Expr *expr, bool negated) {
    Test test = {changing_ref(lowering, expr), RELATION_EQUAL, {{.i = !negated}}};
    if (test.ref || (changes(lowering, expr) && read_comparison(lowering, expr, negated, &test)))
        return test;
    Operand whole =
        operand_of(lowering, negated ? expr_logic(lowering->compiler, EXPR_NOT, expr, NULL) : expr);
    return whole.input ? (Test){whole.input, RELATION_EQUAL, {{.i = 1}}} : (Test){.value = whole};
}

static Alternatives both(Arena *arena, Alternatives left, Alternatives right) {
    Alternatives all = {0};
    for (size_t i = 0; i < left.count * right.count; i++) {
        const Conjunction *first = &left.items[i / right.count],
                          *second = &right.items[i % right.count];
        Conjunction joined = right.count == 1 ? *first : (Conjunction){0};
        for (size_t k = 0; right.count > 1 && k < first->count; k++)
            PUSH_IN(arena, joined, first->items[k]);
        for (size_t k = 0; k < second->count; k++) PUSH_IN(arena, joined, second->items[k]);
        if (right.count == 1) left.items[i] = joined;
        else PUSH_IN(arena, all, joined);
    }
    return right.count == 1 ? left : all;
}

static Alternatives alternatives_of(const Lowering *lowering, const Expr *expr, bool negated) {
    Arena *arena = lowering->compiler->arena;
    Alternatives all = {0};
    Conjunction one = {0};
    if (!expr || (expr->kind == EXPR_CONSTANT && expr->constant->i == negated)) return all;
    if (expr->kind == EXPR_NOT) return alternatives_of(lowering, expr->operands[0], !negated);
    bool needs_both = expr->kind == (negated ? EXPR_OR : EXPR_AND);
    if (needs_both || (expr->kind == (negated ? EXPR_AND : EXPR_OR) && changes(lowering, expr))) {
        Alternatives left = alternatives_of(lowering, expr->operands[0], negated),
                     right = alternatives_of(lowering, expr->operands[1], negated);
        if (needs_both && left.count * right.count <= MOST_ALTERNATIVES)
            return both(arena, left, right);
        for (size_t i = 0; i < right.count; i++) PUSH_IN(arena, left, right.items[i]);
        if (!needs_both && left.count <= MOST_ALTERNATIVES) return left;
    }
    if (expr->kind != EXPR_CONSTANT) {
        Test test = test_of(lowering, expr, negated);
        if (!test.ref && !test.value.residual) return all;
        one = (Conjunction){memcpy(NEW(arena, Test), &test, sizeof test), 1, 1};
    }
    return (Alternatives){memcpy(NEW(arena, Conjunction), &one, sizeof one), 1, 1};
}

Alternatives lower_condition(const Lowering *lowering, const Expr *condition) {
    return alternatives_of(lowering, filled_in(lowering, condition), false);
}
