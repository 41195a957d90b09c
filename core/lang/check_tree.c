/* Checks trees, and expands each use of a tree in place, so that every call site has its own
 * nodes and memory. */
#include "lang/building.h"
#include "tree/action.h"
#include "tree/library.h"

/* The tree whose text is being expanded, and the use that led to it. */
typedef struct Frame {
    const Symbol *tree;
    const NodeSyntax *use;      /* NULL for the outermost tree */
    const struct Frame *caller; /* the frame and scope in which `use` is written */
    const Scope *caller_scope;
} Frame;

typedef struct {
    Compiler *compiler;
    const Frame *frame;
    const Scope *scope;
} Context;

/* Nodes as they are gathered. One that has an error is left out. */
typedef struct {
    Node *first, *last;
    uint32_t count;
    bool broken;
} Siblings;

void building_add_flag(Building *building, Slot flag) {
    PUSH_IN(building->compiler->arena, building->node->flags, flag);
}

Variable *building_add_cell(Building *building, Slot cell) {
    Variable *variable = NEW(building->compiler->arena, Variable);
    *variable = (Variable){.name = cell.name,
                           .type = cell.type,
                           .storage = STORAGE_BLOCK,
                           .role = ROLE_MEMORY,
                           .lifetime = cell.lifetime};
    PUSH_IN(building->compiler->arena, building->node->cells, variable);
    return variable;
}

static Node *new_node(Compiler *compiler, const NodeType *type, const char *title, Site site) {
    Node *node = NEW(compiler->arena, Node);
    *node = (Node){.type = type, .title = title, .site = site};
    Building building = {.compiler = compiler, .node = node};
    for (size_t i = 0; i < MAX_FIXED_SLOTS; i++) {
        if (type->flags[i].name) building_add_flag(&building, type->flags[i]);
        if (type->cells[i].name) building_add_cell(&building, type->cells[i]);
    }
    return node;
}

static void append(Siblings *siblings, Node *node) {
    siblings->broken |= !node;
    if (!node) return;
    if (siblings->last) siblings->last->next = node;
    else siblings->first = node;
    siblings->last = node;
    siblings->count++;
}

static void adopt(Node *parent, Siblings children) {
    parent->first = children.first;
    parent->child_count = children.count;
    FOR_EACH_CHILD (child, parent) ((Node *)child)->parent = parent;
}

static Node *check_node(Context context, const NodeSyntax *syntax);

/* `children` stands for the nodes that the tree's user put in its braces. */
static void gather(Context context, const NodeSyntax *syntax, Siblings *siblings) {
    Compiler *compiler = context.compiler;
    if (compiler->node_depth++ > MAX_NESTING && syntax)
        compiler_over_limit(compiler, syntax->site, MAX_NESTING, "levels of nesting");
    for (; syntax && !compiler->report->stopped; syntax = syntax->next) {
        const Frame *frame = context.frame;
        if (++compiler->node_count > MAX_BRAIN_NODES) {
            compiler_over_limit(compiler, syntax->site, MAX_BRAIN_NODES, "nodes");
        } else if (strcmp(syntax->name, "children") != 0 ||
                   names_find(&compiler->nodes, "children")) {
            append(siblings, check_node(context, syntax));
        } else if (syntax->first || syntax->arguments.count) {
            siblings->broken =
                !compiler_error(compiler, syntax->site, "'children' stands by itself");
        } else if (frame->use) {
            gather((Context){compiler, frame->caller, frame->caller_scope}, frame->use->first,
                   siblings);
        } else {
            siblings->broken = true; /* checked on its own, so there are none to count */
        }
    }
    siblings->broken |= compiler->report->stopped;
    compiler->node_depth--;
}

/* One node, or several in a sequence. */
static Node *check_body(Context context, const NodeSyntax *first) {
    Siblings nodes = {0};
    gather(context, first, &nodes);
    if (nodes.broken) return NULL;
    if (nodes.count <= 1) return nodes.first;
    Node *sequence =
        new_node(context.compiler, sequence_node, sequence_node->signature, nodes.first->site);
    adopt(sequence, nodes);
    return sequence;
}

