/* Checks the nodes in one pair of braces. Some of them are not plain nodes: `children` and a slot
 * stand for nodes that the tree's user has written, and a `let` gets the later nodes as children.
 */
#include "compiler/tree_context.h"

/* Which nodes to check. The braces of a node that has a body and parts are read once for each. */
typedef struct {
    const Node *owner; /* that node; NULL takes all nodes */
    bool wants_parts;
} Filter;

static void gather(Context context, Filter filter, const NodeSyntax *syntax, Siblings *siblings);

static bool is_wanted(Compiler *compiler, Filter filter, const NodeSyntax *syntax) {
    if (!filter.owner) return true;
    if (syntax->bound) return !filter.wants_parts;
    Symbol *symbol = find_declared_node(compiler, filter.owner, syntax);
    bool is_part = symbol ? supplies_parts(compiler, symbol, filter.owner)
                          : takes_part(filter.owner, syntax->name);
    return is_part == filter.wants_parts;
}

/* ---- What the tree's user has written ---- */

static bool stands_by_itself(Compiler *compiler, const NodeSyntax *syntax, bool is_slot) {
    return (!syntax->first && !syntax->arguments.count) ||
           compiler_error(compiler, syntax->site, "'%s' stands by itself%s", syntax->name,
                          is_slot && syntax->arguments.count
                              ? "; a slot takes no arguments, so write them where the node is "
                                "passed to this tree"
                              : "");
}

bool is_children(Compiler *compiler, const NodeSyntax *syntax) {
    return strcmp(syntax->name, "children") == 0 && !find_declared_node(compiler, NULL, syntax);
}

static void gather_children(Context context, Filter filter, Siblings *siblings) {
    Context place = context.frame->caller;
    place.parent = context.parent;
    place.is_among_parts &= context.is_among_parts;
    if (context.frame->use) gather(place, filter, context.frame->use->first, siblings);
    else siblings->broken = true; /* there is no caller, so the children are unknown */
}

int find_slot(const Symbol *tree, const char *name) {
    for (size_t i = 0; tree && i < tree->signature.count; i++) {
        const Parameter *parameter = &tree->signature.parameters[i];
        if (parameter->is_code && strcmp(parameter->name, name) == 0) return (int)i;
    }
    return -1;
}

/* The parser has read a slot's argument as an expression. This gives the same text as a node. */
static const NodeSyntax *as_node(Compiler *compiler, const Term *term, const char *slot) {
    const char *source = compiler->report->sources[term->site.source].text;
    const Term *module = term->kind == TERM_MEMBER ? term->arguments.items[0].value : NULL;
    NodeSyntax *node = NEW(compiler->scratch, NodeSyntax);
    *node = (NodeSyntax){.site = term->site, .section = term->section};
    if (module && module->kind == TERM_NAME) {
        node->name = scratch_format(compiler->scratch, "%s.%s", module->name, term->name);
        node->site = site_spanning(module->site, term->site);
    } else if (term->kind == TERM_NAME || term->kind == TERM_CALL) {
        node->name = term->name;
        node->arguments = term->arguments;
        if (term->arguments.count)
            node->head = text_printable(compiler->scratch, source + term->site.offset,
                                        term->end - term->site.offset, MAX_NAME_BYTES);
    }
    if (node->name && !is_children(compiler, node)) return node;
    compiler_error(
        compiler, term_start(term),
        "'%s' needs the name of a tree or another node, with its arguments if it has any", slot);
    return NULL;
}

static void gather_slot(Context context, Filter filter, int slot, Siblings *siblings) {
    Frame *frame = context.frame;
    const Parameter *parameter = &frame->tree->signature.parameters[slot];
    const Term *given = frame->match->terms[slot], *term = given ? given : parameter->initial;
    frame->used_slots |= UINT64_C(1) << slot;
    /* There is no term while the tree is checked on its own. */
    const NodeSyntax *node = term ? as_node(context.compiler, term, parameter->name) : NULL;
    /* A default sees no parameters, and must not lead back to the tree. */
    Frame inside = {.caller = context};
    Context place = given ? frame->caller : (Context){context.compiler, &inside};
    place.parent = context.parent;
    place.is_among_parts = takes_any_part(context);
    if (node) gather(place, filter, node, siblings);
    else siblings->broken = true;
}

