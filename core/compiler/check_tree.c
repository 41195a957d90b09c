/* Checks trees, and expands each use of a tree in place, so that every call site has its own
 * nodes and memory. */
#include "base/memory_limit.h"
#include "compiler/node_builder.h"
#include "eval/effects.h"
#include "program/action_model.h"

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
    const Node *parent; /* whose braces these are; NULL in a body */
} Context;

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
                   names_find(&compiler->brain->declared.nodes, "children")) {
            siblings_append(siblings, check_node(context, syntax));
        } else if (syntax->first || syntax->arguments.count) {
            siblings->broken =
                !compiler_error(compiler, syntax->site, "'children' stands by itself");
        } else if (frame->use) {
            gather((Context){compiler, frame->caller, frame->caller_scope, context.parent},
                   frame->use->first, siblings);
        } else {
            siblings->broken = true; /* there is no caller, so the children are unknown */
        }
    }
    siblings->broken |= compiler->report->stopped;
    compiler->node_depth--;
}

static Node *check_body(Context context, const NodeSyntax *first) {
    Siblings nodes = {0};
    context.parent = NULL;
    gather(context, first, &nodes);
    return nodes.broken ? NULL : siblings_as_body(context.compiler, nodes);
}

static bool check_child_count(Compiler *compiler, const NodeSyntax *syntax, ChildShape shape) {
    if (shape == CHILDREN_NONE && syntax->first)
        return compiler_error(compiler, syntax->first->site, "'%s' takes no children",
                              syntax->name);
    if (syntax->first || shape == CHILDREN_NONE || shape == CHILDREN_OPTIONAL_BODY ||
        shape == CHILDREN_OPTIONAL_LIST)
        return true;
    return compiler_error(compiler, syntax->site, "'%s' needs %s, in braces", syntax->name,
                          shape == CHILDREN_TWO ? "two children" : "at least one child");
}

static bool check_children(Context context, const NodeSyntax *syntax, Node *node,
                           ChildShape shape) {
    if (!check_child_count(context.compiler, syntax, shape)) return false;
    Siblings children = {0};
    context.parent = node;
    if (shape >= CHILDREN_LIST) gather(context, syntax->first, &children);
    else if (syntax->first) siblings_append(&children, check_body(context, syntax->first));
    if (syntax->otherwise) siblings_append(&children, check_body(context, syntax->otherwise));
    node_adopt(node, children);
    if (shape == CHILDREN_TWO && !children.broken && children.count != 2)
        return compiler_error(context.compiler, syntax->site,
                              "'%s' needs exactly two children, and this has %u", syntax->name,
                              children.count);
    return !children.broken;
}

/* ---- The arguments that every node takes ---- */

typedef struct {
    const Argument *name, *keep;
} Common;

/* Moves the arguments `name` and `keep` to `common`, unless the node has its own parameter of that
 * name. Returns the remaining arguments. */
