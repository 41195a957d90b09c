/* BehaviorTree.CPP's XML, versions 3 and 4: its documents and trees, and what each node is. */
#include "import/btcpp.h"

/* A type travels at least one assignment further in each. */
enum { MOST_PASSES = 12 };

/* ---- Nodes ---- */

static const BtBuiltIn *find_built_in(const char *id) {
    const BtBuiltIn *const tables[] = {btcpp_controls, btcpp_decorators, nav2_nodes};
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        for (const BtBuiltIn *built_in = tables[i]; built_in->id; built_in++) {
            if (strcmp(built_in->id, id) == 0) return built_in;
        }
    }
    return NULL;
}

static void translate_btcpp_tree(Document *document, BtTree *tree);

static Draft *translate_subtree_call(const BtNode *node, BtTree *callee) {
    if (callee->draft.progress == TREE_OPEN)
        return refuse_cycle(node->importer, node->place, callee->id);
    translate_btcpp_tree(node->document, callee);
    Draft *draft = call_subtree(node, callee);
    return callee->draft.body->may_skip ? skippable(node, draft, SKIP_IS_SUCCESS) : draft;
}

static Draft *translate_by_id(const BtNode *node) {
    Importer *importer = node->importer;
    size_t children = child_count(node);
    const BtBuiltIn *built_in = is_subtree(node->element) ? NULL : find_built_in(node->id);
    BtTree *callee = names_find(node->document->tree_by_id, node->id);
    /* Version 3 also calls a tree by using its ID as a tag. */
    if (callee &&
        (is_subtree(node->element) ||
         (node->tree->is_v3 && !built_in && !children && has_tag(node->element, node->id) &&
          callee != node->tree && !chosen_kind(importer, node->id))))
        return children ? refuse(importer, node->place, "a subtree takes no children")
                        : translate_subtree_call(node, callee);
    if (is_subtree(node->element))
        add_warning(
            importer, node->place,
            "the tree '%s' is not in these files, so it becomes an action; to have it, name "
            "its file too",
            printable(importer, node->id));
    if (!built_in || chosen_kind(importer, node->id)) return translate_custom(node);
    if (children < built_in->fewest_children || children > built_in->most_children)
        return refuse(importer, node->place, "'%s' cannot have %zu %s", node->id, children,
                      children == 1 ? "child" : "children");
    Draft *draft = built_in->translate ? built_in->translate(node) : NULL;
    if (draft) return draft;
    add_warning(importer, node->place,
                "this '%s' has no translation, so it is treated as a custom node", node->id);
    return translate_custom(node);
}

static const char *comment_of(const BtNode *node) {
    const char *name = attribute(node->element, "name");
    return make_comment(node->importer, name && !is(node, name) ? name : NULL,
                        attribute(node->element, "_description"));
}

static Draft *translate_element(BtNode node, const Element *element, Skip skip) {
    Importer *importer = node.importer;
    size_t todos = 0;
    if (!enter_node(importer, element->place, &todos)) return leaf(importer, "error");
    node.element = element;
    node.place = element->place;
    node.skip = skip;
    node.id = element->tag;
    const char *id = attribute(element, "ID");
    if (is_subtree(element) || has_tag(element, "Action") || has_tag(element, "Condition") ||
        has_tag(element, "Control") || has_tag(element, "Decorator"))
        node.id = id;
    if (!node.id)
        return leave_node(importer, node.place, todos,
                          refuse(importer, node.place, "<%s> needs an ID", element->tag));

    Draft *draft = with_conditions(&node, translate_by_id(&node));
    const char *comment = comment_of(&node);
    if (comment) draft->comment = comment;
    /* The library's own bookkeeping, which needs no warning. */
    attribute(element, "_uid");
    attribute(element, "_fullpath");
    for (size_t i = 0; i < element->attribute_count; i++) {
        if (!element->attributes[i].is_used)
            add_warning(importer, node.place,
                        "the attribute '%s' means nothing to this node, and is left out",
                        printable(importer, element->attributes[i].name));
    }
    return leave_node(importer, node.place, todos, draft);
}

static void translate_btcpp_tree(Document *document, BtTree *tree) {
    Importer *importer = document->importer;
    if (tree->draft.progress == TREE_DONE) return;
    tree->draft.progress = TREE_OPEN;
    size_t todos = importer->todos.count;
    const char *place = tree->element->place;
    warn_if_renamed(importer, place, tree->id, tree->draft.name);
    BtNode node = {importer, document, tree, tree->element};
    if (!tree->element->children.count)
        add_warning(importer, place, "this tree has no nodes, so it gives an error");
    Draft *body = tree->element->children.count
                      ? child_draft(&node, 0, SKIP_IS_SUCCESS)
                      : leaf(importer, "error(\"this tree has no nodes\")");
    if (importer->is_final) declare_entries(document, tree);
    tree->draft.body = take_todos(importer, place, todos, body);
    tree->draft.progress = TREE_DONE;
}

/* ---- Documents ---- */

