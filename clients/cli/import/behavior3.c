/* behavior3 JSON: a tree, a project of trees, or the editor's file around a project. */
#include <jansson.h>
#include <math.h>
#include <strings.h>

#include "import/importer.h"

typedef struct {
    DraftTree draft;
    const json_t *json;
    const char *place, *title;
    Names *visits; /* by node id */
} B3Tree;

typedef struct {
    bool is_open;
    size_t parents[2]; /* in the first pass, and in the final one */
} Visit;

typedef struct {
    Importer *importer;
    VECTOR(json_t *) documents;
    VECTOR(B3Tree *) trees;
    Names *tree_by_id, *categories;
} Project;

typedef struct {
    Project *project;
    B3Tree *tree;
    const json_t *json;
    const char *name, *place;
} B3Node;

static const char *text_at(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text && *text ? text : NULL;
}

/* Old exports have `parameters`, in place of `properties` or beside them. */
static const char *const property_keys[] = {"properties", "parameters"};

static const json_t *property_in(const B3Node *node, size_t set, const char *name) {
    const json_t *value = json_object_get(json_object_get(node->json, property_keys[set]), name);
    return json_is_null(value) ? NULL : value;
}

static const json_t *property(const B3Node *node, const char *name) {
    const json_t *value = property_in(node, 0, name);
    return value ? value : property_in(node, 1, name);
}

/* An array or an object becomes its JSON text. */
static Operand json_operand(Importer *importer, const json_t *value) {
    if (json_is_string(value)) return string_operand(importer, json_string_value(value));
    if (json_is_real(value))
        return literal_operand(importer, float_text(importer, json_real_value(value)));
    char *dump = json_dumps(value, JSON_ENCODE_ANY | JSON_COMPACT);
    Operand operand = literal_operand(importer, FORMAT(importer, "%s", dump));
    free(dump);
    return operand;
}

static CustomUse use_of(const B3Node *node) {
    Importer *importer = node->project->importer;
    CustomUse use = {node->name, node->place};
    for (size_t i = 0; i < COUNT_OF(property_keys); i++) {
        json_t *object = json_object_get(node->json, property_keys[i]), *value = NULL;
        const char *key = NULL;
        json_object_foreach(object, key, value) {
            if (json_is_null(value) || (i && property_in(node, 0, key))) continue;
            Operand operand = json_operand(importer, value);
            APPEND(importer, use.ports, (Port){key, operand, operand.literal});
        }
    }
    return use;
}

/* 0 if it is absent. The editor saves some numbers as text. */
static double number_property(const B3Node *node, const char *name) {
    Importer *importer = node->project->importer;
    const json_t *value = property(node, name);
    if (!value || json_is_number(value)) return json_number_value(value);
    const char *text = json_operand(importer, value).literal;
    Kind kind = numeric_operand(importer, text).kind;
    if (*text && kind != KIND_INT && kind != KIND_FLOAT)
        refuse(importer, node->place, "'%s' must be a number, not '%s'", name,
               printable(importer, text));
    return strtod(text, NULL);
}

static void caution_of_unused(const B3Node *node, const char *used) {
    Importer *importer = node->project->importer;
    CustomUse use = use_of(node);
    for (size_t i = 0; i < use.ports.count; i++) {
        if (!used || strcmp(use.ports.items[i].name, used) != 0)
            add_warning(importer, node->place,
                        "the property '%s' means nothing to this node, and is left out",
                        printable(importer, use.ports.items[i].name));
    }
}

static Draft *translate_node(Project *project, B3Tree *tree, const json_t *id, const char *from);
static void translate_tree(Project *project, B3Tree *tree);

static const json_t *only_child(const B3Node *node) {
    const json_t *child = json_object_get(node->json, "child");
    return json_is_null(child) ? NULL : child;
}

static size_t child_count(const B3Node *node) {
    return json_array_size(json_object_get(node->json, "children")) + (only_child(node) != NULL);
}

static Draft *translate_child(const B3Node *node, size_t index) {
    const json_t *id = json_array_get(json_object_get(node->json, "children"), index);
    return translate_node(node->project, node->tree, id ? id : only_child(node), node->place);
}

static Draft *with_children(const B3Node *node, Draft *parent) {
    Importer *importer = node->project->importer;
    for (size_t i = 0; i < child_count(node) && !importer->error; i++)
        add_child(importer, parent, translate_child(node, i));
    return parent;
}

typedef enum { B3_LEAF, B3_WAIT, B3_COMPOSITE, B3_INVERTER, B3_LIMITER, B3_MAX_TIME, B3_LOOP } Form;

typedef struct {
    const char *name;
    Form form;
    Helper loop;
    const char *head, *property;
} BuiltIn;

