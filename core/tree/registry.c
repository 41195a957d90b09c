#include "tree/registry.h"

#include "expr/function.h"
#include "tree/library.h"

#include <stdio.h>

static const NodeType *const node_tables[] = {leaf_nodes, ordered_nodes, concurrent_nodes,
                                              guard_nodes, timer_nodes};
static const Function *const function_tables[] = {number_functions, math_functions, list_functions,
                                                  agent_functions};

static void add(thk_registry *registry, Names *names, const char *text, const void *entry) {
    thk_source source = {NULL, text, strlen(text)};
    Report report = {.arena = &registry->arena, .sources = &source};
    TypeContext context = {&report, &registry->arena, NULL};
    Declaration declaration = parse_signature(&report);
    Signature *signature = NEW(&registry->arena, Signature);
    if (declaration.broken || !resolve_signature(&context, &declaration, signature)) {
        (void)fprintf(stderr, "thicket: %s: %s\n", text, report.findings.items[0].message);
        abort();
    }
    signature->entry = entry;
    Signature *overload = names_find(names, signature->name);
    if (!overload) names_add(names, &registry->arena, signature->name, signature);
    while (overload && overload->next) overload = overload->next;
    if (overload) overload->next = signature;
}

thk_registry *thk_registry_create(void) {
    thk_registry *registry = memory_zeroed(sizeof *registry);
    registry->isa = isa_detect();
    for (size_t i = 0; i < COUNT_OF(node_tables); i++) {
        for (const NodeType *type = node_tables[i]; type->signature; type++)
            add(registry, &registry->nodes, type->signature, type);
    }
    for (size_t i = 0; i < COUNT_OF(function_tables); i++) {
        for (const Function *function = function_tables[i]; function->signature; function++)
            add(registry, &registry->functions, function->signature, function);
    }
    return registry;
}

void thk_registry_use_portable_code(thk_registry *registry) { registry->isa = ISA_PORTABLE; }

void thk_registry_destroy(thk_registry *registry) {
    if (!registry) return;
    names_free(&registry->nodes);
    names_free(&registry->functions);
    scratch_free(&registry->arena);
    free(registry);
}
