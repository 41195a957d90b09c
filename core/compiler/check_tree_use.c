/* Expands each use of a tree in place, so that every use has its own nodes and memory.
 *
 * A use is normally one node around the tree's body. But a tree may supply parts, as
 * `tree heal { task(enter: hurt) { eat } }` does in a `task_tree`. A parent reads the arguments of
 * its parts, so no node may stand between the two. The use is then around the body of each part. */
#include "compiler/tree_context.h"

/* ---- Parameters and private vars ---- */

/* If `use` is NULL, each name stands for its argument, which is read wherever the name is. */
static const Scope *bind_parameters(Context context, Node *use) {
    const Match *match = context.frame->match;
    NodeBuilder builder = {.compiler = context.compiler, .node = use, .scope = context.scope};
    for (size_t i = 0; i < match->signature->count; i++) {
        const Parameter *parameter = &match->signature->parameters[i];
        const Expr *value = match->values[i];
        if (parameter->is_code) continue;
        bool is_settled = value->kind == EXPR_CONSTANT || value->kind == EXPR_UNKNOWN;
        if (!use || parameter->passing != PASS_VALUE || is_settled) {
            builder.scope = scope_add(context.compiler, builder.scope, parameter->name, value);
            continue;
        }
        use->arguments[use->argument_count++] = value;
        use->cost += value->cost;
        builder_bind(&builder, parameter->name, value->type, value->site);
    }
    return builder.scope;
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

/* ---- The node of a use ---- */

static Node *new_use(Compiler *compiler, const Frame *frame) {
    const Signature *signature = &frame->tree->signature;
    Node *use =
        node_new(compiler, compiler->registry->constructs[CONSTRUCT_TREE_USE], signature->name,
                 frame->use ? frame->use->site : frame->tree->declaration->binding.site);
    use->arguments = NEW_ARRAY(compiler->arena, const Expr *, signature->count + 1);
    use->head = frame->use ? frame->use->head : NULL;
    return use;
}

Node *begin_tree_use(Context *context) {
    Node *use = new_use(context->compiler, context->frame);
    use->is_in_part = context->is_among_parts;
    context->compiler->node_count += use->is_in_part;
    context->scope = bind_parameters(*context, use);
    return use;
}

Node *finish_tree_use(Node *use, Siblings body) {
    node_adopt(use, body);
    if (body.broken || !body.first) return NULL;
    use->gives = use->first->gives | (use->arguments[0] ? MAY_FAIL : 0);
    return use;
}

static Node *expand_tree(Compiler *compiler, Frame *frame) {
    const Declaration *declaration = frame->tree->declaration;
    Context context = {compiler, frame};
    Node *use = begin_tree_use(&context);
    context.scope = bind_private_vars(compiler, &declaration->private_vars, use, context.scope);
    if (!declaration->body)
        compiler_error(compiler, declaration->binding.site, "the tree '%s' has no nodes",
                       use->title);
    Siblings body = {0};
    check_body(context, declaration->body, &body);
    check_unused_slots(compiler, frame);
    return finish_tree_use(use, body);
}

/* ---- Trees that supply parts ---- */

static const NodeType *type_of(const Signature *signature) { return signature->entry; }

static const Signature *find_held_part(Compiler *compiler, Symbol *tree) {
    const Signature *found = NULL;
    for (const NodeSyntax *node = tree->declaration->body; node; node = node->next) {
        if (node->bound || find_slot(tree, node->name) >= 0 || is_children(compiler, node))
            continue;
        Symbol *symbol = find_declared_node(compiler, NULL, node);
        const Signature *part = symbol ? held_part(compiler, symbol)
                                       : names_find(&compiler->registry->nodes, node->name);
        if (!part || !(type_of(part)->whole || type_of(part)->parts)) return NULL;
        if (!found || !type_of(found)->whole) found = part;
    }
    return found;
}

const Signature *held_part(Compiler *compiler, Symbol *tree) {
    if (tree->declaration->kind != DECLARE_TREE || tree->broken) return NULL;
    if (!tree->knows_held_part && compiler->node_depth <= MAX_NESTING) {
        tree->knows_held_part = true;
        compiler->node_depth++;
        tree->held_part = find_held_part(compiler, tree);
        compiler->node_depth--;
    }
    return tree->held_part;
}

bool holds_only_parts(Compiler *compiler, Symbol *tree) {
    const Signature *part = held_part(compiler, tree);
    return part && type_of(part)->whole;
}

bool supplies_parts(Compiler *compiler, Symbol *symbol, const Node *parent) {
    const Signature *part = symbol && parent ? held_part(compiler, symbol) : NULL;
    return part && takes_part(parent, part->name);
}

/* The first part, from `part` on or under one of those, that has a body. NULL if there is none. */
static Node *first_with_body(Node *part) {
    for (; part; part = (Node *)part->next) {
        Node *found = part->type->children >= CHILDREN_LIST ? first_with_body((Node *)part->first)
                      : part->first                         ? part
                                                            : NULL;
        if (found) return found;
    }
    return NULL;
}

/* The parts share the tree's private vars. The use around the first body holds them. */
static bool place_private_vars(Compiler *compiler, Node *holder, Node *first_part) {
    Node *part = first_with_body(first_part);
    if (!part)
        return compiler_error(compiler, holder->site,
                              "'%s' has private vars, but no nodes that could write them",
                              holder->title);
    Node *body = (Node *)part->first;
    if (body->is_in_part && body->title == holder->title &&
        body->cells.count == body->argument_count) {
        for (size_t i = 0; i < holder->cells.count; i++)
            PUSH_IN(compiler->arena, body->cells, holder->cells.items[i]);
        return true;
    }
    Siblings inside = {0};
    siblings_append(&inside, body);
    part->first = finish_tree_use(holder, inside);
    holder->parent = part;
    holder->is_in_part = true;
    return true;
}

/* `parent` is NULL if the tree is checked on its own. */
static Siblings expand_parts(Compiler *compiler, Frame *frame, const Node *parent) {
    const Declaration *declaration = frame->tree->declaration;
    Context context = {compiler, frame, .parent = parent, .is_among_parts = true};
    Node *holder = new_use(compiler, frame);
    context.scope = bind_private_vars(compiler, &declaration->private_vars, holder,
                                      bind_parameters(context, NULL));
    Siblings parts = {0};
    check_nodes(context, declaration->body, &parts);
    check_unused_slots(compiler, frame);
    for (Node *part = parts.first; part && parent; part = (Node *)part->next) {
        PartUse *use = NEW(compiler->arena, PartUse);
        *use = (PartUse){holder->site, part->supplied_by};
        part->supplied_by = use;
        if (part->type->construct || !takes_part(parent, part->title))
            parts.broken = !compiler_error(
                compiler, part->site, "'%s' cannot stand in a tree that supplies parts to '%s': %s",
                part->title, parent->title, parent->type->parts);
    }
    if (holder->cells.count && !parts.broken)
        parts.broken = !place_private_vars(compiler, holder, parts.first);
    return parts;
}

/* ---- Uses ---- */

bool takes_children(Compiler *compiler, const Symbol *tree) {
    const Declaration *declaration = tree->declaration;
    NodeSyntax word = {"children", declaration->binding.site, .section = declaration->section};
    return declaration->uses_children && find_slot(tree, word.name) < 0 &&
           is_children(compiler, &word);
}

static bool check_use(Context context, const NodeSyntax *syntax, Symbol *tree) {
    Compiler *compiler = context.compiler;
    for (const Frame *frame = context.frame; frame; frame = frame->caller.frame) {
        if (frame->tree == tree)
            return compiler_error(compiler, syntax->site,
                                  "'%s' would run inside itself, and trees cannot recurse",
                                  syntax->name);
    }
    if (holds_only_parts(compiler, tree) && !supplies_parts(compiler, tree, context.parent) &&
        !takes_any_part(context))
        return compiler_error(compiler, syntax->site,
                              "'%s' holds '%s', which belongs directly inside %s", syntax->name,
                              tree->held_part->name, type_of(tree->held_part)->whole);
    return check_child_count(compiler, syntax,
                             takes_children(compiler, tree) ? CHILDREN_LIST : CHILDREN_NONE);
}

void use_tree(Context context, const NodeSyntax *syntax, Symbol *tree, const Match *match,
              Siblings *siblings) {
    Compiler *compiler = context.compiler;
    Frame frame = {tree, match, syntax, context};
    if (!check_use(context, syntax, tree)) siblings->broken = true;
    else if (holds_only_parts(compiler, tree) || supplies_parts(compiler, tree, context.parent))
        siblings_append_all(siblings, expand_parts(compiler, &frame, context.parent));
    else siblings_append(siblings, expand_tree(compiler, &frame));
}

Node *expand_outermost_tree(Compiler *compiler, Symbol *tree, const Match *match) {
    Frame frame = {tree, match};
    if (!holds_only_parts(compiler, tree)) return expand_tree(compiler, &frame);
    expand_parts(compiler, &frame, NULL);
    return NULL;
}
