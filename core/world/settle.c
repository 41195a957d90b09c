/* The settling pass: takes what the agents put in the outbox in id order, so that the result
 * doesn't depend on where they sit. */
#include "world/place.h"

static thk_cancels list_cancels(const Records *cancels, Arena *arena) {
    uint64_t *agents = TAKE_ARRAY(arena, uint64_t, cancels->count);
    uint64_t *tickets = TAKE_ARRAY(arena, uint64_t, cancels->count);
    for (size_t i = 0; i < cancels->count; i++) {
        agents[i] = cancels->items[i].id;
        tickets[i] = cancels->items[i].number;
    }
    return (thk_cancels){cancels->count, agents, tickets};
}

static thk_starts number_starts(thk_world *world, const Records *starts, Arena *arena) {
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
        if (start->ticket) tickets[i] = start->ticket->bits = tickets_issue(&issuer, start->holder);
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

static void list_faults(const thk_brain *brain, const Records *faults, Arena *arena,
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

void settle(thk_world *world, thk_workspace *workspace, thk_tick_output *output) {
    Outbox *outbox = &workspace->outbox;
    Arena *arena = &workspace->results;
    Records *all[] = {&outbox->cancels, &outbox->starts, &outbox->faults, &outbox->writes};
    for (size_t i = 0; i < COUNT_OF(all); i++)
        records_sort(all[i]->items, all[i]->count, &workspace->temporaries);

    settle_shared_writes(world, &outbox->writes);
    *output = (thk_tick_output){.actions = world->brain->actions.items,
                                .action_count = world->brain->actions.count,
                                .cancel = list_cancels(&outbox->cancels, arena),
                                .start = number_starts(world, &outbox->starts, arena),
                                .rejected = workspace->rejections.items,
                                .rejected_count = workspace->rejections.count,
                                .rejected_omitted = workspace->rejections_omitted};
    list_faults(world->brain, &outbox->faults, arena, output);
}
