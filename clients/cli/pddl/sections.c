/* The sections of a domain and of a problem. A feature is refused where it is used, not where
 * :requirements lists it, since many files list more than they use. */
#include "pddl/reader.h"

#include <ctype.h>

typedef void (*DeclareFn)(PddlReader *reader, const PddlForm *item, const PddlForm *type,
                          void *context);

static bool is_dash(const PddlForm *form) {
    return form->word && form->word->text[0] == '-' &&
           (!form->word->text[1] || islower((unsigned char)form->word->text[1]));
}

/* Some files leave out the space, as in "truck -vehicle". */
static const PddlForm *type_after(PddlReader *reader, const PddlForm *dash) {
    const char *name = dash->word->text + 1;
    if (!*name && !dash->next) pddl_fail(reader, dash, "expected a type after '-'");
    if (!*name) return dash->next;
    PddlForm *type = memcpy(pddl_allocate(reader, 1, sizeof *type), dash, sizeof *type);
    type->word = pddl_word(reader, name, strlen(name));
    return type;
}

/* Reads "a b - type c". An item without a type gets NULL. */
static void read_typed_list(PddlReader *reader, const PddlForm *item, DeclareFn declare,
                            void *context) {
    while (item) {
        const PddlForm *dash = item;
        while (dash && !is_dash(dash)) dash = dash->next;
        const PddlForm *type = dash ? type_after(reader, dash) : NULL;
        for (; item && item != dash; item = item->next) declare(reader, item, type, context);
        item = type ? type->next : NULL;
    }
}

static PddlWord *root_type(PddlReader *reader) { return pddl_word(reader, "object", 6); }

static PddlWord *single_type(PddlReader *reader, const PddlForm *type) {
    if (!type) return root_type(reader);
    if (pddl_is(type->first, "either"))
        pddl_fail(reader, type, "'either' is supported only for parameters");
    return pddl_expect_word(reader, type, type, "a type");
}

static PddlWord *known_type(PddlReader *reader, const PddlForm *form) {
    PddlWord *type = single_type(reader, form);
    if (form && !type->is_type) pddl_fail(reader, form, "unknown type '%s'", type->text);
    return type;
}

static void declare_type(PddlReader *reader, const PddlForm *item, const PddlForm *type,
                         void *context) {
    (void)context;
    PddlWord *word = pddl_expect_word(reader, item, item, "a type");
    PddlWord *above = single_type(reader, type);
    word->is_type = above->is_type = true;
    if (above == root_type(reader)) return;
    if (word->supertype && word->supertype != above)
        pddl_fail(reader, item, "types with two supertypes ('%s') are not supported", word->text);
    for (const PddlWord *ancestor = above; ancestor; ancestor = ancestor->supertype) {
        if (ancestor == word) pddl_fail(reader, item, "'%s' is its own supertype", word->text);
    }
    word->supertype = above;
}

static void declare_object(PddlReader *reader, const PddlForm *item, const PddlForm *type,
                           void *context) {
    (void)context;
    PddlWord *word = pddl_expect_word(reader, item, item, "an object");
    const PddlWord *kind = known_type(reader, type);
    if (word->text[0] == '?') pddl_fail(reader, item, "expected an object, not '%s'", word->text);
    if (word->type == kind) return;
    if (word->type) pddl_fail(reader, item, "'%s' has two types", word->text);
    word->type = kind;
    word->next_object = reader->objects;
    reader->objects = word;
}

static void declare_parameter(PddlReader *reader, const PddlForm *item, const PddlForm *type,
                              void *context) {
    PddlSchema *schema = context;
    PddlWord *word = pddl_expect_word(reader, item, item, "a parameter");
    if (word->text[0] != '?') pddl_fail(reader, item, "expected '?' before '%s'", word->text);
    if (schema->parameter_count == PDDL_MAX_ARITY)
        pddl_fail(reader, item, "more than %d parameters", PDDL_MAX_ARITY);
    for (uint32_t i = 0; schema->name && i < schema->parameter_count; i++) {
        if (schema->parameters[i].name == word)
            pddl_fail(reader, item, "'%s' is declared twice", word->text);
    }
    if (type && pddl_is(type->first, "either")) {
        for (const PddlForm *one = type->first->next; one; one = one->next) known_type(reader, one);
    } else {
        known_type(reader, type);
    }
    schema->parameters[schema->parameter_count++] = (PddlParameter){word, type};
}

static void declare_signature(PddlReader *reader, const PddlForm *item, bool is_function) {
    PddlWord *word = pddl_expect_word(reader, item->first, item, "(NAME ?PARAMETER ...)");
    if (is_function ? word->function != NULL : word->is_relation)
        pddl_fail(reader, item, "'%s' is declared twice", word->text);
    PddlSchema signature = {0};
    read_typed_list(reader, item->first->next, declare_parameter, &signature);
    if (is_function) {
        pddl_declare_function(reader, word, signature.parameter_count);
    } else {
        word->is_relation = true;
        word->arity = signature.parameter_count;
    }
}

