/* Task trees, which make their decisions in turns. The "stack" is the chain of running parts, from
 * the root down to a task. A part that is popped from the stack returns success. The root has a
 * flag for the lanes in which a turn is beginning. */
#include "compiler/node_builder.h"
#include "eval/assignment.h"
#include "library/nodes/tables.h"
#include "library/nodes/timer.h"

enum { ORDER_FIRST = WORD(0), ORDER_STATEFUL = WORD(1), ORDER_INSISTENT = WORD(2) };
enum { CELL_NEXT_CHILD, CELL_NEXT_TURN }; /* a looper has the first, and a root has both */

/* The `data` of a root, a looper and a task. Any expression may be NULL. */
typedef struct {
    const Node *root;
    const Expr *enter, *exit;
    const Expr *turn; /* of a looper: how long it idles */
    int64_t order;
    bool leaves_on_end;      /* as well as when `exit` is true */
    bool is_entered_by_task; /* of a nested root: the task around it has tested its `enter` */
    bool body_sets_turn;     /* its body writes a var that `turn` reads */
    const Expr *forgets;     /* an entity var that is cleared when it is popped */
} TaskPart;

static const NodeType *const task_node = &task_nodes[2];

static const TaskPart *part_of(const Node *node) { return node->data; }

static Lanes holds_or(Tick *tick, const Expr *condition, Lanes lanes, bool standard) {
    lanes &= ~tick->errors.lanes;
    return condition ? expr_test(tick, condition, lanes).yes : standard ? lanes : 0;
}

/* A turn whose length has no value lasts until the next tick. Its end is stored as 0 and not as the
 * present time, so that the next such turn changes nothing and the agent can sleep. */
static void begin_turn(Tick *tick, const TaskPart *part, Lanes lanes) {
    Cell *next_turn = node_cells(tick, part->root, CELL_NEXT_TURN);
    lanes &= ~tick->errors.lanes;
    if (part->turn) lanes &= ~timer_start(tick, part->turn, next_turn, lanes);
    FOR_EACH_LANE (lane, lanes) next_turn[lane].i = 0;
}

/* A running body is ticked before the task decides whether to leave, so that a result that has just
 * arrived does not cost an extra turn. The body is not ticked if `exit` is true already. */
static Outcome task_tick(Tick *tick, const Node *node, Lanes lanes) {
    const TaskPart *part = part_of(node);
    Lanes fresh = entering(tick, node, lanes),
          deciding = lanes & ~fresh & *node_flag(tick, part->root, 0);
    Lanes leaving = holds_or(tick, part->exit, deciding, false);
    Lanes busy = lanes & ~leaving & running(tick, node->first);
    Lanes ended = busy & ~node_tick(tick, node->first, busy).running;
    if (part->body_sets_turn && ended) {
        begin_turn(tick, part, ended);
        deciding &= ~ended | timer_due(tick, node_cells(tick, part->root, CELL_NEXT_TURN), ended);
    }
    Lanes resting = deciding & ~leaving & ~running(tick, node->first);
    leaving |= part->leaves_on_end ? resting : holds_or(tick, part->exit, resting & ended, false);
    node_tick(tick, node->first, fresh | (resting & ~leaving));
    begin_turn(tick, part, fresh | (deciding & ~leaving));
    if (part->forgets) {
        Cell nobody[LANE_COUNT] = {0};
        target_write(tick, part->forgets, (Values){nobody, leaving & ~tick->errors.lanes});
    }
    return (Outcome){leaving, lanes & ~leaving};
}

/* Pushes the first child that can be entered. Returns the lanes that have no such child. A stateful
 * looper starts at its next child and wraps around: with the children a, b and c, after b it tries
 * c, a and b. */
static Lanes push_child(Tick *tick, const Node *node, Lanes lanes) {
    int64_t order = part_of(node)->order;
    Cell *next = node_cells(tick, node, CELL_NEXT_CHILD);
    for (int pass = 0; pass < (order == ORDER_STATEFUL ? 2 : 1); pass++) {
        int64_t nth = 0;
        for (const Node *child = node->first; child && lanes; child = child->next, nth++) {
            Lanes asked = order == ORDER_FIRST ? lanes : 0;
            FOR_EACH_LANE (lane, lanes & ~asked)
                asked |= (Lanes)(order == ORDER_INSISTENT ? next[lane].i == nth
                                                          : (nth < next[lane].i) == pass)
                         << lane;
            Lanes taken = holds_or(tick, part_of(child)->enter, asked, true);
            FOR_EACH_LANE (lane, taken) next[lane].i = child->next ? nth + 1 : 0;
            node_tick(tick, child, taken);
            lanes &= ~taken;
        }
    }
    return lanes;
}

