/* Checks the names that `was` gives, and lets the game go on using them. */
#include "compiler/compiler.h"

void former_name_check(Compiler *compiler, Names *seen, const Binding *binding) {
    if (!binding->former_name) return;
    const Binding *rival = names_find(seen, binding->former_name);
    if (strcmp(binding->former_name, binding->name) == 0)
        compiler_error(compiler, binding->former_site, "'was' needs the name that '%s' had before",
                       binding->name);
    else if (rival)
        compiler_error(compiler, binding->former_site, "'%s' is already the former name of '%s'",
                       binding->former_name, rival->name);
    else names_add(seen, compiler->scratch, binding->former_name, (void *)binding);
}

/* A name that is declared again keeps its new meaning. */
static void add_alias(Compiler *compiler, Names *table, const Binding *binding) {
    void *value = names_find(table, binding->name);
    if (value && binding->former_name && !names_find(table, binding->former_name))
        names_add(table, compiler->arena, binding->former_name, value);
}

static void add_former_members(Compiler *compiler, const Symbol *symbol) {
    const Bindings *members = &symbol->declaration->parameters;
    Names seen = {0};
    for (const Binding *member = members->items; member < members->items + members->count;
         member++) {
        former_name_check(compiler, &seen, member);
        if (member->former_name && names_find(&seen, member->former_name) == member)
            names_add(&symbol->type->former_members, compiler->arena, member->former_name,
                      names_find(&symbol->type->member_names, member->name));
    }
}

static void check_former_parameters(Compiler *compiler, const Bindings *parameters) {
    Names seen = {0};
    for (size_t i = 0; i < parameters->count; i++)
        former_name_check(compiler, &seen, &parameters->items[i]);
}

void former_names_declare(Compiler *compiler) {
    thk_brain *brain = compiler->brain;
    Names seen[NAME_SPACE_COUNT] = {0};
    for (size_t i = 0; i < brain->declared.symbols.count; i++) {
        const Symbol *symbol = brain->declared.symbols.items[i];
        const Binding *binding = &symbol->declaration->binding;
        DeclarationKind kind = symbol->declaration->kind;
        if (symbol->broken) continue;
        former_name_check(compiler, &seen[name_space_of(kind)], binding);
        if (name_space_of(kind) == NAME_SPACE_NODES && binding->former_name &&
            !names_find(&brain->former_node_names, binding->former_name))
            names_add(&brain->former_node_names, compiler->arena, binding->former_name,
                      (void *)binding->name);
        if (kind == DECLARE_ENUM) add_former_members(compiler, symbol);
        if (kind == DECLARE_SIGNAL)
            check_former_parameters(compiler, &symbol->declaration->parameters);
        if (kind == DECLARE_TAG) add_alias(compiler, &brain->tag_names, binding);
        if (kind == DECLARE_SIGNAL) add_alias(compiler, &brain->signal_names, binding);
        if (kind == DECLARE_TREE) add_alias(compiler, &brain->tree_names, binding);
        if (kind == DECLARE_GLOBAL || kind == DECLARE_SHARED)
            add_alias(compiler, &brain->global_names, binding);
        if (declares_variable(kind) && kind != DECLARE_GLOBAL)
            add_alias(compiler, &brain->update_keys, binding);
    }
}
