/* Warnings about what compiles but is probably a mistake. Those about one kind of node are in that
 * node's own `lint` hook. */
#include "compiler/tree_context.h"
#include "program/expr_form.h"

void lint_nodes(Report *report, const Node *root) {
    if (root->type->lint) root->type->lint(report, root);
    FOR_EACH_CHILD (child, root) lint_nodes(report, child);
}

/* The first use of a `let` in the latest tree that has one. */
typedef struct LetUse {
    const Symbol *tree;
    Site site;
    bool is_settled; /* it has had its warning, or draws nothing */
} LetUse;

/* A `let` with parameters reads as a function, so nobody expects two calls to agree. */
void lint_let_use(Compiler *compiler, Symbol *let, const Expr *value, Site site) {
    if (!compiler->checked_tree || let->signature.count) return;
    if (!let->first_use) let->first_use = NEW(compiler->scratch, LetUse);
    LetUse *first = let->first_use;
    if (first->is_settled) return;
    if (first->tree != compiler->checked_tree) *first = (LetUse){compiler->checked_tree, site};
    if (first->site.source == site.source && first->site.offset == site.offset) return;
    first->is_settled = true;
    if (expr_find_draw(value))
        report_warning(compiler->report, site,
                       "'%s' draws at random again here, so it may differ from its use on line %u; "
                       "to draw once, write 'let %s = ...' in the tree's body",
                       let->signature.name, first->site.line,
                       declaration_short_name(let->declaration));
}

/* The name of a part such as `state` wins inside its parent, so it is not hidden. A part without a
 * tick, such as a transition, stands among other nodes, where a declared name wins. */
static bool hides_built_in(const Compiler *compiler, const Declaration *declaration) {
    if (name_space_of(declaration->kind) != NAME_SPACE_NODES) return false;
    const Signature *built_in =
        names_find(&compiler->registry->nodes, declaration_short_name(declaration));
    const NodeType *type = built_in ? built_in->entry : NULL;
    return type && !type->is_opaque && !(type->whole && type->tick);
}

static bool is_used(const Compiler *compiler, const Symbol *symbol) {
    switch (symbol->declaration->kind) {
    case DECLARE_RECORD:
    case DECLARE_ENUM: return symbol->type->is_used;
    case DECLARE_TREE:
        return symbol->used || names_find(&compiler->brain->tree_names, symbol->signature.name);
    default: return symbol->used;
    }
}

void lint_declarations(Compiler *compiler) {
    for (size_t i = 0; i < compiler->brain->declared.symbols.count; i++) {
        Symbol *symbol = compiler->brain->declared.symbols.items[i];
        const Declaration *declaration = symbol->declaration;
        if (hides_built_in(compiler, declaration))
            report_warning(compiler->report, declaration->binding.site,
                           "the %s '%s' takes the place of the built-in node of that name; rename "
                           "it if this brain needs that node",
                           declaration_keyword(declaration), declaration_short_name(declaration));
        else if (!is_used(compiler, symbol) && holds_only_parts(compiler, symbol))
            report_warning(compiler->report, declaration->binding.site,
                           "the tree '%s' is never used, and no agent can run it: %s",
                           declaration->binding.name, symbol->why_not_root);
        else if (!is_used(compiler, symbol))
            report_warning(compiler->report, declaration->binding.site, "the %s '%s' is never used",
                           declaration_keyword(declaration), declaration->binding.name);
    }
}
