/* What the passes of the compiler share. A function that fails has reported why, and returns false
 * or NULL; its callers then report nothing more. */
#ifndef THICKET_COMPILER_COMPILER_H
#define THICKET_COMPILER_COMPILER_H

#include "program/brain.h"
#include "program/module_names.h"
#include "program/registry.h"
#include "value/record.h"

/* A `let`, a role or an action whose text is being checked, and the expansions around it. */
typedef struct Expansion {
    const Symbol *symbol;
    const struct Expansion *outer;
} Expansion;

/* The enums of one module that have a member of one name. */
typedef struct {
    const Type *type, *other_type;
    uint32_t index; /* in `type` */
} MemberOwners;

/* One local name: a parameter, a private var or a list's item. `value` is NULL if it is broken. */
typedef struct Scope {
    const struct Scope *outer;
    const char *name;
    const Expr *value;
} Scope;

typedef struct Compiler {
    const thk_registry *registry;
    thk_brain *brain;
    Arena *arena;   /* the brain's */
    Arena *scratch; /* with the syntax trees; no tick reads it */
    Report *report;
    TypeContext types;

    size_t terms, node_count; /* expanded so far */
    size_t planned_terms;
    unsigned term_depth, node_depth;
    uint32_t local_count;
    const Expansion *expanding;
    const Symbol *checked_tree; /* the outermost one; NULL outside trees */
    uint64_t *roles_used;       /* NULL where no role may be named */
    struct Domain *domain;
    Variables used_vars; /* these four are for used_vars.c */
    size_t use_count;
    const TreeVars *all_vars;
    bool uses_declared_vars;
    bool has_travel;
    bool is_for_goal; /* it compiles a goal or a query for a finished brain, which other threads
                         read */
    const Function *var_of; /* reads a var of another entity; NULL unless it compiles a query */
    VECTOR(const Node *) deferred_nodes; /* kept by `after_layout` hooks for `after_trees` hooks */
    struct KeyUses *key_uses;            /* see library/nodes/unused_keys.c */
    Tick *evaluator;                     /* evaluates constant expressions */
} Compiler;

/* ---- compile.c ---- */

/* Reports an error, and returns false. */
bool compiler_error(Compiler *compiler, Site site, const char *format, ...) PRINTF_LIKE(3, 4);
/* Reports that the expanded brain has more of `what` than `limit`, and stops compiling. */
bool compiler_over_limit(Compiler *compiler, Site site, int limit, const char *what);
/* Copies the text into the brain's arena. */
const char *compiler_keep(Compiler *compiler, const char *text);
/* The type's name with its article, such as "a float" or "an int". */
const char *compiler_type_phrase(Compiler *compiler, const Type *type);

/* A compiler for expressions in a finished brain. What it makes lives in `arena`. Its source is the
 * one after the brain's own. */
Compiler compiler_for_goal(thk_brain *brain, Arena *arena, Report *report, Tick *evaluator);

static inline void symbol_note_use(const Compiler *compiler, Symbol *symbol) {
    if (!compiler->is_for_goal) symbol->used = true;
}

/* Each finds the declaration that a name means where it is written, or returns NULL. */
static inline Symbol *find_value(const Compiler *compiler, WrittenName name) {
    return module_names_find(&compiler->brain->declared.values, name, compiler->report);
}

static inline Symbol *find_node(const Compiler *compiler, WrittenName name) {
    return module_names_find(&compiler->brain->declared.nodes, name, compiler->report);
}

static inline Symbol *find_type(const Compiler *compiler, WrittenName name) {
    return module_names_find(&compiler->brain->declared.type_symbols, name, compiler->report);
}

static inline bool is_expanding(const Compiler *compiler, const Symbol *symbol) {
    const Expansion *expansion = compiler->expanding;
    while (expansion && expansion->symbol != symbol) expansion = expansion->outer;
    return expansion != NULL;
}

/* ---- declare.c ---- */

Symbols symbols_by_name(Compiler *compiler, DeclarationKind kind);

void declare_all(Compiler *compiler, const Declarations *declarations);
/* Adds a variable that the source does not declare. A name that starts with a dot is used only in
 * images. If `name` is NULL, images leave the variable out. Add vars before any tree is laid out.
 */
Variable *declare_built_in(Compiler *compiler, const char *name, const Type *type, Role role);
/* Finds the pool, or adds it. A compiler for a goal adds no pool, and gets NULL instead. */
const Pool *declare_pool(Compiler *compiler, const Variable *field, bool is_amount);
/* Reads a variable's type, range and initial value. It has no offset yet. */
Variable *check_variable(Compiler *compiler, const Binding *binding, Role role);

