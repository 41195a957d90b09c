/* BehaviorTree.CPP's nodes with several children. */
#include "import/btcpp.h"

Drafts child_drafts(const BtNode *node, Skip skip) {
    Drafts drafts = {NEW_ARRAY(&node->importer->pass, Draft *, child_count(node) + 1),
                     child_count(node), true};
    for (size_t i = 0; i < drafts.count; i++) {
        drafts.items[i] = child_draft(node, i, skip);
        drafts.may_all_skip &= drafts.items[i]->may_skip;
    }
    return drafts;
}

static Draft *in_order(const BtNode *node) {
    Importer *importer = node->importer;
    bool is_sequence = strstr(node->id, "Sequence"), is_reactive = strstr(node->id, "Reactive");
    Skip skip = is_sequence ? SKIP_IS_SUCCESS : SKIP_IS_FAILURE;
    Drafts children = child_drafts(node, skip);
    const char *head = FORMAT(importer, "%s%s", is_reactive ? "reactive_" : "",
                              is_sequence ? "sequence" : "selector");
    Draft *draft = group(importer, head, children.items);
    if (is_reactive) warn_of_restarts(importer, node->place, draft);
    if (strstr(node->id, "Async"))
        add_warning(
            importer, node->place,
            "this does not pause between children that end at once, so nothing can interrupt "
            "it there");
    return skippable_if(node, children.may_all_skip, draft, skip);
}

/* After a failure it resumes at the same child. Version 4 does so after an interruption too. */
static Draft *with_memory(const BtNode *node) {
    Importer *importer = node->importer;
    const char *step = private_var(node, "step", "int");
    Drafts children = child_drafts(node, SKIP_IS_SUCCESS);
    Draft *steps = SEQUENCE(importer, NULL);
    for (size_t i = 0; i < children.count; i++) {
        Draft *advance = leaf(importer, "set(%s, %zu)", step, (i + 1) % children.count);
        add_child(importer, steps,
                  wrap(importer, SEQUENCE(importer, children.items[i], advance), "if(%s == %zu)",
                       step, i));
    }
    if (node->tree->is_v3 && is(node, "SequenceStar")) {
        const char *failed_at = private_var(node, "failed_at", "int");
        steps = SEQUENCE(
            importer, leaf(importer, "set(%s, %s)", step, failed_at),
            leaf(importer, "set(%s, 0)", failed_at),
            followed_by(importer, steps, NULL, leaf(importer, "set(%s, %s)", failed_at, step)));
    }
    return skippable_if(node, children.may_all_skip, steps, SKIP_IS_SUCCESS);
}

/* How many children a port names; -1 is all. False if it is no constant. */
static bool threshold(const BtNode *node, const char *port, const char *old_port,
                      const char *fallback, long *result) {
    if (old_port && attribute(node->element, old_port)) port = old_port;
    Operand given = typed_port(node, port, KIND_INT, fallback);
    if (!given.literal) return false;
    long count = (long)child_count(node), number = strtol(given.text, NULL, 10);
    *result = number < 0 ? count + number + 1 : number;
    if (*result >= 1 && *result <= count) return true;
    refuse(node->importer, node->place, "'%s' is %ld, but there are %ld children", port, number,
           count);
    return false;
}

static const char *count_word(Importer *importer, long count, size_t all) {
    return count == 1 ? "any" : (size_t)count == all ? "all" : FORMAT(importer, "%ld", count);
}

static Draft *parallel(const BtNode *node) {
    Importer *importer = node->importer;
    long count = (long)child_count(node), successes = 0, failures = 0;
    bool is_oldest = attribute(node->element, "threshold");
    if (!threshold(node, "success_count", is_oldest ? "threshold" : "success_threshold", "-1",
                   &successes) ||
        !threshold(node, "failure_count", "failure_threshold", is_oldest ? "-1" : "1", &failures))
        return NULL;
    /* It also fails once too few children are left to succeed. */
    if (failures > count - successes + 1) failures = count - successes + 1;
    const char *given = attribute(node->element, "success_count");
    bool counts_skips = successes == count && (!given || strchr(given, '-'));
    Drafts children = child_drafts(node, counts_skips ? SKIP_IS_SUCCESS : SKIP_IS_NEITHER);
    Lines arguments = {0};
    if (successes != count)
        APPEND(importer, arguments,
               FORMAT(importer, "succeed: %s", count_word(importer, successes, children.count)));
    if (failures != 1)
        APPEND(importer, arguments,
               FORMAT(importer, "fail: %s", count_word(importer, failures, children.count)));
    bool is_order_seen = successes + failures <= count;
    for (size_t i = 1; i < children.count; i++) is_order_seen |= children.items[i]->writes;
    if (is_order_seen)
        add_warning(
            importer, node->place,
            "here every child is ticked before the count, so later ones still take effect in "
            "the tick that decides, and failure wins a tie");
    return group(importer, applied(importer, "parallel", arguments), children.items);
}

static Draft *parallel_all(const BtNode *node) {
    Importer *importer = node->importer;
    long most = 0;
    if (!threshold(node, "max_failures", NULL, "1", &most)) return NULL;
    const char *failures = private_var(node, "failures", "int");
    Drafts children = child_drafts(node, SKIP_IS_SUCCESS);
    for (size_t i = 0; i < children.count; i++)
        children.items[i] =
            SELECTOR(importer, children.items[i], leaf(importer, "add(%s, 1)", failures));
    Draft *draft = SEQUENCE(importer, leaf(importer, "set(%s, 0)", failures),
                            group(importer, "parallel", children.items),
                            check(importer, FORMAT(importer, "%s < %ld", failures, most)));
    return skippable_if(node, children.may_all_skip, draft, SKIP_IS_SUCCESS);
}

