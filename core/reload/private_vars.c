/* Decides which private var of a new tree gets the values of each private var of the old tree.
 *
 * A var normally stays with its use of a tree, by the rules in renames.h. `var n: int was t.n`
 * takes the values of another tree's var. They come from the nearest use of `t`. */
#include "reload/tree_edit.h"

#include "program/tree_shape.h"

/* A private var of one use of a tree. */
typedef struct {
    const Node *use;
    const Variable *var;
    const char *name; /* with its tree, as in `t.n` */
} PrivateVar;

typedef VECTOR(PrivateVar) PrivateVars;

typedef struct {
    BrainEdit *brain;
    const TreeEdit *tree;
    PrivateVars from, to;
    IdMap partners; /* from an old Variable to the new one, and back */
} VarMatch;

static PrivateVars list_vars(Arena *arena, const thk_brain *brain, const Tree *tree) {
    PrivateVars vars = {0};
    for (uint32_t i = 0; i < tree_node_count(tree); i++) {
        const Node *use = brain->nodes.items[tree->root->id + i];
        for (size_t k = 0; k < use->cells.count; k++) {
            const Variable *var = use->cells.items[k];
            if (var->role == ROLE_VAR)
                PUSH_IN(
                    arena, vars,
                    (PrivateVar){use, var, scratch_format(arena, "%s.%s", use->title, var->name)});
        }
    }
    return vars;
}

static const Variable *partner_of(const VarMatch *match, const Variable *var) {
    return idmap_get_pointer(&match->partners, (uintptr_t)var);
}

/* Does nothing if either var has a partner. */
static void join(VarMatch *match, const Variable *old, const Variable *new) {
    if (partner_of(match, old) || partner_of(match, new)) return;
    idmap_put_pointer(&match->partners, &match->brain->heap, (uintptr_t)old, new);
    idmap_put_pointer(&match->partners, &match->brain->heap, (uintptr_t) new, old);
}

static const Bindings *declared_vars(const Symbol *tree) {
    return &tree->declaration->private_vars;
}

/* ---- Vars that move to another tree ---- */

static bool names_another_tree(const Variable *var) {
    return var->former_name && strchr(var->former_name, '.');
}

/* Whether the old brain has this `was` too, so that the var has moved in an earlier reload. */
static bool has_moved_already(const BrainEdit *brain, const PrivateVar *new) {
    const Symbol *tree = names_find(&brain->from->declared.nodes, new->use->title);
    for (size_t i = 0; tree && i < declared_vars(tree)->count; i++) {
        const Binding *old = &declared_vars(tree)->items[i];
        if (old->former_name && strcmp(old->former_name, new->var->former_name) == 0 &&
            strcmp(old->name, new->var->name) == 0)
            return true;
    }
    return false;
}

/* How far the two uses are apart: the number of nodes in the smallest matched branch with both. */
static uint32_t distance(const TreeEdit *tree, const Node *old, const Node *new) {
    for (; old; old = old->parent) {
        const Node *match = tree_edit_node(tree, old)->to;
        if (match && node_contains(match, new)) return match->last_id - match->id;
    }
    return UINT32_MAX;
}

/* Joins `var` with the nearest free var of the other tree that has this name. */
static void join_nearest(VarMatch *match, const PrivateVar *var, const char *name, bool is_new) {
    const PrivateVars *others = is_new ? &match->from : &match->to;
    const PrivateVar *nearest = NULL;
    uint32_t least = UINT32_MAX;
    for (size_t i = 0; i < others->count; i++) {
        const PrivateVar *other = &others->items[i];
        if (strcmp(other->name, name) != 0 || partner_of(match, other->var)) continue;
        uint32_t apart =
            distance(match->tree, (is_new ? other : var)->use, (is_new ? var : other)->use);
        if (apart < least) nearest = other, least = apart;
    }
    if (nearest) join(match, var->var, nearest->var);
}

/* ---- Vars that stay in their tree ---- */

/* For each var that the old use's tree declares: the index of its new declaration, or NO_MATCH. */
static const uint32_t *match_declared(BrainEdit *brain, const Node *use) {
    const Symbol *old = names_find(&brain->from->declared.nodes, use->title),
                 *new = edit_symbol(brain, old);
    return match_bindings(&brain->arena, declared_vars(old),
                          new ? declared_vars(new) : &(Bindings){0});
}

/* A use's cells are its arguments, and then its vars. */
static void join_staying(VarMatch *match, const Node *old, bool *is_declared) {
    const Node *new = tree_edit_node(match->tree, old)->to;
    const uint32_t *matches = match_declared(match->brain, old);
    for (size_t i = 0; old->argument_count + i < old->cells.count; i++) {
        size_t index = match->brain->has_first_rules ? i : matches[i];
        is_declared[i] = matches[i] != NO_MATCH;
        if (new &&is_declared[i] && new->argument_count + index < new->cells.count)
            join(match, old->cells.items[old->argument_count + i],
                 new->cells.items[new->argument_count + index]);
    }
}

/* Whether a node that wrote the var is still there, and writes a var of the same name. */
static bool is_inlined(const VarMatch *match, const PrivateVar *old) {
    for (uint32_t id = old->use->id; id <= old->use->last_id; id++) {
        const NodeEdit *edit = tree_edit_node(match->tree, match->brain->from->nodes.items[id]);
        for (size_t i = 0; edit->to && i < edit->from->writes.count && i < edit->to->writes.count;
             i++) {
            if (edit->from->writes.items[i] == old->var &&
                strcmp(edit->to->writes.items[i]->name, old->var->name) == 0)
                return true;
        }
    }
    return false;
}

static void add_edit(VarMatch *match, const PrivateVar *old, bool is_declared) {
    const Variable *new = partner_of(match, old->var);
    bool has_left = !new &&is_declared &&is_inlined(match, old);
    /* A private var goes with a use of its tree that is deleted, as any node's memory does. */
    bool may_be_lost = new || !is_declared || has_left;
    const VariableEdit *edit =
        edit_add_variable(match->brain, old->var, new, may_be_lost ? old->name : NULL);
    if (has_left) edit->loss->cause = "has moved out of its tree";
}

void edit_private_vars(BrainEdit *brain, const TreeEdit *tree) {
    VarMatch match = {brain, tree, list_vars(&brain->arena, brain->from, tree->from),
                      list_vars(&brain->arena, brain->to, tree->to)};
    const PrivateVar *old = match.from.items, *new = match.to.items;
    bool *is_declared = NEW_ARRAY(&brain->arena, bool, match.from.count);
    for (size_t i = 0; i < match.to.count; i++) {
        if (names_another_tree(new[i].var) && !has_moved_already(brain, &new[i]))
            join_nearest(&match, &new[i], new[i].var->former_name, true);
    }
    for (size_t i = 0; i < match.from.count; i++) {
        if (!i || old[i].use != old[i - 1].use) join_staying(&match, old[i].use, &is_declared[i]);
    }
    for (size_t i = 0; i < match.from.count; i++) {
        /* The move is undone. */
        if (names_another_tree(old[i].var) && !partner_of(&match, old[i].var))
            join_nearest(&match, &old[i], old[i].var->former_name, false);
        /* The first part that a tree supplies holds its vars, and another part may be first now. */
        if (old[i].use->is_in_part && !partner_of(&match, old[i].var))
            join_nearest(&match, &old[i], old[i].name, false);
        add_edit(&match, &old[i], is_declared[i]);
    }
    idmap_free(&match.partners, &brain->heap);
}
