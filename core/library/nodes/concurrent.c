/* The nodes that run several children at once. */
#include "library/nodes/ticks/concurrent.h"
#include "compiler/node_builder.h"
#include "library/nodes/tables.h"

/* ---- parallel ---- */

static bool has_opaque_node(const Node *node) {
    FOR_EACH_CHILD (child, node) {
        if (has_opaque_node(child)) return true;
    }
    return node->type->is_opaque;
}

static bool parallel_resumes(const Node *node) { return !parallel_is_reactive(node); }

static bool parallel_link(NodeBuilder *builder) {
    const Node *node = builder->node;
    bool is_sound = true;
    for (size_t i = PARALLEL_SUCCEED; i <= PARALLEL_FAIL; i++) {
        int64_t count = constant_argument(node, i).i;
        if (count == COUNT_ALL || count == COUNT_ANY || (count > 0 && count <= node->child_count))
            continue;
        is_sound = builder_error(
            builder, node->arguments[i]->site,
            "'%s' is 'all', 'any' or a count from 1 to the number of children, which is %u",
            builder->signature->parameters[i].name, node->child_count);
    }
    for (uint32_t i = 0; i < node->child_count; i++)
        builder_add_flag(builder, (Slot){"succeeded", LIFE_RUNNING, .child = i + 1});
    return is_sound;
}

/* ---- A control and a body ---- */

static bool controlled_prepare(NodeBuilder *builder) {
    if (builder->node->arguments[0]) builder->shape = CHILDREN_BODY;
    return true;
}

static bool while_link(NodeBuilder *builder) {
    Node *node = builder->node;
    node->gives = node->arguments[0] ? MAY_FAIL | MAY_RUN : node->first->gives;
    return true;
}

static void lint_control(Report *report, const Node *node) {
    if (node->first->next && !(node->first->gives & MAY_RUN))
        report_warning(report, node->first->next->site,
                       "this is never reached, since '%s' is never running; for a condition, write "
                       "%s(condition) { ... }",
                       node->first->title, node->title);
}

static bool last_child_decides(NodeBuilder *builder) {
    FOR_EACH_CHILD (child, builder->node) builder->node->gives = child->gives;
    return builder->node->child_count > 1 ||
           builder_error(builder, builder->node->site, "'%s' needs at least two children",
                         builder->node->title);
}

/* ---- with ---- */

static bool with_link(NodeBuilder *builder) {
    const Node *init = builder->node->first;
    if ((init->gives & MAY_RUN) && !has_opaque_node(init))
        return builder_error(builder, init->site,
                             "the first child of 'with' must end at once, but '%s' can be running",
                             init->title);
    return last_child_decides(builder);
}

const NodeType concurrent_nodes[] = {
    {"parallel(succeed: all | any | int = all, fail: all | any | int = any, const reactive: bool = "
     "false)",
     "Ticks each child that hasn't ended, then counts: failure on enough failures, else success on "
     "enough successes, else failure if all have ended. With `reactive`, ended children are ticked "
     "again and only this tick's statuses count.",
     "parallel(succeed: any) { patrol  wait(5s) }", parallel_tick, CHILDREN_LIST,
     .is_concurrent = true, .link = parallel_link, .resumes_if = parallel_resumes,
     .wide = &parallel_tick_wide},
    {"while(condition?: bool)",
     "With two children: ticks the first, and the second only while the first is running, and "
     "gives the first one's status. A body that ends is entered again on the next tick. With a "
     "condition, all children are the body: true is running, and false is failure.",
     "while { wait(5s)  shoot }", while_tick, CHILDREN_TWO, .is_concurrent = true,
     .prepare = controlled_prepare, .link = while_link, .lint = lint_control,
     .wide = &while_tick_wide},
    {"tie(condition?: bool)",
     "As `while`, but it gives the body's status while the first child runs. With a condition it "
     "is `when`.",
     "tie { patrol  wait(5s) }", tie_tick, CHILDREN_TWO, .is_concurrent = true,
     .prepare = controlled_prepare, .lint = lint_control, .wide = &tie_tick_wide},
    {"alongside",
     "Ticks its side tasks, and then its last child, whose status it gives. A side task that ends "
     "is entered again on the next tick.",
     "alongside { every(2s) { say(\"All is well\") }  patrol }", alongside_tick, CHILDREN_LIST,
     .is_concurrent = true, .link = last_child_decides, .wide = &alongside_tick_wide},
    {"with(reset: end | success | failure = end)",
     "Ticks its first child if it is armed, and then its second, whose status it gives. The first "
     "cannot be running, and its failure is ignored. It is armed at first (RoR), and again when "
     "the second child gives what `reset` names.",
     "with(reset: success) { set(score, 0)  shoot }", with_tick, CHILDREN_TWO,
     .is_concurrent = true, .flags = {{"spent", LIFE_RESUME}}, .link = with_link,
     .wide = &with_tick_wide},
    {0}};
