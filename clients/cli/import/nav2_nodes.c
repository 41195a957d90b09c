/* The control nodes that Nav2 adds to BehaviorTree.CPP. */
#include "import/btcpp.h"

/* Once a child has succeeded it is ticked again on every tick, beside the later ones. */
static Draft *pipeline(const BtNode *node) {
    Importer *importer = node->importer;
    const char *reached = private_var(node, "reached", "int");
    Draft *stages = leaf(importer, "parallel(succeed: any)");
    size_t count = child_count(node);
    bool may_skip = true;
    for (size_t i = 0; i < count; i++) {
        BtNode stage = *node;
        stage.first_round = i + 1 < count ? FORMAT(importer, "%s == %zu", reached, i) : NULL;
        Draft *child = node->document->translate_element(stage, node->element->children.items[i],
                                                         SKIP_IS_SUCCESS);
        may_skip &= child->may_skip;
        child = use_helper(importer, HELPER_STAGE, FORMAT(importer, "%s, %zu", reached, i), child);
        add_child(importer, stages, stage.first_round ? wrap(importer, child, "repeat") : child);
    }
    return skippable_if(node, may_skip,
                        SEQUENCE(importer, leaf(importer, "set(%s, 0)", reached), stages),
                        SKIP_IS_SUCCESS);
}

/* Any parent but a pipeline resets it after a success, and it then starts its child at once. */
static Draft *rate_controller(const BtNode *node) {
    Importer *importer = node->importer;
    Operand rate = typed_port(node, "hz", KIND_FLOAT, "10.0");
    if (!rate.text) return NULL;
    if (rate.literal && strtod(rate.text, NULL) <= 0)
        return refuse(importer, node->place, "'hz' must be above 0");
    Draft *child = child_draft(node, 0, node->skip);
    if (!node->first_round) {
        add_warning(
            importer, node->place,
            "a RateController is left out unless it is directly in a PipelineSequence, before "
            "its last child: other built-in parents reset it, so that it limits nothing");
        return child;
    }
    if (child->may_skip)
        add_warning(importer, node->place,
                    "a skip of the child starts the period here, as a success does");
    return use_helper(importer, HELPER_RATE,
                      FORMAT(importer, "hz: %s, first: %s", rate.text, node->first_round), child);
}

static Draft *recovery(const BtNode *node) {
    Importer *importer = node->importer;
    Operand retries = typed_port(node, "number_of_retries", KIND_INT, "1");
    if (!retries.text || (retries.literal && *retries.text == '-')) return NULL;
    const char *attempt = private_var(node, "attempt", "int"),
               *done = private_var(node, "done", "bool");
    const char *most = bound(importer, retries, BINDS_SUM);
    Draft *work = child_draft(node, 0, SKIP_IS_SUCCESS),
          *remedy = child_draft(node, 1, SKIP_IS_FAILURE);
    Draft *round = SELECTOR(importer, check(importer, done),
                            SEQUENCE(importer, work, leaf(importer, "set(%s, true)", done)),
                            wrap(importer, remedy, "latch(%s < %s)", attempt, most));
    Draft *draft = SEQUENCE(importer, leaf(importer, "set(%s, false)", done),
                            wrap(importer, round, "for_each(range(0, %s + 1), %s)", most, attempt));
    return skippable_if(node, work->may_skip, draft, SKIP_IS_SUCCESS);
}

/* After a success it goes on from the next child; after a failure or an interruption, from the
 * first. Without wrap_around the end of the last child is a failure, however that child ended. */
static Draft *round_robin(const BtNode *node) {
    Importer *importer = node->importer;
    if (!attribute(node->element, "wrap_around"))
        add_warning(
            importer, node->place,
            "this fails after its last child, as in today's Nav2; for a release without the "
            "port wrap_around, add wrap_around=\"true\"");
    bool wraps = flag_port(node, "wrap_around", "false");
    const char *turn = private_var(node, "turn", "int"),
               *next = private_var(node, "next_turn", "int");
    Drafts children = child_drafts(node, SKIP_IS_FAILURE);
    Draft *draft = SEQUENCE(importer, leaf(importer, "set(%s, %s)", turn, next),
                            leaf(importer, "set(%s, 0)", next));
    Draft *choice = wraps ? leaf(importer, "switch(%s)", turn) : leaf(importer, "selector");
    for (size_t i = 0; i < children.count; i++) {
        Draft *child = children.items[i];
        if (wraps) child = wrap(importer, child, "case(%zu)", i);
        else if (i + 1 == children.count) child = wrap(importer, child, "force_failure");
        else
            child = wrap(importer,
                         SEQUENCE(importer, child, leaf(importer, "set(%s, %zu)", next, i + 1)),
                         "latch(%s <= %zu)", turn, i);
        add_child(importer, choice, child);
    }
    if (wraps) {
        const char *following = FORMAT(importer, "(%s + 1) %% %zu", turn, children.count);
        choice = followed_by(importer, choice, leaf(importer, "set(%s, %s)", next, following),
                             leaf(importer, "set(%s, %s)", turn, following));
        choice =
            use_helper(importer, HELPER_RETRY, FORMAT(importer, "%zu", children.count), choice);
    }
    return skippable_if(node, children.may_all_skip, add_child(importer, draft, choice),
                        SKIP_IS_FAILURE);
}

const BtBuiltIn nav2_nodes[] = {
    {"PipelineSequence", pipeline, 1, MANY},
    {"RateController", rate_controller, 1, 1},
    {"RecoveryNode", recovery, 2, 2},
    {"RoundRobin", round_robin, 1, MANY},
    {0},
};
