/* The nodes of a BehaviorTree.CPP file that are not built in, and their declared ports. */
#include "import/btcpp.h"

static Kind declared_kind(const Element *port) {
    const char *type = port ? attribute(port, "type") : NULL;
    if (!type) return KIND_UNKNOWN;
    if (strncmp(type, "std::", 5) == 0) type += 5;
    if (strcmp(type, "bool") == 0) return KIND_BOOL;
    if (strcmp(type, "float") == 0 || strcmp(type, "double") == 0) return KIND_FLOAT;
    if (strcmp(type, "string") == 0) return KIND_STRING;
    static const char *const wholes[] = {"int", "uint", "unsigned", "long", "short", "size_t"};
    for (size_t i = 0; i < COUNT_OF(wholes); i++) {
        size_t size = strlen(wholes[i]);
        if (strncmp(type, wholes[i], size) == 0 && strchr(" 1368", type[size])) return KIND_INT;
    }
    return KIND_UNKNOWN;
}

/* Conditions of Nav2 and of the library, whose names alone don't say so. */
static bool is_known_condition(const char *id) {
    static const char *const ids[] = {
        "DistanceTraveled",    "GlobalUpdatedGoal", "GoalReached", "GoalUpdated",
        "InitialPoseReceived", "PathExpiringTimer", "TimeExpired", "TransformAvailable"};
    return is_among(id, ids, COUNT_OF(ids));
}

static LeafKind declared_leaf_kind(const BtNode *node, const Element *model) {
    if (child_count(node)) return LEAF_INNER;
    if (has_tag(node->element, "Condition") || (model && has_tag(model, "Condition")))
        return LEAF_CONDITION;
    if (model || has_tag(node->element, "Action") || is_subtree(node->element)) return LEAF_ACTION;
    return is_known_condition(node->id) ? LEAF_CONDITION : LEAF_UNKNOWN;
}

/* A constant, read as the type that its port is declared with. */
static Operand as_declared(Importer *importer, Operand value, Kind declared) {
    if (!value.literal || !declared || declared == KIND_STRING) return value;
    value = numeric_operand(importer, value.literal);
    if (declared != KIND_BOOL || value.kind != KIND_INT) return value;
    return literal_operand(importer, strcmp(value.text, "0") == 0 ? "false" : "true");
}

static void add_port(const BtNode *node, CustomUse *use, const char *name, const char *value,
                     bool can_give_result) {
    Importer *importer = node->importer;
    const Element *model = port_model(node, name);
    const char *key = pointed_key(importer, name, value);
    Port port = {name, value_operand(node, name, value), value, .declared = declared_kind(model)};
    if (!key && !*value && model && (has_tag(model, "output_port") || port.declared != KIND_STRING))
        return; /* the editor's way to leave it out */
    port.value = as_declared(importer, port.value, port.declared);
    if (key) {
        Entry *entry = find_entry(node, key);
        bool is_condition = settle_kind(importer, use) == LEAF_CONDITION;
        port.is_result = can_give_result && model && has_tag(model, "output_port");
        port.may_be_output = !port.is_result && !(model && has_tag(model, "input_port"));
        if (port.is_result) note_written(entry);
        if (entry->brain_var) port.spelling = FORMAT(importer, "{%s}", entry->brain_var->name);
        else if (is_condition || port.may_be_output)
            add_warning(
                importer, node->place,
                "'%s' is not one var for all uses of this tree, so the game cannot %s it by name",
                printable(importer, key), is_condition ? "read" : "update");
    }
    APPEND(importer, use->ports, port);
}

Draft *translate_custom(const BtNode *node) {
    Importer *importer = node->importer;
    const Element *element = node->element, *model = names_find(node->document->models, node->id);
    CustomUse use = {node->id, node->place, declared_leaf_kind(node, model)};
    const Element *declarer = model ? model : element;
    if (use.kind != LEAF_INNER && (has_tag(declarer, "Control") || has_tag(declarer, "Decorator")))
        add_warning(importer, node->place,
                    "'%s' is a %s, but has no nodes under it, so it becomes a leaf",
                    printable(importer, node->id), declarer->tag);
    size_t outputs = 0;
    for (size_t i = 0; model && i < model->children.count; i++)
        outputs += has_tag(model->children.items[i], "output_port");
    bool can_give_result = outputs == 1 && settle_kind(importer, &use) == LEAF_ACTION;
    for (size_t i = 0; i < element->attribute_count; i++) {
        Attribute *item = &element->attributes[i];
        if (item->name[0] == '_' || strcmp(item->name, "name") == 0 ||
            strcmp(item->name, "ID") == 0)
            continue;
        item->is_used = true;
        add_port(node, &use, item->name, item->value, can_give_result);
    }
    for (size_t i = 0; model && i < model->children.count; i++) {
        const char *name = attribute(model->children.items[i], "name");
        const char *fallback = attribute(model->children.items[i], "default");
        if (!name || !fallback || attribute(element, name)) continue;
        count_repeated(importer, node->place, strlen(name) + strlen(fallback));
        add_port(node, &use, name, fallback, can_give_result);
    }
    Draft *draft = use_custom(importer, &use);
    for (size_t i = 0; i < element->children.count; i++)
        add_child(importer, draft, child_draft(node, i, SKIP_IS_NEITHER));
    return draft;
}
