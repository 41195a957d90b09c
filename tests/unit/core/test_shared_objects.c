/* What many agents share is stored once in an image, and is shared again afterwards. */
#include "fixture.h"

static size_t world_bytes(const Fixture *fixture) {
    return thk_world_get_stats(fixture->world).bytes;
}

static size_t image_size(Fixture *fixture) {
    thk_image image = thk_world_save(fixture->world, fixture->workspace);
    free((void *)image.bytes);
    return image.size;
}

static void add_agents(Fixture *fixture, int count) {
    Text ids = {0};
    for (int id = 1; id <= count; id++) text_add(&ids, id > 1 ? ",%d" : "%d", id);
    fixture_tick(fixture, "{'update':[{'id':[%s],'tree':'t'}]}", text_of(&ids));
    assert_int_equal(fixture->output.error_count, 0);
    text_free(&ids);
}

static void expect_var(Fixture *fixture, uint64_t agent, const char *name, const char *expected) {
    Text text = {0};
    text_add_value(&text, thk_get(thk_get(fixture_inspect(fixture, agent), "vars"), name));
    assert_string_equal(text_of(&text), expected);
    text_free(&text);
}

static void reload(Fixture *fixture, const char *source) {
    thk_error error;
    if (fixture_reload_with(fixture, source, &(thk_reload_def){.discards_all = true}, &error) !=
        THK_OK)
        fail_msg("%s", error.message);
}

static void every_holder_shares_again(void **state) {
    (void)state;
    static const char *const trees[] = {
        "set(own, numbers)  stay",
        "for_each(numbers, i) { stay }",
        "add(nested, numbers)  add(nested, [i])  stay",
        "set(by_entity[self], numbers)  stay",
        "send(news(numbers), to: self)  stay",
        "follow(numbers)",
        "set(line, words)  stay",
        "set(area, shape)  stay",
    };
    enum { AGENTS = 300, ITEMS = 1000 };
    Text numbers = {0}, points = {0};
    for (int i = 0; i < ITEMS; i++) text_add(&numbers, i ? ",%d" : "%d", i * 1000);
    for (int i = 0; i < ITEMS; i++) text_add(&points, i ? ",[%d,%d]" : "[%d,%d]", i, i * i);
    for (size_t i = 0; i < LENGTH(trees); i++) {
        Text source = {0};
        text_add(&source,
                 "global numbers: list<int>  global words: string  global shape: polygon\n"
                 "var own: list<int>  var nested: list<list<int>>  var line: string  var i: int\n"
                 "var area: polygon  var by_entity: map<entity, list<int>>\n"
                 "signal news(l: list<int>)  action stay  action follow(live l: list<int>)\n"
                 "tree t { %s }",
                 trees[i]);
        Fixture fixture = fixture_open(NULL, text_of(&source));
        fixture_tick(&fixture, "{'globals':{'numbers':[%s],'words':'%s','shape':[%s]}}",
                     text_of(&numbers), text_of(&numbers), text_of(&points));
        size_t globals_size = image_size(&fixture);
        add_agents(&fixture, AGENTS);
        size_t bytes = world_bytes(&fixture), size = image_size(&fixture);
        assert_true(size < globals_size + (size_t)40 * AGENTS);
        fixture_save_and_restore(&fixture);
        assert_true(world_bytes(&fixture) < bytes + bytes / 4);
        assert_int_equal(image_size(&fixture), size);
        reload(&fixture, text_of(&source));
        assert_true(world_bytes(&fixture) < bytes + bytes / 4);
        fixture_close(&fixture);
        text_free(&source);
    }
    text_free(&numbers);
    text_free(&points);
}

