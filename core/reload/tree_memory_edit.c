/* Matches the flags and cells of matched nodes, and lists the moves that give a block its new
 * layout. */
#include "reload/tree_edit.h"

#include "program/tree_shape.h"

/* ---- One node ---- */

static Slot slot_of_cell(const Variable *cell) {
    return (Slot){cell->name, cell->lifetime, cell->type, cell->child};
}

/* The search for the slots of one node. It begins after the last slot that was found, so slots of
 * one name keep their order. */
typedef struct {
    const NodeEdit *edit;
    bool of_cells;
    bool *is_taken;
    uint32_t count, next;
} SlotSearch;

static SlotSearch search_begin(const NodeEdit *edit, bool of_cells) {
    size_t count = !edit->to ? 0 : of_cells ? edit->to->cells.count : edit->to->flags.count;
    return (SlotSearch){edit, of_cells, NEW_ARRAY(&edit->brain->arena, bool, count),
                        (uint32_t)count};
}

/* The index of the new node's slot for the old slot, or NO_MATCH. */
static uint32_t search_slot(SlotSearch *search, Slot old) {
    const NodeEdit *edit = search->edit;
    if (!search->count || (old.child && edit->children[old.child - 1] == NO_MATCH)) return NO_MATCH;
    uint32_t child = old.child ? edit->children[old.child - 1] + 1 : 0;
    for (uint32_t step = 0; step < search->count; step++) {
        uint32_t at = (search->next + step) % search->count;
        Slot new =
            search->of_cells ? slot_of_cell(edit->to->cells.items[at]) : edit->to->flags.items[at];
        bool is_same =
            new.child == child &&
            (new.lifetime == LIFE_RUNNING) == (old.lifetime == LIFE_RUNNING) &&
            (new.name &&old.name ? strcmp(new.name, old.name) == 0 : new.name == old.name);
        if (search->is_taken[at] || !(is_same || edit->brain->has_first_rules)) continue;
        search->is_taken[at] = true;
        search->next = at + 1;
        return at;
    }
    return NO_MATCH;
}

static const VariableEdit *edit_cell(NodeEdit *edit, SlotSearch *search, size_t index) {
    const Variable *old = edit->from->cells.items[index];
    if (old->role == ROLE_VAR) return edit_of_variable(edit->brain, old);
    const ReloadHooks *hooks = &edit->from->type->reload;
    Slot slot = slot_of_cell(old);
    if (hooks->new_cell_name) slot.name = hooks->new_cell_name(edit, index);
    uint32_t found = slot.name || !old->name ? search_slot(search, slot) : NO_MATCH;
    const Variable *new = found == NO_MATCH ? NULL : edit->to->cells.items[found];
    const VariableEdit *cell = edit_add_variable(edit->brain, old, new, NULL);
    if (new && !cell->to) search->is_taken[found] = false;
    return cell;
}

bool edit_node_memory(NodeEdit *edit) {
    const Node *from = edit->from;
    Arena *arena = &edit->brain->arena;
    SlotSearch flags = search_begin(edit, false), cells = search_begin(edit, true);
    edit->flags = TAKE_ARRAY(arena, uint32_t, from->flags.count);
    for (size_t i = 0; i < from->flags.count; i++)
        edit->flags[i] = search_slot(&flags, from->flags.items[i]);
    for (size_t i = 0; i < from->cells.count; i++) {
        const Variable *old = from->cells.items[i];
        const VariableEdit *cell = edit_cell(edit, &cells, i);
        edit->checks_memory |= cell->checks_values && old->lifetime == LIFE_RUNNING;
        PUSH_IN(arena, edit->cells, cell);
    }
    for (size_t i = 0; i < cells.count && !edit->to->type->reload.fills_new_cells; i++) {
        edit->needs_adoption |=
            !cells.is_taken[i] && edit->to->cells.items[i]->lifetime == LIFE_RUNNING;
    }
    return !edit->needs_adoption || edit->to->type->reload.adopt;
}

bool reload_needs_same_variables(NodeEdit *edit) {
    const Variables *old = &edit->from->writes, *new = &edit->to->writes;
    for (size_t i = 0; i < old->count && i < new->count; i++) {
        if (edit_variable(edit->brain, old->items[i]) != new->items[i]) return false;
    }
    return old->count == new->count;
}

/* ---- One tree ---- */

/* Lists `count` moves. A position of 0 means that the node lacks these words. */
static void move_words(BrainEdit *brain, TreeEdit *tree, uint32_t from, uint32_t to,
                       uint32_t count) {
    tree->has_same_layout &= from == to;
    for (uint32_t i = 0; from && to && i < count; i++)
        PUSH_IN(&brain->arena, tree->words, (WordMove){from + i, to + i});
}

