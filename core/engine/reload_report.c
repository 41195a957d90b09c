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

static const char *printable(Arena *arena, const char *text, size_t most_bytes) {
    return text_printable(arena, text, strlen(text), most_bytes);
}

static thk_status refuse_one(Arena *arena, const NamedLoss *loss, thk_error *error) {
    const Loss *first = loss->first;
    bool is_tree = strcmp(first->unit, "agent") == 0;
    return error_set(error, THK_IN_USE,
                     "'%s' %s, so %zu %s%s would %s; %s, or name it in 'discard'",
                     printable(arena, first->name, 40), printable(arena, first->cause, 70),
                     loss->count, is_tree ? "agent" : "written value", loss->count == 1 ? "" : "s",
                     is_tree ? "have no tree" : "be lost", printable(arena, first->advice, 60));
}

static thk_status refuse_several(Arena *arena, NamedLosses losses, thk_error *error) {
    /* The rest of an error's message is for the advice, and for the caller's words. */
    enum { MOST_LISTED_BYTES = 90 };
    const char *list = "";
    for (size_t i = 0; i < losses.count; i++) {
        const char *longer = scratch_format(arena, "%s%s'%s'", list, i ? ", " : "",
                                            printable(arena, losses.items[i]->first->name, 40));
        bool is_too_long = i && strlen(longer) > MOST_LISTED_BYTES;
        list =
            is_too_long ? scratch_format(arena, "%s and %zu more", list, losses.count - i) : longer;
        if (is_too_long) break;
    }
    return error_set(error, THK_IN_USE,
                     "it would lose written values of %s; follow the advice in 'values', or name "
                     "them in 'discard'",
                     list);
}

thk_status thk_reload_verdict(const thk_reload *reload, thk_error *error) {
    Arena arena = {0};
    NamedLosses losses = group_losses(reload, &arena, false);
    thk_status status = !losses.count       ? THK_OK
                        : losses.count == 1 ? refuse_one(&arena, losses.items[0], error)
                                            : refuse_several(&arena, losses, error);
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
        wire_put(arena, &entry, "unit", thk_string(losses.items[i]->first->unit));
        wire_put(arena, &entry, "cause", thk_string(losses.items[i]->first->cause));
        wire_put(arena, &entry, "advice", thk_string(losses.items[i]->first->advice));
        PUSH_IN(arena, list, wire_map(entry));
    }
    return wire_array(list);
}

/* The numbers of agents that one list of the report gives for a node. */
typedef struct {
    const Node *node;
    size_t counts[2];
} Disturbance;

typedef enum { LIST_DISTURBED, LIST_DOUBTFUL, LIST_RECHECKED } NodeList;

static Disturbance disturbance_of(const NodeEdit *edit, NodeList list) {
    if (list == LIST_DISTURBED)
        return (Disturbance){edit->from, {edit->interrupted, edit->forgotten}};
    return (Disturbance){edit->from, {list == LIST_DOUBTFUL ? edit->doubted : edit->rechecked}};
}

static int by_site(const void *left, const void *right) {
    const Node *a = ((const Disturbance *)left)->node, *b = ((const Disturbance *)right)->node;
    if (a->site.source != b->site.source) return a->site.source < b->site.source ? -1 : 1;
    if (a->site.offset != b->site.offset) return a->site.offset < b->site.offset ? -1 : 1;
    return strcmp(a->title, b->title);
}

/* The uses of one subtree count together. */
static thk_value describe_nodes(const BrainEdit *edit, Arena *arena, NodeList kind) {
    VECTOR(Disturbance) all = {0};
    for (size_t i = 0; i < edit->from->trees.count; i++) {
        for (uint32_t k = 0; k < tree_node_count(edit->trees[i].from); k++) {
            Disturbance found = disturbance_of(&edit->trees[i].nodes[k], kind);
            if (found.counts[0] || found.counts[1]) PUSH_IN(arena, all, found);
        }
    }
    if (all.count) qsort(all.items, all.count, sizeof *all.items, by_site);
    WireArray list = {0};
    for (size_t i = 0; i < all.count; i++) {
        Disturbance sum = all.items[i];
        for (; i + 1 < all.count && by_site(&sum, &all.items[i + 1]) == 0; i++) {
            sum.counts[0] += all.items[i + 1].counts[0];
            sum.counts[1] += all.items[i + 1].counts[1];
        }
        const char *file = edit->from->file_names[sum.node->site.source];
        WireMap entry = {0};
        wire_put(arena, &entry, "file", file ? thk_string(file) : thk_nil());
        wire_put(arena, &entry, "line", thk_uint(sum.node->site.line));
        wire_put(arena, &entry, "node", thk_string(sum.node->title));
        wire_put(arena, &entry, kind == LIST_DISTURBED ? "interrupted" : "agents",
                 thk_uint(sum.counts[0]));
        if (kind == LIST_DISTURBED) wire_put(arena, &entry, "forgotten", thk_uint(sum.counts[1]));
        PUSH_IN(arena, list, wire_map(entry));
    }
    return wire_array(list);
}

thk_value thk_reload_describe(const thk_reload *reload, thk_workspace *workspace) {
    workspace_clear(workspace);
    Arena *arena = &workspace->results;
    WireMap report = {0};
    wire_put(arena, &report, "interrupted", thk_uint(reload->interrupted_agents));
    wire_put(arena, &report, "disturbed", describe_nodes(reload, arena, LIST_DISTURBED));
    wire_put(arena, &report, "doubtful", describe_nodes(reload, arena, LIST_DOUBTFUL));
    wire_put(arena, &report, "rechecked", describe_nodes(reload, arena, LIST_RECHECKED));
    wire_put(arena, &report, "discarded", describe_losses(reload, arena, true));
    wire_put(arena, &report, "refused", describe_losses(reload, arena, false));
    return wire_map(report);
}