static void add_tree(Document *document, const Element *element, bool is_v3) {
    Importer *importer = document->importer;
    const char *id = attribute(element, "ID");
    BtTree *tree = NEW(&importer->permanent, BtTree);
    *tree = (BtTree){.element = element,
                     .id = id ? id : "main",
                     .is_v3 = is_v3,
                     .entry_by_key = new_table(importer)};
    tree->draft.name = claim_name(importer, importer->node_names, tree->id);
    if (element->children.count > 1)
        refuse(importer, element->children.items[1]->place,
               "a <BehaviorTree> has one top node, and this is a second");
    if (names_find(document->tree_by_id, tree->id))
        refuse(importer, element->place, "another tree has the ID '%s' too",
               printable(importer, tree->id));
    else names_add(document->tree_by_id, &importer->permanent, tree->id, tree);
    PUSH_IN(&importer->permanent, document->trees, tree);
    PUSH_IN(&importer->permanent, importer->trees, &tree->draft);
}

static void add_models(Document *document, const Element *models) {
    for (size_t i = 0; i < models->children.count; i++) {
        Element *model = models->children.items[i];
        const char *id = attribute(model, "ID");
        if (model->children.count > MAX_ATTRIBUTES)
            refuse(document->importer, model->place, "this has more ports than the limit of %d",
                   MAX_ATTRIBUTES);
        if (id && !names_find(document->models, id))
            names_add(document->models, &document->importer->permanent, id, model);
    }
}

static void add_root(Document *document, const Element *root) {
    Importer *importer = document->importer;
    const char *format = attribute(root, "BTCPP_format");
    bool is_v3 = !format || strcmp(format, "3") == 0;
    if (!is_v3 && strcmp(format, "4") != 0)
        refuse(importer, root->place, "BTCPP_format is '%s', and only 3 and 4 are known",
               printable(importer, format));
    if (has_tag(root, "BehaviorTree")) add_tree(document, root, is_v3);
    for (size_t i = 0; i < root->children.count && !has_tag(root, "BehaviorTree"); i++) {
        const Element *child = root->children.items[i];
        if (has_tag(child, "BehaviorTree")) add_tree(document, child, is_v3);
        if (has_tag(child, "TreeNodesModel")) add_models(document, child);
    }
}

static void caution_of_leftovers(Document *document, const Element *root) {
    Importer *importer = document->importer;
    const char *main_id = attribute(root, "main_tree_to_execute");
    if (main_id && !names_find(document->tree_by_id, main_id))
        add_warning(importer, root->place, "the main tree '%s' is not in these files",
                    printable(importer, main_id));
    else if (main_id)
        importer->heading = FORMAT(importer, "%s The main tree is '%s'.", importer->heading,
                                   printable(importer, main_id));
    for (size_t i = 0; i < root->children.count && !has_tag(root, "BehaviorTree"); i++) {
        const Element *child = root->children.items[i];
        /* An <include> is not followed. Each tree that is then missing has its own warning. */
        if (!has_tag(child, "BehaviorTree") && !has_tag(child, "TreeNodesModel") &&
            !has_tag(child, "include"))
            add_warning(importer, child->place, "<%s> is outside any tree, and is left out",
                        printable(importer, child->tag));
    }
}

static void run_pass(Document *document, bool is_final) {
    begin_pass(document->importer, is_final);
    for (size_t i = 0; i < document->trees.count && !document->importer->error; i++)
        translate_btcpp_tree(document, document->trees.items[i]);
    document->is_first_pass = false;
}

void import_btcpp(Importer *importer, const thk_source *files, size_t count) {
    Document document = {importer,
                         .tree_by_id = new_table(importer),
                         .models = new_table(importer),
                         .root_entries = new_table(importer),
                         .is_first_pass = true,
                         .translate_element = translate_element};
    importer->heading = "Imported from BehaviorTree.CPP. Here an action takes a tick at least, and "
                        "timers count the game's time.";
    const Element **roots = NEW_ARRAY(&importer->permanent, const Element *, count);
    for (size_t i = 0; i < count; i++) {
        roots[i] = xml_parse(importer, &files[i]);
        if (!roots[i]) return;
        add_root(&document, roots[i]);
    }
    if (!document.trees.count)
        refuse(importer, roots[0]->place,
               "this is not a BehaviorTree.CPP tree: <%s> has no <BehaviorTree> in it",
               printable(importer, roots[0]->tag));
    run_pass(&document, false);
    if (importer->error) return;
    place_entries(&document);
    for (int pass = 1; pass < MOST_PASSES && importer->has_learned; pass++)
        run_pass(&document, false);
    bool is_settled = !importer->has_learned;
    run_pass(&document, true);
    if (!is_settled)
        add_warning(
            importer, roots[0]->place,
            "check the types of the vars: they were followed through only %d assignments in a "
            "row",
            MOST_PASSES);
    for (size_t i = 0; i < count; i++) caution_of_leftovers(&document, roots[i]);
}