static bool check_child_count(Compiler *compiler, const NodeSyntax *syntax, ChildShape shape) {
    if (shape == CHILDREN_NONE && syntax->first)
        return compiler_error(compiler, syntax->first->site, "'%s' takes no children",
                              syntax->name);
    if ((shape == CHILDREN_BODY || shape == CHILDREN_LIST) && !syntax->first)
        return compiler_error(compiler, syntax->site, "'%s' needs at least one child, in braces",
                              syntax->name);
    return true;
}

static bool check_children(Context context, const NodeSyntax *syntax, Node *node) {
    ChildShape shape = node->type->children;
    if (!check_child_count(context.compiler, syntax, shape)) return false;
    Siblings children = {0};
    if (shape == CHILDREN_LIST) gather(context, syntax->first, &children);
    else if (syntax->first) append(&children, check_body(context, syntax->first));
    adopt(node, children);
    return !children.broken;
}

/* ---- The arguments that every node takes ---- */

typedef struct {
    const Argument *name, *keep;
} Common;

/* Returns the others. A parameter of the node's own wins over these. */
static Arguments take_common(Compiler *compiler, const Signature *signature, const Arguments *all,
                             Common *common) {
    Arguments rest = {0};
    for (size_t i = 0; i < all->count; i++) {
        const Argument *argument = &all->items[i];
        const char *name = argument->name ? argument->name : "";
        const Argument **place = strcmp(name, "name") == 0   ? &common->name
                                 : strcmp(name, "keep") == 0 ? &common->keep
                                                             : NULL;
        for (size_t k = 0; place && k < signature->count; k++) {
            if (strcmp(signature->parameters[k].name, name) == 0) place = NULL;
        }
        if (place && !*place) *place = argument;
        else PUSH_IN(compiler->scratch, rest, *argument);
    }
    return rest;
}

static const Expr *common_value(Context context, const Argument *argument, const Type *type) {
    const char *what = scratch_format(context.compiler->scratch, "'%s'", argument->name);
    const Expr *value = check_as(context.compiler, context.scope, argument->value, type, what);
    return value && require_constant(context.compiler, value, what) ? value : NULL;
}

static bool keep_memory(Compiler *compiler, Node *node, Site site) {
    size_t kept = 0;
    for (size_t i = 0; i < node->flags.count; i++) {
        kept += node->flags.items[i].lifetime != LIFE_RUNNING;
        if (node->flags.items[i].lifetime == LIFE_RESUME) node->flags.items[i].lifetime = LIFE_KEPT;
    }
    for (size_t i = 0; i < node->cells.count; i++) {
        kept += node->cells.items[i]->lifetime != LIFE_RUNNING;
        if (node->cells.items[i]->lifetime == LIFE_RESUME)
            node->cells.items[i]->lifetime = LIFE_KEPT;
    }
    return kept || compiler_error(compiler, site, "this '%s' has no memory to keep", node->title);
}

static bool apply_common(Context context, const Common *common, Node *node) {
    if (common->name) {
        const Expr *name = common_value(context, common->name, &string_type);
        if (!name) return false;
        const Object *text = name->constant->object;
        if (object_count(text) > MAX_NAME_BYTES)
            return compiler_error(context.compiler, name->site, "a name has at most %d bytes",
                                  MAX_NAME_BYTES);
        node->label = scratch_text(context.compiler->arena, string_bytes(text), object_count(text));
    }
    if (!common->keep) return true;
    const Expr *keep = common_value(context, common->keep, &bool_type);
    return keep && (!keep->constant->i || keep_memory(context.compiler, node, common->keep->site));
}

/* ---- Trees ---- */

