/* Lists what a brain declares, for thk_brain_describe. */
#include "compiler/compiler.h"
#include "value/convert.h"

/* `members` maps an enum's name to the names of its members. */
static thk_value describe_variable(Arena *arena, const Variable *variable, const Names *members) {
    const Type *type = variable->type;
    WireMap map = {0};
    wire_put(arena, &map, "name", thk_string(variable->name));
    wire_put(arena, &map, "type", thk_string(type->name));
    const Type *number = variable_number_type(variable);
    if (variable->has_min)
        wire_put(arena, &map, "min", value_to_wire(NULL, arena, number, &variable->min));
    if (variable->has_max)
        wire_put(arena, &map, "max", value_to_wire(NULL, arena, number, &variable->max));
    if (type->kind == TYPE_ENUM)
        wire_put(arena, &map, "members",
                 thk_array(names_find(members, type->name), type->member_count));
    return wire_map(map);
}

thk_value describe_brain(Compiler *compiler) {
    Arena *arena = compiler->arena;
    const thk_brain *brain = compiler->brain;
    Names members = {0};
    for (size_t i = 0; i < brain->types.count; i++) {
        const Type *type = brain->types.items[i];
        thk_value *names = NEW_ARRAY(arena, thk_value, type->member_count);
        for (size_t k = 0; k < type->member_count; k++) names[k] = thk_string(type->members[k]);
        names_add(&members, compiler->scratch, type->name, names);
    }
    WireArray lists[DECLARE_TREE + 1] = {{0}}, results = {0};
    for (size_t i = 0; i < compiler->brain->declared.symbols.count; i++) {
        const Symbol *symbol = compiler->brain->declared.symbols.items[i];
        DeclarationKind kind = symbol->declaration->kind;
        const char *name = symbol->declaration->binding.name;
        if (kind == DECLARE_TREE && !names_find(&brain->tree_names, name)) continue;
        thk_value item = declares_variable(kind)
                             ? describe_variable(arena, symbol->variable, &members)
                             : thk_string(compiler_keep(compiler, name));
        PUSH_IN(arena, lists[kind], item);
        if (kind != DECLARE_ACTION || !symbol->signature.result) continue;
        Variable result = {.name = item.as.text, .type = symbol->signature.result};
        PUSH_IN(arena, results, describe_variable(arena, &result, &members));
    }

    static const struct {
        const char *key;
        DeclarationKind kind;
    } keys[] = {{"trees", DECLARE_TREE}, {"actions", DECLARE_ACTION}, {"events", DECLARE_EVENT},
                {"tags", DECLARE_TAG},   {"fields", DECLARE_FIELD},   {"globals", DECLARE_GLOBAL},
                {"vars", DECLARE_VAR},   {"shared", DECLARE_SHARED},  {"signals", DECLARE_SIGNAL}};
    WireMap description = {0};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        wire_put(arena, &description, keys[i].key, wire_array(lists[keys[i].kind]));
    wire_put(arena, &description, "results", wire_array(results));
    return wire_map(description);
}
