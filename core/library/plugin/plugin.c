/* Makes registry entries of a plugin's nodes and functions, and runs their hooks. */
#include "library/plugin/plugin.h"
#include "base/error.h"

#include "compiler/node_builder.h"
#include "library/nodes/tables.h"
#include "state/dependencies.h"

typedef struct {
    NodeType type; /* must be first: a NodeType is cast to its PluginNode */
    const thk_node_def *def;
    Slot *memory;
} PluginNode;

typedef struct {
    Function function; /* must be first, for the same reason */
    const thk_function_def *def;
} PluginFunction;

static const PluginNode *plugin_of(const Node *node) { return (const PluginNode *)node->type; }

static PluginCall call_for(Tick *tick, const Node *node, Lanes lanes) {
    return (PluginCall){{&plugin_host, first_lane(lanes), node->child_count, tick->now},
                        tick,
                        node,
                        .site = &node->site,
                        .lanes = lanes};
}

/* The memory limit does not stop a call while a plugin's code runs, so that the plugin's code
 * always returns normally. */
static void call_hook(void (*hook)(thk_call *), PluginCall *call) {
    sigjmp_buf *stop = memory_limit_pause_stops();
    hook(&call->public_call);
    memory_limit_resume_stops(stop);
}

static void run_hook(Tick *tick, const Node *node, void (*hook)(thk_call *), Lanes lanes) {
    FOR_EACH_LANE (lane, hook ? lanes : 0) {
        PluginCall call = call_for(tick, node, lane_bit(lane));
        call_hook(hook, &call);
    }
}

/* `close` and `exit` can read arguments and write variables even after an error. The first error is
 * the one that is reported. */
static void run_closing_hook(Tick *tick, const Node *node, void (*hook)(thk_call *), Lanes lanes) {
    FOR_EACH_LANE (lane, hook ? lanes : 0) {
        Lanes failed = tick->errors.lanes & lane_bit(lane);
        Fault first = failed ? tick->errors.faults[lane] : (Fault){0};
        tick->errors.lanes &= ~failed;
        run_hook(tick, node, hook, lane_bit(lane));
        tick->errors.lanes &= ~failed;
        tick_fail(tick, failed, first.site, first.message);
    }
}

static Outcome run_tick(Tick *tick, const Node *node, Lanes lanes) {
    const thk_node_def *def = plugin_of(node)->def;
    if (def->tick_lanes && lanes) {
        PluginCall call = call_for(tick, node, lanes);
        call.is_ticking = true;
        sigjmp_buf *stop = memory_limit_pause_stops();
        thk_outcome given = def->tick_lanes(&call.public_call, lanes);
        memory_limit_resume_stops(stop);
        return (Outcome){given.success & lanes, given.running & lanes & ~given.success};
    }
    Outcome outcome = {0, 0};
    FOR_EACH_LANE (lane, lanes) {
        PluginCall call = call_for(tick, node, lane_bit(lane));
        call.is_ticking = true;
        sigjmp_buf *stop = memory_limit_pause_stops();
        thk_result result = def->tick(&call.public_call);
        memory_limit_resume_stops(stop);
        if (result == THK_SUCCESS) outcome.success |= lane_bit(lane);
        else if (result == THK_RUNNING) outcome.running |= lane_bit(lane);
        else if (result != THK_FAILURE)
            tick_fail(tick, lane_bit(lane), &node->site, "a plugin's node gave error");
    }
    return outcome;
}

static Outcome plugin_tick(Tick *tick, const Node *node, Lanes lanes) {
    const thk_node_def *def = plugin_of(node)->def;
    /* The hooks see the time, and the engine cannot tell what they do with it. */
    keep_awake(tick, lanes);
    Lanes fresh = entering(tick, node, lanes);
    for (size_t i = 0; fresh && i < node->cells.count; i++) {
        const Variable *cell = node->cells.items[i];
        FOR_EACH_LANE (lane, cell->lifetime == LIFE_RUNNING ? fresh : 0)
            value_store(tick->shared.heap, cell->type, block_value(tick->cursor.block, cell, lane),
                        cell->initial);
    }
    run_hook(tick, node, def->enter, lanes);
    Lanes unopened = fresh & tick->errors.lanes;
    run_hook(tick, node, def->open, fresh & ~unopened);
    Outcome outcome = run_tick(tick, node, lanes & ~tick->errors.lanes);
    if (def->kind == THK_CONDITION && outcome.running)
        tick_fail(tick, outcome.running, &node->site,
                  "a plugin's mistake: a condition was running");
    Lanes ended = lanes & ~(outcome.running & ~tick->errors.lanes),
          *ticked = node_flag(tick, node, 0);
    FOR_EACH_CHILD (child, node) {
        node_interrupt(tick, child, ended | (lanes & ~*ticked));
        *ticked++ &= ~lanes;
    }
    run_closing_hook(tick, node, def->close, ended & ~unopened);
    run_closing_hook(tick, node, def->exit, lanes);
    Lanes ended_by_exit = lanes & ~ended & tick->errors.lanes;
    FOR_EACH_CHILD (child, node) node_interrupt(tick, child, ended_by_exit);
    run_closing_hook(tick, node, def->close, ended_by_exit);
    return outcome;
}

