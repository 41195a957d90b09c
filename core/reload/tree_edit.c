/* Matches the trees of two brains, and decides which running nodes can go on, and where. */
#include "reload/tree_edit.h"

#include "program/tree_shape.h"

typedef struct {
    BrainEdit *brain;
    TreeEdit *tree;
    DiffTree from, to;
    const uint32_t *matches;
} TreeMatch;

static const Node *node_at(const thk_brain *brain, const Tree *tree, uint32_t index) {
    return brain->nodes.items[tree->root->id + index];
}

/* The title that an old node has in the new brain. */
static const char *new_title(const BrainEdit *edit, const Node *node) {
    if (!construct_is_declared(node->type->construct)) return node->title;
    const Symbol *symbol = edit_symbol(edit, names_find(&edit->from->declared.nodes, node->title));
    return symbol ? symbol->signature.name : "";
}

static DiffTree describe_tree(BrainEdit *edit, const Tree *tree, bool is_old) {
    DiffTree nodes = {0};
    RESERVE_IN(&edit->arena, nodes, tree_node_count(tree));
    for (uint32_t i = 0; i < tree_node_count(tree); i++) {
        const Node *node = node_at(is_old ? edit->from : edit->to, tree, i);
        PUSH_IN(&edit->arena, nodes, diff_node(node, is_old ? new_title(edit, node) : node->title));
    }
    diff_tree_finish(&nodes);
    return nodes;
}

/* Release 0.1.0 matched all nodes by their ids, or none. */
static uint32_t *match_by_first_rules(const TreeMatch *match) {
    const TreeEdit *tree = match->tree;
    bool is_same = match->to.count && tree_shape(match->brain->from, tree->from) ==
                                          tree_shape(match->brain->to, tree->to);
    uint32_t *matches = TAKE_ARRAY(&match->brain->arena, uint32_t, match->from.count);
    for (uint32_t i = 0; i < match->from.count; i++) matches[i] = is_same ? i : NO_MATCH;
    return matches;
}

/* ---- Branches ---- */

static uint32_t old_index(const TreeMatch *match, const Node *old) {
    return old->id - match->tree->from->root->id;
}

/* The child of the new node `parent` to which the old node leads, or NULL. */
static const Node *follow(const TreeMatch *match, const Node *old, const Node *parent) {
    const Tree *to = match->tree->to;
    uint32_t found = diff_follow_branch(match->from, match->to, match->matches,
                                        old_index(match, old), parent->id - to->root->id);
    return found == NO_MATCH ? NULL : node_at(match->brain->to, to, found);
}

static void match_children(const TreeMatch *match, NodeEdit *edit) {
    uint32_t *children = TAKE_ARRAY(&match->brain->arena, uint32_t, edit->from->child_count),
             nth = 0;
    edit->has_same_children = true;
    FOR_EACH_CHILD (child, edit->from) {
        const Node *branch = follow(match, child, edit->to);
        uint32_t index = branch ? branch->id - match->tree->to->root->id : 0;
        if (branch) match->tree->is_new_branch[index] = false;
        children[nth] = branch ? match->to.items[index].position : NO_MATCH;
        edit->has_same_children &= children[nth] == nth;
        nth++;
    }
    edit->children = children;
}

Lanes lanes_with_chosen_child(const Block *block, const Node *node, const Variable *cell) {
    Lanes lanes = block->words[node->word];
    for (size_t i = 0; i < node->flags.count; i++) {
        if (node->flags.items[i].lifetime != LIFE_RUNNING)
            lanes |= block->words[node->word + 1 + i];
    }
    FOR_EACH_LANE (lane, block->occupied)
        lanes |= (Lanes)(block_value(block, cell, lane)->i != 0) << lane;
    return lanes;
}

/* ---- Going on ---- */

static bool has_running_cells(const Node *node) {
    for (size_t i = 0; i < node->cells.count; i++) {
        if (node->cells.items[i]->lifetime == LIFE_RUNNING) return true;
    }
    return false;
}

/* Whether a new node can take over a child that is running already. */
static bool can_adopt(const Node *node) {
    const NodeType *type = node->type;
    return !type->is_opaque && !type->ticks_children_late && !type->whole &&
           type->children != CHILDREN_PARTS && (type->reload.adopt || !has_running_cells(node));
}

