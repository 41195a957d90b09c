/* Decorators that count how their child has ended. */
#include "library/nodes/ticks/counters.h"
#include "compiler/node_builder.h"
#include "eval/pending_ends.h"
#include "library/nodes/tables.h"
#include "reload/tree_edit.h"

/* ---- once ---- */

/* Whether `parent` can normally be ticked without ticking `child`. */
static bool may_skip_child(const Node *parent, const Node *child) {
    return parent->type->delays_child ||
           (node_resumes(parent) && parent->runner_count > ((child->gives & MAY_RUN) != 0));
}

static void once_lint(Report *report, const Node *node) {
    const Node *child = node;
    while (child->parent && (child->parent->type->opens_scope || child->parent->type->maps_status))
        child = child->parent;
    if (node->flags.items[ONCE_DONE].lifetime == LIFE_RESUME && child->parent &&
        may_skip_child(child->parent, child))
        report_warning(report, node->site,
                       "the '%s' around this 'once' doesn't visit it on every tick, so it will "
                       "keep being reset; write once(keep: true), or use a reactive parent",
                       child->parent->title);
}

static void once_take_pending_end(Tick *tick, const Node *node, Lanes lanes) {
    Ending child = node_pending_end(tick, node->first, lanes, WITHOUT_PINS);
    *node_flag(tick, node, ONCE_DONE) |= child.success | child.failure;
    *node_flag(tick, node, ONCE_SUCCEEDED) |= child.success;
}

/* ---- repeat and retry ---- */

static bool rounds_link(NodeBuilder *builder) {
    Node *node = builder->node;
    if (node->arguments[0])
        builder_add_cell(builder, (Slot){"left", LIFE_RUNNING, &int_type, .may_overlay = true});
    else
        node->gives = MAY_RUN | (node->first->gives &
                                 (node->type->tick == repeat_tick ? MAY_FAIL : MAY_SUCCEED));
    return builder_refuse_negative(builder, 0);
}

static Ending rounds_pending_end(const Tick *tick, const Node *node, Ending child) {
    Lanes *ending_round = node->type->tick == repeat_tick ? &child.success : &child.failure;
    FOR_EACH_LANE (lane, *ending_round) {
        if (!node->arguments[0] || node_cells(tick, node, 0)[lane].i > 1)
            *ending_round &= ~lane_bit(lane);
    }
    return child;
}

/* The round that is running counts as the first. */
static void rounds_adopt(Tick *tick, const Node *node, Lanes lanes, const NodeEdit *source) {
    (void)source;
    Cell room[LANE_COUNT];
    if (!node->arguments[0]) return;
    Values counts = expr_eval(tick, node->arguments[0], lanes, room);
    FOR_EACH_LANE (lane, lanes)
        node_cells(tick, node, 0)[lane].i =
            has_lane(counts.valid, lane) && counts.cells[lane].i > 1 ? counts.cells[lane].i : 1;
}

/* How many more rounds the new node has. It is 0 unless both counts are constants. */
static int64_t added_rounds(const NodeEdit *edit) {
    const Expr *from = edit->from->arguments[0], *to = edit->to->arguments[0];
    if (edit->brain->has_first_rules || !from || !to || from->kind != EXPR_CONSTANT ||
        to->kind != EXPR_CONSTANT)
        return 0;
    return to->constant->i - from->constant->i;
}

static bool rounds_prepare_reload(NodeEdit *edit) {
    edit->needs_apply = added_rounds(edit) != 0;
    return true;
}

/* The rounds that are over count towards the new count. If they reach it, the node ends after the
 * round that is running, or at once if there is none. */
static void rounds_apply_reload(Tick *tick, const NodeEdit *edit) {
    const Node *node = edit->to;
    Cell *left = node_cells(tick, node, 0);
    Lanes over = 0;
    FOR_EACH_LANE (lane, running(tick, node)) {
        if (__builtin_add_overflow(left[lane].i, added_rounds(edit), &left[lane].i))
            left[lane].i = 1;
        over |= (Lanes)(left[lane].i <= 0) << lane;
    }
    NoteKind status = node->type->tick == repeat_tick ? NOTE_SUCCESS : NOTE_FAILURE;
    notes_take(tick->cursor.block, node->id, status, running(tick, node));
    notes_add(tick->shared.heap, tick->cursor.block,
              (ReloadNote){node->id, status, over & ~running(tick, node->first)});
}

#define ROUNDS_RELOAD                                                                              \
    { rounds_prepare_reload, .apply = rounds_apply_reload, .adopt = rounds_adopt }

/* ---- limit ---- */

static bool limit_prepare(NodeBuilder *builder) { return builder_refuse_negative(builder, 0); }

static void limit_take_pending_end(Tick *tick, const Node *node, Lanes lanes) {
    Ending child = node_pending_end(tick, node->first, lanes, WITHOUT_PINS);
    FOR_EACH_LANE (lane, child.success | child.failure) node_cells(tick, node, 0)[lane].i++;
}

const NodeType counter_nodes[] = {
    {"once", "Runs its child to its success or failure, and then repeats that result (RoR).",
     "reactive_sequence { once { say(\"Halt!\") }  shoot }", once_tick, CHILDREN_BODY,
     .passes_success = true, .is_tidy = true,
     .flags = {{"done", LIFE_RESUME}, {"succeeded", LIFE_RESUME}}, .link = builder_give_as_child,
     .lint = once_lint, .take_pending_end = once_take_pending_end, .wide = &once_tick_wide},
    {"repeat(count?: int)",
     "Runs its child until it fails, or has succeeded `count` times. Between rounds it is running, "
     "and the next round begins on the next tick.",
     "repeat(3) { shoot }", repeat_tick, CHILDREN_BODY, .is_tidy = true, .waits = true,
     .link = rounds_link, .pending_end = rounds_pending_end, .reload = ROUNDS_RELOAD,
     .wide = &repeat_tick_wide, .simulated_as = SIMULATED_REPEAT},
    {"retry(count?: int)",
     "Runs its child until it succeeds, or has failed `count` times. Its rounds go as `repeat`'s "
     "do.",
     "retry(3) { aim }", retry_tick, CHILDREN_BODY, .passes_success = true, .is_tidy = true,
     .waits = true, .link = rounds_link, .pending_end = rounds_pending_end, .reload = ROUNDS_RELOAD,
     .wide = &retry_tick_wide, .simulated_as = SIMULATED_BODY},
    {"limit(count: int)", "Failure once its child has succeeded or failed `count` times (kept).",
     "limit(2) { say(\"Last warning\") }", limit_tick, CHILDREN_BODY, .passes_success = true,
     .is_tidy = true, .cells = {{"used", LIFE_KEPT, &int_type}}, .prepare = limit_prepare,
     .take_pending_end = limit_take_pending_end, .wide = &limit_tick_wide},
    {0}};
