/* Copies a brain's symbols into the public list that tools read. The brain may have errors. */
#include "base/limits.h"
#include "program/action.h"
#include "program/brain.h"
#include "value/record.h"

#include <stdio.h>
#include <thicket/symbols.h>

typedef struct {
    const Type *original;
    thk_type *copy;
} CopiedType;

typedef struct {
    thk_symbols list; /* the first member, so that the caller's pointer leads back here */
    Arena arena;
    Names types;                   /* of thk_type: each type is copied once */
    VECTOR(CopiedType) unfinished; /* those that lack their fields */
} SymbolList;

static const thk_type_kind type_kinds[] = {
    [TYPE_BOOL] = THK_TYPE_BOOL,       [TYPE_INT] = THK_TYPE_INT,
    [TYPE_FLOAT] = THK_TYPE_FLOAT,     [TYPE_STRING] = THK_TYPE_STRING,
    [TYPE_ENUM] = THK_TYPE_ENUM,       [TYPE_VEC] = THK_TYPE_VEC,
    [TYPE_ENTITY] = THK_TYPE_ENTITY,   [TYPE_POLYGON] = THK_TYPE_POLYGON,
    [TYPE_LIST] = THK_TYPE_LIST,       [TYPE_MAP] = THK_TYPE_MAP,
    [TYPE_HEATMAP] = THK_TYPE_HEATMAP, [TYPE_QUEUE] = THK_TYPE_QUEUE,
    [TYPE_RECORD] = THK_TYPE_RECORD};

static const thk_symbol_kind symbol_kinds[] = {
    [DECLARE_ENUM] = THK_SYMBOL_ENUM,     [DECLARE_TAG] = THK_SYMBOL_TAG,
    [DECLARE_FIELD] = THK_SYMBOL_FIELD,   [DECLARE_GLOBAL] = THK_SYMBOL_GLOBAL,
    [DECLARE_VAR] = THK_SYMBOL_VAR,       [DECLARE_SHARED] = THK_SYMBOL_SHARED,
    [DECLARE_ACTION] = THK_SYMBOL_ACTION, [DECLARE_EVENT] = THK_SYMBOL_EVENT,
    [DECLARE_SIGNAL] = THK_SYMBOL_SIGNAL, [DECLARE_ROLE] = THK_SYMBOL_ROLE,
    [DECLARE_LET] = THK_SYMBOL_LET,       [DECLARE_TREE] = THK_SYMBOL_TREE,
    [DECLARE_RECORD] = THK_SYMBOL_RECORD};

static const char *copy_text(SymbolList *list, const char *text) {
    return scratch_text(&list->arena, text, strlen(text));
}

static const thk_type *copy_type(SymbolList *list, const Type *type) {
    if (!type || type->kind >= COUNT_OF(type_kinds)) return NULL;
    /* An enum may have the name of a built-in type, so the key includes the kind. */
    char key[MAX_TYPE_LEVELS * (MAX_NAME_BYTES + 8)];
    (void)snprintf(key, sizeof key, "%d %s", (int)type->kind, type->name);
    thk_type *copy = names_find(&list->types, key);
    if (copy) return copy;
    const char **members = NEW_ARRAY(&list->arena, const char *, type->member_count);
    for (size_t i = 0; i < type->member_count; i++) members[i] = copy_text(list, type->members[i]);
    copy = NEW(&list->arena, thk_type);
    *copy = (thk_type){.kind = type_kinds[type->kind],
                       .name = copy_text(list, type->name),
                       .members = members,
                       .member_count = type->member_count};
    copy->element = copy_type(list, type->element);
    copy->key = copy_type(list, type->key);
    names_add(&list->types, &list->arena, copy_text(list, key), copy);
    if (type->field_count) PUSH_IN(&list->arena, list->unfinished, (CopiedType){type, copy});
    return copy;
}