static const Scope *bind_parameters(Building *building, const Match *match) {
    Compiler *compiler = building->compiler;
    Node *node = building->node;
    const Scope *scope = NULL;
    node->arguments = NEW_ARRAY(compiler->arena, const Expr *, match->signature->count + 1);
    for (size_t i = 0; i < match->signature->count; i++) {
        const Parameter *parameter = &match->signature->parameters[i];
        const Expr *value = match->values[i];
        bool is_settled = value->kind == EXPR_CONSTANT || value->kind == EXPR_UNKNOWN;
        if (parameter->passing == PASS_VALUE && !is_settled) {
            node->arguments[node->cells.count] = value;
            Variable *cell =
                building_add_cell(building, (Slot){parameter->name, LIFE_RUNNING, value->type});
            value = expr_variable(compiler, cell, NULL, value->site);
        }
        scope = scope_add(compiler, scope, parameter->name, value);
    }
    return scope;
}

static const Scope *bind_private_vars(Compiler *compiler, const Bindings *vars, Node *node,
                                      const Scope *scope) {
    for (size_t i = 0; i < vars->count && !compiler->report->stopped; i++) {
        const Binding *binding = &vars->items[i];
        if (i == MAX_PRIVATE_VARS)
            compiler_over_limit(compiler, binding->site, MAX_PRIVATE_VARS,
                                "private vars in a tree");
        if (++compiler->node_count > MAX_BRAIN_NODES)
            compiler_over_limit(compiler, binding->site, MAX_BRAIN_NODES, "nodes and private vars");
        for (const Scope *known = scope; known; known = known->outer) {
            if (strcmp(known->name, binding->name) == 0)
                compiler_error(compiler, binding->site, "this tree already has a '%s'",
                               binding->name);
        }
        Variable *var = check_variable(compiler, binding);
        scope = scope_add(compiler, scope, binding->name, NULL);
        if (!var) continue;
        var->storage = STORAGE_BLOCK;
        var->role = ROLE_VAR;
        var->lifetime = LIFE_KEPT;
        PUSH_IN(compiler->arena, node->cells, var);
        ((Scope *)scope)->value = expr_variable(compiler, var, NULL, binding->site);
    }
    return scope;
}

static Node *expand_tree(Compiler *compiler, const Frame *frame, const Match *match, Site site) {
    const Declaration *declaration = frame->tree->declaration;
    Node *node = new_node(compiler, &call_node, match->signature->name, site);
    const Scope *scope = bind_parameters(&(Building){.compiler = compiler, .node = node}, match);
    scope = bind_private_vars(compiler, &declaration->private_vars, node, scope);
    if (!declaration->body)
        compiler_error(compiler, declaration->binding.site, "the tree '%s' has no nodes",
                       node->title);
    Siblings body = {0};
    append(&body, check_body((Context){compiler, frame, scope}, declaration->body));
    adopt(node, body);
    return body.broken ? NULL : node;
}

static bool takes_children(const Compiler *compiler, const Symbol *tree) {
    return tree->declaration->uses_children && !names_find(&compiler->nodes, "children");
}

static Node *use_tree(Context context, const NodeSyntax *syntax, const Symbol *tree,
                      const Match *match) {
    Compiler *compiler = context.compiler;
    for (const Frame *frame = context.frame; frame; frame = frame->caller) {
        if (frame->tree != tree) continue;
        compiler_error(compiler, syntax->site,
                       "'%s' would run inside itself, and trees cannot recurse", syntax->name);
        return NULL;
    }
    if (!check_child_count(compiler, syntax,
                           takes_children(compiler, tree) ? CHILDREN_LIST : CHILDREN_NONE))
        return NULL;
    return expand_tree(compiler, &(Frame){tree, syntax, context.frame, context.scope}, match,
                       syntax->site);
}

/* ---- Nodes ---- */

