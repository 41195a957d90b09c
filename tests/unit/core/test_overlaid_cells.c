/* Branches that cannot run together share cells, and no other branches do. */
#include "random_game.h"
#include "scenario.h"

static bool is_overlaying = true;

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names
bool __real_overlay_choose_cells(Node *node);
bool __wrap_overlay_choose_cells(Node *node);

bool __wrap_overlay_choose_cells(Node *node) {
    if (is_overlaying) return __real_overlay_choose_cells(node);
    for (size_t i = 0; i < node->cells.count; i++) node->cells.items[i]->is_overlaid = false;
    FOR_EACH_CHILD (child, node) __wrap_overlay_choose_cells((Node *)child);
    return false;
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

enum { AGENTS = 70 };

/* The brain is edited every few ticks. */
static Game *play(uint64_t seed, const uint64_t *ids, size_t *cell_count) {
    uint64_t random = seed;
    Text source = random_brain(seed, true);
    Game *game = game_open(seed, NULL, source.bytes);
    *cell_count += game->fixture.brain->trees.items[1]->cell_count;
    while (game->tick < TICKS) {
        game_play_tick(game, ids, AGENTS);
        if (game->tick % 8) continue;
        BrainEdits edits = {.are_harmful = true};
        for (size_t i = 0; i < MOST_EDITED_PLACES; i++)
            edits.versions[i] = random_below(&random, 9) ? 0 : (uint8_t)i;
        text_free(&source);
        source = random_edited_brain(seed, true, &edits);
        assert_int_equal(fixture_reload(&game->fixture, source.bytes, NULL), THK_OK);
    }
    text_free(&source);
    return game;
}

static void overlaying_changes_no_decision(void **state) {
    (void)state;
    size_t cells_with = 0, cells_without = 0;
    for (uint64_t seed = 1; seed <= BRAINS; seed++) {
        uint64_t ids[AGENTS] = {0};
        list_ids(ids, AGENTS, seed);
        is_overlaying = false;
        Game *without = play(seed, ids, &cells_without);
        is_overlaying = true;
        Game *with = play(seed, ids, &cells_with);
        for (uint64_t id = 0; id < AGENTS; id++) assert_same_history(without, with, id);
        game_close(without);
        game_close(with);
    }
    assert_true(cells_with < cells_without);
}

static uint32_t cells_of(const char *nodes) {
    Text source = {0};
    text_add(&source, "%s tree main { %s }", usual_declarations, nodes);
    Fixture fixture = fixture_open(NULL, text_of(&source));
    const Tree *tree = fixture.brain->trees.items[1];
    uint32_t count = tree->cell_count - tree->vars->cell_count;
    fixture_close(&fixture);
    text_free(&source);
    return count;
}

static void only_exclusive_branches_share(void **state) {
    (void)state;
    assert_int_equal(cells_of("wait(1s)  wait(2s)  timeout(1s) { wait(2s) }"), 2);
    assert_int_equal(cells_of("if(a, reactive: true) { wait(1s) } else { wait(2s) }"), 1);
    assert_int_equal(cells_of("parallel { wait(1s)  wait(2s) }"), 2);
    assert_int_equal(
        cells_of("reactive_selector { when(hp == 1) { wait(1s) }  when(hp == 2) { wait(2s) } }"),
        1);
    assert_int_equal(
        cells_of("reactive_selector { when(hp == 1) { wait(1s) }  when(hp == 1) { wait(2s) } }"),
        2);
    assert_int_equal(
        cells_of("reactive_selector { when(hp == 1) { wait(1s) } when(stock == 2) { wait(2s) } }"),
        2);
}

static const Scenario scenarios[] = {
    {"a branch that is entered and fails leaves the running one alone",
     "reactive_selector { timeout(9s) { fail }  wait(200ms) }", "> | > | > ok"},
    {"a branch may change the var that the next one tests",
     "reactive_selector { when(n == 0) { timeout(9s) { set(n, 1) fail } }\n"
     "  when(n == 1) { wait(200ms) } }",
     "> | n=0 > | n=0 > ok"},
    {"an interrupted cooldown knows its duration after the new branch is entered",
     "reactive_selector { when(hp == 1) { wait(9s) }\n"
     "  when(hp == 100) { cooldown(200ms, on_interrupt: true) { walk } }  idle }",
     "> +walk | hp=1 > -walk | hp=100 > | > +walk"},
    {"a reload moves each agent's own value of a shared cell",
     "if(a) { wait(300ms) } else { repeat(2) { walk } }",
     "a=true 7.tree='main' > 7.+walk | edit:if(a)/timeout(9s)_{_if(a)&walk_}_}/walk_}_}_} > | > | "
     "> ok "
     "| tree=null 7.ok:walk > | > 7.+walk"},
};

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(overlaying_changes_no_decision),
                                       cmocka_unit_test(only_exclusive_branches_share)};
    return cmocka_run_group_tests(tests, NULL, NULL) + scenarios_run(scenarios, LENGTH(scenarios));
}