/* ---- declare_types.c ---- */

/* Creates an enum or a record, and names the enum's members. */
void declare_type(Compiler *compiler, Symbol *symbol);
/* Gives records and tables their fields. Call it once every type has been created. */
void declare_type_fields(Compiler *compiler, Symbol *symbol);
/* Computes a record's defaults, or a table's cells. */
void declare_type_values(Compiler *compiler, Symbol *symbol);
/* Those values may use each other in any order. Call these before a constant reads one. */
bool require_default(Compiler *compiler, const Type *type, size_t field, Site site);
bool require_cell(Compiler *compiler, const Type *table, size_t row, size_t field, Site site);
/* Reports that the record or the table has no field of this name, unless its declaration is broken.
 */
void report_unknown_field(Compiler *compiler, const Type *type, const char *name, Site site);
/* Returns each field's term among `arguments`. It is NULL for a field that takes its default. */
const Term **match_fields(Compiler *compiler, const Symbol *symbol,
                          const SyntaxArguments *arguments, const char *owner, Site site);

/* ---- check_record.c ---- */

/* `Sighting(who: e)`, for the symbol of a record. */
const Expr *check_new_record(Compiler *compiler, const Scope *scope, const Symbol *record,
                             const Term *term);
/* Reads a member of a record, or a column of a table's row. */
const Expr *expr_read_field(Compiler *compiler, const Expr *owner, const TypeField *field,
                            Site site);
const Expr *check_map(Compiler *compiler, const Scope *scope, const Term *term, const Type *hint);

/* ---- declare_calls.c ---- */

bool declare_signature(Compiler *compiler, Symbol *symbol);
/* Declares an action or an event. */
bool declare_action(Compiler *compiler, Symbol *symbol);
bool declare_signal(Compiler *compiler, Symbol *symbol);

/* ---- former_names.c ---- */

/* Reports a `was` that names the declaration itself, or a name in `seen`. Adds the name there. */
void former_name_check(Compiler *compiler, Names *seen, const Binding *binding);
/* Checks each declaration's `was`, and adds the former names to the tables for the game's names.
 * Call it after the trees are laid out. */
void former_names_declare(Compiler *compiler);

/* ---- make_expr.c ---- */

/* An expression with room for its operands. Fill it in, then pass it to expr_finish. */
Expr *expr_new(Compiler *compiler, ExprKind kind, const Type *type, Site site,
               size_t operand_count);
/* Completes the expression, and evaluates it now if it is constant. Returns NULL if an operand is
 * NULL, or if the expression is nested too deeply. */
const Expr *expr_finish(Compiler *compiler, Expr *expr);
const Expr *expr_constant(Compiler *compiler, const Type *type, const Cell *value, Site site);
/* Reads a variable of the entity `owner`, or of the agent if `owner` is NULL. */
const Expr *expr_variable(Compiler *compiler, const Variable *variable, const Expr *owner,
                          Site site);
/* A read of a fresh local. */
const Expr *expr_new_local(Compiler *compiler, const Type *type, Site site);
/* Copies the expression and its array of operands. Change the copy, then pass it to expr_finish. */
Expr *expr_copy(Compiler *compiler, const Expr *expr);
/* `and`, `or`, or `not`, which has no `right`. */
const Expr *expr_logic(Compiler *compiler, ExprKind kind, const Expr *left, const Expr *right);
/* `expr` must convert to `type`. */
const Expr *expr_convert(Compiler *compiler, const Expr *expr, const Type *type);
/* The same expression, for messages that point at `site`. */
const Expr *expr_at(Compiler *compiler, const Expr *expr, Site site);

/* ---- check_term.c ---- */

/* `hint` may be NULL. It tells which enum a member is of, and what an empty list holds. */
const Expr *check_term(Compiler *compiler, const Scope *scope, const Term *term, const Type *hint);
/* `what` names the thing that needs this type. */
const Expr *check_as(Compiler *compiler, const Scope *scope, const Term *term, const Type *type,
                     const char *what);
/* Writes the value of a constant to `out`. */
bool check_constant(Compiler *compiler, const Term *term, const Type *type, const char *what,
                    Cell *out);
/* Checks every `step`th argument of `term`, from `first` on, into the same operands of `expr`, and
 * converts them to one type. Returns that type, which is `nothing_type` if there are none. `wanted`
 * may be NULL. `what` names them for an error. */
const Type *check_items(Compiler *compiler, const Scope *scope, const Term *term, size_t first,
                        size_t step, const Type *wanted, const char *what, Expr *expr);