void check_unused_slots(Compiler *compiler, Frame *frame) {
    for (int i = 0; (size_t)i < frame->tree->signature.count; i++) {
        if (frame->tree->signature.parameters[i].is_code && !(frame->used_slots >> i & 1))
            gather_slot((Context){compiler, frame, .is_among_parts = true}, (Filter){0}, i,
                        &(Siblings){0});
    }
}

/* ---- Names for the later nodes ---- */

/* NULL if the nodes at this place do not run in order. */
static const NodeType *let_type_at(Context context) {
    const NodeType *body = context.compiler->registry->constructs[CONSTRUCT_BODY];
    return (context.parent ? context.parent->type : body)->let_type;
}

/* Makes a `let` that has no children yet, and moves the context into it. */
static Node *begin_let(Context *context, const char *name, const Expr *value, Site site) {
    Compiler *compiler = context->compiler;
    Node *let = node_new(compiler, let_type_at(*context), "let", site);
    let->arguments = NEW_ARRAY(compiler->arena, const Expr *, 2);
    let->arguments[let->argument_count++] = value;
    let->cost += value->cost;
    NodeBuilder builder = {.compiler = compiler, .node = let, .scope = context->scope};
    let->subject = builder_bind(&builder, name, value->type, site)->name;
    context->scope = builder.scope;
    context->parent = let;
    return let;
}

static Node *finish_let(Context context, Node *let, Siblings children) {
    node_adopt(let, children);
    return !children.broken && let->type->link(&(NodeBuilder){context.compiler, let}) ? let : NULL;
}

static const Expr *check_let_value(Context context, const Binding *binding) {
    Compiler *compiler = context.compiler;
    if (binding->type) {
        const Type *type = resolve_type(&compiler->types, binding->type);
        const char *what = scratch_format(compiler->scratch, "'%s'", binding->name);
        return type ? check_as(compiler, context.scope, binding->initial, type, what) : NULL;
    }
    const Expr *value = check_term(compiler, context.scope, binding->initial, NULL);
    for (const Type *type = value ? value->type : NULL; type; type = type->element) {
        if (type != &nothing_type) continue;
        compiler_error(compiler, binding->site, "'%s' needs a type, as in 'let %s: list<int> = []'",
                       binding->name, binding->name);
        return NULL;
    }
    return value;
}

/* Checks the `let` and all the nodes after it. */
static Node *check_let(Context context, Filter filter, const NodeSyntax *syntax) {
    Compiler *compiler = context.compiler;
    const Binding *binding = syntax->bound;
    const Expr *value = check_let_value(context, binding);
    if (context.parent && !context.parent->type->let_type) {
        compiler_error(compiler, syntax->site,
                       "a 'let' cannot stand directly in '%s'; put it before the '%s', or inside "
                       "one of its children",
                       context.parent->title, context.parent->title);
        value = NULL;
    }
    if (value && !syntax->next)
        report_warning(compiler->report, binding->site,
                       "'%s' is never used, since no node follows it in its braces", binding->name);
    Node *let = value ? begin_let(&context, binding->name, value, syntax->site) : NULL;
    if (!let) context.scope = scope_add(compiler, context.scope, binding->name, NULL);
    Siblings later = {0};
    gather(context, filter, syntax->next, &later);
    if (!let) return NULL;
    let->head = syntax->head;
    return finish_let(context, let, later);
}

/* Puts a `let` around `node` and all the nodes after it. The `let` starts at zero, and `node`
 * writes its result there. */