const NodeEdit *tree_edit_anchor(const TreeEdit *tree, const Node *old) {
    const Node *above = old->parent;
    while (above && !tree_edit_node(tree, above)->to) above = above->parent;
    return above ? tree_edit_node(tree, above) : NULL;
}

/* Whether the node runs exactly when its only child does. */
static bool is_plain_wrapper(const NodeEdit *edit) {
    return edit->from->child_count == 1 && edit->to->child_count == 1 && !edit->to->type->waits &&
           !edit->to->type->is_opaque;
}

/* Whether `edit` can go on with the matched node `other`, which is above it in one of the trees.
 * Two wrappers may have changed places, as in `limit { cooldown { a } }`. Both then go on if `a`
 * does. */
static bool stays_nested(NodeEdit *edit, const NodeEdit *other) {
    bool was_above = node_contains(other->from, edit->from);
    if (was_above && !other->goes_on) return false;
    if (was_above && node_contains(other->to, edit->to)) return true;
    edit->needs_running_child = true;
    return is_plain_wrapper(edit) && is_plain_wrapper(other) &&
           (was_above ? node_contains(edit->to, other->to)
                      : node_contains(edit->from, other->from));
}

static bool ancestors_allow_going_on(const TreeEdit *tree, NodeEdit *edit) {
    for (const Node *old = edit->from->parent; old; old = old->parent) {
        const NodeEdit *above = tree_edit_node(tree, old);
        if (above->to ? !stays_nested(edit, above) : old->type->before_interrupt != NULL)
            return false;
    }
    for (const Node *new = edit->to->parent; new; new = new->parent) {
        const NodeEdit *above = tree_edit_source(tree, new);
        if (above ? !stays_nested(edit, above) : !can_adopt(new)) return false;
    }
    return true;
}

static bool has_new_text(const TreeMatch *match, const Node *old) {
    uint32_t index = old_index(match, old);
    return match->from.items[index].text != match->to.items[match->matches[index]].text;
}

static bool is_condition(const Node *node) {
    return !node->first && !(node->gives & MAY_RUN) && !node->writes.count &&
           !node->type->sends_command;
}

static void decide_going_on(const TreeMatch *match, NodeEdit *edit) {
    bool has_memory = edit_node_memory(edit);
    if (!edit->to) return;
    const NodeType *type = edit->to->type;
    bool is_allowed = !type->reload.prepare || type->reload.prepare(edit);
    /* A plugin's node may have stored the index of a child. */
    is_allowed &= !type->is_opaque || edit->has_same_children;
    edit->goes_on = match->brain->has_first_rules ||
                    (has_memory && is_allowed && ancestors_allow_going_on(match->tree, edit));
    edit->needs_running_child |= !type->waits && !has_running_cells(edit->to) &&
                                 !edit->to->flags.count && has_new_text(match, edit->from);
    /* A condition that has been edited is tested again before a new sibling starts. */
    edit->is_tested_again = is_condition(edit->from) && has_new_text(match, edit->from);
}

/* ---- Where a parent goes on ---- */

static ReloadNote start_at(const Node *node) {
    return (ReloadNote){node ? node->id : 0, NOTE_START};
}

/* The note for a child of the ordered node `parent` that has left nothing behind. `done` is the new
 * branch of the last earlier sibling, or NULL. */
static ReloadNote resume_after(const TreeMatch *match, const NodeEdit *parent,
                               const NodeEdit *anchor, const Node *done) {
    if (!done) return parent->to ? start_at(parent->to->first) : parent->resume;
    /* A new `let` holds both the earlier sibling and what comes after it. */
    if (done->type->construct == CONSTRUCT_LET && !tree_edit_source(match->tree, done))
        return start_at(done);
    if (parent->from->type == anchor->to->type) return start_at(done->next);
    /* The parent is gone, as when `when(c) { a b }` becomes `when(c) { a }`. */
    const NodeEdit *source = tree_edit_source(match->tree, done);
    if (!source || source->from->parent != parent->from) return start_at(done);
    return (ReloadNote){done->id, parent->from->type->is_sequential ? NOTE_SUCCESS : NOTE_FAILURE};
}