/* The interrupting node has made its decision already, so an error in `close` changes no status.
 * The error is still reported to the game. */
static void plugin_interrupt(Tick *tick, const Node *node, Lanes lanes) {
    Lanes errors = tick->errors.lanes;
    run_closing_hook(tick, node, plugin_of(node)->def->close, lanes);
    tick_report_errors(tick, tick->errors.lanes & ~errors);
    tick->errors.lanes = errors;
}

static bool plugin_link(NodeBuilder *builder) {
    Node *node = builder->node;
    const PluginNode *plugin = plugin_of(node);
    PluginUse *use = NEW(builder->compiler->arena, PluginUse);
    *use = (PluginUse){builder->signature,
                       NEW_ARRAY(builder->compiler->arena, const Node *, node->child_count)};
    node->data = use;
    FOR_EACH_CHILD (child, node) {
        use->children[node->flags.count] = child;
        builder_add_flag(builder,
                         (Slot){"ticked", LIFE_RUNNING, .child = (uint32_t)node->flags.count + 1});
    }
    for (size_t i = 0; i < plugin->def->memory_count; i++)
        builder_add_cell(builder, plugin->memory[i]);
    return true;
}

static bool plugin_function(const FunctionCall *function) {
    PluginCall call = {{&plugin_host, function->lane, 0, 0},
                       function->tick,
                       .function = function,
                       .site = &function->expr->site,
                       .lanes = lane_bit(function->lane)};
    call_hook(((const PluginFunction *)function->expr->function)->def->call, &call);
    return call.has_given && !has_lane(function->tick->errors.lanes, function->lane);
}

/* ---- Registering. Each of these returns NULL, or what is wrong. ---- */

static const char *read_memory(thk_registry *registry, const thk_memory *memory, Slot *slot) {
    static const Lifetime lifetimes[] = {[THK_WHILE_RUNNING] = LIFE_RUNNING,
                                         [THK_RESET_ON_RESUME] = LIFE_RESUME,
                                         [THK_KEPT] = LIFE_KEPT};
    if (!memory->name || !memory->type || memory->lifetime > THK_KEPT)
        return "its memory needs a name, a type and a lifetime";
    Signature parsed;
    const char *problem = registry_parse(
        registry, scratch_format(&registry->arena, "memory -> %s", memory->type), &parsed);
    if (problem) return problem;
    *slot = (Slot){memory->name, lifetimes[memory->lifetime], parsed.result};
    return type_is_generic(parsed.result) ? "its memory cannot have a generic type" : NULL;
}

/* A default is compiled only in a brain that uses it, where an error would have no source position.
 * So a default must be a literal. */
static bool is_literal(const Term *term, const Type *type) {
    switch (term->kind) {
    case TERM_INT: return type_is_number(type);
    case TERM_FLOAT: return type == &float_type;
    case TERM_STRING: return type == &string_type;
    case TERM_NAME:
        if (type == &entity_type) return strcmp(term->name, "none") == 0;
        return type == &bool_type &&
               (strcmp(term->name, "true") == 0 || strcmp(term->name, "false") == 0);
    case TERM_OPERATOR:
        return type_is_number(type) && strcmp(term->name, "-") == 0 && term->arguments.count == 1 &&
               is_literal(term->arguments.items[0].value, type);
    default: return false;
    }
}

