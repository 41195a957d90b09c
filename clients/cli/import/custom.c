/* Nodes that the file's author wrote in code. Each becomes an action, an event, a field, or a tree
 * to fill in. */
#include <ctype.h>
#include <strings.h>

#include "import/importer.h"
#include <thicket/syntax.h>

typedef struct {
    const char *port, *name;
    TypeEvidence typing;
    size_t last_use; /* that gave it a value */
    bool is_live, is_optional, may_be_output;
} CustomParameter;

typedef struct Custom {
    const char *name;
    LeafKind kind;
    VECTOR(CustomParameter *) parameters;
    Names *parameter_names;
    TypeEvidence result;
    size_t uses;
    bool has_result, is_introduced;
} Custom;

static bool is_listed(const TextList *list, const char *name) {
    return is_among(name, list->items, list->count);
}

LeafKind chosen_kind(const Importer *importer, const char *name) {
    if (is_listed(&importer->choices->conditions, name)) return LEAF_CONDITION;
    if (is_listed(&importer->choices->events, name)) return LEAF_EVENT;
    return is_listed(&importer->choices->actions, name) ? LEAF_ACTION : LEAF_UNKNOWN;
}

static bool sounds_like_question(const char *name) {
    static const char *const openings[] = {"is", "are", "has", "can", "was", "should", "would"};
    for (size_t i = 0; i < COUNT_OF(openings); i++) {
        size_t size = strlen(openings[i]);
        if (strncasecmp(name, openings[i], size) != 0) continue;
        bool starts_word =
            islower((unsigned char)name[size - 1]) && isupper((unsigned char)name[size]);
        if (starts_word || name[size] == '_' || name[size] == ' ') return true;
    }
    return false;
}

LeafKind settle_kind(Importer *importer, const CustomUse *use) {
    if (use->kind == LEAF_INNER) return LEAF_INNER;
    LeafKind chosen = chosen_kind(importer, use->name);
    if (chosen || use->kind) return chosen ? chosen : use->kind;
    return sounds_like_question(use->name) ? LEAF_CONDITION : LEAF_ACTION;
}

static int by_text(const void *one, const void *other) {
    return strcmp(*(const char *const *)one, *(const char *const *)other);
}

/* A field holds one answer, so each set of arguments has its own. */
static Draft *use_condition(Importer *importer, const CustomUse *use) {
    if (!importer->is_final) return check(importer, "true");
    Lines ports = {0};
    for (size_t i = 0; i < use->ports.count; i++) {
        const Port *port = &use->ports.items[i];
        APPEND(importer, ports,
               FORMAT(importer, "%s=%s", port->name, quoted(importer, port->spelling)));
    }
    if (ports.count) qsort(ports.items, ports.count, sizeof *ports.items, by_text);
    const char *meaning = FORMAT(importer, "%s %s", use->name, join(importer, ports, " "));
    const char *field = names_find(importer->field_by_meaning, meaning);
    if (!field) {
        const char *name = claim_name(importer, importer->value_names, use->name);
        field = spelled(importer, name);
        names_add(importer->field_by_meaning, &importer->permanent, meaning, (void *)field);
        APPEND(importer, importer->fields,
               FORMAT(importer, "field %s: bool%s%s", field, ports.count ? "  # " : "",
                      ports.count ? printable(importer, meaning) : ""));
        if (ports.count)
            add_warning(
                importer, use->place,
                "a condition has no arguments here: the game sets the field '%s' to the answer "
                "of %s",
                printable(importer, name), printable(importer, meaning));
        else warn_if_renamed(importer, use->place, use->name, name);
        if (!use->kind && !chosen_kind(importer, use->name))
            add_warning(
                importer, use->place,
                "'%s' is taken for a condition by its name; if it is none, name it with --action",
                printable(importer, use->name));
    }
    return check(importer, field);
}

static Custom *find_custom(Importer *importer, const char *name, LeafKind kind) {
    Arena *arena = &importer->permanent;
    const char *key = FORMAT(importer, "%d%s", kind, name);
    Custom *custom = names_find(importer->custom_by_name, key);
    if (custom) return custom;
    custom = NEW(arena, Custom);
    custom->name = claim_name(importer, importer->node_names, name);
    custom->kind = kind;
    names_add(importer->custom_by_name, arena, scratch_format(arena, "%s", key), custom);
    PUSH_IN(arena, importer->customs, custom);
    return custom;
}

static CustomParameter *find_parameter(Importer *importer, Custom *custom, const char *port) {
    for (size_t i = 0; i < custom->parameters.count; i++) {
        if (strcmp(custom->parameters.items[i]->port, port) == 0)
            return custom->parameters.items[i];
    }
    if (custom->parameters.count == THK_MAX_PARAMETERS) return NULL;
    if (!custom->parameter_names) {
        /* Every action has these two already. */
        custom->parameter_names = new_table(importer);
        claim_name(importer, custom->parameter_names, "into");
        claim_name(importer, custom->parameter_names, "reason");
    }
    CustomParameter *parameter = NEW(&importer->permanent, CustomParameter);
    parameter->port = port;
    parameter->name = claim_name(importer, custom->parameter_names, port);
    PUSH_IN(&importer->permanent, custom->parameters, parameter);
    return parameter;
}

