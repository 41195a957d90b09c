/* Collects the names and types that a compiled brain declares. */
#include "program/action.h"
#include "program/brain.h"
#include "scenario/steps.h"

const Type tree_name_type = {.kind = TYPE_STRING, .name = "tree"};
const Type tag_name_type = {.kind = TYPE_STRING, .name = "tag"};
static const Type tags_type = {
    .kind = TYPE_LIST, .name = "list of tags", .element = &tag_name_type};

static void add_type(Names *names, Arena *arena, const char *name, const Type *type) {
    if (name && !names_find(names, name)) names_add(names, arena, name, (void *)type);
}

static void add_variables(Names *names, Arena *arena, const Variables *variables) {
    for (size_t i = 0; i < variables->count; i++)
        add_type(names, arena, variables->items[i]->name, variables->items[i]->type);
}

static Callable *add_callable(Names *names, Arena *arena, const char *name, size_t count) {
    Callable *callable = NEW(arena, Callable);
    *callable = (Callable){.name = name,
                           .count = count,
                           .parameters = NEW_ARRAY(arena, const char *, count),
                           .types = NEW_ARRAY(arena, const Type *, count)};
    names_add(names, arena, name, callable);
    return callable;
}

static void add_action(Vocabulary *words, Arena *arena, const Symbol *symbol) {
    const Action *action = symbol->action;
    Callable *callable = add_callable(&words->actions, arena, symbol->declaration->binding.name,
                                      action->parameter_count);
    callable->result = symbol->signature.result;
    callable->is_event = symbol->declaration->kind == DECLARE_EVENT;
    for (size_t i = 0; i < callable->count; i++) {
        callable->parameters[i] = symbol->signature.parameters[i].name;
        callable->types[i] = symbol->signature.parameters[i].type;
    }
}

static void add_signal(Vocabulary *words, Arena *arena, const Signal *signal) {
    Callable *callable =
        add_callable(&words->signals, arena, signal->name, signal->parameter_count);
    for (size_t i = 0; i < callable->count; i++) {
        callable->parameters[i] = signal->parameters[i]->name;
        callable->types[i] = signal->parameters[i]->type;
    }
}

void vocabulary_fill(Vocabulary *words, thk_brain *brain, Arena *arena) {
    *words = (Vocabulary){.brain = brain, .trees = &brain->tree_names, .tags = &brain->tag_names};
    add_type(&words->own, arena, "tree", &tree_name_type);
    add_type(&words->own, arena, "tags", &tags_type);
    add_type(&words->own, arena, "think", &float_type);
    add_variables(&words->own, arena, &brain->columns);
    add_variables(&words->own, arena, &brain->vars);
    add_variables(&words->globals, arena, &brain->globals);
    for (size_t i = 0; i < brain->signals.count; i++)
        add_signal(words, arena, brain->signals.items[i]);
    for (size_t i = 0; i < brain->declared.symbols.count; i++) {
        const Symbol *symbol = brain->declared.symbols.items[i];
        DeclarationKind kind = symbol->declaration->kind;
        if (kind == DECLARE_ACTION || kind == DECLARE_EVENT) add_action(words, arena, symbol);
    }
}
