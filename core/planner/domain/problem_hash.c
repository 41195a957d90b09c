/* Hashes a problem, so that a reload can tell whether an edit has touched it. */
#include "planner/domain/domain.h"

static uint64_t hash_roles(const thk_brain *brain, uint64_t hash, RoleSet roles) {
    FOR_EACH_LANE (role, roles) hash = hash_text(hash, brain->roles.items[role]->name);
    return hash_add(hash, 0);
}

static uint64_t hash_ref(const thk_brain *brain, uint64_t hash, const Ref *ref) {
    if (!ref) return hash_add(hash, 0);
    const Expr *parts[] = {ref->read, ref->owner, ref->key};
    for (size_t i = 0; i < COUNT_OF(parts); i++) hash = expr_content_hash(brain, hash, parts[i]);
    return hash_roles(brain, hash_add(hash, 1 + ref->kind), ref->roles);
}

static uint64_t hash_operand(const thk_brain *brain, uint64_t hash, Operand operand) {
    hash = hash_ref(brain, hash_add(hash, operand.constant.bits), operand.input);
    for (size_t i = 0; operand.residual && i < operand.residual->reads.count; i++)
        hash = hash_ref(brain, hash, operand.residual->reads.items[i]);
    return expr_content_hash(brain, hash, operand.residual ? operand.residual->expr : NULL);
}

/* The reason for having no plan names the enum's member that a test wants. */
static uint64_t hash_test(const thk_brain *brain, uint64_t hash, const Test *test) {
    const Type *type = test->ref ? test->ref->type : NULL;
    if (type && type->kind == TYPE_ENUM && operand_is_constant(test->value))
        hash = hash_text(hash, type->members[test->value.constant.i]);
    return hash_operand(brain, hash_ref(brain, hash_add(hash, test->relation), test->ref),
                        test->value);
}

static uint64_t hash_schema(const thk_brain *brain, const StepSchema *schema);

static uint64_t hash_goal(const thk_brain *brain, uint64_t hash, const Goal *goal) {
    for (size_t i = 0; goal && i < goal->stages.count; i++)
        hash = hash_add(hash, hash_schema(brain, goal->stages.items[i]));
    return hash_add(hash, goal ? goal->stages.count : 0);
}

static uint64_t hash_schema(const thk_brain *brain, const StepSchema *schema) {
    uint64_t hash = hash_text(schema->name.part, schema->model ? schema->model->name : NULL);
    for (size_t i = 0; schema->model && i < schema->model->own_count; i++)
        hash = expr_content_hash(brain, hash, schema->arguments[i]);
    for (const Conjunction *all = schema->needs.items;
         all < schema->needs.items + schema->needs.count; all++) {
        for (size_t i = 0; i < all->count; i++) hash = hash_test(brain, hash, &all->items[i]);
        hash = hash_add(hash, all->count);
    }
    for (size_t i = 0; i < schema->effects.count; i++) {
        const Effect *effect = &schema->effects.items[i];
        hash = hash_operand(brain, hash_ref(brain, hash_add(hash, effect->adds), effect->ref),
                            effect->value);
    }
    hash = hash_goal(brain, hash_goal(brain, hash, schema->order), schema->subgoal);
    hash = hash_ref(brain, hash_ref(brain, hash, schema->at), schema->brings);
    return hash_roles(brain, hash_operand(brain, hash, schema->cost), schema->roles);
}

/* The duration of `avoid_after_failure` is left out, since a search reads only its result. */
static uint64_t hash_role(const thk_brain *brain, uint64_t hash, const PlanRole *role) {
    const Expr *parts[] = {role->from, role->prefer, role->best, role->until};
    for (size_t i = 0; i < COUNT_OF(parts); i++) hash = expr_content_hash(brain, hash, parts[i]);
    const bool flags[] = {role->avoid != NULL, role->is_strict, role->is_each, role->is_claimed};
    for (size_t i = 0; i < COUNT_OF(flags); i++) hash = hash_add(hash, flags[i]);
    return hash_add(hash_text(hash, role->name), role->among);
}

uint64_t problem_hash(const thk_brain *brain, const Problem *problem, const StepSchemas *schemas,
                      IdMap *known, Heap *heap) {
    uint64_t hash = problem->has_roles_or_places && brain->domain->has_bringers;
    for (size_t i = 0; i < schemas->count; i++) {
        uintptr_t address = (uintptr_t)schemas->items[i];
        if (!idmap_get(known, address))
            idmap_put(known, heap, address, hash_schema(brain, schemas->items[i]) | 1);
        hash = hash_add(hash, idmap_get(known, address));
    }
    RoleSet roles = problem->all_roles;
    FOR_EACH_LANE (role, problem->all_roles) roles |= brain->roles.items[role]->parents;
    FOR_EACH_LANE (role, roles) hash = hash_role(brain, hash, brain->roles.items[role]);
    const Travel *travel = problem->has_roles_or_places ? brain->travel : NULL;
    if (!travel) return hash;
    hash = hash_add(hash, (Cell){.f = travel->reach}.bits);
    return expr_content_hash(brain, expr_content_hash(brain, hash, travel->cost), travel->around);
}
