#include "compiler/node_builder.h"
#include "program/action.h"
#include "program/action_model.h"

#include "eval/assignment.h"

void builder_add_flag(NodeBuilder *builder, Slot flag) {
    PUSH_IN(builder->compiler->arena, builder->node->flags, flag);
}

Variable *builder_add_cell(NodeBuilder *builder, Slot cell) {
    Variable *variable = NEW(builder->compiler->arena, Variable);
    *variable = (Variable){.name = cell.name,
                           .type = cell.type,
                           .storage = STORAGE_BLOCK,
                           .role = ROLE_MEMORY,
                           .lifetime = cell.lifetime,
                           .child = cell.child,
                           .holds_child = cell.holds_child,
                           .is_overlaid = cell.may_overlay};
    PUSH_IN(builder->compiler->arena, builder->node->cells, variable);
    return variable;
}

Variable *builder_bind(NodeBuilder *builder, const char *name, const Type *type, Site site) {
    Compiler *compiler = builder->compiler;
    Variable *cell = builder_add_cell(
        builder, (Slot){compiler_keep(compiler, name), LIFE_RUNNING, type, .may_overlay = true});
    builder->scope =
        scope_add(compiler, builder->scope, name, expr_variable(compiler, cell, NULL, site));
    return cell;
}

bool builder_refuse_negative(NodeBuilder *builder, size_t parameter) {
    const Expr *value = builder->node->arguments[parameter];
    if (!value || value->kind != EXPR_CONSTANT ||
        (value->type == &float_type ? value->constant->f >= 0 : value->constant->i >= 0))
        return true;
    return builder_error(builder, value->site, "'%s' cannot be negative",
                         builder->signature->parameters[parameter].name);
}

bool builder_require_var(NodeBuilder *builder, size_t parameter) {
    const Expr *place = builder->node->arguments[parameter];
    if (!place || place->kind == EXPR_UNKNOWN ||
        (place->kind == EXPR_VARIABLE && place->variable->storage == STORAGE_BLOCK))
        return true;
    return builder_error(builder, term_start(builder->terms[parameter]),
                         "'%s' must be the name of a var",
                         builder->signature->parameters[parameter].name);
}

bool builder_fail_by_arguments(NodeBuilder *builder) {
    for (size_t i = 0; i < builder->signature->count; i++) {
        const Expr *value = builder->node->arguments[i];
        if (value && value->kind != EXPR_CONSTANT) return true;
    }
    builder->node->gives &= ~MAY_FAIL;
    return true;
}

bool builder_give_as_child(NodeBuilder *builder) {
    builder->node->gives = builder->node->first->gives;
    return true;
}

ItemSyntax item_syntax(Compiler *compiler, const Term *term) {
    enum { LIST, CONDITION, KEY = 3 };
    const Argument *operands = term->arguments.items;
    if (term->kind == TERM_OPERATOR && strcmp(term->name, "in") == 0 &&
        operands[0].value->kind == TERM_NAME)
        return (ItemSyntax){operands[0].value->name, operands[1].value};
    if (term->kind != TERM_QUERY || !term->is_bare) return (ItemSyntax){0};
    Term *filter = memcpy(NEW(compiler->scratch, Term), term, sizeof *term);
    filter->arguments.count = KEY;
    return (ItemSyntax){term->name, operands[CONDITION].value ? filter : operands[LIST].value,
                        term->arguments.count > KEY ? operands[KEY].value : NULL};
}

void siblings_append(Siblings *siblings, Node *node) {
    siblings->broken |= !node;
    if (!node) return;
    if (siblings->last) siblings->last->next = node;
    else siblings->first = node;
    node->next = NULL;
    siblings->last = node;
    siblings->count++;
}

void siblings_append_all(Siblings *siblings, Siblings more) {
    siblings->broken |= more.broken;
    for (Node *node = more.first, *next = NULL; node; node = next) {
        next = (Node *)node->next;
        siblings_append(siblings, node);
    }
}

Node *siblings_as_body(Compiler *compiler, Siblings siblings) {
    if (!siblings.count ||
        (siblings.count == 1 && siblings.first->type->construct != CONSTRUCT_LET))
        return siblings.first;
    const NodeType *type = compiler->registry->constructs[CONSTRUCT_BODY];
    Node *sequence = node_new(compiler, type, type->signature, siblings.first->site);
    node_adopt(sequence, siblings);
    type->link(&(NodeBuilder){.compiler = compiler, .node = sequence});
    return sequence;
}

Node *node_new(Compiler *compiler, const NodeType *type, const char *title, Site site) {
    Node *node = NEW(compiler->arena, Node);
    *node = (Node){.type = type, .title = title, .site = site, .cost = 1};
    NodeBuilder builder = {.compiler = compiler, .node = node};
    for (size_t i = 0; i < MAX_FIXED_SLOTS; i++) {
        if (type->flags[i].name) builder_add_flag(&builder, type->flags[i]);
        if (type->cells[i].type) builder_add_cell(&builder, type->cells[i]);
    }
    return node;
}

void node_adopt(Node *parent, Siblings children) {
    parent->first = children.first;
    parent->child_count = children.count;
    parent->gives = MAY_SUCCEED | MAY_FAIL | (parent->type->waits ? MAY_RUN : 0);
    parent->runner_count = 0;
    FOR_EACH_CHILD (child, parent) {
        parent->runner_count += (child->gives & MAY_RUN) != 0;
        ((Node *)child)->parent = parent;
        parent->gives |= child->gives & MAY_RUN;
    }
    parent->gives &= ~parent->type->never;
}

void node_note_write(Compiler *compiler, Node *node, const Expr *place) {
    const Variable *variable = target_variable(place);
    if (variable) PUSH_IN(compiler->arena, node->writes, variable);
}

void effects_note_writes(NodeBuilder *builder) {
    const Model *model = ((const Action *)builder->node->data)->model;
    for (size_t i = 0; model && i < model->effects.count; i++)
        node_note_write(builder->compiler, builder->node, model->effects.items[i].place);
    if (model && model->needs) builder->node->cost += model->needs->cost;
}
