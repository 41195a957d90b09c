#include "tree/registry.h"

#include "expr/function.h"
#include "tree/library.h"

#include <stdio.h>

static const struct {
    const char *family;
    const NodeType *nodes;
    const Function *functions;
} tables[] = {{"Leaves", leaf_nodes},
              {"Leaves", reset_nodes},
              {"Sequences and selectors", ordered_nodes},
              {"Several children at once", concurrent_nodes},
              {"Choosing by chance or score", chooser_nodes},
              {"Branches", branch_nodes},
              {"State machines", machine_nodes},
              {"Changing a status", status_nodes},
              {"Guards", guard_nodes},
              {"Timers", timer_nodes},
              {"Counting", counter_nodes},
              {"Going through a list", scan_nodes},
              {"Task trees", task_nodes},
              {"Finishing first", atomic_nodes},
              {"Signals", signal_nodes},
              {"Queues", queue_nodes},
              {"Claims", claim_nodes},
              {"Planning", achieve_nodes},
              {"Numbers and vecs", NULL, number_functions},
              {"Numbers and vecs", NULL, math_functions},
              {"Lists and strings", NULL, list_functions},
              {"Maps and queues", NULL, map_functions},
              {"Space", NULL, space_functions},
              {"Claims", NULL, claim_functions},
              {"The agent and its world", NULL, agent_functions}};

/* What the nodes' examples take for granted. */
static const char example_declarations[] = "enum Stance { calm, wary, angry }\n"
                                           "tag raider\n"
                                           "field hp: int = 100\n"
                                           "global night: bool\n"
                                           "var stance: Stance\n"
                                           "var target: entity\n"
                                           "var score: float\n"
                                           "var threat: map<entity, float>\n"
                                           "field stock: int\n"
                                           "shared jobs: queue<entity>\n"
                                           "signal hit(by: entity, amount: float)\n"
                                           "var is_armed: bool\n"
                                           "action arm { effect is_armed = true }\n"
                                           "action aim\n"
                                           "action shoot\n"
                                           "action flee\n"
                                           "action patrol\n"
                                           "action attack(who: entity)\n"
                                           "event say(text: string)\n";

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

void registry_add(thk_registry *registry, Names *names, Signature *signature, const void *entry) {
    signature->entry = entry;
    signature->family = registry->family;
    Signature *overload = names_find(names, signature->name);
    if (!overload) names_add(names, &registry->arena, signature->name, signature);
    while (overload && overload->next) overload = overload->next;
    if (overload) overload->next = signature;

    const Function *function = entry;
    if (names == &registry->nodes) describe_node(registry, signature->name, entry);
    else if (function->signature[0] != '`')
        PUSH_IN(
            &registry->arena, registry->function_pages,
            wire_map(start_page(registry, signature->name, function->signature, function->help)));
    registry->description[0] = thk_pair("nodes", wire_array(registry->node_pages));
    registry->description[1] = thk_pair("functions", wire_array(registry->function_pages));
}

static void add_built_in(thk_registry *registry, Names *names, const char *text,
                         const void *entry) {
    Signature *signature = NEW(&registry->arena, Signature);
    const char *problem = registry_parse(registry, text, signature);
    if (problem) {
        (void)fprintf(stderr, "thicket: %s: %s\n", text, problem);
        abort();
    }
    registry_add(registry, names, signature, entry);
}

thk_registry *thk_registry_create(void) {
    thk_registry *registry = memory_zeroed(sizeof *registry);
    registry->isa = isa_detect();
    registry->description[2] = thk_pair("declarations", thk_string(example_declarations));
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        registry->family = tables[i].family;
        for (const NodeType *type = tables[i].nodes; type && type->signature; type++)
            add_built_in(registry, &registry->nodes, type->signature, type);
        for (const Function *function = tables[i].functions; function && function->signature;
             function++)
            add_built_in(registry, &registry->functions, function->signature, function);
    }
    registry->family = "From plugins";
    return registry;
}

thk_value thk_registry_describe(const thk_registry *registry) {
    return thk_map(registry->description, COUNT_OF(registry->description));
}

void thk_registry_use_portable_code(thk_registry *registry) { registry->isa = ISA_PORTABLE; }

void thk_registry_destroy(thk_registry *registry) {
    if (!registry) return;
    scratch_free(&registry->arena);
    free(registry);
}
