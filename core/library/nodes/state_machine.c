/* State machines. A machine's children are its states. Its transitions are compiled as nodes, and
 * then taken out of the tree. Its cell is the number of its state. */
#include "library/nodes/ticks/state_machine.h"
#include "compiler/node_builder.h"
#include "library/nodes/tables.h"

static const NodeType *const goto_node = &state_machine_nodes[2];

static bool machine_is_sound(const Tick *tick, const Node *node, unsigned lane) {
    return node_cells(tick, node, 0)[lane].bits < node->child_count;
}

static void state_inspect(Tick *tick, const Node *node, unsigned lane, WireMap *entry) {
    (void)lane;
    wire_put(tick->results, entry, "state", thk_string(part_of(node)->name));
}

/* ---- Compiling ---- */

static bool part_prepare(NodeBuilder *builder) {
    MachinePart *part = NEW(builder->compiler->arena, MachinePart);
    builder->node->data = part;
    if (!builder->signature->count) return true;
    const Term *name = builder->terms[0];
    if (name->kind != TERM_NAME && name->kind != TERM_STRING)
        return builder_error(builder, term_start(name), "this must be a state's name");
    part->name =
        text_printable(builder->compiler->arena, name->name, strlen(name->name), MAX_NAME_BYTES);
    part->name_site = name->site;
    builder->node->subject = part->name;
    return true;
}

/* Removes the transitions from the node's children, and returns the remaining children. */
static Siblings take_transitions(Node *node) {
    Siblings transitions = {0}, others = {0};
    for (Node *child = (Node *)node->first, *next = NULL; child; child = next) {
        next = (Node *)child->next;
        siblings_append(child->type == goto_node ? &transitions : &others, child);
        if (child->type == goto_node) node->cost += child->cost;
    }
    ((MachinePart *)node->data)->transitions = transitions.first;
    return others;
}

static bool state_link(NodeBuilder *builder) {
    node_adopt(builder->node, take_transitions(builder->node));
    return true;
}

static bool resolve_targets(NodeBuilder *builder, const Node *owner, const Names *states,
                            bool *reached) {
    bool is_sound = true;
    for (const Node *next = part_of(owner)->transitions; next; next = next->next) {
        MachinePart *target = (MachinePart *)next->data;
        const Node *state = names_find(states, target->name);
        if (state) {
            target->number = part_of(state)->number;
            reached[target->number] = true;
            continue;
        }
        Guess guess = {.wanted = target->name};
        names_offer(states, &guess);
        is_sound = builder_error(builder, target->name_site, "this machine has no state '%s'%s",
                                 target->name, guess_suffix(&guess, builder->compiler->scratch));
        if (builder->compiler->report->stopped) break;
    }
    return is_sound;
}

/* The place that adds `second` to a machine which has `first` already. */
static Site site_of_repeat(const Node *first, const Node *second) {
    const PartUse *earlier = first->supplied_by, *use = second->supplied_by;
    while (earlier && use && earlier->site.source == use->site.source &&
           earlier->site.offset == use->site.offset) {
        earlier = earlier->inner;
        use = use->inner;
    }
    return use ? use->site : part_of(second)->name_site;
}

static bool machine_link(NodeBuilder *builder) {
    Compiler *compiler = builder->compiler;
    Node *node = builder->node;
    node_adopt(node, take_transitions(node));
    bool is_sound = node->first || builder_error(builder, node->site, "a machine needs a state");
    Names states = {0};
    FOR_EACH_CHILD (state, node) {
        MachinePart *part = (MachinePart *)state->data;
        part->number = (int64_t)node->flags.count;
        builder_add_flag(builder,
                         (Slot){"ticked", LIFE_RUNNING, .child = (uint32_t)part->number + 1});
        const Node *namesake = names_find(&states, part->name);
        if (!namesake) names_add(&states, compiler->scratch, part->name, (void *)state);
        else
            is_sound = builder_error(builder, site_of_repeat(namesake, state),
                                     "this machine already has a state '%s'", part->name);
    }
    builder_add_flag(builder, (Slot){"entered", LIFE_RESUME, .first_format = 2});
    bool *reached = NEW_ARRAY(compiler->scratch, bool, node->child_count);
    is_sound &= resolve_targets(builder, node, &states, reached);
    FOR_EACH_CHILD (state, node) is_sound &= resolve_targets(builder, state, &states, reached);
    FOR_EACH_CHILD (state, node) {
        if (is_sound && state != node->first && !reached[part_of(state)->number])
            report_warning(compiler->report, state->site,
                           "this is never reached, since no 'goto' leads to it");
    }
    return is_sound;
}

const NodeType state_machine_nodes[] = {
    {"machine",
     "Runs one of its states, the first at first. On each tick it takes at most one `goto` on a "
     "condition, and then ticks its state. When that ends it follows a `goto` for that end, within "
     "the tick unless the next state has had its tick already; with none it gives the state's "
     "status. Its state is RoR.",
     "machine(keep: true) {\n"
     "  state(watch) { patrol  goto(fight, when: night) }\n"
     "  state(fight) { shoot  goto(watch, after: end) }\n"
     "  state(run) { flee }\n"
     "  goto(run, when: hp < 25)\n"
     "}",
     machine_tick, CHILDREN_PARTS, .waits = true, .parts = "state goto",
     .cells = {{NULL, LIFE_RESUME, &int_type, .holds_child = true}}, .prepare = part_prepare,
     .link = machine_link, .is_sound = machine_is_sound, .wide = &machine_tick_wide},
    {"state(state: code)",
     "A state of a `machine`, with its nodes and its `goto`s in any order. Without nodes it is "
     "running.",
     "machine { state(asleep) { goto(awake, when: not night) }  state(awake) { patrol } }",
     state_tick, CHILDREN_BODY_AND_PARTS, .is_tidy = true, .waits = true, .parts = "goto",
     .whole = "'machine'", .prepare = part_prepare, .link = state_link, .inspect = state_inspect,
     .is_named_by_subject = true, .wide = &state_tick_wide},
    {"goto(state: code, when?: bool, after?: end | success | failure)",
     "A transition: `when` a condition holds, `after` the state has ended that way, or both. With "
     "neither it is taken after a success. Directly in a machine it leads from any state: its "
     "condition is asked before the state's own, and its `after` later.",
     "machine { state(load) { aim  goto(fire) }  state(fire) { shoot  goto(load, after: end) } }",
     .whole = "'state' or 'machine'", .prepare = part_prepare},
    {0}};
