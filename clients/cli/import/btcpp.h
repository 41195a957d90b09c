/* What the parts of the BehaviorTree.CPP importer share. Each file calls only the files before it:
 * blackboard, script, conditions, custom, controls, decorators, nav2_nodes, and btcpp.c. */
#ifndef THICKET_CLI_IMPORT_BTCPP_H
#define THICKET_CLI_IMPORT_BTCPP_H

#include "import/xml.h"

/* A key of one tree's blackboard. */
typedef struct Entry {
    const char *key, *name;
    struct BtTree *tree; /* NULL on the root blackboard */
    TypeEvidence typing;
    VECTOR(struct Entry *) targets; /* what calls of the tree map it to */
    struct Entry *brain_var;        /* the brain's `var` that it always is, if there is one */
    bool is_given;                  /* some call maps it, or gives it a constant */
    bool is_written, is_placed, is_declared, is_explained;
} Entry;

typedef struct BtTree {
    DraftTree draft;
    const Element *element;
    const char *id;
    bool is_v3;
    Names *entry_by_key;
    VECTOR(Entry *) entries;
    size_t calls;
    struct BtTree *caller; /* any one */
} BtTree;

/* Thicket has no status SKIPPED. This is the one that has the same effect on a node's parent. */
typedef enum { SKIP_IS_SUCCESS, SKIP_IS_FAILURE, SKIP_IS_NEITHER } Skip;

typedef struct BtNode BtNode;

typedef struct {
    Importer *importer;
    VECTOR(BtTree *) trees;
    Names *tree_by_id, *models, *root_entries;
    bool is_first_pass;
    /* Translates any element. The translators of the nodes call it for their children. */
    Draft *(*translate_element)(BtNode parent, const Element *element, Skip skip);
} Document;

/* A node that is being translated. */
struct BtNode {
    Importer *importer;
    Document *document;
    BtTree *tree;
    const Element *element;
    const char *id, *place;
    Skip skip;
    const char *first_round; /* in a pipeline's repeated stage: whether it has yet to succeed */
};

static inline bool is(const BtNode *node, const char *id) { return strcmp(node->id, id) == 0; }
static inline size_t child_count(const BtNode *node) { return node->element->children.count; }

static inline bool is_subtree(const Element *element) {
    return has_tag(element, "SubTree") || has_tag(element, "SubTreePlus");
}

/* Gives NULL for a use of the node that has no translation, before it has translated a child. */
typedef Draft *Translator(const BtNode *node);

typedef struct {
    const char *id;
    Translator *translate;
    size_t fewest_children, most_children;
} BtBuiltIn;

#define MANY SIZE_MAX

/* Each ends with a zeroed entry. */
extern const BtBuiltIn btcpp_controls[], btcpp_decorators[], nav2_nodes[];

static inline Draft *child_draft(const BtNode *node, size_t index, Skip skip) {
    BtNode child = *node;
    child.first_round = NULL;
    return node->document->translate_element(child, node->element->children.items[index], skip);
}

/* btcpp_custom.c */

Draft *translate_custom(const BtNode *node);

/* btcpp_controls.c */

typedef struct {
    Draft **items; /* ends with NULL */
    size_t count;
    bool may_all_skip;
} Drafts;

Drafts child_drafts(const BtNode *node, Skip skip);

/* btcpp_conditions.c */

/* Notes that `draft` can stand for a skipped node, and then gives what `gives` names. */
Draft *skippable(const BtNode *node, Draft *draft, Skip gives);
Draft *skippable_if(const BtNode *node, bool may_skip, Draft *draft, Skip gives);
/* For a parent that gives its child's status, a skip included. */
Draft *passing_skips(Draft *parent, const Draft *child);
/* Runs `body` if the condition holds on entry, or all along; otherwise the node is skipped. */
Draft *skip_unless(const BtNode *node, const char *condition, bool all_along, Draft *body);
/* Runs one of the two after `body`, and keeps its status. Either may be NULL. */
Draft *followed_by(Importer *importer, Draft *body, Draft *on_success, Draft *on_failure);
/* Adds the node's pre- and postconditions. */
Draft *with_conditions(const BtNode *node, Draft *draft);

/* btcpp_blackboard.c */

/* The declaration of a node's port in a <TreeNodesModel>, or NULL. */
const Element *port_model(const BtNode *node, const char *port);
Entry *find_entry(const BtNode *node, const char *key);
Operand entry_operand(const BtNode *node, Entry *entry);
/* The key in `{key}`, or NULL for a constant. */
const char *pointed_key(Importer *importer, const char *port, const char *value);
Operand value_operand(const BtNode *node, const char *port, const char *value);
/* Its text. Refuses the node, and gives NULL, if it is absent. */
const char *required_port(const BtNode *node, const char *port);
/* A port that must have this type. Without a `fallback` it must be there. */
Operand typed_port(const BtNode *node, const char *port, Kind kind, const char *fallback);
/* Whether a port that must be a constant is true. */
bool flag_port(const BtNode *node, const char *port, const char *fallback);
void note_written(Entry *entry);
/* NULL if the value cannot have the entry's type. */
Draft *assign(const BtNode *node, Entry *entry, Operand value);
/* Declares a private var of the node's tree, and gives its name. */
const char *private_var(const BtNode *node, const char *wanted, const char *type);
/* Calls `callee`, which has been translated, with the entries that the node maps to it. */
Draft *call_subtree(const BtNode *node, BtTree *callee);
/* Decides, once every call is known, which entries are vars, parameters and private vars. */
void place_entries(Document *document);
void declare_entries(Document *document, BtTree *tree);

/* btcpp_script.c */

/* A script with no translation warns, and gives an `error` node or an operand without text. */
Draft *script_statements(const BtNode *node, const char *code);
Operand script_condition(const BtNode *node, const char *code);
Draft *untranslated(const BtNode *node);
Operand compared(Importer *importer, Operand left, const char *symbol, Operand right);

#endif
