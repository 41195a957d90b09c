#include "lang/building.h"

#include "tree/library.h"
#include "world/place.h"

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

bool building_refuse_negative(Building *building, size_t parameter) {
    const Expr *value = building->node->arguments[parameter];
    if (!value || value->kind != EXPR_CONSTANT ||
        (value->type == &float_type ? value->constant->f >= 0 : value->constant->i >= 0))
        return true;
    return building_error(building, value->site, "'%s' cannot be negative",
                          building->signature->parameters[parameter].name);
}

bool building_require_var(Building *building, size_t parameter) {
    const Expr *place = building->node->arguments[parameter];
    if (!place || place->kind == EXPR_UNKNOWN ||
        (place->kind == EXPR_VARIABLE && place->variable->storage == STORAGE_BLOCK))
        return true;
    return building_error(building, term_start(building->terms[parameter]),
                          "'%s' must be the name of a var",
                          building->signature->parameters[parameter].name);
}

bool building_fail_by_arguments(Building *building) {
    for (size_t i = 0; i < building->signature->count; i++) {
        const Expr *value = building->node->arguments[i];
        if (value && value->kind != EXPR_CONSTANT) return true;
    }
    building->node->gives &= ~MAY_FAIL;
    return true;
}

bool building_give_as_child(Building *building) {
    building->node->gives = building->node->first->gives;
    return true;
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

Node *siblings_as_body(Compiler *compiler, Siblings siblings) {
    if (siblings.count <= 1) return siblings.first;
    Node *sequence =
        node_new(compiler, sequence_node, sequence_node->signature, siblings.first->site);
    node_adopt(sequence, siblings);
    sequence_node->link(&(Building){.compiler = compiler, .node = sequence});
    return sequence;
}

Node *node_new(Compiler *compiler, const NodeType *type, const char *title, Site site) {
    Node *node = NEW(compiler->arena, Node);
    *node = (Node){.type = type, .title = title, .site = site, .cost = 1};
    Building building = {.compiler = compiler, .node = node};
    for (size_t i = 0; i < MAX_FIXED_SLOTS; i++) {
        if (type->flags[i].name) building_add_flag(&building, type->flags[i]);
        if (type->cells[i].type) building_add_cell(&building, type->cells[i]);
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
    const Variable *variable = place_variable(place);
    if (variable) PUSH_IN(compiler->arena, node->writes, variable);
}
