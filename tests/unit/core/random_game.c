/* The game that random_game.h describes. */
#include "random_game.h"

static uint64_t fate(const Game *game, uint64_t id, uint64_t topic, unsigned bound) {
    uint64_t state = game->seed * 1000003 + id * 10007 + topic * 101;
    state = random_next(&state) + (uint64_t)game->tick;
    return random_below(&state, bound);
}

static thk_value entity_row(Game *game, uint64_t id, bool is_new) {
    Arena *arena = &game->arena;
    WireMap row = {0};
    wire_put(arena, &row, "id", thk_uint(id));
    if (id >= FIRST_THING) wire_put(arena, &row, "tags", thk_string("thing"));
    else if (is_new || fate(game, id, 1, 40) == 0)
        wire_put(arena, &row, "tree", thk_string(fate(game, id, 2, 6) ? "main" : "other"));
    if (id < FIRST_THING && fate(game, id, 3, 30) == 0)
        wire_put(arena, &row, "think", thk_float(0.1 * (double)fate(game, id, 4, 3)));
    if (fate(game, id, 5, 4) == 0) wire_put(arena, &row, "a", thk_bool(fate(game, id, 6, 2)));
    if (fate(game, id, 7, 6) == 0) wire_put(arena, &row, "b", thk_bool(fate(game, id, 8, 2)));
    if (is_new || fate(game, id, 9, 5) == 0)
        wire_put(arena, &row, "hp", thk_uint(fate(game, id, 10, 10)));
    if (is_new || fate(game, id, 11, 8) == 0)
        wire_put(arena, &row, "foe", thk_uint(FIRST_THING + fate(game, id, 12, THINGS)));
    WireArray pos = {0};
    for (uint64_t axis = 0; axis < 2; axis++)
        PUSH_IN(arena, pos, thk_uint(fate(game, id, 13 + axis, 12)));
    if (is_new || fate(game, id, 15, 3) == 0) wire_put(arena, &row, "pos", wire_array(pos));
    return wire_map(row);
}

static void report_results(Game *game, uint64_t id) {
    size_t kept = 0;
    for (size_t i = 0; i < game->agents[id].open_count; i++) {
        uint64_t serial = game->agents[id].open[i].serial,
                 outcome = fate(game, id, 100 + serial, 9);
        game->agents[id].open[kept] = game->agents[id].open[i];
        WireMap result = {0};
        wire_put(&game->arena, &result, "ticket", thk_uint(game->agents[id].open[i].ticket));
        if (outcome < 2) wire_put(&game->arena, &result, "value", thk_uint(serial));
        if (outcome < 3) PUSH_IN(&game->arena, game->results[outcome == 2], wire_map(result));
        else kept++;
    }
    game->agents[id].open_count = kept;
}

static void prepare_agent(Game *game, uint64_t id) {
    report_results(game, id);
    if (fate(game, id, 16, 60) == 0) {
        PUSH_IN(&game->arena, game->removals, thk_uint(id));
        game->agents[id].exists = false;
        game->agents[id].open_count = 0;
    }
    PUSH_IN(&game->arena, game->updates, entity_row(game, id, !game->agents[id].exists));
    game->agents[id].exists = true;
    WireMap signal = {0};
    wire_put(&game->arena, &signal, "signal", thk_string("hit"));
    wire_put(&game->arena, &signal, "to", thk_uint(id));
    if (fate(game, id, 17, 5) == 0) PUSH_IN(&game->arena, game->signals, wire_map(signal));
}

/* Fails unless the ticket is open, and this agent's. */
static size_t find_open(const Game *game, uint64_t agent, uint64_t ticket) {
    size_t at = 0;
    while (at < game->agents[agent].open_count && game->agents[agent].open[at].ticket != ticket)
        at++;
    if (at == game->agents[agent].open_count)
        fail_msg("brain %d: ticket %d is not open", (int)game->seed, (int)ticket);
    return at;
}

static void take_starts(Game *game, const thk_starts *starts, bool are_amends) {
    const thk_value *argument = starts->arguments;
    for (size_t i = 0; i < starts->count; i++) {
        uint64_t id = starts->agent[i];
        assert_true(i == 0 || starts->agent[i - 1] <= id);
        text_add(&game->agents[id].history, " %d:%c%s", game->tick, are_amends ? '~' : '+',
                 game->fixture.output.actions[starts->action[i]].name.as.text);
        for (size_t k = 0; k < game->fixture.output.actions[starts->action[i]].parameter_count; k++)
            text_add_value(&game->agents[id].history, *argument++);
        if (are_amends) find_open(game, id, starts->ticket[i]);
        if (are_amends || !starts->ticket[i]) continue;
        assert_int_equal(starts->ticket[i], ++game->last_ticket);
        size_t at = game->agents[id].open_count++;
        assert_true(at < MOST_OPEN);
        game->agents[id].open[at].ticket = starts->ticket[i];
        game->agents[id].open[at].serial = game->agents[id].starts++;
    }
}