static Node *use_type(Context context, const NodeSyntax *syntax, const NodeType *type,
                      const void *data, const Match *match) {
    Node *node = new_node(context.compiler, type, match->signature->name, syntax->site);
    node->arguments = match->values;
    node->data = data;
    Building building = {context.compiler, node, match->signature, match->terms, context.scope};
    bool is_sound = !type->prepare || type->prepare(&building);
    context.scope = building.scope;
    is_sound &= check_children(context, syntax, node);
    return is_sound && (!type->link || type->link(&building)) ? node : NULL;
}

static void unknown_node(Compiler *compiler, const NodeSyntax *syntax) {
    Guess guess = {.wanted = syntax->name};
    names_offer(&compiler->nodes, &guess);
    names_offer(&compiler->registry->nodes, &guess);
    if (!guess.best && names_find(&compiler->values, syntax->name))
        compiler_error(compiler, syntax->site, "'%s' is a value, not a node; check(%s) tests one",
                       syntax->name, syntax->name);
    else
        compiler_error(compiler, syntax->site, "unknown node '%s'%s", syntax->name,
                       guess_suffix(&guess, compiler->scratch));
}

static Node *check_node(Context context, const NodeSyntax *syntax) {
    Compiler *compiler = context.compiler;
    Symbol *symbol = names_find(&compiler->nodes, syntax->name);
    const Signature *signature =
        symbol ? &symbol->signature : names_find(&compiler->registry->nodes, syntax->name);
    if (symbol) symbol->used = true;
    if (!signature) unknown_node(compiler, syntax);

    Common common = {0};
    Match match;
    bool is_sound = signature && !syntax->broken && !(symbol && symbol->broken);
    if (is_sound) {
        Arguments own = take_common(compiler, signature, &syntax->arguments, &common);
        is_sound = check_arguments(compiler, context.scope, signature, &own, syntax->site, &match);
    }
    if (!is_sound) {
        /* Its children may have errors of their own. */
        gather(context, syntax->first, &(Siblings){0});
        return NULL;
    }
    Node *node = NULL;
    if (!symbol) node = use_type(context, syntax, signature->entry, NULL, &match);
    else if (symbol->declaration->kind == DECLARE_TREE)
        node = use_tree(context, syntax, symbol, &match);
    else
        node = use_type(context, syntax,
                        symbol->declaration->kind == DECLARE_EVENT ? &event_node : &action_node,
                        symbol->action, &match);
    return node && apply_common(context, &common, node) ? node : NULL;
}

/* Whether an agent can be given it: nothing is left for a caller to supply. */
static bool stands_alone(const Compiler *compiler, const Symbol *tree) {
    for (size_t i = 0; i < tree->signature.count; i++) {
        if (!tree->signature.parameters[i].initial) return false;
    }
    return !takes_children(compiler, tree);
}

static void check_tree(Compiler *compiler, const Symbol *tree) {
    Site site = tree->declaration->binding.site;
    bool is_root = stands_alone(compiler, tree);
    Match match;
    if (!(is_root ? check_arguments(compiler, NULL, &tree->signature, &(Arguments){0}, site, &match)
                  : match_unknown(compiler, tree, &match)))
        return;
    Node *root = expand_tree(compiler, &(Frame){.tree = tree}, &match, site);
    if (!root || !is_root || compiler->report->errors) return;
    if (!root->cells.count) root = (Node *)root->first;
    root->parent = NULL;
    layout_tree(compiler, tree->signature.name, root);
}

void check_trees(Compiler *compiler) {
    layout_tree(compiler, NULL, NULL);
    for (size_t i = 0; i < compiler->symbols.count && !compiler->report->stopped; i++) {
        const Symbol *symbol = compiler->symbols.items[i];
        DeclarationKind kind = symbol->declaration->kind;
        if (symbol->broken) continue;
        if (kind == DECLARE_TREE) check_tree(compiler, symbol);
        if (kind == DECLARE_ACTION || kind == DECLARE_EVENT)
            match_unknown(compiler, symbol, &(Match){0});
    }
}