static Draft *branches(const BtNode *node) {
    Importer *importer = node->importer;
    bool is_reactive = is(node, "WhileDoElse");
    const char *in_turn = is_reactive ? "reactive_sequence" : "sequence";
    Draft *test = child_draft(node, 0, SKIP_IS_NEITHER), *yes = child_draft(node, 1, node->skip);
    if (is_reactive && test->acts)
        add_warning(
            importer, node->place,
            "the condition has an action, which interrupts the branch here while it runs; if "
            "it answered at once, name it with --condition");
    if (child_count(node) == 2)
        return passing_skips(group(importer, in_turn, (Draft *[]){test, yes, NULL}), yes);
    Draft *no = child_draft(node, 2, node->skip);
    const char *held = test->tested ? test->tested : private_var(node, "held", "bool");
    Draft *draft =
        with_else(wrap(importer, yes, "if(%s%s)", held, is_reactive ? ", reactive: true" : ""), no);
    if (test->tested) {
        draft->todos = test->todos;
        draft->comment = test->comment;
    } else {
        Draft *record =
            SELECTOR(importer, SEQUENCE(importer, test, leaf(importer, "set(%s, true)", held)),
                     leaf(importer, "set(%s, false)", held));
        draft = group(importer, in_turn, (Draft *[]){record, draft, NULL});
    }
    draft->may_skip = yes->may_skip || no->may_skip;
    return draft;
}

static Draft *switch_cases(const BtNode *node) {
    Importer *importer = node->importer;
    size_t count = child_count(node) - 1;
    const char *given = required_port(node, "variable");
    if (!given) return NULL;
    Operand variable = value_operand(node, "variable", given);
    const char **tests = NEW_ARRAY(&importer->pass, const char *, count),
               **values = NEW_ARRAY(&importer->pass, const char *, count);
    bool is_plain = variable.kind != KIND_FLOAT;
    for (size_t i = 0; i < count; i++) {
        const char *port = FORMAT(importer, "case_%zu", i + 1),
                   *text = attribute(node->element, port);
        Operand value = text ? value_operand(node, port, text) : (Operand){0};
        tests[i] = compared(importer, variable, "==", value).text;
        if (!tests[i] && text)
            add_warning(importer, node->place,
                        "'%s' is of another type than the variable, and is never taken", port);
        is_plain &= value.literal && (value.kind == variable.kind || variable.kind == KIND_STRING);
        values[i] = converted(importer, value, variable.kind).text;
        for (size_t k = 0; is_plain && k < i; k++) is_plain = strcmp(values[k], values[i]) != 0;
    }
    Drafts children = child_drafts(node, node->skip);
    Draft *draft = children.items[count];
    if (is_plain) {
        draft = leaf(importer, "switch(%s, reactive: true)", variable.text);
        for (size_t i = 0; i < count; i++)
            add_child(importer, draft, wrap(importer, children.items[i], "case(%s)", values[i]));
        add_child(importer, draft, wrap(importer, children.items[count], "default"));
    }
    for (size_t i = count; !is_plain && i-- > 0;)
        draft = with_else(wrap(importer, children.items[i], "if(%s, reactive: true)",
                               tests[i] ? tests[i] : "false"),
                          draft);
    for (size_t i = 0; i <= count; i++) draft->may_skip |= children.items[i]->may_skip;
    return draft;
}

static Draft *try_catch(const BtNode *node) {
    Importer *importer = node->importer;
    if (flag_port(node, "catch_on_halt", "false"))
        add_warning(importer, node->place,
                    "nothing runs on an interruption here, so catch_on_halt is left out");
    Drafts children = child_drafts(node, SKIP_IS_SUCCESS);
    Draft *handler = children.items[children.count - 1];
    children.items[children.count - 1] = NULL;
    bool may_skip = true;
    for (Draft **tried = children.items; *tried; tried++) may_skip &= (*tried)->may_skip;
    Draft *draft = SELECTOR(importer, group(importer, "sequence", children.items),
                            wrap(importer, handler, "force_failure"));
    return skippable_if(node, may_skip, draft, SKIP_IS_SUCCESS);
}

const BtBuiltIn btcpp_controls[] = {
    {"Sequence", in_order, 1, MANY},
    {"AsyncSequence", in_order, 1, MANY},
    {"ReactiveSequence", in_order, 1, MANY},
    {"Fallback", in_order, 1, MANY},
    {"AsyncFallback", in_order, 1, MANY},
    {"ReactiveFallback", in_order, 1, MANY},
    {"SequenceWithMemory", with_memory, 1, MANY},
    {"SequenceStar", with_memory, 1, MANY},
    {"Parallel", parallel, 1, MANY},
    {"ParallelAll", parallel_all, 1, MANY},
    {"IfThenElse", branches, 2, 3},
    {"WhileDoElse", branches, 2, 3},
    {"Switch2", switch_cases, 3, 3},
    {"Switch3", switch_cases, 4, 4},
    {"Switch4", switch_cases, 5, 5},
    {"Switch5", switch_cases, 6, 6},
    {"Switch6", switch_cases, 7, 7},
    {"TryCatch", try_catch, 2, MANY},
    {0},
};
