#include <inttypes.h>
#include <stdlib.h>

#include <thicket/debug.h>
#include <thicket/wire/text.h>

#include "commands/commands.h"
#include "support/brain_files.h"
#include "support/plugins.h"
#include "support/system.h"
#include "support/terminal.h"

enum { MOST_LABEL_BYTES = 300, LABEL_WIDTH = 32 };

/* The inside of a quoted string. Graphviz gives a meaning to backslashes and to `&name;`. */
static void print_label(thk_value text, bool wraps) {
    char line[MOST_LABEL_BYTES];
    thk_wire_escape(line, sizeof line, text);
    size_t width = 0;
    for (const char *at = line; *at; at++, width++) {
        if (*at == ' ' && wraps && width + strcspn(at + 1, " ") >= LABEL_WIDTH) {
            fputs("\\n", stdout);
            width = 0;
        } else if (*at == '&') {
            fputs("&amp;", stdout);
        } else {
            if (*at == '"' || *at == '\\') putchar('\\');
            putchar(*at);
        }
    }
}

static const char *style_of(thk_value family, bool is_leaf) {
    if (thk_is_text(family, "action")) return "fillcolor=\"#cfe8cf\"";
    if (thk_is_text(family, "event")) return "fillcolor=\"#fbe9b7\"";
    if (thk_is_text(family, "tree")) return "fillcolor=\"#e4d9f2\", peripheries=2";
    return is_leaf ? "fillcolor=\"#f4f4f4\"" : "fillcolor=\"#d3e3f5\"";
}

static void print_node(thk_value node, bool is_leaf, const BrainFiles *files) {
    printf("    n%" PRIu64 " [label=\"", thk_get(node, "id").as.uint);
    print_label(thk_get(node, "text"), true);
    fputs("\", tooltip=\"", stdout);
    print_label(thk_string(files->sources[thk_get(node, "file").as.uint].name), false);
    printf(":%" PRIu64 "\", %s];\n", thk_get(node, "line").as.uint,
           style_of(thk_get(node, "family"), is_leaf));
}

static void print_tree(thk_value tree, uint32_t number, const BrainFiles *files) {
    thk_value nodes = thk_get(tree, "nodes");
    uint64_t *ancestors = thk_wire_allocate_array(nodes.count, sizeof *ancestors);
    printf("  subgraph cluster_%" PRIu32 " {\n    label=\"", number);
    print_label(thk_get(tree, "name"), false);
    puts("\";");
    for (uint32_t i = 0; i < nodes.count; i++) {
        thk_value node = thk_item(nodes, i);
        uint64_t depth = thk_get(node, "depth").as.uint;
        bool is_leaf =
            i + 1 == nodes.count || thk_get(thk_item(nodes, i + 1), "depth").as.uint <= depth;
        print_node(node, is_leaf, files);
        ancestors[depth] = thk_get(node, "id").as.uint;
        if (depth)
            printf("    n%" PRIu64 " -> n%" PRIu64 ";\n", ancestors[depth - 1], ancestors[depth]);
    }
    puts("  }");
    free(ancestors);
}

static bool is_wanted(thk_value tree, const char *wanted) {
    return !wanted || thk_is_text(thk_get(tree, "name"), wanted);
}

static bool has_wanted(thk_value trees, const char *wanted) {
    for (uint32_t i = 0; i < trees.count; i++) {
        if (is_wanted(thk_item(trees, i), wanted)) return true;
    }
    if (!trees.count) return complain("the brain has no tree that an agent can be given");
    complain("no agent can be given a tree %s; the trees are:",
             thk_wire_show(thk_string(wanted)).text);
    for (uint32_t i = 0; i < trees.count; i++) {
        fputs("  ", stderr);
        terminal_print(stderr, thk_get(thk_item(trees, i), "name"));
        fputc('\n', stderr);
    }
    return false;
}

static bool print_graph(const BrainFiles *files, const char *wanted) {
    thk_workspace *workspace = thk_workspace_create();
    thk_value trees = thk_brain_outline(files->brain, workspace);
    bool has_tree = has_wanted(trees, wanted);
    if (has_tree) {
        puts("digraph brain {\n"
             "  graph [fontname=Helvetica, color=gray70, nodesep=0.2, ranksep=0.35];\n"
             "  node [fontname=Helvetica, fontsize=11, shape=box, style=\"rounded,filled\",\n"
             "        color=gray40, ordering=out];\n"
             "  edge [arrowhead=none, color=gray40];");
        for (uint32_t i = 0; i < trees.count; i++) {
            if (is_wanted(thk_item(trees, i), wanted)) print_tree(thk_item(trees, i), i, files);
        }
        puts("}");
    }
    thk_workspace_destroy(workspace);
    return has_tree;
}

static int run(int argc, char **argv) {
    const char *tree = NULL;
    TextList plugin_paths;
    Option options[] = {
        {"tree", "NAME", "draw only this tree", .text = &tree}, plugin_option(&plugin_paths), {0}};
    Operands paths = parse_options(&graph_command.usage, options, argc, argv);
    PluginSet *plugins = load_plugins_or_complain(&plugin_paths);
    if (!plugins) return EXIT_BAD_INPUT;
    BrainFiles files;
    bool drawn = brain_files_read(&files, paths.items, paths.count) &&
                 brain_files_compile_with(&files, plugins->registry) && print_graph(&files, tree);
    brain_files_free(&files);
    plugin_set_destroy(plugins);
    return drawn ? EXIT_SUCCESS : EXIT_BAD_INPUT;
}

const Command graph_command = {
    {"thicket graph", "FILE...", "Print a brain's trees in Graphviz's DOT language.",
     .min_operands = 1, .max_operands = -1},
    run,
};
