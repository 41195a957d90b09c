/* Applies the results that the game reports for tickets, with their values and reasons. */
#include "engine/late_results.h"
#include "engine/request.h"
#include "eval/effects.h"
#include "state/vars.h"
#include "state/wake.h"
#include "state/written.h"

/* Returns whether the value is valid for the var that receives it. */
static bool take_answer(thk_workspace *workspace, uint32_t slot, Answer answer, bool succeeded,
                        Answers *answers) {
    const Tick *tick = &workspace->tick;
    Cell unused[MAX_WIDTH];
    if (!succeeded && answer.value.kind == THK_NIL) answer.value = thk_string("");
    const char *problem = whole_variable_from_wire(tick->entities, tick->temporaries, answer.into,
                                                   answer.value, unused);
    answer.agent = entity_handle(tick->entities, slot);
    if (!problem) PUSH_IN(tick->temporaries, *answers, answer);
    else
        request_reject(workspace, thk_uint(tick->entities->ids[slot]),
                       thk_string(succeeded ? "succeeded" : "failed"),
                       scratch_format(tick->temporaries, "the %s for '%s': %s%s",
                                      succeeded ? "value" : "reason", answer.into->name, problem,
                                      succeeded ? "; the action fails" : ""));
    return !problem;
}

static bool read_result(thk_workspace *workspace, thk_value item, bool succeeded, uint64_t *ticket,
                        thk_value *answer) {
    const char *key = succeeded ? "value" : "reason", *problem = NULL;
    if (item.kind == THK_MAP) {
        problem = request_find_unknown_key(&workspace->temporaries, item,
                                           (const char *[]){"ticket", key, NULL});
        *answer = thk_get(item, key);
        item = thk_get(item, "ticket");
    }
    bool has_ticket = thk_to_uint(item, ticket);
    if (!has_ticket && !problem) problem = wire_mismatch(&workspace->temporaries, "a ticket", item);
    if (problem)
        request_reject(workspace, thk_nil(), thk_string(succeeded ? "succeeded" : "failed"),
                       problem);
    return has_ticket;
}

/* In a large world, reading a ticket's entry and then its node's flags are two cache misses. This
 * prefetches both for later results. */
ALWAYS_INLINE void prefetch_ahead(const thk_world *world, thk_value results, size_t at) {
    enum { AHEAD = 12, CACHED_TICKETS = 1 << 16 };
    if (world->tickets.capacity <= CACHED_TICKETS || at + 2 * AHEAD >= results.count) return;
    __builtin_prefetch(tickets_entry(&world->tickets, thk_item(results, at + 2 * AHEAD).as.uint));
    NodeInstance instance = *tickets_entry(&world->tickets, thk_item(results, at + AHEAD).as.uint);
    if (!instance) return;
    const Node *node = world->brain->nodes.items[instance_node(instance)];
    __builtin_prefetch(
        &address_block(&world->blocks, instance_address(instance))->words[node->word + 1]);
}

/* Takes the result for a ticket that is not open. It counts only if a reload has just closed the
 * ticket. */
static void take_late_result(thk_workspace *workspace, uint64_t ticket, Answer answer,
                             bool succeeded, Answers *answers) {
    LateResult *late = late_result_find(&workspace->world->pending_output, ticket);
    if (!late) return;
    answer.into = succeeded ? late->into : late->reason;
    bool is_good = !answer.into ||
                   take_answer(workspace, handle_slot(late->agent), answer, succeeded, answers);
    late_result_apply(workspace, late, succeeded && is_good);
}

void results_apply(thk_workspace *workspace, thk_value results, bool succeeded, Answers *answers) {
    thk_world *world = workspace->world;
    for (size_t i = 0; i < part_count(results); i++) {
        prefetch_ahead(world, results, i);
        thk_value item = thk_item(results, i);
        uint64_t ticket = item.as.uint;
        Answer answer = {0};
        if (item.kind != THK_UINT &&
            !read_result(workspace, item, succeeded, &ticket, &answer.value))
            continue;
        NodeInstance instance = tickets_close(&world->tickets, ticket);
        if (UNLIKELY(!instance)) {
            take_late_result(workspace, ticket, answer, succeeded, answers);
            continue;
        }
        Block *block = address_block(&world->blocks, instance_address(instance));
        const Node *node = world->brain->nodes.items[instance_node(instance)];
        unsigned lane = address_lane(instance_address(instance));
        answer.into = action_answer_var(node, succeeded);
        bool is_good =
            !answer.into || take_answer(workspace, block->slots[lane], answer, succeeded, answers);
        action_answer(block, node, lane, succeeded && is_good);
        wake_agent(world, instance_address(instance));
        if (!succeeded || !is_good || !((const Action *)node->data)->model) continue;
        Tick *tick = tick_enter_block(workspace, block);
        effects_apply(tick, node, lane_bit(lane));
        tick_report_errors(tick, tick->errors.lanes);
    }
}

void answers_write(thk_workspace *workspace, const Answers *answers) {
    thk_world *world = workspace->world;
    for (size_t i = 0; i < answers->count; i++) {
        Answer answer = answers->items[i];
        uint32_t slot = handle_slot(entity_if_alive(&world->entities, answer.agent));
        Cell value[MAX_WIDTH];
        if (!slot || whole_variable_from_wire(&world->entities, &workspace->temporaries,
                                              answer.into, answer.value, value))
            continue;
        value_store(&world->heap, answer.into->type, variable_cells(world, answer.into, slot),
                    value);
        variable_set_written(world, answer.into, slot, true);
    }
}