static Outcome looper_tick(Tick *tick, const Node *node, Lanes lanes) {
    const TaskPart *part = part_of(node);
    Lanes fresh = entering(tick, node, lanes), on_top = lanes;
    FOR_EACH_LANE (lane, fresh) node_cells(tick, node, CELL_NEXT_CHILD)[lane].i = 0;
    FOR_EACH_CHILD (child, node)
        on_top &= ~node_tick(tick, child, lanes & running(tick, child)).running;
    on_top &= fresh | *node_flag(tick, part->root, 0);
    /* Only the root tests its `exit` in the turn in which it is entered. */
    Lanes asked = node == part->root && part->exit ? on_top : on_top & ~fresh;
    Lanes leaving = part->exit ? holds_or(tick, part->exit, asked, false)
                               : asked & ~holds_or(tick, part->enter, asked, true);
    begin_turn(tick, part, push_child(tick, node, on_top & ~leaving));
    return (Outcome){leaving, lanes & ~leaving};
}

static Outcome root_tick(Tick *tick, const Node *node, Lanes lanes) {
    Lanes fresh = entering(tick, node, lanes);
    if (!part_of(node)->is_entered_by_task) {
        Lanes refused = fresh & ~holds_or(tick, part_of(node)->enter, fresh, true);
        fresh &= ~refused;
        lanes &= ~refused;
    }
    *node_flag(tick, node, 0) =
        fresh | timer_due(tick, node_cells(tick, node, CELL_NEXT_TURN), lanes & ~fresh);
    Outcome outcome = looper_tick(tick, node, lanes);
    *node_flag(tick, node, 0) = 0;
    return outcome;
}

static const Node *running_part(const Tick *tick, const Node *node, unsigned lane) {
    for (const Node *child = node->first; child && node->type != task_node; child = child->next) {
        if (has_lane(running(tick, child), lane)) return child;
    }
    return NULL;
}

static void root_inspect(Tick *tick, const Node *node, unsigned lane, WireMap *entry) {
    WireArray stack = {0};
    PUSH_IN(tick->results, stack, wire_map(node_describe(tick->results, node)));
    for (const Node *part = node; (part = running_part(tick, part, lane));)
        PUSH_IN(tick->results, stack, wire_map(node_describe(tick->results, part)));
    Time wait = node_cells(tick, node, CELL_NEXT_TURN)[lane].i - tick->now;
    wire_put(tick->results, entry, "stack", wire_array(stack));
    wire_put(tick->results, entry, "next_turn", thk_float(time_to_seconds(wait > 0 ? wait : 0)));
}

/* ---- Reloading ---- */

static Time change_of_turn(const NodeEdit *edit) {
    return timer_change(edit, part_of(edit->from)->turn, part_of(edit->to)->turn);
}

static bool part_prepare_reload(NodeEdit *edit) {
    bool has_other_children =
        !edit->has_same_children || edit->from->child_count != edit->to->child_count;
    edit->needs_apply = change_of_turn(edit) || (edit->to->type != task_node && has_other_children);
    return true;
}

/* The next child becomes the one after the last that was taken, or after the nearest earlier one
 * that is left. */
static void follow_next_child(Tick *tick, const NodeEdit *edit) {
    Cell *next = node_cells(tick, edit->to, CELL_NEXT_CHILD);
    FOR_EACH_LANE (lane, running(tick, edit->to)) {
        uint64_t taken = next[lane].bits <= edit->from->child_count ? next[lane].bits : 0;
        /* The index has wrapped around if the last child is running. */
        if (!taken && has_lane(children_running(tick, edit->to), lane))
            taken = edit->from->child_count;
        while (taken && edit->children[taken - 1] == NO_MATCH) taken--;
        next[lane].i = taken ? (edit->children[taken - 1] + 1) % edit->to->child_count : 0;
    }
}

