/* Describes what a reload does to the worlds that have been checked. */
#include "base/error.h"
#include "engine/workspace.h"
#include "program/tree_shape.h"
#include "reload/tree_edit.h"
#include "value/convert.h"

/* The losses of one name, such as those of a private var in several uses of its tree. */
typedef struct {
    const Loss *first;
    size_t count;
} NamedLoss;

typedef VECTOR(NamedLoss *) NamedLosses;

static NamedLosses group_losses(const BrainEdit *edit, Arena *arena, bool are_permitted) {
    NamedLosses losses = {0};
    Names known = {0};
    for (size_t i = 0; i < edit->losses.count; i++) {
        const Loss *loss = edit->losses.items[i];
        if (!loss->count || loss->is_permitted != are_permitted) continue;
        NamedLoss *named = names_find(&known, loss->name);
        if (!named) {
            named = NEW(arena, NamedLoss);
            named->first = loss;
            names_add(&known, arena, loss->name, named);
            PUSH_IN(arena, losses, named);
        }
        named->count += loss->count;
    }
    return losses;
}

thk_status thk_reload_verdict(const thk_reload *reload, thk_error *error) {
    /* The rest of an error's message is for the advice, and for the caller's words. */
    enum { MOST_LISTED_BYTES = 120 };
    Arena arena = {0};
    NamedLosses losses = group_losses(reload, &arena, false);
    const char *list = "";
    for (size_t i = 0; i < losses.count; i++) {
        const NamedLoss *loss = losses.items[i];
        const char *name = text_printable(&arena, loss->first->name, strlen(loss->first->name), 40);
        const char *longer =
            losses.count == 1
                ? scratch_format(&arena, "'%s' %s, so %zu written value%s would be lost", name,
                                 loss->first->cause, loss->count, loss->count == 1 ? "" : "s")
                : scratch_format(&arena, "%s%s'%s'", list,
                                 i ? ", " : "it would lose written values of ", name);
        bool is_too_long = i && strlen(longer) > MOST_LISTED_BYTES;
        list = is_too_long ? scratch_format(&arena, "%s and %zu more", list, losses.count - i)
                           : longer;
        if (is_too_long) break;
    }
    thk_status status = losses.count ? error_set(error, THK_IN_USE,
                                                 "%s; rename with 'was', or name %s in 'discard'",
                                                 list, losses.count == 1 ? "it" : "them")
                                     : THK_OK;
    scratch_free(&arena);
    return status;
}

static thk_value describe_losses(const BrainEdit *edit, Arena *arena, bool are_permitted) {
    NamedLosses losses = group_losses(edit, arena, are_permitted);
    WireArray list = {0};
    for (size_t i = 0; i < losses.count; i++) {
        WireMap entry = {0};
        wire_put(arena, &entry, "name", thk_string(losses.items[i]->first->name));
        wire_put(arena, &entry, "count", thk_uint(losses.items[i]->count));
        wire_put(arena, &entry, "cause", thk_string(losses.items[i]->first->cause));
        PUSH_IN(arena, list, wire_map(entry));
    }
    return wire_array(list);
}

typedef struct {
    const Node *node;
    size_t interrupted, forgotten;
} Disturbance;

static int by_site(const void *left, const void *right) {
    const Node *a = ((const Disturbance *)left)->node, *b = ((const Disturbance *)right)->node;
    if (a->site.source != b->site.source) return a->site.source < b->site.source ? -1 : 1;
    if (a->site.offset != b->site.offset) return a->site.offset < b->site.offset ? -1 : 1;
    return strcmp(a->title, b->title);
}

/* The uses of one subtree count together. */
static thk_value describe_nodes(const BrainEdit *edit, Arena *arena) {
    VECTOR(Disturbance) all = {0};
    for (size_t i = 0; i < edit->from->trees.count; i++) {
        for (uint32_t k = 0; k < tree_node_count(edit->trees[i].from); k++) {
            const NodeEdit *node = &edit->trees[i].nodes[k];
            if (node->interrupted || node->forgotten)
                PUSH_IN(arena, all, (Disturbance){node->from, node->interrupted, node->forgotten});
        }
    }
    if (all.count) qsort(all.items, all.count, sizeof *all.items, by_site);
    WireArray list = {0};
    for (size_t i = 0; i < all.count; i++) {
        Disturbance sum = all.items[i];
        for (; i + 1 < all.count && by_site(&sum, &all.items[i + 1]) == 0; i++) {
            sum.interrupted += all.items[i + 1].interrupted;
            sum.forgotten += all.items[i + 1].forgotten;
        }
        const char *file = edit->from->file_names[sum.node->site.source];
        WireMap entry = {0};
        wire_put(arena, &entry, "file", file ? thk_string(file) : thk_nil());
        wire_put(arena, &entry, "line", thk_uint(sum.node->site.line));
        wire_put(arena, &entry, "node", thk_string(sum.node->title));
        wire_put(arena, &entry, "interrupted", thk_uint(sum.interrupted));
        wire_put(arena, &entry, "forgotten", thk_uint(sum.forgotten));
        PUSH_IN(arena, list, wire_map(entry));
    }
    return wire_array(list);
}

thk_value thk_reload_describe(const thk_reload *reload, thk_workspace *workspace) {
    workspace_clear(workspace);
    Arena *arena = &workspace->results;
    WireMap report = {0};
    wire_put(arena, &report, "interrupted", thk_uint(reload->interrupted_agents));
    wire_put(arena, &report, "disturbed", describe_nodes(reload, arena));
    wire_put(arena, &report, "discarded", describe_losses(reload, arena, true));
    wire_put(arena, &report, "refused", describe_losses(reload, arena, false));
    return wire_map(report);
}
