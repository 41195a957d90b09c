/* Pre- and postconditions, and the status SKIPPED that they bring. */
#include "import/btcpp.h"

Draft *skippable(const BtNode *node, Draft *draft, Skip gives) {
    if (gives != node->skip)
        add_warning(
            node->importer, node->place,
            "there is no status SKIPPED here: when this node is skipped, its parent sees %s",
            gives == SKIP_IS_FAILURE ? "failure" : "success");
    /* After a warning, the nodes above have nothing to add. */
    draft->may_skip = gives == node->skip;
    return draft;
}

Draft *skippable_if(const BtNode *node, bool may_skip, Draft *draft, Skip gives) {
    return may_skip ? skippable(node, draft, gives) : draft;
}

Draft *passing_skips(Draft *parent, const Draft *child) {
    parent->may_skip = child->may_skip;
    return parent;
}

Draft *skip_unless(const BtNode *node, const char *condition, bool all_along, Draft *body) {
    Importer *importer = node->importer;
    if (node->skip == SKIP_IS_FAILURE)
        return skippable(node,
                         wrap(importer, body, "%s(%s)", all_along ? "when" : "latch", condition),
                         SKIP_IS_FAILURE);
    return skippable(
        node, wrap(importer, body, "if(%s%s)", condition, all_along ? ", reactive: true" : ""),
        SKIP_IS_SUCCESS);
}

Draft *followed_by(Importer *importer, Draft *body, Draft *on_success, Draft *on_failure) {
    if (on_success) body = SEQUENCE(importer, body, on_success);
    if (on_failure)
        body = SELECTOR(importer, body, SEQUENCE(importer, on_failure, leaf(importer, "fail")));
    return body;
}

/* The editor saves an empty script for none. */
static const char *script_at(const BtNode *node, const char *name) {
    const char *code = attribute(node->element, name);
    return code && code[strspn(code, " \t\r\n")] ? code : NULL;
}

static Draft *with_postconditions(const BtNode *node, Draft *draft) {
    Importer *importer = node->importer;
    const char *codes[] = {script_at(node, "_onSuccess"), script_at(node, "_onFailure")};
    const char *always = script_at(node, "_post");
    Draft *last = always ? script_statements(node, always) : NULL, *after[] = {last, last};
    for (size_t i = 0; i < COUNT_OF(codes); i++) {
        if (!codes[i]) continue;
        after[i] = script_statements(node, codes[i]);
        if (last) after[i] = SEQUENCE(importer, after[i], last);
    }
    if (draft->may_skip && (after[0] || after[1]))
        add_warning(importer, node->place,
                    "the postconditions run here even when this node is skipped");
    return followed_by(importer, draft, after[0], after[1]);
}

static Draft *guarded(const BtNode *node, const char *name, Draft *draft) {
    Importer *importer = node->importer;
    const char *code = script_at(node, name);
    if (!code) return draft;
    Operand condition = script_condition(node, code);
    if (!condition.text) return SEQUENCE(importer, untranslated(node), draft);
    if (strcmp(name, "_while") == 0) return skip_unless(node, condition.text, true, draft);
    const char *opposite = negation(importer, condition).text;
    if (strcmp(name, "_skipIf") == 0) return skip_unless(node, opposite, false, draft);
    const char *guard = strcmp(name, "_failureIf") == 0 ? "latch" : "if";
    return passing_skips(wrap(importer, draft, "%s(%s)", guard, opposite), draft);
}

Draft *with_conditions(const BtNode *node, Draft *draft) {
    Importer *importer = node->importer;
    const char *halted = script_at(node, "_onHalted");
    if (halted)
        add_warning(importer, node->place,
                    "nothing runs on an interruption here, so _onHalted is left out: %s",
                    printable(importer, halted));
    bool decides = script_at(node, "_failureIf") || script_at(node, "_successIf");
    bool skips = script_at(node, "_skipIf") || script_at(node, "_while");
    if (node->first_round && (decides || skips))
        add_warning(importer, node->place,
                    "the preconditions are tested on each round of the pipeline here, and not only "
                    "until this node first succeeds");
    /* Postconditions follow _failureIf and _successIf, which are tested first, but not a skip. */
    if (!decides) draft = with_postconditions(node, draft);
    draft = guarded(node, "_skipIf", guarded(node, "_while", draft));
    draft = guarded(node, "_failureIf", guarded(node, "_successIf", draft));
    return decides ? with_postconditions(node, draft) : draft;
}