static void move_cell(BrainEdit *brain, TreeEdit *tree, const VariableEdit *cell, bool *is_filled) {
    Arena *arena = &brain->arena;
    PUSH_IN(arena, tree->cells, cell);
    if (variable_edit_has_work(cell)) PUSH_IN(arena, tree->cells_with_work, cell);
    if (cell->loss && !(tree->loss && cell->from->lifetime == LIFE_KEPT))
        PUSH_IN(arena, tree->cells_with_loss, cell);
    tree->has_same_layout &= cell->to && cell->to->offset == cell->from->offset;
    if (!cell->to) return;
    is_filled[cell->to->offset] = true;
    if (!variable_is_declared(cell->from)) return;
    WordMove written = {tree->from->written_word + cell->from->written_index,
                        tree->to->written_word + cell->to->written_index};
    tree->has_same_layout &= written.from == written.to;
    PUSH_IN(arena, tree->words, written);
}

/* `old` is one of the old tree's vars. Its edit gets the places that the var has in the two trees.
 */
static void move_var(BrainEdit *brain, TreeEdit *tree, const Variable *old, bool *is_filled) {
    VariableEdit *var = NEW(&brain->arena, VariableEdit);
    *var = *edit_of_variable(brain, old->original);
    var->from = old;
    const Variable *new = var->to ? tree_variable(tree->to, var->to) : NULL;
    if (var->to && !new) {
        PUSH_IN(&brain->arena, tree->leaving_vars, old);
        if (var->loss) PUSH_IN(&brain->arena, tree->cells_with_loss, var);
        tree->has_same_layout = false;
        return;
    }
    var->to = new;
    move_cell(brain, tree, var, is_filled);
}

static bool drops_kept_memory(const NodeEdit *edit) {
    bool drops = false;
    for (size_t i = 0; i < edit->from->flags.count; i++)
        drops |= edit->flags[i] == NO_MATCH && edit->from->flags.items[i].lifetime == LIFE_KEPT;
    for (size_t i = 0; i < edit->cells.count; i++)
        drops |= !edit->cells.items[i]->to && edit->from->cells.items[i]->lifetime == LIFE_KEPT;
    return drops && !edit->from->type->has_only_cache;
}

static void move_node(BrainEdit *brain, TreeEdit *tree, NodeEdit *edit, bool *is_filled) {
    Arena *arena = &brain->arena;
    const Node *from = edit->from, *to = edit->to;
    for (size_t i = 0; i < edit->cells.count; i++) {
        move_cell(brain, tree, edit->cells.items[i], is_filled);
        if (to && from->cells.items[i]->holds_child && !edit->has_same_children)
            PUSH_IN(arena, tree->choosing, edit);
    }
    if (drops_kept_memory(edit)) PUSH_IN(arena, tree->forgetting, edit);
    if (from->type->reload.count_losses) PUSH_IN(arena, tree->counting, edit);
    if (from->reset_word) PUSH_IN(arena, tree->named, from);
    if (edit->needs_apply) PUSH_IN(arena, tree->hooked, edit);
    tree->may_interrupt |= !edit->goes_on || edit->checks_memory ||
                           (to && edit->needs_apply && to->type->reload.stops_children);
    if (!to) return;
    tree->has_same_layout &= from->word == to->word && from->flags.count == to->flags.count &&
                             from->ticket_cell == to->ticket_cell && !edit->needs_adoption;
    for (uint32_t i = 0; i < from->flags.count; i++)
        move_words(brain, tree, from->word + 1 + i,
                   edit->flags[i] == NO_MATCH ? 0 : to->word + 1 + edit->flags[i], 1);
    move_words(brain, tree, from->visit_word, to->visit_word, 2);
    move_words(brain, tree, from->reset_word, to->reset_word, 1);
    move_words(brain, tree, from->pin_word, to->pin_word, PIN_WORDS);
    if (to->visit_word && !from->visit_word) PUSH_IN(arena, tree->newly_resetting, to);
}

static void list_new_cells(BrainEdit *brain, TreeEdit *tree, const Variables *variables,
                           const bool *is_filled) {
    for (size_t i = 0; i < variables->count; i++) {
        const Variable *cell = variables->items[i];
        if (is_filled[cell->offset]) continue;
        if (cell->original) PUSH_IN(&brain->arena, tree->arriving_vars, cell);
        /* Only a declared var can have a default that is not all zero. */
        if (!variable_is_declared(cell)) continue;
        PUSH_IN(&brain->arena, tree->new_cells, cell);
        tree->has_same_layout = false;
    }
}

void edit_tree_layout(BrainEdit *brain, TreeEdit *tree) {
    const Tree *from = tree->from, *to = tree->to;
    bool *is_filled = memory_zeroed(to->cell_count);
    tree->may_interrupt = !tree->has_same_layout;
    tree->has_same_layout &=
        from->word_count == to->word_count && from->cell_count == to->cell_count;
    for (size_t i = 0; i < from->vars->all.count; i++)
        move_var(brain, tree, from->vars->all.items[i], is_filled);
    for (uint32_t i = 0; i < tree_node_count(from); i++)
        move_node(brain, tree, &tree->nodes[i], is_filled);
    list_new_cells(brain, tree, &to->vars->all, is_filled);
    list_new_cells(brain, tree, &to->variables, is_filled);
    free(is_filled);
}
