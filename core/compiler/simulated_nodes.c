/* Prepares the body of a `look_ahead`, or of a step that expands, for planner/jobs/simulation.h. It
 * finds what cannot be simulated, what a simulation reads, and which nodes must look ahead. */
#include "compiler/planning.h"

#include "eval/assignment.h"
#include "planner/domain/domain.h"
#include "program/action.h"

/* Past these, a body counts as reading everything. */
enum { MOST_LISTED_READS = 64, MOST_READ_TERMS = 1 << 16 };

/* ---- What cannot be simulated ---- */

static bool is_condition(const Node *node) {
    FOR_EACH_CHILD (child, node) {
        if (!is_condition(child)) return false;
    }
    return !(node->gives & MAY_RUN) && !node->writes.count && !node->type->sends_command;
}

/* Why a simulation cannot tell what the node does, or NULL. */
static const char *find_obstacle(const Node *node) {
    switch (node->type->simulated_as) {
    case SIMULATED_NOT:
        return node->gives & (MAY_SUCCEED | MAY_FAIL)
                   ? "; put it outside, or into an action that expands"
                   : ", since it never ends";
    case SIMULATED_REPEAT: return node->arguments[0] ? NULL : ", since it has no count";
    case SIMULATED_NEGATION:
        return is_condition(node->first) ? NULL : ", since it holds more than conditions";
    case SIMULATED_TEST:
    case SIMULATED_IF:
    case SIMULATED_SWITCH:
        return expr_find_draw(node->arguments[0]) ? ", since it depends on a random value" : NULL;
    default: return NULL;
    }
}

/* Marks the nodes that cannot be simulated, and with `is_strict` reports them. Returns false if it
 * has reported one. The body of an action that expands is never strict. */
static bool mark_trusted(Compiler *compiler, Node *node, bool is_strict) {
    const char *obstacle = find_obstacle(node);
    node->is_trusted = obstacle != NULL;
    if (obstacle)
        return !is_strict ||
               compiler_error(compiler, node->site, "'look_ahead' cannot simulate this '%s'%s",
                              node->title, obstacle);
    bool is_sound = true;
    is_strict &= node->type->construct != CONSTRUCT_EXPANSION;
    for (const Node *child = node->first; child && !node->type->plans; child = child->next)
        is_sound &= mark_trusted(compiler, (Node *)child, is_strict);
    return is_sound;
}

/* ---- Which nodes look ahead ---- */

/* A node looks ahead if its parent can do without it, or if the world has had time to change since
 * the last look. `earlier` is its previous sibling, and may be NULL. */
static bool looks_ahead(const Node *parent, const Node *earlier) {
    switch (parent->type->simulated_as) {
    case SIMULATED_SELECTOR:
    case SIMULATED_OPTIONAL:
    case SIMULATED_REPEAT: return true;
    case SIMULATED_SEQUENCE: return node_resumes(parent) && earlier && (earlier->gives & MAY_RUN);
    default: return false;
    }
}

static void mark_way_end(const Node *parent, const Node *end) {
    if (parent->is_trusted || parent->type->plans ||
        parent->type->simulated_as == SIMULATED_NEGATION)
        return;
    /* These children are entered again in each tick, while a later one is half done. */
    bool repeats_children = parent->type->is_sequential && !node_resumes(parent);
    const Node *earlier = NULL;
    FOR_EACH_CHILD (child, parent) {
        if (looks_ahead(parent, earlier)) ((Node *)child)->way_end = end;
        if (!repeats_children || !child->next || (child->gives & MAY_RUN)) mark_way_end(child, end);
        earlier = child;
    }
}

/* ---- What a simulation reads ---- */

typedef struct {
    Compiler *compiler;
    SimulatedBody *body;
    const Node *node; /* whose expressions are being read */
    size_t terms;
} Reader;

/* Whether the simulation sets the variable before it reads it, or must not read it at all. */
static bool is_inner_memory(const Reader *reader, const Variable *variable) {
    const Node *root = reader->body->root;
    if (variable->storage != STORAGE_BLOCK || variable->is_brain_var) return false;
    if (root->is_planned) return true;
    for (const Node *node = reader->node; variable->role != ROLE_VAR && node != root;
         node = node->parent) {
        for (size_t i = 0; i < node->cells.count; i++) {
            if (node->cells.items[i] == variable) return true;
        }
    }
    return false;
}

