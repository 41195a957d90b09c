/* The nodes that run several children at once. */
#include "compiler/node_builder.h"
#include "library/nodes/tables.h"

/* ---- parallel ---- */

enum { PARALLEL_SUCCEED, PARALLEL_FAIL, PARALLEL_REACTIVE };
enum { COUNT_ALL = WORD(0), COUNT_ANY = WORD(1) };

/* A bit-sliced counter for 64 agents: `digits[n]` holds bit n of each agent's count. For example,
 * {0b01, 0b11} means that lane 0 has the count 3 and lane 1 has 2. */
typedef struct {
    Lanes digits[32];
    unsigned digit_count;
    Lanes reached;
} Countdown;

static void countdown_start(Countdown *countdown, uint32_t needed) {
    countdown->digit_count = 0;
    countdown->reached = 0;
    for (uint32_t left = needed - 1; left; left >>= 1)
        countdown->digits[countdown->digit_count++] = -(Lanes)(left & 1);
}

static void countdown_step(Countdown *countdown, Lanes lanes) {
    for (unsigned i = 0; i < countdown->digit_count; i++) {
        countdown->digits[i] ^= lanes;
        lanes &= countdown->digits[i];
    }
    countdown->reached |= lanes;
}

static uint32_t needed_count(const Node *node, size_t parameter) {
    int64_t count = constant_argument(node, parameter).i;
    return count == COUNT_ALL ? node->child_count : count == COUNT_ANY ? 1 : (uint32_t)count;
}

static bool parallel_is_reactive(const Node *node) {
    return constant_argument(node, PARALLEL_REACTIVE).i;
}

/* A `parallel` has one flag per child, which says that the child succeeded. A child that has ended
 * without the flag has failed. */
static bool has_opaque_node(const Node *node) {
    FOR_EACH_CHILD (child, node) {
        if (has_opaque_node(child)) return true;
    }
    return node->type->is_opaque;
}

static bool parallel_resumes(const Node *node) { return !parallel_is_reactive(node); }

static Outcome parallel_tick(Tick *tick, const Node *node, Lanes lanes) {
    Countdown successes, defeats;
    countdown_start(&successes, needed_count(node, PARALLEL_SUCCEED));
    countdown_start(&defeats, needed_count(node, PARALLEL_FAIL));
    Lanes afresh = parallel_is_reactive(node) ? lanes : entering(tick, node, lanes);
    Lanes *succeeded = node_flag(tick, node, 0), busy = 0;
    FOR_EACH_CHILD (child, node) {
        Lanes due = afresh | (lanes & running(tick, child)) | take_start_notes(tick, child, lanes);
        Outcome result = node_tick(tick, child, due);
        *succeeded = (*succeeded & ~due) | result.success;
        busy |= result.running;
        countdown_step(&successes, lanes & *succeeded);
        countdown_step(&defeats, lanes & ~(*succeeded | result.running));
        succeeded++;
    }
    return (Outcome){successes.reached & ~defeats.reached,
                     busy & ~(successes.reached | defeats.reached)};
}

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

/* The tick of `while` and `tie`. If the node has a condition, the condition is the control: true
 * counts as running, and false as failure. */
ALWAYS_INLINE Outcome controlled_tick(Tick *tick, const Node *node, Lanes lanes, Outcome *body) {
    const Node *body_node = node->first->next ? node->first->next : node->first;
    Outcome control = node->arguments[0] ? (Outcome){0, argument_holds(tick, node, 0, lanes)}
                                         : node_tick(tick, node->first, lanes);
    *body = node_tick(tick, body_node, control.running);
    return control;
}

static Outcome while_tick(Tick *tick, const Node *node, Lanes lanes) {
    Outcome body;
    return controlled_tick(tick, node, lanes, &body);
}

static Outcome tie_tick(Tick *tick, const Node *node, Lanes lanes) {
    Outcome body, control = controlled_tick(tick, node, lanes, &body);
    return (Outcome){control.success | body.success, body.running};
}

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

static Outcome alongside_tick(Tick *tick, const Node *node, Lanes lanes) {
    const Node *child = node->first;
    for (; child->next; child = child->next) node_tick(tick, child, lanes);
    return node_tick(tick, child, lanes);
}

static bool last_child_decides(NodeBuilder *builder) {
    FOR_EACH_CHILD (child, builder->node) builder->node->gives = child->gives;
    return builder->node->child_count > 1 ||
           builder_error(builder, builder->node->site, "'%s' needs at least two children",
                         builder->node->title);
}

/* ---- with ---- */

enum { REARM_ON_END = WORD(0), REARM_ON_SUCCESS = WORD(1), REARM_ON_FAILURE = WORD(2) };

static Outcome with_tick(Tick *tick, const Node *node, Lanes lanes) {
    Lanes *spent = node_flag(tick, node, 0);
    Lanes lingering = node_tick(tick, node->first, lanes & ~*spent).running;
    if (lingering)
        tick_fail(tick, lingering, &node->first->site,
                  "the first child of 'with' cannot be running");
    *spent |= lanes & ~tick->errors.lanes;
    Outcome task = node_tick(tick, node->first->next, lanes);
    int64_t rearm = constant_argument(node, 0).i;
    if (rearm != REARM_ON_FAILURE) *spent &= ~task.success;
    if (rearm != REARM_ON_SUCCESS) *spent &= ~failures(tick, lanes, task);
    return task;
}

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
     .is_concurrent = true, .link = parallel_link, .resumes_if = parallel_resumes},
    {"while(condition?: bool)",
     "With two children: ticks the first, and the second only while the first is running, and "
     "gives the first one's status. A body that ends is entered again on the next tick. With a "
     "condition, all children are the body: true is running, and false is failure.",
     "while { wait(5s)  shoot }", while_tick, CHILDREN_TWO, .is_concurrent = true,
     .prepare = controlled_prepare, .link = while_link, .lint = lint_control},
    {"tie(condition?: bool)",
     "As `while`, but it gives the body's status while the first child runs. With a condition it "
     "is `when`.",
     "tie { patrol  wait(5s) }", tie_tick, CHILDREN_TWO, .is_concurrent = true,
     .prepare = controlled_prepare, .lint = lint_control},
    {"alongside",
     "Ticks its side tasks, and then its last child, whose status it gives. A side task that ends "
     "is entered again on the next tick.",
     "alongside { every(2s) { say(\"All is well\") }  patrol }", alongside_tick, CHILDREN_LIST,
     .is_concurrent = true, .link = last_child_decides},
    {"with(reset: end | success | failure = end)",
     "Ticks its first child if it is armed, and then its second, whose status it gives. The first "
     "cannot be running, and its failure is ignored. It is armed at first (RoR), and again when "
     "the second child gives what `reset` names.",
     "with(reset: success) { set(score, 0)  shoot }", with_tick, CHILDREN_TWO,
     .is_concurrent = true, .flags = {{"spent", LIFE_RESUME}}, .link = with_link},
    {0}};