static void introduce(Importer *importer, Custom *custom, const CustomUse *use) {
    if (!importer->is_final || custom->is_introduced) return;
    custom->is_introduced = true;
    warn_if_renamed(importer, use->place, use->name, custom->name);
    Lines outputs = {0};
    for (size_t i = 0; i < custom->parameters.count; i++) {
        const CustomParameter *parameter = custom->parameters.items[i];
        warn_if_renamed(importer, use->place, parameter->port, parameter->name);
        if (parameter->may_be_output)
            APPEND(importer, outputs, printable(importer, parameter->port));
    }
    if (outputs.count && custom->kind != LEAF_INNER)
        add_warning(
            importer, use->place,
            "'%s' only reads its ports here; if it writes one (%s), the game must update that var",
            printable(importer, use->name), join(importer, outputs, ", "));
}

static const char *pass_port(Importer *importer, const CustomUse *use, const Port *port,
                             CustomParameter *parameter) {
    parameter->is_live |= port->value.variable != NULL;
    parameter->may_be_output |= port->may_be_output;
    add_evidence(importer, &parameter->typing, WRITTEN_AS, port->declared);
    add_evidence(importer, &parameter->typing, WRITTEN_AS, port->value.kind);
    Kind kind = kind_of(importer, &parameter->typing);
    add_evidence(importer, port->value.variable, PASSED_AS, kind);
    const char *value = converted(importer, port->value, kind).text;
    if (!value)
        add_warning(importer, use->place, "'%s' takes a %s elsewhere, so this %s is not passed",
                    printable(importer, port->name), kind_name(kind), kind_name(port->value.kind));
    return FORMAT(importer, "%s: %s", spelled(importer, parameter->name),
                  value ? value : kind_zero(kind));
}

static void note_omissions(Importer *importer, const Custom *custom, const CustomUse *use) {
    for (size_t i = 0; importer->is_final && i < custom->parameters.count; i++) {
        CustomParameter *parameter = custom->parameters.items[i];
        if (parameter->last_use == custom->uses) continue;
        if (!parameter->is_optional)
            add_warning(importer, use->place, "where '%s' is given no '%s', as here, it gets %s",
                        printable(importer, use->name), printable(importer, parameter->port),
                        kind_zero(kind_of(importer, &parameter->typing)));
        parameter->is_optional = true;
    }
}

Draft *use_custom(Importer *importer, const CustomUse *use) {
    LeafKind kind = settle_kind(importer, use);
    if (kind == LEAF_CONDITION) return use_condition(importer, use);
    Custom *custom = find_custom(importer, use->name, kind);
    custom->uses++;
    if (kind == LEAF_INNER)
        add_warning(importer, use->place,
                    "'%s' is not known: fill in the tree of that name, which so far only runs its "
                    "children in order",
                    printable(importer, use->name));
    introduce(importer, custom, use);
    Lines arguments = {0};
    for (size_t i = 0; i < use->ports.count; i++) {
        const Port *port = &use->ports.items[i];
        if (port->is_result) {
            custom->has_result = true;
            unify(importer, port->value.variable, &custom->result);
            add_evidence(importer, &custom->result, WRITTEN_AS, port->declared);
            APPEND(importer, arguments, FORMAT(importer, "into: %s", port->value.text));
            continue;
        }
        CustomParameter *parameter = find_parameter(importer, custom, port->name);
        if (!parameter)
            return refuse(importer, use->place, "'%s' has more arguments than the limit of %d",
                          printable(importer, use->name), THK_MAX_PARAMETERS);
        parameter->last_use = custom->uses;
        APPEND(importer, arguments, pass_port(importer, use, port, parameter));
    }
    note_omissions(importer, custom, use);
    Draft *draft = leaf(importer, "%s", applied(importer, custom->name, arguments));
    draft->acts = kind == LEAF_ACTION;
    draft->writes = kind == LEAF_EVENT;
    return draft;
}

static const char *signature_of(Importer *importer, const Custom *custom) {
    Lines parameters = {0};
    for (size_t i = 0; i < custom->parameters.count; i++) {
        CustomParameter *parameter = custom->parameters.items[i];
        Kind kind = kind_of(importer, &parameter->typing);
        bool is_live = parameter->is_live && custom->kind != LEAF_EVENT;
        APPEND(importer, parameters,
               FORMAT(importer, "%s%s: %s%s%s", is_live ? "live " : "",
                      spelled(importer, parameter->name), kind_name(kind),
                      parameter->is_optional ? " = " : "",
                      parameter->is_optional ? kind_zero(kind) : ""));
    }
    return applied(importer, custom->name, parameters);
}

void declare_customs(Importer *importer, Lines *calls, Lines *placeholders) {
    for (size_t i = 0; i < importer->customs.count; i++) {
        Custom *custom = importer->customs.items[i];
        if (!custom->is_introduced) continue;
        const char *signature = signature_of(importer, custom);
        if (custom->has_result)
            signature = FORMAT(importer, "%s -> %s", signature,
                               kind_name(kind_of(importer, &custom->result)));
        if (custom->kind == LEAF_INNER)
            APPEND(importer, *placeholders,
                   FORMAT(importer, "tree %s {\n  # TODO: write what this node did.\n  children\n}",
                          signature));
        else
            APPEND(importer, *calls,
                   FORMAT(importer, "%s %s", custom->kind == LEAF_EVENT ? "event" : "action",
                          signature));
    }
}
