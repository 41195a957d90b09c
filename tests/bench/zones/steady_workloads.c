#include "zones/steady_workloads.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <thicket/wire/buffer.h>

#include "load/scripted_game.h"
#include "support/system.h"

/* The agents that have one tree. */
typedef struct {
    char tree[16], field[16], signal[16];
    uint32_t *ids;
    thk_entry update[3], message[2];
} Group;

typedef struct {
    Workload base;
    thk_source source;
    thk_buffer text; /* of the source, with a terminating zero */
    Group *groups;
    uint32_t group_count;
    thk_value *updates, *signals; /* one for each group */
    uint32_t *all_ids; /* if not NULL: a first update creates the entities in this order */
    thk_entry creation;
    bool sends_signals;
} SteadyWorkload;

typedef struct {
    const SteadyWorkload *rules;
    bool has_agents;
    Totals totals;
} Game;

static void *open_game(const Workload *workload, uint64_t seed) {
    (void)seed;
    Game *game = thk_wire_allocate(sizeof *game);
    game->rules = (const SteadyWorkload *)workload;
    return game;
}

static thk_tick_input next_input(void *context) {
    const Game *game = context;
    const SteadyWorkload *rules = game->rules;
    thk_tick_input input = {0};
    if (!game->has_agents)
        input.update = thk_array(rules->updates, rules->group_count + (rules->all_ids != NULL));
    else if (rules->sends_signals) input.signals = thk_array(rules->signals, rules->group_count);
    return input;
}

static void take_output(void *context, const thk_tick_output *output) {
    Game *game = context;
    game->has_agents = true;
    game->totals.starts += output->start.count;
    game->totals.cancels += output->cancel.count;
}

static Verdict verify(Workload *workload, const void *played, uint32_t *checksum) {
    const Game *game = played;
    *checksum = 0;
    Totals expected = {.starts = workload->agents,
                       .cancels = game->rules->sends_signals ? workload->agents : 0};
    return totals_match(game->totals, expected) ? COMMANDS_RIGHT : COMMANDS_WRONG;
}

static void destroy(Workload *workload) {
    SteadyWorkload *rules = (SteadyWorkload *)workload;
    for (uint32_t k = 0; k < rules->group_count; k++) free(rules->groups[k].ids);
    free(rules->groups);
    free(rules->updates);
    free(rules->all_ids);
    free(rules->signals);
    thk_buffer_free(&rules->text);
    free(rules);
}

/* Group k gets the ids k + 1, k + 1 + group_count, and so on. Its update gives the ids and the
 * tree, and has room for a third entry. */
static void fill_group(SteadyWorkload *rules, uint32_t k) {
    Group *group = &rules->groups[k];
    snprintf(group->tree, sizeof group->tree, "t%" PRIu32, k);
    snprintf(group->field, sizeof group->field, "f%" PRIu32, k);
    snprintf(group->signal, sizeof group->signal, "s%" PRIu32, k);
    size_t count = 0;
    group->ids =
        thk_wire_allocate_array(rules->base.agents / rules->group_count + 1, sizeof *group->ids);
    for (uint32_t i = k; i < rules->base.agents; i += rules->group_count)
        group->ids[count++] = i + 1;
    thk_value ids = thk_packed(THK_U32, group->ids, count);
    group->update[0] = thk_pair("id", ids);
    group->update[1] = thk_pair("tree", thk_string(group->tree));
    group->message[0] = thk_pair("signal", thk_string(group->signal));
    group->message[1] = thk_pair("to", ids);
    rules->updates[k] = thk_map(group->update, 2);
    rules->signals[k] = MAP_OF(group->message);
}

static void add_to_update(SteadyWorkload *rules, uint32_t k, thk_entry entry) {
    rules->groups[k].update[rules->updates[k].count++] = entry;
}

static void add_source(SteadyWorkload *rules, const char *text) {
    thk_buffer_append(&rules->text, text, strlen(text));
    *thk_buffer_reserve(&rules->text, 1) = '\0';
    rules->source = (thk_source){"zone.brain", rules->text.data, rules->text.size};
}

static SteadyWorkload *create(uint32_t agents, uint32_t group_count) {
    SteadyWorkload *rules = thk_wire_allocate(sizeof *rules);
    rules->base = (Workload){
        .sources = &rules->source,
        .source_count = 1,
        .agents = agents,
        .open_game = open_game,
        .close_game = free,
        .next_input = next_input,
        .take_output = take_output,
        .verify = verify,
        .destroy = destroy,
    };
    rules->group_count = group_count;
    rules->groups = thk_wire_allocate_array(group_count, sizeof *rules->groups);
    rules->updates = thk_wire_allocate_array(group_count + 1, sizeof *rules->updates);
    rules->signals = thk_wire_allocate_array(group_count, sizeof *rules->signals);
    for (uint32_t k = 0; k < group_count; k++) fill_group(rules, k);
    add_source(rules, "action a\naction b\n");
    return rules;
}

Workload *idle_workload_create(uint32_t agents, uint32_t think_seconds) {
    SteadyWorkload *rules = create(agents, 1);
    add_source(rules, "field hp: int = 99\n"
                      "tree t0 { reactive_selector { when(hp < 25) { a }  b } }\n");
    if (think_seconds) add_to_update(rules, 0, thk_pair("think", thk_uint(think_seconds)));
    return &rules->base;
}

/* Call this last, because it moves the groups' updates. */
static void create_in_order_of_id(SteadyWorkload *rules) {
    uint32_t agents = rules->base.agents;
    rules->all_ids = thk_wire_allocate_array(agents, sizeof *rules->all_ids);
    for (uint32_t i = 0; i < agents; i++) rules->all_ids[i] = i + 1;
    rules->creation = thk_pair("id", thk_packed(THK_U32, rules->all_ids, agents));
    memmove(&rules->updates[1], rules->updates, rules->group_count * sizeof *rules->updates);
    rules->updates[0] = thk_map(&rules->creation, 1);
}

Workload *creature_types_workload_create(uint32_t agents, uint32_t types, bool is_mixed) {
    SteadyWorkload *rules = create(agents, types);
    rules->sends_signals = true;
    for (uint32_t k = 0; k < types; k++) {
        char text[512];
        snprintf(text, sizeof text,
                 "field f%u: float\nvar v%u: int\nsignal s%u(x: int)\n"
                 "tree t%u { reactive_selector {\n"
                 "  on(s%u) { add(v%u, x) }\n"
                 "  when(f%u > 1) { cooldown(1s) { a } }\n"
                 "  b\n"
                 "} }\n",
                 k, k, k, k, k, k, k);
        add_source(rules, text);
        add_to_update(rules, k, thk_pair(rules->groups[k].field, thk_uint(2)));
    }
    if (is_mixed) create_in_order_of_id(rules);
    return &rules->base;
}
