/* Decides where in a block each node's memory goes. */
#include "compiler/compiler.h"
#include "eval/action_state.h"

typedef struct {
    Compiler *compiler;
    Tree *tree;
} Layout;

static void lay_out_cell(Layout *layout, Variable *variable) {
    variable->offset = layout->tree->cell_count;
    layout->tree->cell_count += variable->type->width;
    PUSH_IN(layout->compiler->arena, layout->tree->variables, variable);
}

/* Adds cells up to the offset `end`, which several nodes use in turn. */
static void lay_out_shared_cells(Layout *layout, uint32_t end) {
    while (layout->tree->cell_count < end) {
        Variable *cell = NEW(layout->compiler->arena, Variable);
        *cell = (Variable){.type = &int_type, .storage = STORAGE_BLOCK, .role = ROLE_MEMORY};
        lay_out_cell(layout, cell);
    }
}

/* Returns whether the node holds objects that must be released when it ends. */
static bool lay_out_memory(Layout *layout, Node *node) {
    Tree *tree = layout->tree;
    bool has_resume_memory = false, holds_objects = false;
    node->word = tree->word_count;
    tree->word_count += 1 + (uint32_t)node->flags.count;
    for (size_t i = 0; i < node->flags.count; i++) {
        has_resume_memory |= node->flags.items[i].lifetime == LIFE_RESUME;
        node->has_running_memory |= node->flags.items[i].lifetime == LIFE_RUNNING;
    }
    node->cell = tree->cell_count;
    for (size_t i = 0; i < node->cells.count; i++) {
        Variable *cell = node->cells.items[i];
        cell->running_word = node->word;
        if (!cell->is_overlaid) lay_out_cell(layout, cell);
        has_resume_memory |= cell->lifetime == LIFE_RESUME;
        holds_objects |= cell->lifetime == LIFE_RUNNING && cell->type->is_object;
    }
    node->has_running_memory |= holds_objects;
    if (has_resume_memory) {
        node->visit_word = tree->word_count;
        tree->word_count += 2;
        PUSH_IN(layout->compiler->arena, tree->resuming_nodes, node);
    }
    if (node->label) node->reset_word = tree->word_count++;
    return holds_objects;
}

/* A wide tick keeps a node's flags and its masks on the stack, so their number is limited. */
static void choose_wide_code(Node *node, size_t depth) {
    enum { MOST_DEPTH = 32, MOST_FLAGS = 48 };
    if (node->pin_word || node->way_end || depth > MOST_DEPTH || node->flags.count > MOST_FLAGS)
        return;
    node->wide = node->type->wide;
    FOR_EACH_CHILD (child, node) choose_wide_code((Node *)child, depth + 1);
}

/* The watched node is above the watcher, so it has been laid out. */
static void add_watcher(Layout *layout, const Node *watcher) {
    Node *watched = (Node *)watcher->type->watches(watcher);
    if (!watched) return;
    PUSH_IN(layout->compiler->arena, watched->watchers, watcher);
    watched->needs_tidying = watched->has_running_memory = true;
}

static void lay_out_node(Layout *layout, Node *node) {
    thk_brain *brain = layout->compiler->brain;
    node->id = (uint32_t)brain->nodes.count;
    PUSH_IN(layout->compiler->arena, brain->nodes, node);
    node->needs_tidying = lay_out_memory(layout, node);
    node->needs_tidying |= !node->type->is_tidy && (node->first || node->has_running_memory);
    bool pins = node->type->pins;
    if (pins) PUSH_IN(layout->compiler->arena, layout->tree->pinning_nodes, node);
    if (node->type->plans) PUSH_IN(layout->compiler->arena, layout->tree->planning_nodes, node);
    if (node->type->release_removed)
        PUSH_IN(layout->compiler->arena, layout->tree->removal_watchers, node);
    if (node->type->after_root) PUSH_IN(layout->compiler->arena, layout->tree->late_nodes, node);
    if (node->type->ticks_children_late)
        PUSH_IN(layout->compiler->arena, layout->tree->deferring_nodes, node);
    if (node->type->watches) add_watcher(layout, node);
    FOR_EACH_CHILD (child, node) {
        lay_out_node(layout, (Node *)child);
        node->cost += child->cost;
        node->has_deferred_work |= child->has_deferred_work || child->type->ticks_children_late;
        pins |= child->pin_word != 0;
    }
    if (pins) {
        node->pin_word = layout->tree->word_count;
        layout->tree->word_count += PIN_WORDS;
    }
    node->tick = node_code(node);
    node->last_id = (uint32_t)brain->nodes.count - 1;
}

/* Actions that cannot be open at once share a cell for their ticket. That is safe even while one
 * replaces another, since a new ticket is written only after the tick's cancels have been made.
 * Returns the offset after the last cell that is used. */
static uint32_t lay_out_tickets(Node *node, uint32_t first) {
    node->ticket_cell = first;
    uint32_t end = first + (node->type->has_ticket);
    FOR_EACH_CHILD (child, node) {
        uint32_t child_end =
            lay_out_tickets((Node *)child, node->type->is_concurrent ? end : first);
        if (child_end > end) end = child_end;
    }
    return end;
}

/* These masks come last, because most thinks use none of them. */
static void lay_out_written_words(Tree *tree) {
    uint32_t count = tree->vars->declared_count;
    for (size_t i = 0; i < tree->variables.count; i++) {
        Variable *variable = (Variable *)tree->variables.items[i];
        if (variable_is_declared(variable)) variable->written_index = count++;
    }
    tree->written_word = tree->word_count;
    tree->word_count += count;
}

static void list_kept_signals(Compiler *compiler, Tree *tree) {
    for (size_t i = 0; tree->vars->signals.count && i < compiler->brain->signals.count; i++) {
        const Signal *signal = compiler->brain->signals.items[i];
        if (signal->keep && tree_variable(tree, signal->count))
            PUSH_IN(compiler->arena, tree->kept_signals, signal);
    }
}

void layout_tree(Compiler *compiler, const char *name, Node *root) {
    thk_brain *brain = compiler->brain;
    Tree *tree = NEW(compiler->arena, Tree);
    *tree = (Tree){name, root, (uint32_t)brain->trees.count, .vars = uses_finish_tree(compiler)};
    tree->cell_count = tree->vars->cell_count;
    PUSH_IN(compiler->arena, brain->trees, tree);
    if (!root) {
        PUSH_IN(compiler->arena, brain->nodes, NULL);
        lay_out_written_words(tree);
        return;
    }
    names_add(&brain->tree_names, compiler->arena, name, tree);
    list_kept_signals(compiler, tree);
    Layout layout = {compiler, tree};
    overlay_choose_cells(root);
    lay_out_node(&layout, root);
    if (compiler->registry->isa == ISA_AVX2) choose_wide_code(root, 1);
    lay_out_shared_cells(&layout, overlay_place_cells(root, tree->cell_count));
    for (size_t i = 0; i < compiler->registry->with_passes.count; i++) {
        const NodeType *type = compiler->registry->with_passes.items[i];
        if (type->after_layout) type->after_layout(compiler, root);
    }
    lay_out_shared_cells(&layout, lay_out_tickets(root, tree->cell_count));
    lay_out_written_words(tree);
}