static void note_variable(Reader *reader, const Expr *read) {
    SimulatedBody *body = reader->body;
    for (size_t i = 0; i < body->reads.count; i++) {
        const Expr *known = body->reads.items[i];
        if (known->variable == read->variable && known->operand_count == read->operand_count)
            return;
    }
    if (is_inner_memory(reader, read->variable)) return;
    /* The fingerprint of a collection leaves its entities out. */
    body->reads_world |=
        read->operand_count || (read->type->is_object && type_holds_entities(read->type));
    body->is_incomplete |= body->reads.count == MOST_LISTED_READS;
    if (!body->is_incomplete) PUSH_IN(reader->compiler->arena, body->reads, read);
}

static void note_reads(Reader *reader, const Expr *expr) {
    if (expr->kind == EXPR_VARIABLE) note_variable(reader, expr);
    reader->body->reads_world |=
        expr->kind == EXPR_TAG || expr->kind == EXPR_IS ||
        (expr->kind == EXPR_CALL && expr->function->reads_world && !expr_calls(expr, OP_SELF));
    for (size_t i = 0; i < expr->operand_count; i++) note_reads(reader, expr->operands[i]);
}

static void read_expr(Reader *reader, const Expr *expr) {
    SimulatedBody *body = reader->body;
    if (!expr || reader->terms > MOST_READ_TERMS) return;
    reader->terms += expr->cost;
    note_reads(reader, expr);
    body->hash = expr_content_hash(reader->compiler->brain, body->hash, expr);
}

static void read_model(Reader *reader, const Model *model) {
    read_expr(reader, model->needs);
    for (size_t i = 0; i < model->effects.count && reader->terms <= MOST_READ_TERMS; i++) {
        const ModelEffect *effect = &model->effects.items[i];
        read_expr(reader, effect->place);
        read_expr(reader, effect->value);
        reader->body->hash = hash_add(reader->body->hash, effect->adds);
    }
}

static void read_search(Reader *reader, const Node *node) {
    const Problem *problem = node->type->search_request(node).problem;
    reader->body->reads_world |= problem->has_roles_or_places;
    reader->body->hash = hash_text(reader->body->hash, node->head);
    for (size_t i = 0; i < problem->decisive.count && reader->terms <= MOST_READ_TERMS; i++)
        read_expr(reader, problem->decisive.items[i]->read);
}

static void read_node(Reader *reader, const Node *node) {
    SimulatedBody *body = reader->body;
    body->hash = hash_text(hash_add(body->hash, node->child_count), node->title);
    if (node->is_trusted) return;
    reader->node = node;
    for (size_t i = 0; i < node->argument_count; i++) read_expr(reader, node->arguments[i]);
    SimulatedAs kind = node->type->simulated_as;
    const Model *model = kind == SIMULATED_COMMAND ? ((const Action *)node->data)->model : NULL;
    if (model && node != body->root) read_model(reader, model);
    if (kind == SIMULATED_SEARCH) read_search(reader, node);
    body->reads_world |= node->type->is_ready && !body->root->is_planned;
    FOR_EACH_CHILD (child, node) read_node(reader, child);
}

static bool can_fail(const Node *node) {
    if (node->is_trusted) return false;
    FOR_EACH_CHILD (child, node) {
        if (can_fail(child)) return true;
    }
    const Action *action = node->data;
    switch (node->type->simulated_as) {
    case SIMULATED_SEQUENCE:
    case SIMULATED_SELECTOR:
    case SIMULATED_BODY:
    case SIMULATED_OPTIONAL:
    case SIMULATED_IF:
    case SIMULATED_SWITCH:
    case SIMULATED_REPEAT: return false;
    case SIMULATED_COMMAND:
        for (size_t i = 0; i < action->parameter_count; i++) {
            if (node->arguments[i]->operand_count) return true; /* it may have no value */
        }
        return action->model && (action->model->needs || action->model->effects.count);
    default: return true;
    }
}

static const SimulatedBody *describe_body(Compiler *compiler, const Node *root) {
    SimulatedBody *body = NEW(compiler->arena, SimulatedBody);
    body->root = root;
    body->can_fail = can_fail(root->first);
    Reader reader = {compiler, body};
    read_node(&reader, root);
    if (reader.terms > MOST_READ_TERMS) {
        body->is_incomplete = true;
        body->hash = (uintptr_t)body; /* it differs from that of any other brain */
    }
    body->reads_world |= body->is_incomplete;
    return body;
}

/* ---- The two kinds of body ---- */

const SimulatedBody *prepare_look_ahead(Compiler *compiler, Node *root) {
    if (!mark_trusted(compiler, root, true)) return NULL;
    mark_way_end(root, root);
    return describe_body(compiler, root);
}

void prepare_expansion(Compiler *compiler, Node *step, Model *model) {
    mark_trusted(compiler, step, false);
    if (!model) return;
    if (!model->body) model->body = describe_body(compiler, step);
    if (model->body->can_fail) mark_way_end(step, step);
}