/* Reports an error if a collection of `element` would have too many levels. */
bool check_item_levels(Compiler *compiler, const Type *element, Site site);
bool expr_has_unknown(const Expr *expr);
bool require_constant(Compiler *compiler, const Expr *expr, const char *what);
const Scope *scope_add(Compiler *compiler, const Scope *outer, const char *name, const Expr *value);
/* Where an expression begins, which is where a message about all of it points. */
Site term_start(const Term *term);

/* ---- check_name.c ---- */

/* Turns `module.name` into one name, if the module declares it. Returns any other term as it is. */
const Term *term_with_module(Compiler *compiler, const Scope *scope, const Term *term);
/* Whether the term is a name that means nothing here. */
bool is_unknown_name(Compiler *compiler, const Scope *scope, const Term *term);
const Expr *check_name(Compiler *compiler, const Scope *scope, const Term *term, const Type *hint);
const Expr *check_member(Compiler *compiler, const Scope *scope, const Term *term);
const Expr *check_call(Compiler *compiler, const Scope *scope, const Term *term, const Type *hint);
/* Calls the registry's function or operator of this name. */
const Expr *check_function(Compiler *compiler, const Scope *scope, const char *name,
                           const SyntaxArguments *arguments, Site site);
/* The same, for one or two operands that are checked already. `right` may be NULL. */
const Expr *check_operation(Compiler *compiler, const char *name, const Expr *left,
                            const Expr *right, Site site);
/* The same, for the function that has this opcode. */
const Expr *check_opcode(Compiler *compiler, Opcode opcode, const Expr *left, const Expr *right,
                         Site site);
/* Finds the errors in a `let` that nothing uses. */
void check_let_alone(Compiler *compiler, Symbol *let);

/* ---- check_arguments.c ---- */

/* A call's arguments, by parameter. */
typedef struct {
    const Signature *signature;
    const Term **terms;  /* NULL where it was left out */
    const Expr **values; /* converted, with defaults filled in, in the brain's arena */
    const Type *result;
} Match;

/* Chooses the first of the overloads that the arguments fit. */
bool check_arguments(Compiler *compiler, const Scope *scope, const Signature *overloads,
                     const SyntaxArguments *arguments, Site site, Match *match);
/* `type` may be NULL, and then the default keeps its own type. */
const Expr *default_value(Compiler *compiler, const Parameter *parameter, const Type *type,
                          Site site);
/* Makes placeholders for the arguments of a tree or a `let` that is checked on its own. */
bool match_unknown(Compiler *compiler, const Symbol *symbol, Match *match);

/* ---- check_tree.c, layout.c and describe.c ---- */

void check_trees(Compiler *compiler);
/* The node that runs an action as a plan's step. Its parameters after the first `count` take their
 * defaults. */
Node *check_step(Compiler *compiler, const Symbol *action, const Expr *const *arguments,
                 size_t count, Site site);
/* Gives the nodes their ids and memory, and adds the tree to the brain. `root` may be NULL. */
void layout_tree(Compiler *compiler, const char *name, Node *root);
thk_value describe_brain(Compiler *compiler);

/* ---- overlay_cells.c ---- */

/* Decides which of the cells that may be overlaid will be. Returns whether a node at or under
 * `node` may read the cells of the nodes around it when it is interrupted. */
bool overlay_choose_cells(Node *node);
/* Gives those cells their offsets, from `first` on. Returns the offset after the last. */
uint32_t overlay_place_cells(Node *node, uint32_t first);

/* ---- used_vars.c ---- */

/* These note what the tree, action or role that is being checked uses. uses_note_var ignores
 * anything but a var of the brain. */
void uses_note_var(Compiler *compiler, const Variable *variable);
void uses_note_vars(Compiler *compiler, const Variables *vars);
void uses_note_signal(Compiler *compiler, const Signal *signal);
void uses_note_roles(Compiler *compiler, uint64_t roles);
void uses_note_declared_vars(Compiler *compiler);
/* Removes and returns the vars that were noted since `used_vars` had `first` items, each once. */
Variables uses_take(Compiler *compiler, size_t first);
void uses_begin_tree(Compiler *compiler);
/* Lays out the vars that were noted since uses_begin_tree. */
const TreeVars *uses_finish_tree(Compiler *compiler);

/* ---- lint.c ---- */

void lint_nodes(Report *report, const Node *root);
/* Call this for each use of a top-level `let`, with what the use has become. */
void lint_let_use(Compiler *compiler, Symbol *let, const Expr *value, Site site);
void lint_declarations(Compiler *compiler);

#endif