/* Written out, the outermost list would have 10^12 numbers. */
static void nested_lists_do_not_expand(void **state) {
    (void)state;
    Fixture fixture = fixture_open(
        NULL,
        "var a: list<int>  var b: list<list<int>>  var c: list<list<list<int>>>\n"
        "var d: list<list<list<list<int>>>>  var i: int  action stay  event say(n: int)\n"
        "tree t { set(a, range(0, 1000))  for_each(a, i) { add(b, a) }\n"
        "  for_each(a, i) { add(c, b) }  for_each(a, i) { add(d, c) }  stay  say(d[9][8][7][6]) }");
    add_agents(&fixture, 1);
    assert_true(image_size(&fixture) < 10000);
    fixture_save_and_restore(&fixture);
    assert_true(world_bytes(&fixture) < 100000);
    fixture_tick(&fixture, "{'succeeded':[1]}");
    assert_int_equal(fixture.output.start.arguments[0].as.integer, 6);
    fixture_close(&fixture);
}

#define TWENTY "0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19"

static void a_change_to_a_shared_list_stays_private(void **state) {
    (void)state;
    Fixture fixture = fixture_open(NULL, "field k: int  var l: list<int>  action stay\n"
                                         "tree t { set(l, range(k, 20))  stay  add(l, 99)  stay }");
    add_agents(&fixture, 2);
    fixture_save_and_restore(&fixture);
    fixture_tick(&fixture, "{'succeeded':[1]}");
    expect_var(&fixture, 1, "l", "[" TWENTY ",99]");
    expect_var(&fixture, 2, "l", "[" TWENTY "]");
    fixture_close(&fixture);
}

/* The first variable is dropped, the second gets floats, and the third keeps its ints. */
static void variables_change_type_independently(void **state) {
    (void)state;
    Fixture fixture = fixture_open(NULL, "var a: list<int>  var b: list<int>  var c: list<int>\n"
                                         "tree t { set(a, range(0, 20))  set(b, a)  set(c, a) }");
    add_agents(&fixture, 2);
    reload(&fixture, "var b: list<float>  var c: list<int>  tree t { idle }");
    for (uint64_t agent = 1; agent <= 2; agent++) {
        expect_var(&fixture, agent, "b", "[" TWENTY "]");
        expect_var(&fixture, agent, "c", "[" TWENTY "]");
    }
    fixture_close(&fixture);
}

static void shared_members_follow_their_names(void **state) {
    (void)state;
    Fixture fixture = fixture_open(NULL, "enum E { x, y }  var l: list<E>  var e: E\n"
                                         "tree t { set(l, [e for i in range(0, 20)]) }");
    add_agents(&fixture, 2);
    reload(&fixture, "enum E { z, y, x }  var l: list<E>  tree t { idle }");
    thk_value list = thk_get(thk_get(fixture_inspect(&fixture, 2), "vars"), "l");
    assert_int_equal(list.count, 20);
    assert_true(thk_is_text(thk_item(list, 19), "x"));
    fixture_close(&fixture);
}

/* The language compares queues by identity, so a restore must keep a queue and its copy one. */
static void a_restore_does_not_change_a_watched_queue(void **state) {
    (void)state;
    Fixture fixture = fixture_open(NULL, "shared q: queue<int>  action stay\n"
                                         "tree t { restart_on(q) { stay } }");
    fixture_tick(&fixture, "{'globals':{'q':[1]}}");
    add_agents(&fixture, 2);
    fixture_save_and_restore(&fixture);
    fixture_tick(&fixture, "{}");
    assert_int_equal(fixture.output.cancel.count, 0);
    fixture_tick(&fixture, "{'globals':{'q':[2]}}");
    assert_int_equal(fixture.output.cancel.count, 2);
    fixture_close(&fixture);
}

/* Each byte in turn becomes a reference to each object, whatever its type. */
static void a_wrong_reference_is_refused_or_harmless(void **state) {
    (void)state;
    Fixture fixture = fixture_open(
        NULL, "var a: list<int>  var b: list<list<int>>  var s: string  var v: list<vec>\n"
              "tree t { set(a, range(0, 20))  set(b, [a for i in a])  set(v, [pos for i in a])\n"
              "  set(s, \"a text that is too long to be in place\")  idle }");
    add_agents(&fixture, 2);
    thk_image image = thk_world_save(fixture.world, fixture.workspace);
    uint8_t *bytes = (uint8_t *)image.bytes;
    thk_world_def def = thk_world_def_default();
    size_t confusions = 0;
    for (size_t at = 0; at < image.size; at++) {
        uint8_t original = bytes[at];
        for (bytes[at] = 1; bytes[at] < 12; bytes[at] += 2) {
            thk_world *world = NULL;
            thk_error error;
            if (thk_world_restore(fixture.brain, &def, fixture.workspace, image, &world, &error))
                confusions += strstr(error.message, "one object is used as") != NULL;
            else thk_world_inspect(world, fixture.workspace, 2, &(thk_value){0}, NULL);
            thk_world_destroy(world);
        }
        bytes[at] = original;
    }
    assert_true(confusions > 20);
    free(bytes);
    fixture_close(&fixture);
}

