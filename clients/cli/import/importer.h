/* What the importers share.
 *
 * Neither format declares types, so a translation runs in passes. The early ones collect evidence
 * of types, and their drafts are thrown away. Only the final one warns and is written out. */
#ifndef THICKET_CLI_IMPORTER_H
#define THICKET_CLI_IMPORTER_H

#include "import/import.h"
#include <containers/names.h>

enum { MAX_IMPORT_BYTES = 16 << 20, MAX_IMPORT_NODES = 100000, MAX_IMPORT_DEPTH = 200 };

/* ---- Values ---- */

/* A value of each kind converts to all later kinds. */
typedef enum { KIND_UNKNOWN, KIND_BOOL, KIND_INT, KIND_FLOAT, KIND_STRING } Kind;

/* How a variable's type shows in the input. The strongest evidence comes first. */
typedef enum { WRITTEN_AS, READ_AS, PASSED_AS, EVIDENCE_COUNT } Evidence;

/* The type of a variable or a parameter, as far as it is known. */
typedef struct TypeEvidence {
    struct TypeEvidence *same_as;
    Kind kinds[EVIDENCE_COUNT];
    bool is_set; /* something in the files gives it a value */
} TypeEvidence;

typedef enum {
    BINDS_CHOICE,
    BINDS_OR,
    BINDS_AND,
    BINDS_NOT,
    BINDS_COMPARISON,
    BINDS_SUM,
    BINDS_PRODUCT,
    BINDS_ATOM
} Precedence;

/* An expression of the brain language. */
typedef struct {
    const char *text; /* NULL if it cannot be expressed */
    Kind kind;
    Precedence precedence;
    const char *literal;    /* a constant, as the file spells it */
    TypeEvidence *variable; /* if it is just a variable */
    const char *negated;    /* the text of its opposite, where that is simpler than `not` of it */
} Operand;

/* ---- Drafts ---- */

typedef VECTOR(const char *) Lines;

/* A node of the output. */
typedef struct Draft {
    const char *head;
    const char *place;   /* in the input; NULL for that of its parent */
    const char *comment; /* the author's label */
    const char *tested;  /* the condition, if this is a `check` */
    Lines todos;         /* warnings that are written as comments beside the node */
    VECTOR(struct Draft *) children;
    struct Draft *otherwise;
    bool has_body; /* its children run as a sequence */
    /* `acts` and `writes` are also true if they are true for any node under this one. */
    bool acts;     /* it starts an action */
    bool writes;   /* it has an effect within the tick */
    bool may_skip; /* BehaviorTree.CPP could give SKIPPED for it */
} Draft;

typedef struct {
    const char *name;
    Lines parameters, vars;
    Draft *body;
    enum { TREE_UNSEEN, TREE_OPEN, TREE_DONE } progress;
} DraftTree;

/* ---- The importer ---- */

typedef enum { LEAF_UNKNOWN, LEAF_ACTION, LEAF_CONDITION, LEAF_EVENT, LEAF_INNER } LeafKind;

typedef enum {
    HELPER_REPEAT,
    HELPER_RETRY,
    HELPER_REPEATER,
    HELPER_STAGE,
    HELPER_RATE,
    HELPER_COUNT
} Helper;

typedef struct {
    Arena permanent, pass;
    const LeafChoices *choices;
    const char *heading; /* of the output */
    const char *error;   /* the first */
    Lines warnings, todos;
    bool is_final, has_learned;
    size_t depth, node_count, repeated_bytes;
    Names *node_names, *value_names, *custom_by_name, *field_by_meaning;
    VECTOR(struct Custom *) customs;
    Lines fields, vars;
    VECTOR(DraftTree *) trees;
    bool uses[HELPER_COUNT];
} Importer;

/* For text and lists that last as long as the pass. The final pass lasts to the end. */
#define FORMAT(importer, ...) scratch_format(&(importer)->pass, __VA_ARGS__)
#define APPEND(importer, vector, ...) PUSH_IN(&(importer)->pass, vector, __VA_ARGS__)

/* passes.c */

/* Ends the import. Returns a stand-in, so that callers need not test for it. */
Draft *refuse(Importer *importer, const char *place, const char *format, ...) PRINTF_LIKE(3, 4);
Draft *refuse_cycle(Importer *importer, const char *place, const char *tree);
void refuse_depth(Importer *importer, const char *place);
/* Adds a warning, and a TODO comment on the node that is being translated. */
void add_warning(Importer *importer, const char *place, const char *format, ...) PRINTF_LIKE(3, 4);
/* The user's text, cut short and made safe for a message or a comment. */
const char *printable(Importer *importer, const char *text);
const char *join(Importer *importer, Lines parts, const char *separator);
Names *new_table(Importer *importer);
void begin_pass(Importer *importer, bool is_final);
/* Counts input that is read again for each of its uses, so that a small file stays a small job. */
void count_repeated(Importer *importer, const char *place, size_t bytes);
/* Call these before and after translating each node. enter_node returns false past a limit. */
bool enter_node(Importer *importer, const char *place, size_t *first_todo);
Draft *leave_node(Importer *importer, const char *place, size_t first_todo, Draft *draft);
/* Moves the TODO comments from `first_todo` on to the draft, as `leave_node` does. */
Draft *take_todos(Importer *importer, const char *place, size_t first_todo, Draft *draft);

