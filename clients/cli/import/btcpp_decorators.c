/* BehaviorTree.CPP's nodes with one child or none. */
#include "import/btcpp.h"

static Draft *constant(const BtNode *node) {
    return leaf(node->importer, is(node, "AlwaysSuccess") ? "succeed" : "fail");
}

static Draft *inverter(const BtNode *node) {
    Skip opposite = node->skip == SKIP_IS_SUCCESS   ? SKIP_IS_FAILURE
                    : node->skip == SKIP_IS_FAILURE ? SKIP_IS_SUCCESS
                                                    : SKIP_IS_NEITHER;
    Draft *child = child_draft(node, 0, opposite);
    return passing_skips(wrap(node->importer, child, "invert"), child);
}

static Draft *force(const BtNode *node) {
    bool succeeds = is(node, "ForceSuccess");
    Draft *child = child_draft(node, 0, SKIP_IS_SUCCESS);
    Draft *draft = wrap(node->importer, child, succeeds ? "force_success" : "force_failure");
    return skippable_if(node, child->may_skip, draft, succeeds ? SKIP_IS_SUCCESS : SKIP_IS_FAILURE);
}

static Draft *keep_running(const BtNode *node) {
    return wrap(node->importer, child_draft(node, 0, SKIP_IS_SUCCESS), "repeat");
}

static Draft *rounds(const BtNode *node) {
    Importer *importer = node->importer;
    bool repeats = is(node, "Repeat");
    Helper helper = repeats ? HELPER_REPEAT : HELPER_RETRY;
    Skip skip = repeats ? SKIP_IS_SUCCESS : SKIP_IS_FAILURE;
    Operand count = typed_port(node, repeats ? "num_cycles" : "num_attempts", KIND_INT, NULL);
    if (!count.text) return NULL;
    Draft *child = child_draft(node, 0, skip), *draft = NULL;
    if (count.literal) {
        double number = strtod(count.text, NULL);
        draft = loop(importer, node->place, helper, number < -1 ? 0 : number, child);
    } else {
        add_warning(importer, node->place,
                    "the count is read once here, on entry, and -1 means no rounds");
        draft = use_helper(importer, helper, count.text, child);
    }
    return skippable_if(node, child->may_skip, draft, skip);
}

static Draft *timer(const BtNode *node) {
    Importer *importer = node->importer;
    /* Version 3 has no Sleep, so many projects wrote their own. */
    if (is(node, "Sleep") && !attribute(node->element, "msec")) return NULL;
    Operand time = typed_port(node, is(node, "Delay") ? "delay_msec" : "msec", KIND_FLOAT, NULL);
    if (!time.text) return NULL;
    if (time.literal && *time.text == '-')
        return refuse(importer, node->place, "'%s' is not a time", time.text);
    const char *duration =
        time.literal ? FORMAT(importer, "%sms", time.text)
                     : FORMAT(importer, "%s / 1000", bound(importer, time, BINDS_PRODUCT));
    if (is(node, "Sleep")) return leaf(importer, "wait(%s)", duration);
    Draft *child = child_draft(node, 0, node->skip);
    if (is(node, "Delay"))
        return passing_skips(wrap(importer, child, "after(%s)", duration), child);
    /* A timeout of 0 is none. */
    if (time.literal && strtod(time.text, NULL) == 0) return child;
    if (!time.literal)
        duration =
            FORMAT(importer, "%s > 0 ? %s : 1e9", bound(importer, time, BINDS_SUM), duration);
    return passing_skips(wrap(importer, child, "timeout(%s)", duration), child);
}

static Draft *run_once(const BtNode *node) {
    Importer *importer = node->importer;
    bool skips = flag_port(node, "then_skip", "true");
    Draft *child = child_draft(node, 0, node->skip);
    if (child->may_skip)
        add_warning(importer, node->place, "a skip of the child counts as its one run here");
    if (!skips) return wrap(importer, child, "once(keep: true)");
    const char *has_run = private_var(node, "has_run", "bool");
    Draft *note = leaf(importer, "set(%s, true)", has_run);
    return skip_unless(node, FORMAT(importer, "not %s", has_run), false,
                       followed_by(importer, child, note, note));
}

/* NULL if the script comes from the blackboard. */
static const char *code_at(const BtNode *node, const char *port) {
    const char *code = required_port(node, port);
    return code && !pointed_key(node->importer, port, code) ? code : NULL;
}

static Draft *script(const BtNode *node) {
    const char *code = code_at(node, "code");
    if (!code) return NULL;
    if (is(node, "Script")) return script_statements(node, code);
    const char *condition = script_condition(node, code).text;
    return condition ? check(node->importer, condition) : untranslated(node);
}

/* The node for the status that a port names, by default failure. NULL if it names none. */
static const char *status_port(const BtNode *node, const char *port) {
    const char *status = attribute(node->element, port);
    if (!status || strcmp(status, "FAILURE") == 0) return "fail";
    if (strcmp(status, "SUCCESS") == 0) return "succeed";
    return strcmp(status, "RUNNING") == 0 ? "idle" : NULL;
}

static Draft *precondition(const BtNode *node) {
    Importer *importer = node->importer;
    const char *code = code_at(node, "if"), *otherwise = status_port(node, "else");
    if (!code || (!otherwise && strcmp(attribute(node->element, "else"), "SKIPPED") != 0))
        return NULL;
    const char *condition = script_condition(node, code).text;
    Draft *child = child_draft(node, 0, node->skip);
    if (!condition) return SEQUENCE(importer, untranslated(node), child);
    if (!otherwise) return skip_unless(node, condition, false, child);
    if (strcmp(otherwise, "idle") == 0)
        return passing_skips(
            SEQUENCE(importer, wrap(importer, check(importer, condition), "retry"), child), child);
    return passing_skips(
        wrap(importer, child, "%s(%s)", strcmp(otherwise, "fail") == 0 ? "latch" : "if", condition),
        child);
}