/* The part on top of the stack has begun the turn that is under way. */
static void part_apply_reload(Tick *tick, const NodeEdit *edit) {
    const Node *node = edit->to;
    Lanes on_top =
        running(tick, node) & ~(node->type == task_node ? 0 : children_running(tick, node));
    timer_shift(tick, node_cells(tick, part_of(node)->root, CELL_NEXT_TURN), on_top,
                change_of_turn(edit));
    if (node->type != task_node) follow_next_child(tick, edit);
}

/* ---- Compiling ---- */

static const Expr *named_argument(const NodeBuilder *builder, const char *name) {
    for (size_t i = 0; builder->signature && i < builder->signature->count; i++) {
        if (strcmp(builder->signature->parameters[i].name, name) == 0)
            return builder->node->arguments[i];
    }
    return NULL;
}

static bool part_prepare(NodeBuilder *builder) {
    Node *node = builder->node;
    const TaskPart *outer = node->type->whole && builder->parent ? part_of(builder->parent) : NULL;
    const Expr *order = named_argument(builder, "order");
    TaskPart *part = NEW(builder->compiler->arena, TaskPart);
    *part = (TaskPart){.root = outer ? outer->root : node,
                       .enter = named_argument(builder, "enter"),
                       .exit = named_argument(builder, "exit"),
                       .turn = named_argument(builder, node->type == task_node ? "turn" : "idle"),
                       .order = order ? order->constant->i : ORDER_INSISTENT};
    part->leaves_on_end = !part->exit;
    if (outer && !part->turn && node->type != task_node) part->turn = outer->turn;
    node->data = part;
    if (part->turn && part->turn->kind == EXPR_CONSTANT && part->turn->constant->f < 0)
        return builder_error(builder, part->turn->site, "a turn cannot be negative");
    return true;
}

static void note_reads(const Expr *expr, IdMap *reads, Heap *heap) {
    if (expr->kind == EXPR_VARIABLE && expr->variable->role == ROLE_VAR)
        idmap_put(reads, heap, (uintptr_t)expr->variable, 1);
    for (size_t i = 0; i < expr->operand_count; i++) note_reads(expr->operands[i], reads, heap);
}

static bool writes_any(const Node *node, const IdMap *variables) {
    for (size_t i = 0; i < node->writes.count; i++) {
        if (idmap_get(variables, (uintptr_t)node->writes.items[i])) return true;
    }
    FOR_EACH_CHILD (child, node) {
        if (writes_any(child, variables)) return true;
    }
    return false;
}

static bool task_link(NodeBuilder *builder) {
    TaskPart *part = (TaskPart *)builder->node->data;
    Heap heap = {0};
    IdMap reads = {0};
    if (part->turn) note_reads(part->turn, &reads, &heap);
    part->body_sets_turn = reads.count && writes_any(builder->node->first, &reads);
    idmap_free(&reads, &heap);
    return true;
}

/* Makes a plain task with this body. The task takes over the `enter` of a nested task tree. */
static Node *task_around(NodeBuilder *builder, Node *body) {
    Siblings children = {0};
    siblings_append(&children, body);
    Node *task = node_new(builder->compiler, task_node, "task", body->site);
    node_adopt(task, children);
    part_prepare(&(NodeBuilder){builder->compiler, task, .parent = builder->node});
    if (body->type->tick == root_tick) {
        ((TaskPart *)task->data)->enter = part_of(body)->enter;
        ((TaskPart *)body->data)->is_entered_by_task = true;
    }
    return task;
}

/* A child that is not a task or a looper becomes the body of a plain task. */
static bool looper_link(NodeBuilder *builder) {
    Siblings parts = {0};
    for (Node *child = (Node *)builder->node->first, *next = NULL; child; child = next) {
        next = (Node *)child->next;
        siblings_append(&parts, child->type->whole ? child : task_around(builder, child));
    }
    node_adopt(builder->node, parts);
    if (part_of(builder->node)->enter) builder->node->gives |= MAY_FAIL;
    return true;
}

static void looper_lint(Report *report, const Node *node) {
    for (const Node *child = node->first; child->next && part_of(node)->order == ORDER_FIRST;
         child = child->next) {
        if (part_of(child)->enter) continue;
        report_warning(report, child->next->site,
                       "this is never reached, since the '%s' on line %u has no 'enter', and the "
                       "order is 'first'",
                       child->title, child->site.line);
        return;
    }
}