static void find_resume_notes(const TreeMatch *match, const NodeEdit *parent) {
    const NodeEdit *anchor = parent->to ? parent : tree_edit_anchor(match->tree, parent->from);
    if (!anchor || !anchor->goes_on) return;
    const Node *done = NULL;
    FOR_EACH_CHILD (child, parent->from) {
        NodeEdit *edit = tree_edit_node(match->tree, child);
        const Node *branch = follow(match, child, anchor->to);
        if (branch) edit->resume = start_at(branch);
        else if (node_is_ordered(parent->from))
            edit->resume = resume_after(match, parent, anchor, done);
        else if (!parent->to) edit->resume = parent->resume;
        else if (parent->to->type->delays_child) edit->resume = start_at(parent->to->first);
        if (branch && !edit->is_tested_again) done = branch;
    }
}

/* ---- One tree ---- */

static const Tree *new_version_of(BrainEdit *edit, TreeEdit *tree) {
    const Tree *old = tree->from, *without_root = edit->to->trees.items[0];
    if (!old->root) return without_root;
    const Symbol *symbol = edit_symbol(edit, names_find(&edit->from->declared.nodes, old->name));
    const Tree *new = symbol ? names_find(&edit->to->tree_names, symbol->signature.name) : NULL;
    if (new &&strcmp(new->name, symbol->signature.name) == 0) return new;
    tree->loss = edit_add_loss(edit, old->name, "is no longer a tree for agents",
                               symbol ? "give each of its parameters a default"
                                      : advice_to_rename(edit, old->name));
    tree->loss->unit = "agent";
    return without_root;
}

static void edit_tree(BrainEdit *brain, Differ *differ, TreeEdit *tree) {
    Arena *arena = &brain->arena;
    tree->to = new_version_of(brain, tree);
    TreeMatch match = {brain, tree, describe_tree(brain, tree->from, true),
                       describe_tree(brain, tree->to, false)};
    bool *is_doubtful = NEW_ARRAY(arena, bool, match.from.count);
    uint32_t *matches = brain->has_first_rules
                            ? match_by_first_rules(&match)
                            : diff_trees(differ, match.from, match.to, is_doubtful);
    if (!brain->has_first_rules)
        moved_steps_keep_wrappers(brain, tree, match.from, match.to, matches);
    match.matches = matches;
    tree->nodes = NEW_ARRAY(arena, NodeEdit, match.from.count);
    tree->sources = NEW_ARRAY(arena, NodeEdit *, match.to.count);
    tree->is_new_branch = memset(TAKE_ARRAY(arena, bool, match.to.count), true, match.to.count);
    tree->has_same_layout = match.from.count == match.to.count;
    for (uint32_t i = 0; i < match.from.count; i++) {
        NodeEdit *edit = &tree->nodes[i];
        edit->brain = brain;
        edit->from = node_at(brain->from, tree->from, i);
        if (match.matches[i] != NO_MATCH) {
            edit->to = node_at(brain->to, tree->to, match.matches[i]);
            tree->sources[match.matches[i]] = edit;
            brain->node_ids[edit->from->id] = edit->to->id;
            match_children(&match, edit);
            if (is_doubtful[i] && match.from.items[i].keeps_memory &&
                !edit->from->type->has_only_cache)
                PUSH_IN(arena, tree->doubtful, edit);
        }
        brain->has_same_node_ids &= brain->node_ids[edit->from->id] == edit->from->id;
        tree->has_same_layout &=
            match.matches[i] == i && match.from.items[i].size == match.to.items[i].size;
    }
    edit_private_vars(brain, tree);
    for (uint32_t i = 0; i < match.from.count; i++) decide_going_on(&match, &tree->nodes[i]);
    for (uint32_t i = 0; i < match.from.count; i++) find_resume_notes(&match, &tree->nodes[i]);
    moved_steps_find(brain, tree);
    edit_tree_layout(brain, tree);
}

void edit_trees(BrainEdit *edit) {
    Arena scratch = {0};
    Differ differ = {&scratch, &edit->heap};
    edit->trees = NEW_ARRAY(&edit->arena, TreeEdit, edit->from->trees.count);
    edit->node_ids = NEW_ARRAY(&edit->arena, uint32_t, edit->from->nodes.count);
    edit->has_same_node_ids = true;
    for (size_t i = 0; i < edit->from->trees.count; i++) {
        edit->trees[i].from = edit->from->trees.items[i];
        edit_tree(edit, &differ, &edit->trees[i]);
        scratch_reset(&scratch);
    }
    idmap_free(&differ.scores, differ.heap);
    scratch_free(&scratch);
}
