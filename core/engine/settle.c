/* Settling is the last phase of a tick. It applies what the agents put in the outbox, and builds
 * the reply. The records are handled in order of agent id, so the result does not depend on the
 * agents' blocks and lanes. */
#include "engine/settle.h"
#include "eval/assignment.h"
#include "eval/filter_cache.h"
#include "eval/life_cycle.h"
#include "library/achieve/plan_queue.h"
#include "state/claim_choices.h"
#include "state/signals.h"
#include "state/vars.h"

static void close_tickets(Tickets *tickets, const IdRecords *cancels, size_t from) {
    const IdRecord *items = cancels->items;
    for (size_t i = from, count = cancels->count; i < count; i++)
        tickets_cancel(tickets, items[i].number);
}

void close_cancelled_tickets(thk_world *world, Outbox *outbox) {
    if (outbox->closed_cancels == outbox->cancels.count && !outbox->silent_cancels.count) return;
    close_tickets(&world->tickets, &outbox->cancels, outbox->closed_cancels);
    close_tickets(&world->tickets, &outbox->silent_cancels, 0);
    outbox->closed_cancels = outbox->cancels.count;
    outbox->silent_cancels.count = 0;
}

static thk_cancels list_cancels(const IdRecords *cancels, Arena *arena) {
    uint64_t *agents = TAKE_ARRAY(arena, uint64_t, cancels->count);
    uint64_t *tickets = TAKE_ARRAY(arena, uint64_t, cancels->count);
    for (size_t i = 0; i < cancels->count; i++) {
        agents[i] = cancels->items[i].id;
        tickets[i] = cancels->items[i].number;
    }
    return (thk_cancels){cancels->count, agents, tickets};
}

static thk_starts issue_tickets(thk_world *world, const IdRecords *starts, Arena *arena) {
    size_t count = starts->count, argument_count = 0;
    uint64_t *agents = TAKE_ARRAY(arena, uint64_t, count);
    uint64_t *tickets = TAKE_ARRAY(arena, uint64_t, count);
    uint32_t *actions = TAKE_ARRAY(arena, uint32_t, count);
    tickets_reserve(&world->tickets, &world->heap, count);
    /* A local copy stays in registers. */
    Tickets issuer = world->tickets;
    for (size_t i = 0; i < count; i++) {
        const Start *start = starts->items[i].data;
        agents[i] = starts->items[i].id;
        actions[i] = start->action;
        tickets[i] = 0;
        if (start->ticket)
            tickets[i] = start->ticket->bits = tickets_issue(&issuer, start->instance);
        argument_count += start->argument_count;
    }
    world->tickets = issuer;

    thk_value *arguments = TAKE_ARRAY(arena, thk_value, argument_count);
    for (size_t i = 0, at = 0; at < argument_count; i++) {
        const Start *start = starts->items[i].data;
        for (uint32_t k = 0; k < start->argument_count; k++) arguments[at++] = start->arguments[k];
    }
    return (thk_starts){count, agents, tickets, actions, arguments, argument_count};
}

/* An action that was interrupted later in the tick has nothing to amend. */
static thk_starts list_amends(const thk_world *world, const IdRecords *amends, Arena *arena) {
    if (!amends->count) return (thk_starts){0};
    uint64_t *agents = TAKE_ARRAY(arena, uint64_t, amends->count);
    uint64_t *tickets = TAKE_ARRAY(arena, uint64_t, amends->count);
    uint32_t *actions = TAKE_ARRAY(arena, uint32_t, amends->count);
    WireArray arguments = {0};
    size_t count = 0;
    for (size_t i = 0; i < amends->count; i++) {
        const Amend *amend = amends->items[i].data;
        if (!tickets_is_open(&world->tickets, amend->ticket)) continue;
        agents[count] = amends->items[i].id;
        tickets[count] = amend->ticket;
        actions[count++] = amend->action;
        for (uint32_t k = 0; k < amend->argument_count; k++)
            PUSH_IN(arena, arguments, amend->arguments[k]);
    }
    return (thk_starts){count, agents, tickets, actions, arguments.items, arguments.count};
}

static void run_settle_hooks(thk_world *world, thk_workspace *workspace) {
    const IdRecords *requests = &workspace->outbox.requests;
    for (size_t i = 0; i < requests->count; i++) {
        NodeInstance instance = requests->items[i].number;
        const Node *node = world->brain->nodes.items[instance_node(instance)];
        Tick *tick =
            tick_enter_block(workspace, address_block(&world->blocks, instance_address(instance)));
        node->type->settle(world, tick, node, address_lane(instance_address(instance)));
    }
}

static void list_faults(const thk_brain *brain, const IdRecords *faults, Arena *arena,
                        thk_tick_output *output) {
    size_t count = faults->count < MAX_LISTED_PROBLEMS ? faults->count : MAX_LISTED_PROBLEMS;
    thk_agent_error *errors = TAKE_ARRAY(arena, thk_agent_error, count);
    for (size_t i = 0; i < count; i++) {
        const Fault *fault = faults->items[i].data;
        const char *file = brain->file_names[fault->site->source];
        errors[i] =
            (thk_agent_error){faults->items[i].id, fault->site->line,
                              file ? thk_string(file) : thk_nil(), thk_string(fault->message)};
    }
    output->errors = errors;
    output->error_count = count;
    output->errors_omitted = faults->count - count;
}

void settle_changes(thk_world *world, thk_workspace *workspace) {
    Outbox *outbox = &workspace->outbox;
    Tick *tick = &workspace->tick;
    close_cancelled_tickets(world, outbox);
    IdRecords *parts[] = OUTBOX_PARTS(outbox);
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (parts[i]->count > 1) records_sort(parts[i]->items, parts[i]->count, tick->temporaries);
    }
    if (outbox->writes.count) settle_shared_writes(world, tick);
    vars_drop_unread_signals(world);
    if (outbox->signals.count) settle_signals(world, tick);
    if (outbox->releases.count) settle_releases(world, tick);
    choices_release_lists(tick);
    filter_cache_clear(tick);
}

void settle(thk_world *world, thk_workspace *workspace, thk_tick_output *output) {
    Outbox *outbox = &workspace->outbox;
    Arena *arena = &workspace->results;
    Tick *tick = &workspace->tick;
    settle_changes(world, workspace);
    run_settle_hooks(world, workspace);
    planning_settle(world, workspace);
    /* The settle hooks may have added more records to the outbox. */
    close_cancelled_tickets(world, outbox);
    records_sort(outbox->faults.items, outbox->faults.count, tick->temporaries);

    *output = (thk_tick_output){.actions = world->brain->actions.items,
                                .action_count = world->brain->actions.count,
                                .cancel = list_cancels(&outbox->cancels, arena),
                                .start = issue_tickets(world, &outbox->starts, arena),
                                .amend = list_amends(world, &outbox->amends, arena),
                                .rejected = workspace->rejections.items,
                                .rejected_count = workspace->rejections.count,
                                .rejected_omitted = workspace->rejections_omitted};
    if (outbox->actions.count > output->action_count) {
        output->actions = outbox->actions.items;
        output->action_count = outbox->actions.count;
    }
    if (tick->claim_reports.count)
        output->claims = thk_array(tick->claim_reports.items, tick->claim_reports.count);
    list_faults(world->brain, &outbox->faults, arena, output);
}
