/* Fills a new registry with the built-in nodes and functions. */

#include "engine/query_functions.h"
#include "library/achieve/achieve.h"
#include "library/achieve/look_ahead.h"
#include "library/functions/tables.h"
#include "library/nodes/tables.h"

#include <stdio.h>

/* For a table that was added after the first release. A plugin may have one of its names. */
#define YIELDS .yields_to_plugins = true

static const struct {
    const char *family;
    const NodeType *nodes;
    const Function *functions;
    bool yields_to_plugins;
} tables[] = {{"Leaves", leaf_nodes},
              {"Leaves", reset_nodes},
              {"Sequences and selectors", sequence_nodes},
              {"Several children at once", concurrent_nodes},
              {"Several children at once", exclusive_nodes, YIELDS},
              {"Choosing by chance or score", chooser_nodes},
              {"Branches", branch_nodes},
              {"State machines", state_machine_nodes},
              {"Changing a status", status_nodes},
              {"Guards", guard_nodes},
              {"Timers", timer_nodes},
              {"Counting", counter_nodes},
              {"Going through a list", list_loop_nodes},
              {"Task trees", task_nodes},
              {"Finishing first", atomic_nodes},
              {"Cleaning up", defer_nodes, YIELDS},
              {"Signals", signal_nodes},
              {"Queues", queue_nodes},
              {"Claims", claim_nodes},
              {"Planning", achieve_nodes},
              {"Planning", look_ahead_nodes, YIELDS},
              {"Numbers and vecs", NULL, number_functions},
              {"Numbers and vecs", NULL, math_functions},
              {"Numbers and vecs", NULL, scientific_functions, YIELDS},
              {"Lists and strings", NULL, list_functions},
              {"Lists and strings", NULL, list_search_functions, YIELDS},
              {"Lists and strings", NULL, float_text_functions},
              {"Maps and queues", NULL, map_functions},
              {"Maps and queues", NULL, record_functions},
              {"Space", NULL, space_functions},
              {"Space", NULL, position_functions, YIELDS},
              {"Claims", NULL, claim_functions},
              {"The agent and its world", NULL, agent_functions},
              {"The agent and its world", NULL, cooldown_functions, YIELDS},
              {"Only in queries", NULL, query_functions, YIELDS}};

/* The declarations that the examples of the nodes use. */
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

static void add_built_in(thk_registry *registry, Names *names, const char *text, const void *entry,
                         bool yields_to_plugins) {
    Signature *signature = NEW(&registry->arena, Signature);
    const char *problem = registry_parse(registry, text, signature);
    if (problem) {
        (void)fprintf(stderr, "thicket: %s: %s\n", text, problem);
        abort();
    }
    signature->yields_to_plugins = yields_to_plugins;
    registry_add(registry, names, signature, entry);
}

thk_registry *thk_registry_create(void) {
    thk_registry *registry = memory_zeroed(sizeof *registry);
    registry->isa = isa_detect();
    registry->description[2] = thk_pair("declarations", thk_string(example_declarations));
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        registry->family = tables[i].family;
        for (const NodeType *type = tables[i].nodes; type && type->signature; type++)
            add_built_in(registry, &registry->nodes, type->signature, type,
                         tables[i].yields_to_plugins);
        for (const Function *function = tables[i].functions; function && function->signature;
             function++)
            add_built_in(registry, &registry->functions, function->signature, function,
                         tables[i].yields_to_plugins);
    }
    const NodeType *const unnamed[] = {&tree_use_node, &action_node, &event_node, &expansion_node};
    for (size_t i = 0; i < COUNT_OF(unnamed); i++)
        registry->constructs[unnamed[i]->construct] = unnamed[i];
    registry->family = "From plugins";
    return registry;
}
