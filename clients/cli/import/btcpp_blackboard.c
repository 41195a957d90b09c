/* Blackboards, ports and the calls of subtrees.
 *
 * An entry that is the same one in every use of its tree becomes a `var` of the brain, which the
 * game can read and write. Any other is a parameter of its tree if a call gives it, or else a
 * private var. */
#include "import/btcpp.h"

/* What an entry costs in each call, beside its key. */
enum { LINK_BYTES = 4 };

static Entry *entry_in(Importer *importer, Names *table, BtTree *tree, const char *key) {
    Arena *arena = &importer->permanent;
    Entry *entry = names_find(table, key);
    if (entry) return entry;
    entry = NEW(arena, Entry);
    *entry = (Entry){.key = scratch_text(arena, key, strlen(key)), .tree = tree};
    names_add(table, arena, entry->key, entry);
    if (tree) PUSH_IN(arena, tree->entries, entry);
    return entry;
}

const Element *port_model(const BtNode *node, const char *port) {
    const Element *model = names_find(node->document->models, node->id);
    for (size_t i = 0; model && i < model->children.count; i++) {
        const char *name = attribute(model->children.items[i], "name");
        if (name && strcmp(name, port) == 0) return model->children.items[i];
    }
    return NULL;
}

Entry *find_entry(const BtNode *node, const char *key) {
    Importer *importer = node->importer;
    if (!key[key[0] == '@']) refuse(importer, node->place, "a blackboard key cannot be empty");
    Entry *entry = entry_in(importer, node->tree->entry_by_key, node->tree, key);
    /* A node that turns out to have no translation can show a key that the first pass did not. */
    if (!entry->name && !node->document->is_first_pass)
        entry->name = claim_name(importer, importer->value_names, key);
    return entry;
}

Operand entry_operand(const BtNode *node, Entry *entry) {
    Importer *importer = node->importer;
    return (Operand){spelled(importer, entry->name ? entry->name : "unplaced"),
                     kind_of(importer, &entry->typing), BINDS_ATOM, .variable = &entry->typing};
}

const char *pointed_key(Importer *importer, const char *port, const char *value) {
    if (strcmp(value, "=") == 0) return port;
    value += strspn(value, " ");
    value += strncmp(value, "${", 2) == 0;
    size_t size = strlen(value);
    while (size && value[size - 1] == ' ') size--;
    if (size < 3 || value[0] != '{' || value[size - 1] != '}') return NULL;
    return size == 3 && value[1] == '=' ? port : scratch_text(&importer->pass, value + 1, size - 2);
}

Operand value_operand(const BtNode *node, const char *port, const char *value) {
    const char *key = pointed_key(node->importer, port, value);
    return key ? entry_operand(node, find_entry(node, key))
               : literal_operand(node->importer, value);
}

static void refuse_missing(const BtNode *node, const char *port) {
    refuse(node->importer, node->place, "'%s' needs '%s'", node->id, port);
}

const char *required_port(const BtNode *node, const char *port) {
    const char *value = attribute(node->element, port);
    if (!value) refuse_missing(node, port);
    return value;
}

Operand typed_port(const BtNode *node, const char *port, Kind kind, const char *fallback) {
    Importer *importer = node->importer;
    const char *value = attribute(node->element, port);
    if (!value || !*value) value = fallback;
    if (!value) {
        refuse_missing(node, port);
        return literal_operand(importer, "0");
    }
    Operand operand = value_operand(node, port, value);
    if (!operand.literal) return read_as(importer, operand, kind);
    if (kind == KIND_STRING) return operand;
    operand = numeric_operand(importer, value);
    if (operand.kind < KIND_INT ? kind != KIND_BOOL
                                : operand.kind > (kind == KIND_FLOAT ? KIND_FLOAT : KIND_INT))
        refuse(importer, node->place, "'%s' must be %s, not '%s'", port,
               kind == KIND_BOOL  ? "true or false"
               : kind == KIND_INT ? "a whole number"
                                  : "a number",
               printable(importer, value));
    return operand;
}

bool flag_port(const BtNode *node, const char *port, const char *fallback) {
    Operand flag = typed_port(node, port, KIND_BOOL, fallback);
    if (flag.literal) return strcmp(flag.text, "false") != 0 && strcmp(flag.text, "0") != 0;
    add_warning(node->importer, node->place, "'%s' must be a constant here, and is taken as %s",
                port, fallback);
    return strcmp(fallback, "true") == 0;
}