static Kind kind_in_id(const char *id) {
    return strstr(id, "Bool")     ? KIND_BOOL
           : strstr(id, "Int")    ? KIND_INT
           : strstr(id, "Double") ? KIND_FLOAT
                                  : KIND_STRING;
}

static Draft *blackboard_check(const BtNode *node) {
    Importer *importer = node->importer;
    Kind kind = kind_in_id(node->id);
    Operand first = converted(importer, typed_port(node, "value_A", kind, NULL), kind);
    Operand second = converted(importer, typed_port(node, "value_B", kind, NULL), kind);
    const char *same = compared(importer, first, "==", second).text,
               *otherwise = status_port(node, "return_on_mismatch");
    if (!same || !otherwise) return NULL;
    Draft *child = child_draft(node, 0, node->skip);
    if (strcmp(otherwise, "fail") == 0)
        return passing_skips(wrap(importer, child, "when(%s)", same), child);
    return passing_skips(with_else(wrap(importer, child, "if(%s, reactive: true)", same),
                                   leaf(importer, "%s", otherwise)),
                         child);
}

/* The entry that a port names without braces. Version 3 takes it with them too. */
static Entry *named_entry(const BtNode *node, const char *port) {
    const char *name = required_port(node, port);
    if (!name) return NULL;
    const char *key = pointed_key(node->importer, port, name);
    if (key && !node->tree->is_v3)
        add_warning(node->importer, node->place,
                    "this changes '%s' itself, and not an entry whose name it holds",
                    printable(node->importer, key));
    return find_entry(node, key ? key : name);
}

static Draft *set_blackboard(const BtNode *node) {
    Entry *entry = named_entry(node, "output_key");
    const char *value = required_port(node, "value");
    return entry && value ? assign(node, entry, value_operand(node, "value", value)) : NULL;
}

static Draft *unset_blackboard(const BtNode *node) {
    Entry *entry = named_entry(node, "key");
    if (!entry) return NULL;
    entry->is_written = true;
    add_warning(node->importer, node->place,
                "a var cannot be absent here, so this gives it its default");
    Draft *draft = leaf(node->importer, "clear(%s)", entry_operand(node, entry).text);
    draft->writes = true;
    return draft;
}

/* Only over a queue that is written out, as in "1;2;3". */
static Draft *loop_over(const BtNode *node) {
    Importer *importer = node->importer;
    const char *queue = attribute(node->element, "queue"),
               *value = attribute(node->element, "value");
    const char *key = value ? pointed_key(importer, "value", value) : NULL,
               *if_empty = attribute(node->element, "if_empty");
    if (!queue || !*queue || !key || pointed_key(importer, "queue", queue) ||
        (if_empty && strcmp(if_empty, "SUCCESS") != 0))
        return NULL;
    Entry *entry = find_entry(node, key);
    note_written(entry);
    add_evidence(importer, &entry->typing, WRITTEN_AS, kind_in_id(node->id));
    Operand item = entry_operand(node, entry);
    Lines items = {0};
    char *rest = NULL;
    for (char *part = strtok_r(FORMAT(importer, "%s", queue), ";", &rest); part;
         part = strtok_r(NULL, ";", &rest)) {
        const char *text = converted(importer, literal_operand(importer, part), item.kind).text;
        if (!text) return NULL;
        APPEND(importer, items, text);
    }
    add_warning(importer, node->place,
                "each item follows the last within the tick here, and not on the next one");
    return wrap(importer, child_draft(node, 0, SKIP_IS_SUCCESS), "for_each([%s], %s)",
                join(importer, items, ", "), item.text);
}

const BtBuiltIn btcpp_decorators[] = {
    {"AlwaysSuccess", constant, 0, 0},
    {"AlwaysFailure", constant, 0, 0},
    {"Script", script, 0, 0},
    {"ScriptCondition", script, 0, 0},
    {"SetBlackboard", set_blackboard, 0, 0},
    {"UnsetBlackboard", unset_blackboard, 0, 0},
    {"Sleep", timer, 0, 0},
    {"WasEntryUpdated", NULL, 0, 0},
    {"Delay", timer, 1, 1},
    {"Timeout", timer, 1, 1},
    {"Inverter", inverter, 1, 1},
    {"ForceSuccess", force, 1, 1},
    {"ForceFailure", force, 1, 1},
    {"KeepRunningUntilFailure", keep_running, 1, 1},
    {"Repeat", rounds, 1, 1},
    {"RetryUntilSuccessful", rounds, 1, 1},
    {"RetryUntilSuccesful", rounds, 1, 1}, /* version 3 has both spellings */
    {"RunOnce", run_once, 1, 1},
    {"Precondition", precondition, 1, 1},
    {"BlackboardCheckBool", blackboard_check, 1, 1},
    {"BlackboardCheckInt", blackboard_check, 1, 1},
    {"BlackboardCheckDouble", blackboard_check, 1, 1},
    {"BlackboardCheckString", blackboard_check, 1, 1},
    {"LoopBool", loop_over, 1, 1},
    {"LoopInt", loop_over, 1, 1},
    {"LoopDouble", loop_over, 1, 1},
    {"LoopString", loop_over, 1, 1},
    {0},
};
