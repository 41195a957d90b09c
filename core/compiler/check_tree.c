/* Checks each tree of the brain, and each node in it. */
#include "base/memory_limit.h"
#include "compiler/planning.h"
#include "compiler/tree_context.h"
#include "eval/effects.h"
#include "program/action_model.h"

bool check_child_count(Compiler *compiler, const NodeSyntax *syntax, ChildShape shape) {
    if (shape == CHILDREN_NONE && syntax->first)
        return compiler_error(compiler, syntax->first->site, "'%s' takes no children",
                              syntax->name);
    if (syntax->first || shape == CHILDREN_NONE || shape == CHILDREN_OPTIONAL_BODY ||
        shape == CHILDREN_BODY_AND_PARTS || shape == CHILDREN_OPTIONAL_LIST)
        return true;
    return compiler_error(compiler, syntax->site, "'%s' needs %s, in braces", syntax->name,
                          shape == CHILDREN_TWO ? "two children" : "at least one child");
}

static bool check_children(Context context, const NodeSyntax *syntax, Node *node,
                           ChildShape shape) {
    if (!check_child_count(context.compiler, syntax, shape)) return false;
    Siblings children = {0};
    context.parent = node;
    context.is_among_parts &= node->type->parts || node->type->whole;
    if (shape >= CHILDREN_LIST) check_nodes(context, syntax->first, &children);
    else if (shape == CHILDREN_BODY_AND_PARTS)
        check_body_and_parts(context, syntax->first, &children);
    else if (syntax->first) check_body(context, syntax->first, &children);
    if (syntax->otherwise) check_body(context, syntax->otherwise, &children);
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

static bool apply_common(Context context, const Common *common, Siblings nodes) {
    Node *node = nodes.first;
    const Argument *any = common->name ? common->name : common->keep;
    if (!any) return true;
    if (!node || node->next)
        return compiler_error(context.compiler, any->site,
                              "'%s' is for one node, but this tree supplies %u", any->name,
                              nodes.count);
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
        use_type((Context){compiler, &(Frame){symbol, .caller = context}}, &whole,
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
    if (node && node->first)
        prepare_expansion(compiler, node, (Model *)((const Action *)action->action)->model);
    return node;
}

bool takes_part(const Node *parent, const char *name) {
    const char *parts = parent ? parent->type->parts : NULL;
    size_t size = strlen(name);
    for (const char *at = parts; at; at = strchr(at + 1, ' ')) {
        const char *word = at + (*at == ' ');
        if (strncmp(word, name, size) == 0 && (!word[size] || word[size] == ' ')) return true;
    }
    return false;
}

/* The node has either a built-in `type` or a `symbol`. */
static bool check_place(Context context, const NodeSyntax *syntax, const NodeType *type,
                        Symbol *symbol) {
    const Node *parent = context.parent;
    if (syntax->otherwise && !(type && type->takes_else))
        return compiler_error(context.compiler, syntax->site,
                              "'else' needs the built-in 'if', which this brain's own hides");
    if (type ? takes_part(parent, syntax->name) : supplies_parts(context.compiler, symbol, parent))
        return true;
    if (parent && parent->type->children == CHILDREN_PARTS)
        return compiler_error(context.compiler, syntax->site,
                              "'%s' cannot stand directly in '%s', which holds only these: %s",
                              syntax->name, parent->title, parent->type->parts);
    return !type || !type->whole || takes_any_part(context) ||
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

Symbol *find_declared_node(Compiler *compiler, const Node *parent, const NodeSyntax *syntax) {
    /* If the parent takes only parts as children, a part's name wins over a declared name. */
    bool is_part = takes_part(parent, syntax->name) && parent->type->children == CHILDREN_PARTS;
    return is_part ? NULL : find_node(compiler, WRITTEN_NAME(syntax));
}

static const Signature *find_built_in(Compiler *compiler, const NodeSyntax *syntax) {
    const Signature *signature = names_find(&compiler->registry->nodes, syntax->name);
    const Signature *other = signature ? ((const NodeType *)signature->entry)->binding_form : NULL;
    const Argument *first = syntax->arguments.count ? syntax->arguments.items : NULL;
    return other && first && !first->name && item_syntax(compiler, first->value).name ? other
                                                                                      : signature;
}

void check_node(Context context, const NodeSyntax *syntax, Siblings *siblings) {
    Compiler *compiler = context.compiler;
    Symbol *symbol = find_declared_node(compiler, context.parent, syntax);
    const Signature *signature = symbol ? &symbol->signature : find_built_in(compiler, syntax);
    if (symbol) symbol->used = true;
    if (!signature) unknown_node(compiler, syntax);

    Common common = {0};
    Match match;
    const NodeType *type = signature && !symbol ? signature->entry : NULL;
    bool is_sound = signature && !syntax->broken && !(symbol && symbol->broken) &&
                    check_place(context, syntax, type, symbol);
    if (is_sound) {
        SyntaxArguments own = take_common(compiler, signature, &syntax->arguments, &common);
        is_sound = check_arguments(compiler, context.scope, signature, &own, syntax->site, &match);
    }
    if (!is_sound) {
        siblings->broken = true;
        /* Its children may have errors of their own. */
        if (signature ? !(type && (type->parts || type->binds_names)) &&
                            !(symbol && held_part(compiler, symbol))
                      : !guesses_parts(compiler, syntax->first))
            check_nodes((Context){compiler, context.frame, context.scope}, syntax->first,
                        &(Siblings){0});
        return;
    }
    Siblings nodes = {0};
    if (symbol && symbol->declaration->kind == DECLARE_TREE) {
        use_tree(context, syntax, symbol, &match, &nodes);
    } else {
        siblings_append(&nodes, symbol ? use_action(context, syntax, symbol, &match, false)
                                       : use_type(context, syntax, type, NULL, &match));
        if (nodes.first) nodes.first->head = syntax->head;
    }
    nodes.broken = nodes.broken || !apply_common(context, &common, nodes);
    siblings_append_all(siblings, nodes.broken ? (Siblings){.broken = true} : nodes);
}

/* Why the tree needs a user, or NULL if every parameter has a default and it takes no children. */
static const char *why_not_alone(Compiler *compiler, const Symbol *tree) {
    for (size_t i = 0; i < tree->signature.count; i++) {
        if (!tree->signature.parameters[i].initial)
            return scratch_format(compiler->arena, "its parameter '%s' has no default",
                                  tree->signature.parameters[i].name);
    }
    return takes_children(compiler, tree) ? "it takes children" : NULL;
}

static void check_tree(Compiler *compiler, Symbol *tree) {
    Site site = tree->declaration->binding.site;
    tree->why_not_root = why_not_alone(compiler, tree);
    bool is_root = !tree->why_not_root;
    if (holds_only_parts(compiler, tree))
        tree->why_not_root = scratch_format(
            compiler->arena, "it holds '%s', which belongs directly inside %s",
            tree->held_part->name, ((const NodeType *)tree->held_part->entry)->whole);
    uses_begin_tree(compiler);
    Match match;
    if (!(is_root ? check_arguments(compiler, NULL, &tree->signature, &(SyntaxArguments){0}, site,
                                    &match)
                  : match_unknown(compiler, tree, &match)))
        return;
    compiler->checked_tree = tree;
    Node *root = expand_outermost_tree(compiler, tree, &match);
    compiler->checked_tree = NULL;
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
        Symbol *symbol = compiler->brain->declared.symbols.items[i];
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
