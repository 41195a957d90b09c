#include "program/signature.h"

#include "base/limits.h"
#include "program/module_names.h"

static const Type *const plain_types[] = {&bool_type, &int_type,    &float_type,   &string_type,
                                          &vec_type,  &entity_type, &polygon_type, &heatmap_type};

static const Type *find_named_type(const TypeContext *context, const TypeSyntax *syntax) {
    const char *name = syntax->name;
    Type *declared = context->declared ? module_names_find(context->declared, WRITTEN_NAME(syntax),
                                                           context->report)
                                       : NULL;
    if (declared) declared->is_used = true;
    if (declared) return declared;
    for (size_t i = 0; i < COUNT_OF(plain_types); i++) {
        if (strcmp(name, plain_types[i]->name) == 0) return plain_types[i];
    }
    for (size_t i = 0; !context->declared && i < GENERIC_COUNT; i++) {
        if (strcmp(name, generic_types[i].name) == 0) return &generic_types[i];
    }
    return NULL;
}

static const Type *refuse(const TypeContext *context, const TypeSyntax *syntax,
                          const char *message) {
    report_error(context->report, syntax->site, "%s", message);
    return NULL;
}

static const Type *resolve_within(const TypeContext *context, const TypeSyntax *syntax, int levels);

static const Type *resolve_map(const TypeContext *context, const TypeSyntax *syntax, int levels) {
    if (!syntax->arguments[1])
        return refuse(context, syntax, "a map has a key and a value, as in map<entity, float>");
    const Type *key = resolve_within(context, syntax->arguments[0], levels - 1);
    const Type *element = resolve_within(context, syntax->arguments[1], levels - 1);
    if (key && !type_can_be_key(key) && key->kind != TYPE_GENERIC)
        return refuse(context, syntax->arguments[0],
                      "a map's key is an entity, an enum, an int or a string");
    return key && element ? type_map_of(context->arena, key, element) : NULL;
}

static const Type *resolve_within(const TypeContext *context, const TypeSyntax *syntax,
                                  int levels) {
    Arena *scratch = context->report->arena;
    const Type *type = find_named_type(context, syntax);
    if (levels < (type && type->levels ? type->levels : 1))
        return refuse(context, syntax,
                      scratch_format(scratch, "a type has at most %d levels", MAX_TYPE_LEVELS));
    if (type == &heatmap_type && !context->allows_heatmap)
        return refuse(
            context, syntax,
            "a heatmap is a global, or a parameter of a let, or a 'live' parameter of a tree");
    if (type && !syntax->arguments[0]) return type;
    if (type)
        return refuse(context, syntax,
                      scratch_format(scratch, "'%s' takes nothing in '<>'", syntax->name));
    if (strcmp(syntax->name, "list") == 0) {
        if (!syntax->arguments[0] || syntax->arguments[1])
            return refuse(context, syntax, "a list has one type of item, as in list<int>");
        const Type *element = resolve_within(context, syntax->arguments[0], levels - 1);
        return element ? type_list_of(context->arena, element) : NULL;
    }
    if (strcmp(syntax->name, "map") == 0) return resolve_map(context, syntax, levels);
    if (strcmp(syntax->name, "queue") == 0) {
        if (!syntax->arguments[0] || syntax->arguments[1] || levels < MAX_TYPE_LEVELS)
            return refuse(
                context, syntax,
                "a queue has one type of item, as in queue<entity>, and is inside no other type");
        const Type *element = resolve_within(context, syntax->arguments[0], levels - 1);
        return element ? type_queue_of(context->arena, element) : NULL;
    }
    Guess guess = {.wanted = syntax->name};
    for (size_t i = 0; i < COUNT_OF(plain_types); i++) guess_offer(&guess, plain_types[i]->name);
    guess_offer(&guess, "list");
    guess_offer(&guess, "map");
    guess_offer(&guess, "queue");
    const char *advice = module_names_advise(context->declared ? context->declared : &(Names){0},
                                             WRITTEN_NAME(syntax), &guess, scratch);
    return refuse(
        context, syntax,
        scratch_format(scratch, "unknown type '%s'%s", syntax->name,
                       *advice ? advice
                               : "; the types are bool, int, float, string, vec, entity, polygon, "
                                 "enums, tables, records, list<T>, map<K, T> and queue<T>"));
}

const Type *resolve_type(const TypeContext *context, const TypeSyntax *syntax) {
    return resolve_within(context, syntax, MAX_TYPE_LEVELS);
}

TypeContext context_allowing_heatmap(const TypeContext *context, const TypeSyntax *syntax,
                                     bool allows) {
    TypeContext copy = *context;
    copy.allows_heatmap = allows && syntax && !syntax->arguments[0];
    return copy;
}

/* A brain's own type of this name wins. */
static bool is_tree_type(const TypeContext *context, const TypeSyntax *type) {
    return strcmp(type->name, "tree") == 0 && !type->arguments[0] &&
           !find_named_type(context, type);
}

static bool resolve_parameter(const TypeContext *context, const Binding *binding,
                              Parameter *parameter) {
    *parameter =
        (Parameter){.name = scratch_text(context->arena, binding->name, strlen(binding->name)),
                    .passing = binding->passing,
                    .optional = binding->optional,
                    .initial = binding->initial};
    const TypeSyntax *type = binding->type;
    if (!type) return true;
    if (context->declared ? is_tree_type(context, type) : strcmp(type->name, "code") == 0) {
        parameter->is_code = true;
        return true;
    }
    if (type->alternative) {
        parameter->words = type;
        parameter->passing = PASS_CONST;
        while (type->alternative) type = type->alternative;
        parameter->type = strcmp(type->name, "int") == 0 ? &int_type : NULL;
        return true;
    }
    parameter->type = resolve_type(context, type);
    return parameter->type != NULL;
}

bool resolve_signature(const TypeContext *context, const Declaration *declaration,
                       Signature *signature) {
    const Binding *bindings = declaration->parameters.items, *head = &declaration->binding;
    *signature = (Signature){.name = scratch_text(context->arena, head->name, strlen(head->name)),
                             .count = declaration->parameters.count,
                             .positional = declaration->parameters.count};
    signature->parameters = NEW_ARRAY(context->arena, Parameter,
                                      signature->count + MAX_PARAMETERS - MAX_WRITTEN_PARAMETERS);
    bool is_sound = true;
    for (size_t i = 0; i < signature->count; i++) {
        /* An agent that stored a heatmap would make each patch copy all of it. */
        TypeContext own = context_allowing_heatmap(
            context, bindings[i].type,
            !context->declared || declaration->kind == DECLARE_LET ||
                (declaration->kind == DECLARE_TREE && bindings[i].passing == PASS_LIVE));
        is_sound &= resolve_parameter(&own, &bindings[i], &signature->parameters[i]);
        for (size_t earlier = 0; earlier < i; earlier++) {
            if (strcmp(bindings[earlier].name, bindings[i].name) != 0) continue;
            report_error(context->report, bindings[i].site, "there is already a parameter '%s'",
                         bindings[i].name);
            is_sound = false;
        }
    }
    if (head->type) signature->result = resolve_type(context, head->type);
    return is_sound && (!head->type || signature->result);
}