static void declare_function(PddlReader *reader, const PddlForm *item, const PddlForm *type,
                             void *context) {
    (void)context;
    if (type && !pddl_is(type, "number"))
        pddl_fail(reader, type, "object fluents are not supported");
    declare_signature(reader, item, true);
}

static void read_action(PddlReader *reader, const PddlForm *section) {
    PddlSchema *schema = pddl_allocate(reader, 1, sizeof *schema);
    schema->name = section->first->next;
    PddlWord *name = pddl_expect_word(reader, schema->name, section, "the action's name");
    if (name->is_action) pddl_fail(reader, section, "'%s' is declared twice", name->text);
    name->is_action = true;
    for (const PddlForm *key = schema->name->next; key; key = key->next->next) {
        const char *text = pddl_expect_word(reader, key, key, "a keyword such as :effect")->text;
        const PddlForm *value = key->next;
        if (!value || value->word) pddl_fail(reader, key, "expected a list after '%s'", text);
        if (pddl_is(key, ":parameters"))
            read_typed_list(reader, value->first, declare_parameter, schema);
        else if (pddl_is(key, ":precondition"))
            pddl_read_condition(reader, value, schema, &schema->needs);
        else if (pddl_is(key, ":effect")) pddl_read_effect(reader, value, schema);
        else pddl_fail(reader, key, "'%s' in an action is not supported", text);
    }
    schema->next = reader->schemas;
    reader->schemas = schema;
}

static _Noreturn void refuse_section(PddlReader *reader, const PddlForm *section) {
    pddl_refuse_unsupported(reader, section);
    pddl_fail(reader, section, "unknown section '%s'",
              pddl_expect_word(reader, section->first, section, "a section")->text);
}

static void read_domain_section(PddlReader *reader, const PddlForm *section) {
    const PddlForm *key = section->first, *items = key ? key->next : NULL;
    if (pddl_is(key, ":types")) read_typed_list(reader, items, declare_type, NULL);
    else if (pddl_is(key, ":constants")) read_typed_list(reader, items, declare_object, NULL);
    else if (pddl_is(key, ":functions")) read_typed_list(reader, items, declare_function, NULL);
    else if (pddl_is(key, ":action")) read_action(reader, section);
    else if (pddl_is(key, ":predicates"))
        for (; items; items = items->next) declare_signature(reader, items, false);
    else if (!pddl_is(key, ":requirements")) refuse_section(reader, section);
}

/* Published problems do not always agree with their domain about '-' and '_'. */
static bool is_same_name(const char *a, const char *b) {
    for (; *a && *b; a++, b++) {
        if (*a != *b && !(strchr("-_", *a) && strchr("-_", *b))) return false;
    }
    return *a == *b;
}

static void read_problem_section(PddlReader *reader, const PddlForm *section,
                                 const PddlWord *domain) {
    const PddlForm *key = section->first, *items = key ? key->next : NULL;
    if (pddl_is(key, ":domain")) {
        const PddlWord *name = pddl_expect_word(reader, items, section, "the domain's name");
        if (!is_same_name(name->text, domain->text))
            pddl_fail(reader, section, "this problem is for the domain '%s', not '%s'", name->text,
                      domain->text);
    } else if (pddl_is(key, ":objects")) {
        read_typed_list(reader, items, declare_object, NULL);
    } else if (pddl_is(key, ":init")) {
        for (; items; items = items->next) pddl_read_initial(reader, items);
    } else if (pddl_is(key, ":goal")) {
        if (!items || items->next) pddl_fail(reader, section, "':goal' takes one condition");
        pddl_read_condition(reader, items, NULL, &reader->goal);
    } else if (pddl_is(key, ":metric")) {
        pddl_read_metric(reader, section);
    } else if (!pddl_is(key, ":requirements")) {
        refuse_section(reader, section);
    }
}

/* The (domain NAME) or (problem NAME) of a file, which its sections follow. */
static const PddlForm *read_heading(PddlReader *reader, const thk_source *source,
                                    const char *kind) {
    const PddlForm *define = pddl_parse(reader, source), *heading = define->first->next;
    if (!heading || !pddl_is(heading->first, kind))
        pddl_fail(reader, define, "expected (define (%s NAME) ...)", kind);
    pddl_expect_word(reader, heading->first->next, heading, "a name");
    return heading;
}

void pddl_read_files(PddlReader *reader, const thk_source *domain, const thk_source *problem) {
    root_type(reader)->is_type = true;
    PddlWord *equals = pddl_word(reader, "=", 1);
    equals->is_relation = true;
    equals->arity = 2;

    const PddlForm *heading = read_heading(reader, domain, "domain");
    const PddlWord *name = heading->first->next->word;
    for (const PddlForm *section = heading->next; section; section = section->next)
        read_domain_section(reader, section);
    heading = read_heading(reader, problem, "problem");
    bool has_goal = false;
    for (const PddlForm *section = heading->next; section; section = section->next) {
        read_problem_section(reader, section, name);
        has_goal |= pddl_is(section->first, ":goal");
    }
    if (!has_goal) pddl_fail(reader, heading, "this problem has no :goal");
}