void note_written(Entry *entry) {
    entry->is_written = evidence_root(&entry->typing)->is_set = true;
}

Draft *assign(const BtNode *node, Entry *entry, Operand value) {
    Importer *importer = node->importer;
    note_written(entry);
    add_evidence(importer, &entry->typing, WRITTEN_AS, value.kind);
    Operand target = entry_operand(node, entry);
    add_evidence(importer, value.variable, PASSED_AS, target.kind);
    value = converted(importer, value, target.kind);
    if (!value.text) return NULL;
    Draft *draft = leaf(importer, "set(%s, %s)", target.text, value.text);
    draft->writes = true;
    return draft;
}

const char *private_var(const BtNode *node, const char *wanted, const char *type) {
    Importer *importer = node->importer;
    if (!importer->is_final) return wanted;
    const char *name = spelled(importer, claim_name(importer, importer->value_names, wanted));
    APPEND(importer, node->tree->draft.vars, FORMAT(importer, "var %s: %s", name, type));
    return name;
}

/* ---- Calls ---- */

static bool shares_blackboard(const BtNode *node, const char *key) {
    if (flag_port(node, "__shared_blackboard", "false")) return true;
    bool remaps = flag_port(node, "_autoremap", "false");
    return (flag_port(node, "__autoremap", "false") || remaps) && key[0] != '_';
}

/* The caller's entry that a call maps `key` to. Without one, it may give a `constant`. */
static Entry *mapped_entry(const BtNode *node, const char *key, const char **constant) {
    if (key[0] == '@') return find_entry(node, key);
    bool is_port = key[0] != '_' && strcmp(key, "ID") != 0 && strcmp(key, "name") != 0;
    const char *value = is_port ? attribute(node->element, key) : NULL;
    if (flag_port(node, "__shared_blackboard", "false") || (!value && shares_blackboard(node, key)))
        return find_entry(node, key);
    const Element *model = value || node->tree->is_v3 ? NULL : port_model(node, key);
    if (model) value = attribute(model, "default");
    if (!value || (!*value && (model || node->tree->is_v3))) return NULL;
    if (model) count_repeated(node->importer, node->place, strlen(value));
    const char *target = pointed_key(node->importer, key, value);
    /* Version 3's <SubTree> names the caller's entry without braces. */
    if (!target && node->tree->is_v3 && !has_tag(node->element, "SubTreePlus")) target = value;
    *constant = value;
    return target ? find_entry(node, target) : NULL;
}

static bool is_parameter(const Entry *entry) { return entry->is_given && !entry->brain_var; }

/* NULL if the entry is no parameter. */
static const char *link_entry(const BtNode *node, Entry *entry) {
    Importer *importer = node->importer;
    const char *constant = NULL;
    Entry *target = mapped_entry(node, entry->key, &constant);
    entry->is_given |= target || constant;
    if (target) {
        if (node->document->is_first_pass) PUSH_IN(&importer->permanent, entry->targets, target);
        unify(importer, &entry->typing, &target->typing);
        target->is_written |= entry->is_written;
        return is_parameter(entry) ? entry_operand(node, target).text : NULL;
    }
    Operand value = constant ? literal_operand(importer, constant) : (Operand){0};
    add_evidence(importer, &entry->typing, WRITTEN_AS, value.kind);
    evidence_root(&entry->typing)->is_set |= constant != NULL;
    if (!is_parameter(entry)) return NULL;
    Kind kind = kind_of(importer, &entry->typing);
    const char *text = constant ? converted(importer, value, kind).text : kind_zero(kind);
    if (!entry->is_written) return text;
    return private_var(node, entry->key, FORMAT(importer, "%s = %s", kind_name(kind), text));
}