static const BuiltIn built_ins[] = {
    {"Succeeder", B3_LEAF, .head = "succeed"},
    {"Failer", B3_LEAF, .head = "fail"},
    {"Runner", B3_LEAF, .head = "idle"},
    {"Error", B3_LEAF, .head = "error"},
    {"Wait", B3_WAIT, .property = "milliseconds"},
    {"Sequence", B3_COMPOSITE, .head = "reactive_sequence"},
    {"Priority", B3_COMPOSITE, .head = "reactive_selector"},
    {"MemSequence", B3_COMPOSITE, .head = "sequence"},
    {"MemPriority", B3_COMPOSITE, .head = "selector"},
    {"Inverter", B3_INVERTER},
    {"Limiter", B3_LIMITER, .property = "maxLoop"},
    {"MaxTime", B3_MAX_TIME, .property = "maxTime"},
    {"Repeater", B3_LOOP, HELPER_REPEATER, .property = "maxLoop"},
    {"RepeatUntilFailure", B3_LOOP, HELPER_REPEAT, .property = "maxLoop"},
    {"RepeatUntilSuccess", B3_LOOP, HELPER_RETRY, .property = "maxLoop"},
};

static Draft *translate_composite(const B3Node *node, const char *head) {
    Importer *importer = node->project->importer;
    if (!child_count(node)) return leaf(importer, strstr(head, "sequence") ? "succeed" : "fail");
    Draft *draft = with_children(node, group(importer, head, (Draft *[]){NULL}));
    if (strstr(head, "reactive")) warn_of_restarts(importer, node->place, draft);
    return draft;
}

static Draft *translate_built_in(const B3Node *node, const BuiltIn *built_in) {
    Importer *importer = node->project->importer;
    Form form = built_in->form;
    caution_of_unused(node, built_in->property);
    if (form == B3_COMPOSITE) return translate_composite(node, built_in->head);
    if (child_count(node) > (form > B3_COMPOSITE))
        return refuse(importer, node->place, "'%s' takes %s", node->name,
                      form > B3_COMPOSITE ? "one child" : "no children");
    if (form == B3_LEAF) return leaf(importer, "%s", built_in->head);
    double number = built_in->property ? number_property(node, built_in->property) : 0;
    if (form == B3_WAIT) return leaf(importer, "wait(%.15gms)", number > 0 ? number : 0);
    if (!child_count(node)) {
        add_warning(importer, node->place, "'%s' has no child, so it gives an error", node->name);
        return leaf(importer, "error(\"%s has no child\")", node->name);
    }
    Draft *child = translate_child(node, 0);
    if (form == B3_INVERTER) return wrap(importer, child, "invert");
    if (form == B3_LOOP)
        return loop(importer, node->place, built_in->loop, number ? number : -1, child);
    if (number <= 0)
        return refuse(importer, node->place, "'%s' needs a '%s' above 0", node->name,
                      built_in->property);
    if (form == B3_MAX_TIME) return wrap(importer, child, "timeout(%.15gms)", number);
    add_warning(
        importer, node->place,
        "this does limit its child; behavior3js's Limiter forgets its count, and never does");
    return wrap(importer, child, "limit(%.0f)", ceil(number));
}

static Draft *translate_subtree(const B3Node *node, B3Tree *callee) {
    Importer *importer = node->project->importer;
    if (callee->draft.progress == TREE_OPEN)
        return refuse_cycle(importer, node->place, callee->title);
    caution_of_unused(node, NULL);
    translate_tree(node->project, callee);
    return call_tree(importer, &callee->draft, (Lines){0});
}

static Draft *translate_by_name(const B3Node *node) {
    Project *project = node->project;
    Importer *importer = project->importer;
    const char *category = names_find(project->categories, node->name);
    for (size_t i = 0; i < COUNT_OF(built_ins) && !chosen_kind(importer, node->name); i++) {
        if (strcmp(built_ins[i].name, node->name) != 0) continue;
        if (category)
            add_warning(importer, node->place,
                        "'%s' is also listed as a custom node, but is read as the built-in one",
                        node->name);
        return translate_built_in(node, &built_ins[i]);
    }
    B3Tree *callee = names_find(project->tree_by_id, node->name);
    if (callee && !child_count(node)) return translate_subtree(node, callee);

    if (!category) category = text_at(node->json, "category");
    if (!category) category = "";
    CustomUse use = use_of(node);
    if (child_count(node)) use.kind = LEAF_INNER;
    else if (strcasecmp(category, "condition") == 0) use.kind = LEAF_CONDITION;
    else if (strcasecmp(category, "action") == 0) use.kind = LEAF_ACTION;
    if (!use.kind && *category)
        add_warning(
            importer, node->place,
            "'%s' has the category '%s', but no nodes under it in these files, so it becomes %s",
            printable(importer, node->name), printable(importer, category),
            settle_kind(importer, &use) == LEAF_CONDITION ? "a condition" : "an action");
    return with_children(node, use_custom(importer, &use));
}