static const char *check_parameters(const Signature *signature, bool is_function) {
    if (is_function != (signature->result != NULL))
        return "a function has a result after '->', and a node has none";
    if (is_function && signature->count > MAX_FUNCTION_PARAMETERS)
        return "a function has at most 8 parameters";
    for (size_t i = 0; i < signature->count; i++) {
        const Parameter *parameter = &signature->parameters[i];
        if (!parameter->type || parameter->words) return "every parameter needs a type";
        if (parameter->initial &&
            (parameter->passing == PASS_VAR || !is_literal(parameter->initial, parameter->type)))
            return "a default must be a literal of its parameter's type, and a 'var' has none";
        if (is_function && (parameter->optional || parameter->passing == PASS_VAR))
            return "a function's parameter cannot have '?' or 'var'";
    }
    return NULL;
}

static const char *add_entry(thk_registry *registry, Names *names, const char *text,
                             const void *entry) {
    Signature *signature = NEW(&registry->arena, Signature);
    const char *problem = registry_parse(registry, text, signature);
    if (!problem) problem = check_parameters(signature, names == &registry->functions);
    if (!problem && !registry_free_name(registry, names, signature->name))
        problem = "that name is taken";
    if (!problem) registry_add(registry, names, signature, entry);
    return problem;
}

static const char *add_node(thk_registry *registry, const thk_node_def *def) {
    static const ChildShape shapes[] = {
        [THK_DECORATOR] = CHILDREN_BODY, [THK_COMPOSITE] = CHILDREN_LIST};
    if (!def->signature || def->kind > THK_COMPOSITE || !def->tick == !def->tick_lanes)
        return "a node needs a signature, a kind, and either 'tick' or 'tick_lanes'";
    if (def->memory_count && !def->memory) return "it has a 'memory_count' but no 'memory'";
    PluginNode *plugin = NEW(&registry->arena, PluginNode);
    *plugin = (PluginNode){{def->signature, def->help ? def->help : "", def->example, plugin_tick,
                            shapes[def->kind], .is_concurrent = true, .is_opaque = true,
                            .writes_any_var = true, .waits = def->kind != THK_CONDITION,
                            .link = plugin_link, .interrupt = plugin_interrupt},
                           def,
                           NEW_ARRAY(&registry->arena, Slot, def->memory_count)};
    for (size_t i = 0; i < def->memory_count; i++) {
        const char *problem = read_memory(registry, &def->memory[i], &plugin->memory[i]);
        if (problem) return problem;
        for (size_t earlier = 0; earlier < i; earlier++) {
            if (strcmp(def->memory[earlier].name, def->memory[i].name) == 0)
                return "two pieces of its memory have one name";
        }
    }
    return add_entry(registry, &registry->nodes, def->signature, plugin);
}

static const char *add_function(thk_registry *registry, const thk_function_def *def) {
    if (!def->signature || !def->call) return "a function needs a signature and 'call'";
    PluginFunction *plugin = NEW(&registry->arena, PluginFunction);
    *plugin = (PluginFunction){{def->signature, def->help ? def->help : "", plugin_function}, def};
    return add_entry(registry, &registry->functions, def->signature, plugin);
}

thk_status thk_registry_add_plugin(thk_registry *registry, const thk_plugin *plugin,
                                   thk_error *error) {
    if (plugin->version != THK_PLUGIN_VERSION)
        return error_set(error, THK_BAD_REQUEST,
                         "it was built for version %u of the plugin interface, and this is "
                         "version %d; rebuild it",
                         plugin->version, THK_PLUGIN_VERSION);
    if (!plugin->name || !text_is_utf8(plugin->name, strlen(plugin->name)))
        return error_set(error, THK_BAD_REQUEST, "it needs a name, in UTF-8");
    if ((plugin->node_count && !plugin->nodes) || (plugin->function_count && !plugin->functions))
        return error_set(error, THK_BAD_REQUEST, "it counts nodes or functions that it lacks");
    for (size_t i = 0; i < plugin->node_count + plugin->function_count; i++) {
        bool is_node = i < plugin->node_count;
        const thk_function_def *function =
            is_node ? NULL : &plugin->functions[i - plugin->node_count];
        const char *problem =
            is_node ? add_node(registry, &plugin->nodes[i]) : add_function(registry, function);
        const char *signature = is_node ? plugin->nodes[i].signature : function->signature;
        if (!problem) continue;
        if (signature) return error_set(error, THK_BAD_REQUEST, "'%.80s': %s", signature, problem);
        return error_set(error, THK_BAD_REQUEST, "%s[%zu]: %s", is_node ? "nodes" : "functions",
                         is_node ? i : i - plugin->node_count, problem);
    }
    return THK_OK;
}
