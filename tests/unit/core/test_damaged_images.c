/* An image in which one of an agent's bits is wrong is refused, or gives a world that still keeps
 * track of its tickets. */
#include "fixture.h"

enum { MOST_TICKETS = 16 };

/* These are tried besides the example of every node. */
static const char *const trees[] = {
    "sequence { aim  shoot  flee }",
    "reactive_selector { when(night) { aim }  sequence { shoot  flee } }",
    "sequence { sequence { atomic { aim  shoot } }  flee }",
    "selector { invert { atomic { aim  shoot } }  flee }",
    "sequence { parallel(succeed: any) { atomic { aim  shoot }  flee }  aim }",
    "sequence { timeout(1s) { repeat(2, name: \"twice\") { aim } }  reset(\"twice\")  shoot }"};

/* A mask is written as the lengths of its clear and set runs. So for one agent, a 0 before it sets
 * the bit, and taking that 0 away clears it. The caller frees the bytes. */
static thk_image flip_at(thk_image image, size_t at) {
    uint8_t *bytes = calloc(image.size + 1, 1);
    size_t from = at + !image.bytes[at], to = at + !!image.bytes[at];
    memcpy(bytes, image.bytes, at);
    memcpy(bytes + to, image.bytes + from, image.size - from);
    return (thk_image){bytes, to + image.size - from};
}

static void play_on(Fixture *fixture, const char *nodes, size_t at) {
    for (int tick = 0; tick < 3; tick++) fixture_tick(fixture, "{}");
    fixture_tick(fixture, "{'full':true}");
    size_t open = thk_world_get_stats(fixture->world).open_tickets;
    if (open) fail_msg("%s, byte %zu: an empty world has %zu open tickets", nodes, at, open);
    for (int ticket = 1; ticket < MOST_TICKETS; ticket++)
        fixture_tick(fixture, "{'succeeded':[%d]}", ticket);
}

/* Returns how many of the damaged images were accepted. */
static size_t try_each_flip(Fixture *fixture, const char *nodes) {
    thk_world *whole = fixture->world;
    thk_world_def def = thk_world_def_default();
    thk_image image = thk_world_save(whole, fixture->workspace);
    size_t taken = 0;
    for (size_t at = 0; at < image.size; at++) {
        thk_image damaged = flip_at(image, at);
        if (thk_world_restore(fixture->brain, &def, fixture->workspace, damaged, &fixture->world,
                              NULL) == THK_OK) {
            play_on(fixture, nodes, at);
            taken++;
        }
        thk_world_destroy(fixture->world);
        free((void *)damaged.bytes);
    }
    free((void *)image.bytes);
    fixture->world = whole;
    return taken;
}

/* Calls try_each_flip during the first few actions of an agent with this tree. */
static size_t try_tree(const char *declarations, const char *nodes) {
    Text source = {0};
    text_add(&source, "%s  tree t { %s }", declarations, nodes);
    Fixture fixture = fixture_open(NULL, text_of(&source));
    size_t taken = 0;
    /* With a period, a result waits in the image for the agent's next think. */
    fixture_tick(&fixture, "{'update':[{'id':1,'tree':'t','think':0.2,'target':2},"
                           "{'id':[2,3],'tags':'raider','stock':5}],'globals':{'jobs':[2]},"
                           "'signals':[{'signal':'hit','to':1,'args':{'by':2}}]}");
    for (int ticket = 1; ticket <= 4; ticket++) {
        taken += try_each_flip(&fixture, nodes);
        fixture_tick(&fixture, "{'dt':0,'succeeded':[%d]}", ticket);
        taken += try_each_flip(&fixture, nodes);
        fixture_tick(&fixture, "{'dt':0.2}");
    }
    fixture_close(&fixture);
    text_free(&source);
    return taken;
}

static void no_ticket_outlives_its_agent(void **state) {
    (void)state;
    thk_registry *registry = thk_registry_create();
    thk_value reference = thk_registry_describe(registry), pages = thk_get(reference, "nodes");
    const char *declarations = thk_get(reference, "declarations").as.text;
    for (size_t i = 0; i < LENGTH(trees); i++) assert_true(try_tree(declarations, trees[i]) > 0);
    for (size_t i = 0; i < pages.count; i++) {
        Text nodes = {0};
        text_add(&nodes, "%s  patrol", thk_get(pages.as.items[i], "example").as.text);
        try_tree(declarations, text_of(&nodes));
        text_free(&nodes);
    }
    thk_registry_destroy(registry);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(no_ticket_outlives_its_agent)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