static SyntaxArguments take_common(Compiler *compiler, const Signature *signature,
                                   const SyntaxArguments *all, Common *common) {
    SyntaxArguments rest = {0};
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

static const Scope *bind_parameters(NodeBuilder *builder, const Match *match) {
    Compiler *compiler = builder->compiler;
    Node *node = builder->node;
    const Scope *scope = NULL;
    node->arguments = NEW_ARRAY(compiler->arena, const Expr *, match->signature->count + 1);
    for (size_t i = 0; i < match->signature->count; i++) {
        const Parameter *parameter = &match->signature->parameters[i];
        const Expr *value = match->values[i];
        bool is_settled = value->kind == EXPR_CONSTANT || value->kind == EXPR_UNKNOWN;
        if (parameter->passing == PASS_VALUE && !is_settled) {
            node->arguments[node->argument_count++] = value;
            node->cost += value->cost;
            Variable *cell = builder_add_cell(
                builder, (Slot){parameter->name, LIFE_RUNNING, value->type, .may_overlay = true});
            value = expr_variable(compiler, cell, NULL, value->site);
        }
        scope = scope_add(compiler, scope, parameter->name, value);
    }
    return scope;
}

static const Scope *bind_private_vars(Compiler *compiler, const Bindings *vars, Node *node,
                                      const Scope *scope) {
    Names former_names = {0};
    for (size_t i = 0; i < vars->count && !compiler->report->stopped; i++) {
        const Binding *binding = &vars->items[i];
        former_name_check(compiler, &former_names, binding);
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
        Variable *var = check_variable(compiler, binding, ROLE_VAR);
        scope = scope_add(compiler, scope, binding->name, NULL);
        if (!var) continue;
        var->storage = STORAGE_BLOCK;
        var->lifetime = LIFE_KEPT;
        PUSH_IN(compiler->arena, node->cells, var);
        ((Scope *)scope)->value = expr_variable(compiler, var, NULL, binding->site);
    }
    return scope;
}

static Node *expand_tree(Compiler *compiler, const Frame *frame, const Match *match, Site site) {
    const Declaration *declaration = frame->tree->declaration;
    Node *node = node_new(compiler, compiler->registry->constructs[CONSTRUCT_TREE_USE],
                          match->signature->name, site);
    const Scope *scope = bind_parameters(&(NodeBuilder){.compiler = compiler, .node = node}, match);
    scope = bind_private_vars(compiler, &declaration->private_vars, node, scope);
    if (!declaration->body)
        compiler_error(compiler, declaration->binding.site, "the tree '%s' has no nodes",
                       node->title);
    Siblings body = {0};
    siblings_append(&body, check_body((Context){compiler, frame, scope}, declaration->body));
    node_adopt(node, body);
    if (body.broken) return NULL;
    node->gives = node->first->gives | (node->arguments[0] ? MAY_FAIL : 0);
    return node;
}

static bool takes_children(const Compiler *compiler, const Symbol *tree) {
    return tree->declaration->uses_children &&
           !names_find(&compiler->brain->declared.nodes, "children");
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
    Node *node = node_new(context.compiler, type, match->signature->name, syntax->site);
    node->arguments = match->values;
    node->argument_count = (uint32_t)match->signature->count;
    node->data = data;
    if (type->writes_any_var) uses_note_declared_vars(context.compiler);
    for (size_t i = 0; i < match->signature->count; i++) {
        const Expr *value = match->values[i];
        if (value) node->cost += value->cost;
        if (value && match->signature->parameters[i].passing == PASS_VAR)
            node_note_write(context.compiler, node, value);
    }
    NodeBuilder builder = {context.compiler, node,           match->signature, match->terms,
                           context.scope,    context.parent, type->children};
    /* Its children would only repeat what went wrong with it. */
    if (type->prepare && !type->prepare(&builder)) return NULL;
    context.scope = builder.scope;
    if (!check_children(context, syntax, node, builder.shape)) return NULL;
    return !type->link || type->link(&builder) ? node : NULL;
}

/* The body of an action that expands sees the action's parameters, but not the caller's locals. A
 * planned step with a subgoal gets no body, since the plan has the subgoal's steps. */
static Node *use_action(Context context, const NodeSyntax *syntax, const Symbol *symbol,
                        const Match *match, bool is_planned) {
    Compiler *compiler = context.compiler;
    const Declaration *declaration = symbol->declaration;
    const Model *model = ((const Action *)symbol->action)->model;
    if (model) uses_note_vars(compiler, &model->vars);
    if (!declaration->body)
        return use_type(
            context, syntax,
            compiler->registry->constructs[declaration->kind == DECLARE_EVENT ? CONSTRUCT_EVENT
                                                                              : CONSTRUCT_ACTION],
            symbol->action, match);
    bool has_body = !is_planned || !model || !model->subgoal.count;
    if (!check_child_count(compiler, syntax, CHILDREN_NONE)) return NULL;
    if (has_body && is_expanding(compiler, symbol)) {
        compiler_error(compiler, syntax->site, "'%s' would run inside itself, and never bottom out",
                       syntax->name);
        return NULL;
    }
    Expansion expansion = {symbol, compiler->expanding};
    compiler->expanding = &expansion;
    NodeSyntax whole = {syntax->name, syntax->site, .first = has_body ? declaration->body : NULL};
    Node *node =
        use_type((Context){compiler, &(Frame){symbol, .caller = context.frame}}, &whole,
                 compiler->registry->constructs[CONSTRUCT_EXPANSION], symbol->action, match);
    compiler->expanding = expansion.outer;
    return node;
}

Node *check_step(Compiler *compiler, const Symbol *action, const Expr *const *arguments,
                 size_t count, Site site) {
    const Signature *signature = &action->signature;
    Match match = {signature, NULL, NEW_ARRAY(compiler->arena, const Expr *, signature->count)};
    for (size_t i = 0; i < signature->positional; i++) {
        match.values[i] = i < count ? arguments[i]
                                    : default_value(compiler, &signature->parameters[i],
                                                    signature->parameters[i].type, site);
        if (!match.values[i]) return NULL;
    }
    if (++compiler->node_count > MAX_BRAIN_NODES)
        compiler_over_limit(compiler, site, MAX_BRAIN_NODES, "nodes");
    if (compiler->report->stopped) return NULL;
    ((Symbol *)action)->used = true;
    Node *node =
        use_action((Context){compiler}, &(NodeSyntax){signature->name, site}, action, &match, true);
    if (node) node->is_planned = true;
    return node;
}

static bool takes_part(const Node *parent, const char *name) {
    const char *parts = parent ? parent->type->parts : NULL;
    size_t size = strlen(name);
    for (const char *at = parts; at; at = strchr(at + 1, ' ')) {
        const char *word = at + (*at == ' ');
        if (strncmp(word, name, size) == 0 && (!word[size] || word[size] == ' ')) return true;
    }
    return false;
}

/* `type` is NULL for one of the brain's own nodes. */
static bool check_place(Context context, const NodeSyntax *syntax, const NodeType *type) {
    const Node *parent = context.parent;
    if (syntax->otherwise && !(type && type->takes_else))
        return compiler_error(context.compiler, syntax->site,
                              "'else' needs the built-in 'if', which this brain's own hides");
    if (type && takes_part(parent, syntax->name)) return true;
    if (parent && parent->type->children == CHILDREN_PARTS)
        return compiler_error(context.compiler, syntax->site,
                              "'%s' cannot stand directly in '%s', which holds only these: %s",
                              syntax->name, parent->title, parent->type->parts);
    return !type || !type->whole ||
           compiler_error(context.compiler, syntax->site, "'%s' belongs directly inside %s",
                          syntax->name, type->whole);
}

static void unknown_node(Compiler *compiler, const NodeSyntax *syntax) {
    Guess guess = {.wanted = syntax->name};
    const char *advice = module_names_suggest(&compiler->brain->declared.nodes,
                                              WRITTEN_NAME(syntax), &guess, compiler->scratch);
    names_offer(&compiler->registry->nodes, &guess);
    if (strcmp(syntax->name, "else") == 0)
        compiler_error(compiler, syntax->site,
                       "'else' belongs straight after the braces of an 'if'");
    else if (!guess.best && find_value(compiler, WRITTEN_NAME(syntax)))
        compiler_error(compiler, syntax->site, "'%s' is a value, not a node; check(%s) tests one",
                       syntax->name, syntax->name);
    else
        compiler_error(compiler, syntax->site, "unknown node '%s'%s", syntax->name,
                       advice ? advice : guess_suffix(&guess, compiler->scratch));
}

/* Whether these look like the parts of a node whose name is misspelt. */
static bool guesses_parts(const Compiler *compiler, const NodeSyntax *first) {
    const Signature *signature = first ? names_find(&compiler->registry->nodes, first->name) : NULL;
    return signature && ((const NodeType *)signature->entry)->whole;
}

static Node *check_node(Context context, const NodeSyntax *syntax) {
    Compiler *compiler = context.compiler;
    /* If the parent takes only parts as children, a part's name wins over a declared name. */
    bool is_part = takes_part(context.parent, syntax->name) &&
                   context.parent->type->children == CHILDREN_PARTS;
    Symbol *symbol = is_part ? NULL : find_node(compiler, WRITTEN_NAME(syntax));
    const Signature *signature =
        symbol ? &symbol->signature : names_find(&compiler->registry->nodes, syntax->name);
    if (symbol) symbol->used = true;
    if (!signature) unknown_node(compiler, syntax);

    Common common = {0};
    Match match;
    const NodeType *type = signature && !symbol ? signature->entry : NULL;
    bool is_sound = signature && !syntax->broken && !(symbol && symbol->broken) &&
                    check_place(context, syntax, type);
    if (is_sound) {
        SyntaxArguments own = take_common(compiler, signature, &syntax->arguments, &common);
        is_sound = check_arguments(compiler, context.scope, signature, &own, syntax->site, &match);
    }
    if (!is_sound) {
        /* Its children may have errors of their own. */
        context.parent = NULL;
        if (signature ? !type || !(type->parts || type->binds_names)
                      : !guesses_parts(compiler, syntax->first))
            gather(context, syntax->first, &(Siblings){0});
        return NULL;
    }
    Node *node = NULL;
    if (!symbol) node = use_type(context, syntax, signature->entry, NULL, &match);
    else if (symbol->declaration->kind == DECLARE_TREE)
        node = use_tree(context, syntax, symbol, &match);
    else node = use_action(context, syntax, symbol, &match, false);
    if (node) node->head = syntax->head;
    return node && apply_common(context, &common, node) ? node : NULL;
}

/* Whether an agent can run the tree: every parameter has a default, and it takes no children. */
static bool stands_alone(const Compiler *compiler, const Symbol *tree) {
    for (size_t i = 0; i < tree->signature.count; i++) {
        if (!tree->signature.parameters[i].initial) return false;
    }
    return !takes_children(compiler, tree);
}

static void check_tree(Compiler *compiler, const Symbol *tree) {
    Site site = tree->declaration->binding.site;
    bool is_root = stands_alone(compiler, tree);
    uses_begin_tree(compiler);
    Match match;
    if (!(is_root ? check_arguments(compiler, NULL, &tree->signature, &(SyntaxArguments){0}, site,
                                    &match)
                  : match_unknown(compiler, tree, &match)))
        return;
    Node *root = expand_tree(compiler, &(Frame){.tree = tree}, &match, site);
    if (root) lint_nodes(compiler->report, root);
    if (!root || !is_root || compiler->report->errors) return;
    if (!root->cells.count) root = (Node *)root->first;
    root->parent = NULL;
    layout_tree(compiler, tree->signature.name, root);
}

void check_trees(Compiler *compiler) {
    uses_begin_tree(compiler);
    layout_tree(compiler, NULL, NULL);
    for (size_t i = 0; i < compiler->brain->declared.symbols.count && !compiler->report->stopped;
         i++) {
        const Symbol *symbol = compiler->brain->declared.symbols.items[i];
        DeclarationKind kind = symbol->declaration->kind;
        if (symbol->broken) continue;
        if (kind == DECLARE_TREE) check_tree(compiler, symbol);
        if (kind == DECLARE_ACTION || kind == DECLARE_EVENT)
            match_unknown(compiler, symbol, &(Match){0});
        const Model *model = kind == DECLARE_ACTION && symbol->declaration->body
                                 ? ((const Action *)symbol->action)->model
                                 : NULL;
        if (model) check_step(compiler, symbol, model->locals, model->local_count, model->site);
    }
    for (size_t i = 0; i < compiler->registry->with_passes.count && !compiler->report->errors;
         i++) {
        const NodeType *type = compiler->registry->with_passes.items[i];
        /* The hook may own a heap in a local variable. A jump at the memory limit would leak that
         * heap, so such jumps are paused. */
        sigjmp_buf *stop = memory_limit_pause_stops();
        if (type->after_trees) type->after_trees(compiler);
        memory_limit_resume_stops(stop);
    }
}
