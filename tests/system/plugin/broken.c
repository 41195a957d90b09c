/* A sound plugin, which $FLAW spoils as it is loaded. $SIGNATURE is its node's or its function's.
 */
#include <stdlib.h>

/* The header declares it const. */
#define thicket_plugin declared_plugin
#include <thicket/plugin.h>
#undef thicket_plugin

static thk_result tick(thk_call *call) { return call->child_count ? THK_FAILURE : THK_SUCCESS; }
static void give_one(thk_call *call) { call->host->give(call, thk_int(1)); }

static thk_memory memory[] = {{"a", "int", THK_KEPT}, {"b", "int", THK_KEPT}};
static thk_node_def node = {.signature = "n", .memory = memory, .memory_count = 2, .tick = tick};
static thk_function_def function = {.signature = "f -> int", .call = give_one};

__attribute__((visibility("default")))
thk_plugin thicket_plugin = {THK_PLUGIN_VERSION, "broken", &node, 1, &function, 1};

static bool has_flaw(const char *name) {
    const char *flaw = getenv("FLAW");
    return flaw && strcmp(flaw, name) == 0;
}

__attribute__((constructor)) static void spoil(void) {
    if (has_flaw("version")) thicket_plugin.version++;
    if (has_flaw("name")) thicket_plugin.name = NULL;
    if (has_flaw("nodes")) thicket_plugin.nodes = NULL;
    if (has_flaw("functions")) thicket_plugin.functions = NULL;
    if (has_flaw("node")) node.signature = getenv("SIGNATURE");
    if (has_flaw("function")) function.signature = getenv("SIGNATURE");
    if (has_flaw("tick")) node.tick = NULL;
    if (has_flaw("kind")) node.kind = THK_COMPOSITE + 1;
    if (has_flaw("call")) function.call = NULL;
    if (has_flaw("memory")) node.memory = NULL;
    if (has_flaw("memory name")) memory[1].name = "a";
    if (has_flaw("memory type")) memory[1].type = "integer";
    if (has_flaw("generic memory")) memory[1].type = "list<T>";
}