/* naming.c */

bool is_among(const char *name, const char *const *words, size_t count);
void reserve_names(Importer *importer);
/* Takes `wanted`, or the nearest name that is valid and not in `table`. */
const char *claim_name(Importer *importer, Names *table, const char *wanted);
/* Warns if a name that the game uses had to be changed. */
void warn_if_renamed(Importer *importer, const char *place, const char *wanted, const char *name);
bool is_reserved_value(const char *name);
/* The name as a brain writes it, with backticks if it needs them. */
const char *spelled(Importer *importer, const char *name);
const char *quoted(Importer *importer, const char *text);

/* operands.c */

TypeEvidence *evidence_root(TypeEvidence *typing);
Kind kind_of(const Importer *importer, TypeEvidence *typing);
void add_evidence(Importer *importer, TypeEvidence *typing, Evidence evidence, Kind kind);
void unify(Importer *importer, TypeEvidence *one, TypeEvidence *other);
const char *kind_name(Kind kind);
const char *kind_zero(Kind kind);
/* Writes the number so that reading the text gives the same number again. */
const char *float_text(Importer *importer, double number);
/* A constant whose type is told from how it looks. */
Operand literal_operand(Importer *importer, const char *text);
/* For a place that wants a number or a bool, where blanks and leading zeros mean nothing. */
Operand numeric_operand(Importer *importer, const char *text);
Operand string_operand(Importer *importer, const char *text);
Operand converted(Importer *importer, Operand operand, Kind kind);
/* `converted`, and evidence that a variable has this type. */
Operand read_as(Importer *importer, Operand operand, Kind kind);
Operand infix(Importer *importer, Operand left, const char *symbol, Operand right,
              Precedence precedence, Kind kind);
Operand negation(Importer *importer, Operand condition);
/* The operand's text, in parentheses if it binds less tightly than `least`. */
const char *bound(Importer *importer, Operand operand, Precedence least);

/* output_nodes.c */

Draft *leaf(Importer *importer, const char *format, ...) PRINTF_LIKE(2, 3);
Draft *check(Importer *importer, const char *condition);
/* A node with a body. */
Draft *wrap(Importer *importer, Draft *body, const char *format, ...) PRINTF_LIKE(3, 4);
Draft *add_child(Importer *importer, Draft *parent, Draft *child);
/* The list ends with NULL. */
Draft *group(Importer *importer, const char *head, Draft *const *children);
#define SEQUENCE(importer, ...) group(importer, "sequence", (Draft *[]){__VA_ARGS__, NULL})
#define SELECTOR(importer, ...) group(importer, "selector", (Draft *[]){__VA_ARGS__, NULL})
Draft *with_else(Draft *branch, Draft *otherwise);
Draft *call_tree(Importer *importer, const DraftTree *tree, Lines arguments);
/* `name(arguments)`, or just the name. */
const char *applied(Importer *importer, const char *name, Lines arguments);
/* The author's label and description as one comment. Either may be NULL, and so may the result. */
const char *make_comment(Importer *importer, const char *label, const char *about);
void warn_of_restarts(Importer *importer, const char *place, const Draft *reactive);

/* generated_trees.c */

Draft *use_helper(Importer *importer, Helper helper, const char *arguments, Draft *body);
void reserve_helper_names(Importer *importer);
const char *helper_source(Helper helper);
/* Rounds of HELPER_REPEAT, HELPER_RETRY or HELPER_REPEATER. A negative count is without end. */
Draft *loop(Importer *importer, const char *place, Helper helper, double count, Draft *body);

/* custom.c */

typedef struct {
    const char *name;
    Operand value;
    const char *spelling; /* in the file */
    bool is_result, may_be_output;
    Kind declared;
} Port;

/* One use of a node that is not built in. */
typedef struct {
    const char *name, *place;
    LeafKind kind;
    VECTOR(Port) ports;
} CustomUse;

LeafKind chosen_kind(const Importer *importer, const char *name);
/* Decides a leaf's kind, if the file doesn't. */
LeafKind settle_kind(Importer *importer, const CustomUse *use);
/* The caller adds an inner node's children. */
Draft *use_custom(Importer *importer, const CustomUse *use);
void declare_customs(Importer *importer, Lines *calls, Lines *placeholders);

/* writer.c */

/* Also lists the place in the input that each line came from, or NULL. */
char *write_brain(Importer *importer, Lines *places);

/* The formats. */
void import_behavior3(Importer *importer, const thk_source *files, size_t count);
void import_btcpp(Importer *importer, const thk_source *files, size_t count);

#endif