Draft *call_subtree(const BtNode *node, BtTree *callee) {
    Importer *importer = node->importer;
    callee->calls += node->document->is_first_pass;
    callee->caller = node->tree;
    Lines arguments = {0};
    for (size_t i = 0; i < callee->entries.count && !importer->error; i++) {
        Entry *entry = callee->entries.items[i];
        count_repeated(importer, node->place, LINK_BYTES + strlen(entry->key));
        const char *value = link_entry(node, entry);
        if (value && importer->is_final)
            APPEND(importer, arguments,
                   FORMAT(importer, "%s: %s", spelled(importer, entry->name), value));
    }
    shares_blackboard(node, ""); /* checks the flags, even if the subtree has no entry */
    /* A port that the subtree never uses has no effect. */
    for (size_t i = 0; i < node->element->attribute_count; i++)
        node->element->attributes[i].is_used |= node->element->attributes[i].name[0] != '_';
    return call_tree(importer, &callee->draft, arguments);
}

/* ---- Declarations ---- */

static bool has_one_use(const BtTree *tree) {
    for (int depth = 0; tree->calls == 1 && depth < MAX_IMPORT_DEPTH; depth++) tree = tree->caller;
    return tree->calls == 0;
}

static Entry *find_brain_var(Document *document, Entry *entry, int depth) {
    Importer *importer = document->importer;
    if (entry->is_placed || depth > MAX_IMPORT_DEPTH) return entry->brain_var;
    entry->is_placed = true;
    if (entry->key[0] == '@' || !entry->tree->calls) {
        entry->brain_var =
            entry_in(importer, document->root_entries, NULL, entry->key + (entry->key[0] == '@'));
        unify(importer, &entry->typing, &entry->brain_var->typing);
    } else if (!entry->is_given) {
        entry->brain_var = has_one_use(entry->tree) ? entry : NULL;
    } else if (entry->targets.count == entry->tree->calls) {
        entry->brain_var = find_brain_var(document, entry->targets.items[0], depth + 1);
        for (size_t i = 1; i < entry->targets.count; i++) {
            if (find_brain_var(document, entry->targets.items[i], depth + 1) != entry->brain_var)
                entry->brain_var = NULL;
        }
    }
    return entry->brain_var;
}

static void name_vars(Document *document, bool of_root) {
    Importer *importer = document->importer;
    for (size_t i = 0; i < document->trees.count; i++) {
        const BtTree *tree = document->trees.items[i];
        for (size_t k = 0; k < tree->entries.count; k++) {
            Entry *entry = tree->entries.items[k], *brain_var = find_brain_var(document, entry, 0);
            if (!brain_var || of_root != !brain_var->tree) continue;
            if (!brain_var->name)
                brain_var->name = claim_name(importer, importer->value_names, brain_var->key);
            entry->name = brain_var->name;
        }
    }
}

/* A tree's own name may hide any var that the tree doesn't use. */
static void name_locals(Importer *importer, const BtTree *tree) {
    Names *taken = new_table(importer);
    for (size_t i = 0; i < tree->entries.count; i++) {
        const char *name = tree->entries.items[i]->name;
        if (name && !names_find(taken, name)) claim_name(importer, taken, name);
    }
    for (size_t i = 0; i < tree->entries.count; i++) {
        Entry *entry = tree->entries.items[i];
        if (entry->brain_var) continue;
        do entry->name = claim_name(importer, taken, entry->key);
        while (is_reserved_value(entry->name));
        if (!names_find(importer->value_names, entry->name))
            claim_name(importer, importer->value_names, entry->name);
    }
}

void place_entries(Document *document) {
    name_vars(document, true);
    name_vars(document, false);
    for (size_t i = 0; i < document->trees.count; i++)
        name_locals(document->importer, document->trees.items[i]);
}

void declare_entries(Document *document, BtTree *tree) {
    Importer *importer = document->importer;
    for (size_t i = 0; i < tree->entries.count; i++) {
        Entry *entry = tree->entries.items[i], *brain_var = entry->brain_var;
        if (brain_var && brain_var->is_declared) continue;
        const char *keyword = is_parameter(entry) && !entry->is_written ? "live" : "var";
        Lines *list = brain_var             ? &importer->vars
                      : is_parameter(entry) ? &tree->draft.parameters
                                            : &tree->draft.vars;
        APPEND(importer, *list,
               FORMAT(importer, "%s %s: %s", keyword, spelled(importer, entry->name),
                      kind_name(kind_of(importer, &entry->typing))));
        if (!brain_var) continue;
        brain_var->is_declared = true;
        warn_if_renamed(importer, tree->element->place, brain_var->key, brain_var->name);
    }
}