/* Makes the task leave when `target` `comparison` `none` is true, as well as by its own `exit`. */
static bool leave_when(NodeBuilder *builder, const Node *task, const char *comparison) {
    Compiler *compiler = builder->compiler;
    const Expr *target = builder->node->arguments[0];
    const Expr *nobody = expr_constant(compiler, &entity_type, &(Cell){0}, target->site);
    const Expr *test = check_operation(compiler, comparison, target, nobody, target->site);
    TaskPart *part = (TaskPart *)task->data;
    if (test && part->exit) test = expr_logic(compiler, EXPR_OR, test, part->exit);
    part->exit = test;
    part->leaves_on_end = false;
    return test != NULL;
}

static bool combat_link(NodeBuilder *builder) {
    const Node *node = builder->node;
    if (node->child_count != 3)
        return builder_error(
            builder, node->site,
            "'combat_tree' needs exactly three tasks (select, fight and cleanup), and this has %u",
            node->child_count);
    looper_link(builder);
    ((TaskPart *)node->first->next->next->data)->forgets = node->arguments[0];
    return builder_require_var(builder, 0) && leave_when(builder, node->first, "!=") &&
           leave_when(builder, node->first->next, "==");
}

#define ORDER "order: first | stateful | insistent = first"
#define LOOPER_PARTS CHILDREN_PARTS, .parts = "task looper task_tree combat_tree"
#define PART .prepare = part_prepare, .reload = {part_prepare_reload, .apply = part_apply_reload}
#define ROOT                                                                                       \
    .waits = true, .never = MAY_FAIL, .flags = {{"deciding", LIFE_RUNNING}},                       \
    .cells = {{NULL, LIFE_RUNNING, &int_type}, {NULL, LIFE_RUNNING, &time_type}}, PART,            \
    .inspect = root_inspect

const NodeType task_nodes[] = {
    {"task_tree(exit?: bool, " ORDER ", idle: float = 0.2, enter?: bool)",
     "Keeps a stack of loopers down to a task, and decides only when a turn begins: it pops the "
     "top while that one's `exit` holds, and then pushes children whose `enter` holds. With none "
     "to push, the turn lasts `idle`. Success once its own `exit` holds. With `enter` it is "
     "entered and left as a `looper` is; outside another task tree it fails if it cannot be "
     "entered.",
     "task_tree(exit: night) {\n"
     "  task(enter: hp < 25, exit: hp > 60) { flee }\n"
     "  task(turn: 1s) { patrol }\n"
     "}",
     root_tick, LOOPER_PARTS, ROOT, .link = looper_link, .lint = looper_lint},
    {"looper(enter?: bool, exit?: bool, " ORDER ", idle?: float)",
     "A group of tasks. Without `exit` it is left once `enter` is false. It takes the `first` "
     "child that can be entered; or if `stateful`, the first after the one it last took; or if "
     "`insistent`, waits for exactly the next one, in a cycle.",
     "task_tree { looper(enter: night, order: insistent) { task { aim }  task { shoot } } }",
     looper_tick, LOOPER_PARTS, .waits = true, .whole = "'task_tree' or 'looper'",
     .cells = {{NULL, LIFE_RUNNING, &int_type}}, PART, .link = looper_link, .lint = looper_lint},
    {"task(enter?: bool, exit?: bool, turn?: float)",
     "Enters its body on each of its turns, unless that is still running. Without `exit` it is "
     "left once its body has ended. `turn` is the turn's length, by default until the next tick. "
     "If the body writes a var that `turn` reads, the turn begins anew when the body ends.",
     "task_tree { task(turn: random(400ms, 900ms)) { shoot } }", task_tick, CHILDREN_BODY,
     .waits = true, .whole = "'task_tree', 'looper' or 'combat_tree'", PART, .link = task_link},
    {"combat_tree(var target: entity, exit?: bool, idle: float = 0.2, enter?: bool)",
     "An insistent task tree over exactly three tasks, or plain nodes. The first is left once the "
     "target is set, the second once it is gone, and the third when it ends, which clears the "
     "target. The first two may have an `exit` of their own as well.",
     "combat_tree(target) {\n"
     "  task(turn: 500ms) { set(target, first(raider)) }\n"
     "  task(exit: target.hp <= 0) { attack(target) }\n"
     "  task { say(\"Got one\") }\n"
     "}",
     root_tick, CHILDREN_LIST, .parts = "task", ROOT, .link = combat_link},
    {0}};