static Node *bind_result(Context context, Filter filter, const NodeSyntax *syntax, Node *node) {
    static const Cell zero[MAX_WIDTH];
    Compiler *compiler = context.compiler;
    const Variable *item = node->cells.items[node->cells.count - 1];
    Node *let = begin_let(&context, item->name,
                          expr_constant(compiler, item->type, zero, node->site), node->site);
    let->head = scratch_format(compiler->arena, "let %s", item->name);
    node->data = let->cells.items[0];
    Siblings children = {0};
    siblings_append(&children, node);
    gather(context, filter, syntax->next, &children);
    return finish_let(context, let, children);
}

/* Returns whether it has checked the later nodes too. */
static bool gather_node(Context *context, Filter filter, const NodeSyntax *syntax,
                        Siblings *siblings) {
    Compiler *compiler = context->compiler;
    if (syntax->bound) {
        siblings_append(siblings, check_let(*context, filter, syntax));
        return true;
    }
    Siblings checked = {0};
    check_node(*context, syntax, &checked);
    const NodeType *let_type = let_type_at(*context);
    if (checked.first && checked.first->type->binds_result && syntax->next && let_type &&
        let_type->is_sequential) {
        siblings_append(siblings, bind_result(*context, filter, syntax, checked.first));
        return true;
    }
    /* The later uses of a broken node's name are no further errors. */
    const char *name = checked.broken && syntax->arguments.count
                           ? item_syntax(compiler, syntax->arguments.items[0].value).name
                           : NULL;
    if (name) context->scope = scope_add(compiler, context->scope, name, NULL);
    siblings_append_all(siblings, checked);
    return false;
}

/* ---- Lists of nodes ---- */

static void gather(Context context, Filter filter, const NodeSyntax *syntax, Siblings *siblings) {
    Compiler *compiler = context.compiler;
    if (compiler->node_depth++ > MAX_NESTING && syntax)
        compiler_over_limit(compiler, syntax->site, MAX_NESTING, "levels of nesting");
    for (; syntax && !compiler->report->stopped; syntax = syntax->next) {
        int slot = syntax->bound ? -1 : find_slot(context.frame->tree, syntax->name);
        bool is_own = slot < 0 && !is_children(compiler, syntax);
        if (is_own && !is_wanted(compiler, filter, syntax)) continue;
        if (++compiler->node_count > MAX_BRAIN_NODES) {
            compiler_over_limit(compiler, syntax->site, MAX_BRAIN_NODES, "nodes");
        } else if (is_own) {
            if (gather_node(&context, filter, syntax, siblings)) break;
        } else if (!stands_by_itself(compiler, syntax, slot >= 0)) {
            siblings->broken = true;
        } else if (slot >= 0) {
            gather_slot(context, filter, slot, siblings);
        } else {
            gather_children(context, filter, siblings);
        }
    }
    siblings->broken |= compiler->report->stopped;
    compiler->node_depth--;
}

void check_nodes(Context context, const NodeSyntax *first, Siblings *siblings) {
    gather(context, (Filter){0}, first, siblings);
}

/* The body of a part that a tree supplies is inside a use of that tree. */
static void gather_body(Context context, Filter filter, const NodeSyntax *first,
                        Siblings *siblings) {
    Node *use = context.is_among_parts ? begin_tree_use(&context) : NULL;
    context.parent = NULL;
    context.is_among_parts = false;
    Siblings nodes = {0}, body = {0};
    gather(context, filter, first, &nodes);
    if (!nodes.count && !nodes.broken) return;
    siblings_append(&body, nodes.broken ? NULL : siblings_as_body(context.compiler, nodes));
    siblings_append(siblings, use ? finish_tree_use(use, body) : body.first);
}

void check_body(Context context, const NodeSyntax *first, Siblings *siblings) {
    gather_body(context, (Filter){0}, first, siblings);
}

void check_body_and_parts(Context context, const NodeSyntax *first, Siblings *siblings) {
    gather(context, (Filter){context.parent, true}, first, siblings);
    gather_body(context, (Filter){context.parent, false}, first, siblings);
}
