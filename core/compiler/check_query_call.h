/* Checks the calls of functions whose argument is a query, as in
 * `best(e in foes where e.hp > 0 by -e.hp)`. */
#ifndef THICKET_COMPILER_CHECK_QUERY_CALL_H
#define THICKET_COMPILER_CHECK_QUERY_CALL_H

#include "compiler/compiler.h"

/* Compiles a call of a function that has `takes_query`. The call's only operand is an EXPR_QUERY.
 * Its results are the keys after `by`, or the items if the function takes no key. */
const Expr *check_query_call(Compiler *compiler, const Scope *scope, const Signature *signature,
                             const SyntaxArguments *arguments, Site site);

#endif