/* A title with <property> in it is the editor's template, and adds nothing. */
static const char *comment_of(const B3Node *node) {
    Importer *importer = node->project->importer;
    const char *title = text_at(node->json, "title"), *about = text_at(node->json, "description");
    bool is_label = title && strcmp(title, node->name) != 0 && !strchr(title, '<') &&
                    strncmp(title, "Repeat Until ", strlen("Repeat Until ")) != 0 &&
                    !names_find(node->project->tree_by_id, node->name);
    if (about && strcmp(about, node->name) == 0) about = NULL;
    return make_comment(importer, is_label ? title : NULL, about);
}

static Draft *translate_node(Project *project, B3Tree *tree, const json_t *id, const char *from) {
    Importer *importer = project->importer;
    const char *key = json_operand(importer, id).literal;
    B3Node node = {project, tree, json_object_get(json_object_get(tree->json, "nodes"), key)};
    if (!node.json)
        return refuse(importer, from, "there is no node '%s'", printable(importer, key));
    node.place = FORMAT(importer, "%s, node '%s'", tree->place, printable(importer, key));
    node.name = text_at(node.json, "name");
    if (!node.name) return refuse(importer, node.place, "a node needs a 'name'");
    const json_t *children = json_object_get(node.json, "children");
    if (children && !json_is_array(children) && !json_is_null(children))
        return refuse(importer, node.place, "'children' must be an array of ids");
    for (size_t i = 0; i < COUNT_OF(property_keys); i++) {
        const json_t *set = json_object_get(node.json, property_keys[i]);
        /* Some languages write an empty object as an empty array. */
        bool is_empty = !set || json_is_null(set) || (json_is_array(set) && !json_array_size(set));
        if (!is_empty && !json_is_object(set))
            return refuse(importer, node.place, "'%s' must be an object", property_keys[i]);
    }
    Visit *visit = names_find(tree->visits, key);
    if (!visit) {
        visit = NEW(&importer->permanent, Visit);
        names_add(tree->visits, &importer->permanent,
                  scratch_format(&importer->permanent, "%s", key), visit);
    }
    if (visit->is_open)
        return refuse(importer, from, "a cycle: the node '%s' is below itself",
                      printable(importer, key));
    size_t todos = 0;
    if (!enter_node(importer, node.place, &todos)) return leaf(importer, "error");
    if (visit->parents[importer->is_final]++) {
        count_repeated(importer, node.place, json_dumpb(node.json, NULL, 0, JSON_COMPACT));
        add_warning(importer, node.place,
                    "this node has several parents; each gets a copy with its own memory");
    }
    visit->is_open = true;
    Draft *draft = translate_by_name(&node);
    visit->is_open = false;
    draft->comment = comment_of(&node);
    return leave_node(importer, node.place, todos, draft);
}

static void caution_of_unconnected(Importer *importer, const B3Tree *tree) {
    json_t *nodes = json_object_get(tree->json, "nodes"), *node = NULL;
    const char *key = NULL, *first = NULL;
    size_t count = 0;
    json_object_foreach(nodes, key, node) {
        if (!names_find(tree->visits, key) && !count++) first = key;
    }
    if (count)
        add_warning(
            importer, tree->place,
            "nodes that are not connected to the root are left out: %zu, starting with '%s'", count,
            printable(importer, first));
}

static void translate_tree(Project *project, B3Tree *tree) {
    Importer *importer = project->importer;
    if (tree->draft.progress == TREE_DONE) return;
    tree->draft.progress = TREE_OPEN;
    const json_t *root = json_object_get(tree->json, "root");
    size_t todos = importer->todos.count;
    warn_if_renamed(importer, tree->place, tree->title, tree->draft.name);
    Draft *body = NULL;
    if (root && !json_is_null(root)) {
        body = translate_node(project, tree, root, tree->place);
    } else {
        add_warning(importer, tree->place, "this tree has no root, so it gives an error");
        body = leaf(importer, "error(\"this tree has no root\")");
    }
    caution_of_unconnected(importer, tree);
    tree->draft.body = take_todos(importer, tree->place, todos, body);
    tree->draft.progress = TREE_DONE;
}

