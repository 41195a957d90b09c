/* Warnings about what compiles but is probably a mistake. Those about one kind of node are in that
 * node's own `lint` hook. */
#include "compiler/node_builder.h"

void lint_nodes(Report *report, const Node *root) {
    if (root->type->lint) root->type->lint(report, root);
    FOR_EACH_CHILD (child, root) lint_nodes(report, child);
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

void lint_unused(Compiler *compiler) {
    for (size_t i = 0; i < compiler->brain->declared.symbols.count; i++) {
        const Symbol *symbol = compiler->brain->declared.symbols.items[i];
        const Declaration *declaration = symbol->declaration;
        if (!is_used(compiler, symbol))
            report_warning(compiler->report, declaration->binding.site, "the %s '%s' is never used",
                           declaration_keyword(declaration), declaration->binding.name);
    }
}
