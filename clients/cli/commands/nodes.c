#include <stdlib.h>

#include "commands/commands.h"
#include "reference/reference.h"
#include "support/json.h"
#include "support/plugins.h"
#include "support/system.h"

/* The caller frees the items. */
static thk_value pages_named(thk_value pages, const char *name) {
    thk_value *found = thk_wire_allocate_array(pages.count, sizeof *found);
    size_t count = 0;
    for (uint32_t i = 0; i < pages.count; i++) {
        if (thk_is_text(thk_get(pages.as.items[i], "name"), name))
            found[count++] = pages.as.items[i];
    }
    return thk_array(found, count);
}

/* The compiler suggests similar names, so this compiles the name once as a node and once as a
 * function. */
static bool complain_of_unknown(const thk_registry *registry, const char *name) {
    char text[1024];
    snprintf(text, sizeof text, "tree `a tree to try a name in` { `%.255s`  check(`%.255s`()) }",
             name, name);
    thk_diagnostics diagnostics = {0};
    thk_source source = {NULL, text, strlen(text)};
    thk_brain *brain = thk_brain_compile(registry, &source, 1, &diagnostics);
    const char *suggestion = NULL;
    for (size_t i = 0; i < diagnostics.count && !suggestion; i++)
        suggestion = strstr(diagnostics.items[i].message, "; did you mean");
    complain("there is no node or function '%s'%s", name, suggestion ? suggestion : "");
    thk_diagnostics_free(&diagnostics);
    if (brain) thk_brain_release(brain);
    return false;
}

static void print_json(thk_value reference) {
    json_print(stdout, reference);
    putchar('\n');
}

static bool print_named(const thk_registry *registry, const char *name, void (*print)(thk_value)) {
    thk_value reference = thk_registry_describe(registry);
    thk_value nodes = pages_named(thk_get(reference, "nodes"), name);
    thk_value functions = pages_named(thk_get(reference, "functions"), name);
    thk_entry part[] = {thk_pair("nodes", nodes), thk_pair("functions", functions),
                        thk_pair("declarations", thk_get(reference, "declarations"))};
    bool found = nodes.count + functions.count > 0;
    if (found) print(MAP_OF(part));
    free((void *)nodes.as.items);
    free((void *)functions.as.items);
    return found || complain_of_unknown(registry, name);
}

static int run(int argc, char **argv) {
    TextList plugin_paths;
    bool markdown = false, json = false;
    Option options[] = {
        plugin_option(&plugin_paths),
        {"markdown", NULL, "print the manual's page", .flag = &markdown},
        {"json", NULL, "print JSON", .flag = &json},
        {0},
    };
    const Usage *usage = &nodes_command.usage;
    Operands name = parse_options(usage, options, argc, argv);
    if (markdown && (json || name.count)) usage_error(usage, "--markdown takes no NAME or --json");
    PluginSet *plugins = load_plugins_or_complain(&plugin_paths);
    if (!plugins) return EXIT_BAD_INPUT;

    void (*print)(thk_value) = json         ? print_json
                               : markdown   ? reference_print_markdown
                               : name.count ? reference_print_pages
                                            : reference_print_list;
    bool printed = true;
    if (name.count) printed = print_named(plugins->registry, name.items[0], print);
    else print(thk_registry_describe(plugins->registry));
    plugin_set_destroy(plugins);
    return printed ? EXIT_SUCCESS : EXIT_BAD_INPUT;
}

const Command nodes_command = {
    {"thicket nodes", "[NAME]", "List the nodes and functions, or describe one.",
     .max_operands = 1},
    run,
};