static void add_number(FILE *image, size_t number) {
    for (; number >= 0x80; number >>= 7) assert_true(fputc((int)(number | 0x80), image) != EOF);
    assert_true(fputc((int)number, image) != EOF);
}

static void add_bytes(FILE *image, const char *bytes, size_t size) {
    assert_int_equal(fwrite(bytes, 1, size, image), size);
}

#define ADD_LITERAL(image, literal) add_bytes(image, literal, sizeof(literal) - 1)

/* As format 1 has it: entities without a tree, whose var `l` is in turn all 0 and all 1. */
static thk_image image_of_copies(size_t entities, size_t items) {
    char *bytes = NULL;
    size_t size = 0;
    FILE *image = open_memstream(&bytes, &size);
    ADD_LITERAL(image, "\1\0\0\0\1\0" /* the head */ "\0\1\1t\0" /* the names */);
    add_number(image, entities);
    for (size_t i = 0; i < entities; i++) add_number(image, 1);
    for (size_t i = 0; i < entities; i++) ADD_LITERAL(image, "\1\0");
    ADD_LITERAL(image, "\1l\2\11list<int>\0");
    assert_in_range(items, 1, 127);
    add_number(image, entities * (1 + items));
    for (size_t i = 0; i < entities; i++) {
        add_number(image, items);
        for (size_t k = 0; k < items; k++) add_number(image, i % 2 * 2);
    }
    /* No more variables, and no ranges, node memory, pending output or plans. */
    ADD_LITERAL(image, "\0\0\0\0\0\0\0");
    assert_int_equal(fclose(image), 0);
    return (thk_image){(uint8_t *)bytes, size};
}

static bool is_within_8_mb(void *context, size_t world_bytes, size_t scratch_bytes) {
    (void)context;
    return world_bytes + scratch_bytes < 8000000;
}

/* The 30,000 lists would take 30 MB apart. */
static void copies_in_format_1_are_shared(void **state) {
    (void)state;
    Fixture fixture = fixture_open(NULL, "var l: list<int>  tree t { add(l, 1) }");
    thk_image image = image_of_copies(30000, 127);
    thk_world_def def = thk_world_def_default();
    thk_error error;
    thk_world_destroy(fixture.world);
    thk_workspace_limit_memory(fixture.workspace, is_within_8_mb, NULL);
    if (thk_world_restore(fixture.brain, &def, fixture.workspace, image, &fixture.world, &error))
        fail_msg("%s", error.message);
    for (uint64_t id = 29999; id <= 30000; id++) {
        thk_value list = thk_get(thk_get(fixture_inspect(&fixture, id), "vars"), "l");
        size_t sum = 0;
        for (size_t i = 0; i < list.count; i++) sum += list.as.items[i].as.uint;
        assert_int_equal(list.count, 127);
        assert_int_equal(sum, id == 30000 ? 127 : 0);
    }
    free((void *)image.bytes);
    fixture_close(&fixture);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_holder_shares_again),
                                       cmocka_unit_test(nested_lists_do_not_expand),
                                       cmocka_unit_test(a_change_to_a_shared_list_stays_private),
                                       cmocka_unit_test(variables_change_type_independently),
                                       cmocka_unit_test(shared_members_follow_their_names),
                                       cmocka_unit_test(a_restore_does_not_change_a_watched_queue),
                                       cmocka_unit_test(copies_in_format_1_are_shared),
                                       cmocka_unit_test(a_wrong_reference_is_refused_or_harmless)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