static void add_tree(Project *project, const json_t *json, const char *file) {
    Importer *importer = project->importer;
    Arena *arena = &importer->permanent;
    B3Tree *tree = NEW(arena, B3Tree);
    const char *title = text_at(json, "title"), *id = text_at(json, "id");
    *tree = (B3Tree){.json = json, .title = title ? title : "main", .visits = new_table(importer)};
    tree->place = scratch_format(arena, "%s: tree '%s'", file, printable(importer, tree->title));
    if (!json_is_object(json_object_get(json, "nodes")))
        refuse(importer, file,
               "this is not a behavior3 tree or project: it needs an object 'nodes', or an array "
               "'trees' of such");
    if (id && names_find(project->tree_by_id, id))
        refuse(importer, tree->place, "another tree has the id '%s' too", printable(importer, id));
    else if (id) names_add(project->tree_by_id, arena, id, tree);
    PUSH_IN(arena, project->trees, tree);
    PUSH_IN(arena, importer->trees, &tree->draft);
}

static void add_categories(Project *project, const json_t *owner) {
    const json_t *list = json_object_get(owner, "custom_nodes");
    for (size_t i = 0; i < json_array_size(list); i++) {
        const char *name = text_at(json_array_get(list, i), "name");
        const char *category = text_at(json_array_get(list, i), "category");
        if (name && category && !names_find(project->categories, name))
            names_add(project->categories, &project->importer->permanent, name, (void *)category);
    }
}

/* A cut inside a word, a number or a character of up to 4 bytes has other codes. */
static bool is_cut_off(const thk_source *file, const json_error_t *error) {
    enum json_error_code code = json_error_code(error);
    if (code == json_error_premature_end_of_input) return true;
    size_t unread = file->size - (size_t)error->position;
    return unread < (code == json_error_invalid_utf8 ? 4 : 1) &&
           code != json_error_end_of_input_expected && !strchr("}]", file->text[file->size - 1]);
}

static const json_t *parse(Project *project, const thk_source *file) {
    Importer *importer = project->importer;
    json_error_t error;
    json_t *document = json_loadb(file->text, file->size, JSON_REJECT_DUPLICATES, &error);
    if (document) {
        PUSH_IN(&importer->permanent, project->documents, document);
        return document;
    }
    const char *place = FORMAT(importer, "%s:%d:%d", file->name, error.line, error.column);
    bool has_zero = memchr(file->text, 0, file->size);
    if (!has_zero && is_cut_off(file, &error))
        refuse(importer, place, "the file is cut off: %s", printable(importer, error.text));
    else if (has_zero || json_error_code(&error) == json_error_invalid_utf8)
        refuse(importer, place, "this is not UTF-8 text; save the file as UTF-8");
    else if (json_error_code(&error) == json_error_null_character)
        refuse(importer, place, "text cannot hold the character \\u0000");
    else refuse(importer, place, "this is not valid JSON: %s", printable(importer, error.text));
    return NULL;
}

static void add_file(Project *project, const thk_source *file) {
    const json_t *json = parse(project, file);
    const json_t *data = json_object_get(json, "data");
    if (json_is_object(data)) json = data;
    if (json_is_string(data)) {
        const char *name = FORMAT(project->importer, "%s: 'data'", file->name);
        json =
            parse(project, &(thk_source){name, json_string_value(data), json_string_length(data)});
    }
    if (!json) return;
    add_categories(project, json);
    const json_t *trees = json_is_array(json) ? json : json_object_get(json, "trees");
    if (!json_array_size(trees)) add_tree(project, json, file->name);
    for (size_t i = 0; i < json_array_size(trees) && !project->importer->error; i++) {
        add_categories(project, json_array_get(trees, i));
        add_tree(project, json_array_get(trees, i), file->name);
    }
}

void import_behavior3(Importer *importer, const thk_source *files, size_t count) {
    Project project = {importer, .tree_by_id = new_table(importer),
                       .categories = new_table(importer)};
    importer->heading =
        "Imported from behavior3. Here an action takes a tick at least. Timers count "
        "the game's time and fire on reaching it, and a `timeout` that has fired "
        "does not tick its child again.";
    for (size_t i = 0; i < count && !importer->error; i++) add_file(&project, &files[i]);
    for (size_t i = 0; i < project.trees.count; i++) {
        B3Tree *tree = project.trees.items[i];
        tree->draft.name = claim_name(importer, importer->node_names, tree->title);
    }
    /* Every argument is a constant, so one pass finds the types. */
    for (int pass = 0; pass < 2 && !importer->error; pass++) {
        begin_pass(importer, pass == 1);
        for (size_t i = 0; i < project.trees.count && !importer->error; i++)
            translate_tree(&project, project.trees.items[i]);
    }
    for (size_t i = 0; i < project.documents.count; i++) json_decref(project.documents.items[i]);
}
