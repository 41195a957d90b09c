/* `reset`, and how it finds the nodes that it names. */
#include "base/idmap.h"
#include "library/nodes/tables.h"

/* The nodes that have one label, sorted by id. A reset's `data` is a slice of such a list. */
typedef VECTOR(const Node *) Targets;

static Outcome reset_tick(Tick *tick, const Node *node, Lanes lanes) {
    const Targets *targets = node->data;
    for (size_t i = 0; i < targets->count; i++)
        tick->cursor.words[targets->items[i]->reset_word] |= lanes;
    return (Outcome){.success = tick_spend_each(tick, lanes, targets->count, &node->site)};
}

static const char *wanted_label(Compiler *compiler, const Node *reset) {
    const Object *text = constant_argument(reset, 0).object;
    return scratch_text(compiler->scratch, string_bytes(text), object_count(text));
}

static size_t count_before(const Targets *targets, uint32_t id) {
    size_t low = 0, high = targets->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (targets->items[middle]->id < id) low = middle + 1;
        else high = middle;
    }
    return low;
}

/* Returns the targets in the innermost enclosing use of a tree that has any. So a reset in one use
 * of a subtree does not affect another use. */
static Targets nearest_targets(const Targets *all, const Node *reset) {
    for (const Node *scope = reset; all && scope; scope = scope->parent) {
        if (!scope->type->opens_scope && scope->parent) continue;
        size_t from = count_before(all, scope->id), to = count_before(all, scope->last_id + 1);
        if (from < to) return (Targets){all->items + from, to - from, 0};
    }
    return (Targets){0};
}

static void resets_resolve(Compiler *compiler, const Node *root) {
    const Node **nodes = compiler->brain->nodes.items;
    Names labels = {0};
    for (uint32_t id = root->id; id <= root->last_id; id++) {
        if (!nodes[id]->label) continue;
        Targets *targets = names_find(&labels, nodes[id]->label);
        if (!targets) {
            targets = NEW(compiler->scratch, Targets);
            names_add(&labels, compiler->scratch, nodes[id]->label, targets);
        }
        PUSH_IN(compiler->arena, *targets, nodes[id]);
    }
    for (uint32_t id = root->id; id <= root->last_id; id++) {
        if (nodes[id]->type->tick != reset_tick) continue;
        Targets *targets = NEW(compiler->arena, Targets);
        *targets =
            nearest_targets(names_find(&labels, wanted_label(compiler, nodes[id])), nodes[id]);
        ((Node *)nodes[id])->data = targets;
        PUSH_IN(compiler->scratch, compiler->deferred_nodes, nodes[id]);
    }
}

static uint64_t site_of_label(const Node *reset) {
    Site site = reset->arguments[0]->site;
    return (uint64_t)site.source << 32 | site.offset;
}

static void resets_report_unresolved(Compiler *compiler) {
    Heap heap = {0};
    IdMap resolved = {0};
    for (size_t i = 0; i < compiler->deferred_nodes.count; i++) {
        const Node *reset = compiler->deferred_nodes.items[i];
        if (((const Targets *)reset->data)->count)
            idmap_put(&resolved, &heap, site_of_label(reset), 1);
    }
    for (size_t i = 0; i < compiler->deferred_nodes.count && !compiler->report->stopped; i++) {
        const Node *reset = compiler->deferred_nodes.items[i];
        if (idmap_get(&resolved, site_of_label(reset))) continue;
        const char *label = wanted_label(compiler, reset);
        Guess guess = {.wanted = label};
        for (size_t id = 1; id < compiler->brain->nodes.count; id++) {
            const char *other = compiler->brain->nodes.items[id]->label;
            if (other && strcmp(other, label) != 0) guess_offer(&guess, other);
        }
        compiler_error(compiler, reset->arguments[0]->site,
                       "no node in this tree has name: \"%s\"%s",
                       text_printable(compiler->scratch, label, strlen(label), MAX_NAME_BYTES),
                       guess_suffix(&guess, compiler->scratch));
    }
    idmap_free(&resolved, &heap);
}

const NodeType reset_nodes[] = {
    {"reset(const label: string)",
     "Makes the nodes with this `name:`, and all under them, start afresh at their next visit, "
     "without any memory. Success. It looks in its own use of its tree first, and then further "
     "out.",
     "selector { limit(2, name: \"shots\") { shoot }  sequence { aim  reset(\"shots\") } }",
     reset_tick, .never = MAY_FAIL, .after_layout = resets_resolve,
     .after_trees = resets_report_unresolved},
    {0}};
