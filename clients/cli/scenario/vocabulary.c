/* Collects the names and types that a compiled brain declares. */
#include "scenario/steps.h"

const thk_type tree_name_type = {THK_TYPE_STRING, "tree"};
const thk_type tag_name_type = {THK_TYPE_STRING, "tag"};
const thk_type int_value_type = {THK_TYPE_INT, "int"};
const thk_type float_value_type = {THK_TYPE_FLOAT, "float"};
const thk_type string_value_type = {THK_TYPE_STRING, "string"};
const thk_type vec_value_type = {THK_TYPE_VEC, "vec"};
const thk_type entity_value_type = {THK_TYPE_ENTITY, "entity"};
static const thk_type tags_type = {THK_TYPE_LIST, "list of tags", .element = &tag_name_type};

static void add_name(Names *names, Arena *arena, const char *name, const void *value) {
    if (!names_find(names, name)) names_add(names, arena, name, (void *)value);
}

static void add_callable(Names *names, Arena *arena, const thk_symbol *symbol) {
    size_t count = symbol->parameter_count;
    Callable *callable = NEW(arena, Callable);
    *callable = (Callable){.name = symbol->name,
                           .count = count,
                           .parameters = NEW_ARRAY(arena, const char *, count),
                           .types = NEW_ARRAY(arena, const thk_type *, count),
                           .result = symbol->type,
                           .is_event = symbol->kind == THK_SYMBOL_EVENT};
    for (size_t i = 0; i < count; i++) {
        callable->parameters[i] = symbol->parameters[i].name;
        callable->types[i] = symbol->parameters[i].type;
    }
    add_name(names, arena, symbol->name, callable);
}

static void add_enum(Vocabulary *words, Arena *arena, const thk_type *type) {
    Names *members = NEW(arena, Names);
    for (size_t i = 0; i < type->member_count; i++)
        add_name(members, arena, type->members[i], type);
    add_name(&words->enum_members, arena, type->name, members);
}

static void add_symbol(Vocabulary *words, Arena *arena, const thk_symbol *symbol) {
    thk_symbol_kind kind = symbol->kind;
    if (kind == THK_SYMBOL_FIELD || kind == THK_SYMBOL_SHARED)
        add_name(&words->own, arena, symbol->name, symbol->type);
    if (kind == THK_SYMBOL_GLOBAL || kind == THK_SYMBOL_SHARED)
        add_name(&words->globals, arena, symbol->name, symbol->type);
    if (kind == THK_SYMBOL_ACTION || kind == THK_SYMBOL_EVENT)
        add_callable(&words->actions, arena, symbol);
    if (kind == THK_SYMBOL_SIGNAL) add_callable(&words->signals, arena, symbol);
    if (kind == THK_SYMBOL_ENUM) add_enum(words, arena, symbol->type);
    if (kind == THK_SYMBOL_TAG) add_name(&words->tags, arena, symbol->name, symbol);
    if (symbol->is_root) add_name(&words->trees, arena, symbol->name, symbol);
}

void vocabulary_fill(Vocabulary *words, thk_brain *brain, const thk_symbols *symbols,
                     Arena *arena) {
    *words = (Vocabulary){.brain = brain};
    add_name(&words->own, arena, "tree", &tree_name_type);
    add_name(&words->own, arena, "tags", &tags_type);
    add_name(&words->own, arena, "think", &float_value_type);
    for (size_t i = 0; i < symbols->count; i++) add_symbol(words, arena, &symbols->items[i]);
    /* Vars come last, so that a field is suggested when both are as close to a misspelt name. */
    for (size_t i = 0; i < symbols->count; i++) {
        const thk_symbol *symbol = &symbols->items[i];
        if (symbol->kind == THK_SYMBOL_VAR)
            add_name(&words->own, arena, symbol->name, symbol->type);
    }
}
