/* Finds the vars and signals that each tree uses, and gives them their places in its blocks.
 *
 * The checker notes each use as it meets it. A tree's subtrees and lets are expanded, so they need
 * nothing more. Actions and roles are checked only once, so each keeps a list of its vars. */
#include "compiler/compiler.h"
#include "program/action_model.h"

/* Many trees could each use many vars through one action or plugin. After this many uses, the
 * remaining trees all store every var, so the brain stays about as large as its expanded source. */
enum { MOST_NOTED_USES = 2 * MAX_BRAIN_TERMS };

void uses_note_var(Compiler *compiler, const Variable *variable) {
    if (!variable || !variable->is_brain_var || compiler->is_for_goal) return;
    PUSH_IN(compiler->scratch, compiler->used_vars, variable);
    compiler->use_count++;
}

void uses_note_vars(Compiler *compiler, const Variables *vars) {
    for (size_t i = 0; i < vars->count && compiler->use_count <= MOST_NOTED_USES; i++)
        uses_note_var(compiler, vars->items[i]);
}

void uses_note_signal(Compiler *compiler, const Signal *signal) {
    uses_note_var(compiler, signal->count);
    uses_note_var(compiler, signal->since);
    uses_note_var(compiler, signal->dropped);
    uses_note_var(compiler, signal->handled);
    for (size_t i = 0; i < signal->parameter_count; i++) uses_note_var(compiler, signal->lists[i]);
}

void uses_note_roles(Compiler *compiler, uint64_t roles) {
    const PlanRole *const *all = compiler->brain->roles.items;
    FOR_EACH_LANE (number, roles) roles |= all[number]->parents;
    FOR_EACH_LANE (number, roles) {
        uses_note_vars(compiler, &all[number]->vars);
        uses_note_var(compiler, all[number]->avoided);
        uses_note_var(compiler, all[number]->failure_places);
    }
}

void uses_note_declared_vars(Compiler *compiler) {
    if (compiler->uses_declared_vars) return;
    compiler->uses_declared_vars = true;
    const Variables *vars = &compiler->brain->vars;
    for (size_t i = 0; i < vars->count && compiler->use_count <= MOST_NOTED_USES; i++) {
        if (variable_is_declared(vars->items[i])) uses_note_var(compiler, vars->items[i]);
    }
}

static int by_offset(const void *left, const void *right) {
    const Variable *const *a = left, *const *b = right;
    return ((*a)->offset > (*b)->offset) - ((*a)->offset < (*b)->offset);
}

Variables uses_take(Compiler *compiler, size_t first) {
    Variables *used = &compiler->used_vars, taken = {0};
    if (used->count > first)
        qsort(&used->items[first], used->count - first, sizeof *used->items, by_offset);
    for (size_t i = first; i < used->count; i++) {
        if (i == first || used->items[i] != used->items[i - 1])
            PUSH_IN(compiler->arena, taken, used->items[i]);
    }
    used->count = first;
    return taken;
}

void uses_begin_tree(Compiler *compiler) {
    compiler->used_vars.count = 0;
    compiler->uses_declared_vars = false;
    uses_note_var(compiler, compiler->brain->vars.items[CELL_DRAWS]);
}

static const TreeVars *lay_out(Arena *arena, Variables used) {
    TreeVars *vars = NEW(arena, TreeVars);
    while (vars->mask < 2 * used.count) vars->mask = vars->mask * 2 + 1;
    vars->table = NEW_ARRAY(arena, const Variable *, (size_t)vars->mask + 1);
    Variable *copies = TAKE_ARRAY(arena, Variable, used.count);
    for (size_t i = 0; i < used.count; i++) {
        Variable *copy = &copies[i];
        *copy = *used.items[i];
        copy->is_brain_var = false;
        copy->original = used.items[i];
        copy->offset = vars->cell_count;
        vars->cell_count += copy->type->width;
        if (variable_is_declared(copy)) copy->written_index = vars->declared_count++;
        *tree_vars_entry(vars, copy->original) = copy;
        PUSH_IN(arena, vars->all, copy);
        if (copy->role == ROLE_SIGNAL) PUSH_IN(arena, vars->signals, copy);
    }
    return vars;
}

const TreeVars *uses_finish_tree(Compiler *compiler) {
    if (compiler->use_count <= MOST_NOTED_USES)
        return lay_out(compiler->arena, uses_take(compiler, 0));
    if (!compiler->all_vars) compiler->all_vars = lay_out(compiler->arena, compiler->brain->vars);
    return compiler->all_vars;
}