static void take_output(Game *game) {
    const thk_tick_output *output = &game->fixture.output;
    /* Agents that answer each signal with more signals can fill a queue. */
    for (size_t i = 0; i < output->rejected_count; i++)
        assert_non_null(strstr(output->rejected[i].message.as.text, "signals waiting"));
    for (size_t i = 0; i < output->cancel.count; i++) {
        uint64_t id = output->cancel.agent[i];
        size_t at = find_open(game, id, output->cancel.ticket[i]);
        text_add(&game->agents[id].history, " %d:-%d", game->tick,
                 (int)game->agents[id].open[at].serial);
        game->agents[id].open[at] = game->agents[id].open[--game->agents[id].open_count];
    }
    take_starts(game, &output->start, false);
    take_starts(game, &output->amend, true);
    for (size_t i = 0; i < output->claims.count; i++) {
        thk_value news = output->claims.as.items[i];
        int64_t *claims = &game->agents[thk_get(news, "agent").as.uint].claims;
        *claims += thk_get(news, "held").as.boolean ? 1 : -1;
        assert_true(*claims >= 0);
    }
    game->cancels += output->cancel.count;
    game->amends += output->amend.count;
    size_t open = 0;
    for (size_t id = 0; id < MOST_AGENTS; id++) open += game->agents[id].open_count;
    assert_int_equal(thk_world_get_stats(game->fixture.world).open_tickets, open);
}

static void check_running_bits(const Game *game, const Block *block, const Node *node,
                               Lanes allowed) {
    Lanes bits = block->words[node->word], taken = 0;
    if (bits & ~allowed)
        fail_msg("brain %d: '%s' on line %u runs, and its parent doesn't", (int)game->seed,
                 node->title, node->site.line);
    FOR_EACH_CHILD (child, node) {
        check_running_bits(game, block, child, bits & ~taken);
        if (!node->type->is_concurrent) taken |= block->words[child->word];
    }
}

void game_play_tick(Game *game, const uint64_t *ids, size_t count) {
    scratch_reset(&game->arena);
    memset(&game->updates, 0, offsetof(Game, arena) - offsetof(Game, updates));
    for (size_t i = 0; i < count; i++) prepare_agent(game, ids[i]);
    for (uint64_t id = FIRST_THING; id < FIRST_THING + THINGS; id++) {
        if (fate(game, id, 16, 25) == 0) PUSH_IN(&game->arena, game->removals, thk_uint(id));
        else PUSH_IN(&game->arena, game->updates, entity_row(game, id, game->tick == 0));
    }
#define LIST(vector) thk_array((vector).items, (vector).count)
    fixture_tick_input(&game->fixture, (thk_tick_input){.dt = 0.1,
                                                        .succeeded = LIST(game->results[0]),
                                                        .failed = LIST(game->results[1]),
                                                        .remove = LIST(game->removals),
                                                        .update = LIST(game->updates),
                                                        .signals = LIST(game->signals)});
    take_output(game);
    const Blocks *blocks = &game->fixture.world->blocks;
    for (size_t i = 0; i < blocks->count; i++) {
        if (blocks->all[i] && blocks->all[i]->tree->root)
            check_running_bits(game, blocks->all[i], blocks->all[i]->tree->root,
                               blocks->all[i]->occupied);
    }
    game->tick++;
}

Game *game_open(uint64_t seed, thk_registry *registry, const char *source) {
    Game *game = memory_zeroed(sizeof *game);
    game->fixture = fixture_open(registry, source);
    game->seed = seed;
    return game;
}

void game_end(Game *game, const uint64_t *ids, size_t count) {
    thk_entry last[] = {thk_pair("id", thk_packed(THK_U64, ids, count)),
                        thk_pair("tree", thk_nil())};
    thk_value update = thk_map(last, 2);
    fixture_tick_input(&game->fixture, (thk_tick_input){.update = thk_array(&update, 1)});
    take_output(game);
    for (size_t id = 0; id < MOST_AGENTS; id++) {
        assert_int_equal(game->agents[id].open_count, 0);
        assert_int_equal(game->agents[id].claims, 0);
    }
    for (uint64_t id = FIRST_THING; id < FIRST_THING + THINGS; id++) {
        if (entity_find(&game->fixture.world->entities, id))
            assert_int_equal(thk_get(fixture_inspect(&game->fixture, id), "claimed").count, 0);
    }
}

void game_close(Game *game) {
    fixture_close(&game->fixture);
    scratch_free(&game->arena);
    for (size_t id = 0; id < MOST_AGENTS; id++) text_free(&game->agents[id].history);
    free(game);
}

void list_ids(uint64_t *ids, size_t count, uint64_t shuffle) {
    for (size_t i = 0; i < count; i++) {
        size_t other = shuffle ? random_below(&shuffle, (unsigned)i + 1) : i;
        ids[i] = ids[other];
        ids[other] = i;
    }
}

void assert_same_history(const Game *a, const Game *b, uint64_t id) {
    const char *first = text_of(&a->agents[id].history), *second = text_of(&b->agents[id].history);
    if (strcmp(first, second) != 0)
        fail_msg("brain %d, agent %d:\n%.300s\n%.300s", (int)a->seed, (int)id, first, second);
}