/* Tables may name each other in a long chain, so their fields are copied without recursion. */
static void copy_fields(SymbolList *list) {
    while (list->unfinished.count) {
        CopiedType type = list->unfinished.items[--list->unfinished.count];
        size_t count = type.copy->field_count = type.original->field_count;
        thk_type_field *fields = NEW_ARRAY(&list->arena, thk_type_field, count);
        type.copy->fields = fields;
        for (size_t i = 0; i < count; i++)
            fields[i] = (thk_type_field){copy_text(list, type.original->fields[i].name),
                                         copy_type(list, type.original->fields[i].type)};
    }
}

static const Type *type_of(const Symbol *symbol) {
    DeclarationKind kind = symbol->declaration->kind;
    if (name_space_of(kind) == NAME_SPACE_TYPES) return symbol->type;
    if (declares_variable(kind)) return symbol->variable ? symbol->variable->type : NULL;
    return symbol->signature.result;
}

static const Type *parameter_type(const Symbol *symbol, size_t index) {
    if (symbol->declaration->kind == DECLARE_ENUM) return symbol->type;
    return index < symbol->signature.count ? symbol->signature.parameters[index].type : NULL;
}

static void copy_parameters(SymbolList *list, const Symbol *symbol, thk_symbol *copy) {
    const Bindings *written = &symbol->declaration->parameters;
    /* The game may also get parameters that the compiler has added to an action. */
    const Action *action = copy->kind == THK_SYMBOL_ACTION ? symbol->action : NULL;
    copy->parameter_count = action ? action->parameter_count : written->count;
    thk_parameter *parameters = NEW_ARRAY(&list->arena, thk_parameter, copy->parameter_count);
    for (size_t i = 0; i < copy->parameter_count; i++) {
        bool is_written = i < written->count;
        parameters[i] =
            (thk_parameter){copy_text(list, is_written ? written->items[i].name
                                                       : symbol->signature.parameters[i].name),
                            copy_type(list, parameter_type(symbol, i)),
                            is_written ? written->items[i].site : copy->name_range};
    }
    copy->parameters = parameters;
}

static thk_symbol copy_symbol(SymbolList *list, const thk_brain *brain, const Symbol *symbol) {
    const Declaration *declaration = symbol->declaration;
    const char *name = declaration->binding.name;
    thk_symbol copy = {.kind = symbol_kinds[declaration->kind],
                       .name = copy_text(list, name),
                       .type = copy_type(list, type_of(symbol)),
                       .range = declaration->range,
                       .name_range = declaration->binding.site,
                       .is_incomplete = symbol->broken,
                       .is_root = declaration->kind == DECLARE_TREE &&
                                  names_find(&brain->tree_names, name)};
    copy_parameters(list, symbol, &copy);
    return copy;
}

const char *thk_brain_why_not_root(const thk_brain *brain, const char *tree) {
    const Symbol *symbol = names_find(&brain->declared.nodes, tree);
    return symbol ? symbol->why_not_root : NULL;
}

thk_symbols *thk_brain_symbols(const thk_brain *brain) {
    SymbolList *list = memory_zeroed(sizeof *list);
    VECTOR(thk_symbol) symbols = {0};
    /* The built-in fields that a brain can name are its first columns. */
    for (size_t i = 0; i < brain->columns.count && brain->columns.items[i]->name; i++) {
        const Variable *field = brain->columns.items[i];
        PUSH_IN(&list->arena, symbols,
                (thk_symbol){THK_SYMBOL_FIELD, copy_text(list, field->name),
                             copy_type(list, field->type), .is_built_in = true});
    }
    for (size_t i = 0; i < brain->declared.symbols.count; i++)
        PUSH_IN(&list->arena, symbols, copy_symbol(list, brain, brain->declared.symbols.items[i]));
    copy_fields(list);
    list->list = (thk_symbols){symbols.items, symbols.count};
    return &list->list;
}

void thk_symbols_destroy(thk_symbols *symbols) {
    if (!symbols) return;
    SymbolList *list = (SymbolList *)symbols;
    scratch_free(&list->arena);
    free(list);
}
