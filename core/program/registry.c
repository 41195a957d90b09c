#include "program/registry.h"

#include "program/function.h"

#include <thicket/plan.h>

const char *registry_parse(thk_registry *registry, const char *text, Signature *signature) {
    thk_source source = {NULL, text, strlen(text)};
    Report report = {.arena = &registry->arena, .sources = &source};
    TypeContext context = {&report, &registry->arena, NULL};
    Declaration declaration = parse_signature(&report);
    if (!declaration.broken && resolve_signature(&context, &declaration, signature)) return NULL;
    return report.findings.items[0].message;
}

static thk_value text_or_nil(const char *text) { return text ? thk_string(text) : thk_nil(); }

static WireMap start_page(thk_registry *registry, const char *name, const char *signature,
                          const char *help) {
    WireMap page = {0};
    wire_put(&registry->arena, &page, "name", thk_string(name));
    wire_put(&registry->arena, &page, "family", thk_string(registry->family));
    wire_put(&registry->arena, &page, "signature", thk_string(signature));
    wire_put(&registry->arena, &page, "help", text_or_nil(help));
    return page;
}

static void describe_node(thk_registry *registry, const char *name, const NodeType *type) {
    static const char *const shapes[] = {[CHILDREN_NONE] = "none",
                                         [CHILDREN_BODY] = "a body",
                                         [CHILDREN_OPTIONAL_BODY] = "a body, or none",
                                         [CHILDREN_BODY_AND_PARTS] = "any number",
                                         [CHILDREN_LIST] = "one or more",
                                         [CHILDREN_OPTIONAL_LIST] = "any number",
                                         [CHILDREN_TWO] = "two",
                                         [CHILDREN_PARTS] = "its parts"};
    WireMap page = start_page(registry, name, type->signature, type->help);
    wire_put(&registry->arena, &page, "children", thk_string(shapes[type->children]));
    wire_put(&registry->arena, &page, "parts", text_or_nil(type->parts));
    wire_put(&registry->arena, &page, "example", text_or_nil(type->example));
    PUSH_IN(&registry->arena, registry->node_pages, wire_map(page));
}

static void note_node_roles(thk_registry *registry, const NodeType *type) {
    if (type->construct) registry->constructs[type->construct] = type;
    if (type->admit) registry->admit = type->admit;
    if (type->after_layout || type->after_trees)
        PUSH_IN(&registry->arena, registry->with_passes, type);
}

static void note_opcode(thk_registry *registry, const char *name, const Function *function) {
    if (function->opcode == OP_TO_FLOAT) registry->to_float = function;
    if (!registry->by_opcode[function->opcode])
        registry->by_opcode[function->opcode] = names_find(&registry->functions, name);
}

void registry_add(thk_registry *registry, Names *names, Signature *signature, const void *entry) {
    signature->entry = entry;
    signature->family = registry->family;
    Signature *overload = names_find(names, signature->name);
    if (!overload) names_put(names, &registry->arena, signature->name, signature);
    while (overload && overload->next) overload = overload->next;
    if (overload) overload->next = signature;

    const Function *function = entry;
    if (names == &registry->nodes) note_node_roles(registry, entry);
    else note_opcode(registry, signature->name, function);
    if (names == &registry->nodes) describe_node(registry, signature->name, entry);
    else if (function->signature[0] != '`')
        PUSH_IN(
            &registry->arena, registry->function_pages,
            wire_map(start_page(registry, signature->name, function->signature, function->help)));
    registry->description[0] = thk_pair("nodes", wire_array(registry->node_pages));
    registry->description[1] = thk_pair("functions", wire_array(registry->function_pages));
}

bool registry_free_name(thk_registry *registry, Names *names, const char *name) {
    const Signature *owner = names_find(names, name);
    if (!owner || !owner->yields_to_plugins) return !owner;
    names_put(names, &registry->arena, name, NULL);
    WireArray *pages =
        names == &registry->nodes ? &registry->node_pages : &registry->function_pages;
    size_t kept = 0;
    for (size_t i = 0; i < pages->count; i++) {
        if (!thk_is_text(thk_get(pages->items[i], "name"), name))
            pages->items[kept++] = pages->items[i];
    }
    pages->count = kept;
    return true;
}

bool registry_node_plans(const thk_registry *registry, const char *name) {
    const Signature *signature = names_find(&registry->nodes, name);
    return signature && ((const NodeType *)signature->entry)->plans;
}

thk_value thk_registry_describe(const thk_registry *registry) {
    return thk_map(registry->description, COUNT_OF(registry->description));
}

void thk_registry_use_portable_code(thk_registry *registry) { registry->isa = ISA_PORTABLE; }

void thk_registry_allow_large_brains(thk_registry *registry) {
    registry->allows_large_brains = true;
}

void thk_registry_destroy(thk_registry *registry) {
    if (!registry) return;
    scratch_free(&registry->arena);
    free(registry);
}
