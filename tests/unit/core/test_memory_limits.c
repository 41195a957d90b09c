/* Compares what the engine really allocates with what it reports, and with a limit. The linker
 * sends the engine's calls of malloc and free through this file. */
#include "fixture.h"

#include <malloc.h>

enum { MEBIBYTE = 1 << 20, LIMIT_BYTES = 12 * MEBIBYTE, MOST_OVERSHOOT = MEBIBYTE / 2 };
enum { MOST_IDS = 400000 };

static ptrdiff_t allocated, peak;

static void *count_allocation(void *memory) {
    allocated += (ptrdiff_t)malloc_usable_size(memory);
    if (allocated > peak) peak = allocated;
    return memory;
}

/* NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp,
 * readability-identifier-naming) */
void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *memory, size_t size);
void __real_free(void *memory);

void *__wrap_malloc(size_t size) { return count_allocation(__real_malloc(size)); }

void *__wrap_calloc(size_t count, size_t size) {
    return count_allocation(__real_calloc(count, size));
}

void *__wrap_realloc(void *memory, size_t size) {
    allocated -= (ptrdiff_t)malloc_usable_size(memory);
    return count_allocation(__real_realloc(memory, size));
}

void __wrap_free(void *memory) {
    allocated -= (ptrdiff_t)malloc_usable_size(memory);
    __real_free(memory);
}
/* NOLINTEND(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp,
 * readability-identifier-naming) */

static bool is_within_limit(void *context, size_t world_bytes, size_t scratch_bytes) {
    (void)context;
    return world_bytes + scratch_bytes <= LIMIT_BYTES;
}

/* A tick that gives `count` entities the tree `t` and one more value, if `key` is not NULL. */
static thk_status tick_crowd(Fixture *fixture, size_t count, const char *key, thk_value value) {
    static uint64_t ids[MOST_IDS];
    for (size_t i = 0; i < count; i++) ids[i] = i + 1;
    thk_entry entries[] = {thk_pair("id", thk_packed(THK_U64, ids, count)),
                           thk_pair("tree", thk_string("t")), thk_pair(key ? key : "", value)};
    thk_value update = thk_map(entries, key ? 3 : 2);
    thk_tick_input input = {.dt = 0.1, .update = thk_array(&update, 1)};
    return thk_world_tick(fixture->world, fixture->workspace, &input, &fixture->output, NULL);
}

/* Ticks until the limit refuses, which it must do soon. */
static void expect_refusal(const char *source, size_t agents, const char *key, thk_value value) {
    Fixture fixture = fixture_open(NULL, source);
    thk_workspace_limit_memory(fixture.workspace, is_within_limit, NULL);
    ptrdiff_t start = allocated;
    thk_status status = THK_OK;
    for (int tick = 0; status == THK_OK && tick < 100; tick++) {
        /* The check is not told of the buffers that the workspace kept from the tick before. */
        ptrdiff_t kept = allocated - start - (ptrdiff_t)thk_world_get_stats(fixture.world).bytes;
        peak = allocated;
        status = tick_crowd(&fixture, agents, key, value);
        if (peak - start - (kept > 0 ? kept : 0) > LIMIT_BYTES + MOST_OVERSHOOT)
            fail_msg("%.200s: the peak was %td bytes", source, peak - start);
        if (status == THK_OK) assert_int_equal(fixture.output.error_count, 0);
    }
    if (status != THK_LIMIT) fail_msg("%.200s: it was never refused", source);
    thk_world_destroy(fixture.world);
    fixture.world = NULL;
    if (allocated - start > MOST_OVERSHOOT)
        fail_msg("%.200s: the workspace keeps %td bytes", source, allocated - start);
    fixture_close(&fixture);
}

static void trees_cannot_pass_the_limit(void **state) {
    (void)state;
    static const struct {
        size_t agents;
        const char *source;
    } cases[] = {
        {15000, "signal help(by: entity)  action a  tree t { send(help(self), within: 15)  a }"},
        {4000, "var l: list<int>  tree t { set(l, l + range(0, 1000)) }"},
        {64, "var n: int  field k: int  tree t { set(n, count(range(k, 900000))) }"},
        {2000, "var l: list<int> = range(0, 60000)  tree t { add(l, 1) }"},
        {2000, "event say(l: list<int>)  tree t { say(range(0, 5000)) }"},
        {2000, "shared l: list<int>  field k: int  tree t { set(l, range(k, 5000)) }"},
        {500, "shared q: queue<list<int>>  field k: int  tree t { post(q, range(k, 1000)) }"},
        {2000, "tag mob  var m: map<entity, int>  var e: entity  tree t { for_each(mob, e) { "
               "set(m[e], 1) } }"},
        {3000, "tag mob  var l: list<entity>  tree t { set(l, near(mob, 10)) }"},
        {100000, "tag mob  field stock: int = 1000000  action a  tree t { claim(self, amount: 1, "
                 "of: stock) { a } }"},
        {100000, "action a  tree t { parallel { a a a a a a a a } }"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++)
        expect_refusal(cases[i].source, cases[i].agents,
                       strstr(cases[i].source, "tag mob") ? "tags" : NULL, thk_string("mob"));
}

static void updates_cannot_pass_the_limit(void **state) {
    (void)state;
    static char long_text[60000];
    memset(long_text, 'x', sizeof long_text);
    expect_refusal("field s: string  action a(s: string)  tree t { a(s) }", 1000, "s",
                   thk_text(long_text, sizeof long_text));
    expect_refusal("action a  tree t { a }", MOST_IDS, NULL, thk_nil());

    Text source = {0};
    for (int i = 0; i < 20000; i++) text_add(&source, "tag t%d ", i);
    text_add(&source, "action a  tree t { a }");
    expect_refusal(text_of(&source), 50000, "tags", thk_string("t7"));
    text_free(&source);
}

/* The output only points to the names, but each is packed once per command. */
static void the_packed_output_counts(void **state) {
    (void)state;
    Text source = {0};
    text_add(&source, "enum E { m%0250d }  event say(l: list<E>)  var e: E\n", 0);
    text_add(&source, "tree t { say([e for i in range(0, 100)]) }");
    expect_refusal(text_of(&source), 1000, NULL, thk_nil());
    text_free(&source);
}

static void a_crowd_that_cannot_fit_changes_nothing(void **state) {
    (void)state;
    Text source = {0};
    for (int i = 0; i < 500; i++) text_add(&source, "var v%d: float ", i);
    text_add(&source, "action a  tree t { ");
    for (int i = 0; i < 500; i++) text_add(&source, "set(v%d, 1) ", i);
    text_add(&source, "a }");
    Fixture fixture = fixture_open(NULL, text_of(&source));
    thk_workspace_limit_memory(fixture.workspace, is_within_limit, NULL);
    assert_int_equal(tick_crowd(&fixture, 10000, NULL, thk_nil()), THK_LIMIT);
    assert_false(thk_world_is_incomplete(fixture.world));
    assert_int_equal(thk_world_get_stats(fixture.world).entities, 0);
    assert_int_equal(tick_crowd(&fixture, 100, NULL, thk_nil()), THK_OK);
    assert_int_equal(fixture.output.start.count, 100);
    fixture_close(&fixture);
    text_free(&source);
}

static void a_huge_report_is_refused(void **state) {
    (void)state;
    Fixture fixture =
        fixture_open(NULL, "var a: list<int>  var c: list<list<list<int>>>  var i: int\n"
                           "var inner: list<list<int>>  action stay\n"
                           "tree t { set(a, range(0, 1000))  for_each(a, i) { add(inner, a) }\n"
                           "         for_each(a, i) { add(c, inner) }  stay }");
    assert_int_equal(tick_crowd(&fixture, 1, NULL, thk_nil()), THK_OK);
    assert_int_equal(fixture.output.start.count, 1);
    thk_workspace_limit_memory(fixture.workspace, is_within_limit, NULL);
    ptrdiff_t start = peak = allocated;
    thk_value report;
    assert_int_equal(thk_world_inspect(fixture.world, fixture.workspace, 1, &report, NULL),
                     THK_LIMIT);
    assert_true(peak - start < LIMIT_BYTES + MOST_OVERSHOOT);
    assert_false(thk_world_is_incomplete(fixture.world));
    assert_int_equal(tick_crowd(&fixture, 1, NULL, thk_nil()), THK_OK);
    fixture_close(&fixture);
}

static void a_workspace_gives_back_a_huge_tick(void **state) {
    (void)state;
    Fixture fixture =
        fixture_open(NULL, "event e(a: vec, b: vec)  tree t { e(pos, pos)  e(pos, pos) }");
    ptrdiff_t start = peak = allocated;
    assert_int_equal(tick_crowd(&fixture, MOST_IDS, NULL, thk_nil()), THK_OK);
    assert_int_equal(fixture.output.start.count, 2 * MOST_IDS);
    thk_workspace_trim(fixture.workspace);
    start += (ptrdiff_t)thk_world_get_stats(fixture.world).bytes;
    assert_true(peak - start > (ptrdiff_t)150 * MEBIBYTE);
    assert_true(allocated - start < (ptrdiff_t)40 * MEBIBYTE);
    fixture_close(&fixture);
}

static bool refuse_growth(void *context, size_t world_bytes, size_t scratch_bytes) {
    (void)scratch_bytes;
    return world_bytes <= *(const size_t *)context;
}

static void slow_growth_is_checked_too(void **state) {
    (void)state;
    Fixture fixture = fixture_open(NULL, "var l: list<int>  tree t { add(l, 1) }");
    size_t limit = 200000, bytes = 0;
    thk_workspace_limit_memory(fixture.workspace, refuse_growth, &limit);
    for (int tick = 0; tick < 1000 && tick_crowd(&fixture, 100, NULL, thk_nil()) == THK_OK; tick++)
        bytes = thk_world_get_stats(fixture.world).bytes;
    assert_true(thk_world_is_incomplete(fixture.world));
    assert_in_range(bytes, limit / 2, limit + 65536);
    fixture_close(&fixture);
}

static void expect_about(size_t reported, ptrdiff_t measured) {
    assert_in_range(reported, measured * 9 / 10, measured * 13 / 10);
}

static void worlds_and_brains_know_their_size(void **state) {
    (void)state;
    Fixture fixture =
        fixture_open(NULL, "tag mob  var l: list<entity>  var s: string  action a\n"
                           "tree t { set(l, [nearest(mob)])  set(s, text(count(l)))  a }");
    assert_int_equal(tick_crowd(&fixture, 2000, "tags", thk_string("mob")), THK_OK);
    size_t world_bytes = thk_world_get_stats(fixture.world).bytes;
    ptrdiff_t before = allocated;
    thk_world_destroy(fixture.world);
    expect_about(world_bytes, before - allocated);

    size_t brain_bytes = thk_brain_bytes(fixture.brain);
    before = allocated;
    thk_brain_release(fixture.brain);
    expect_about(brain_bytes, before - allocated);
    fixture.world = NULL;
    fixture.brain = NULL;
    fixture_close(&fixture);
}

static void expect_no_larger(const char *source, const Fixture *restored, const Fixture *original) {
    size_t bytes = thk_world_get_stats(restored->world).bytes,
           original_bytes = thk_world_get_stats(original->world).bytes;
    assert_int_equal(thk_world_get_stats(restored->world).open_tickets,
                     thk_world_get_stats(original->world).open_tickets);
    if (bytes > original_bytes + original_bytes / 50)
        fail_msg("%s: %zu bytes have become %zu", source, original_bytes, bytes);
}

static void a_restored_world_is_no_larger(void **state) {
    (void)state;
    static const char *const sources[] = {
        "action a  tree t { a }", "action a  tree t { parallel { a a a } }",
        /* Old tickets stay open, and newer ones come and go. */
        "action a  tree t { parallel { a  repeat { force_success { timeout(0.1s) { a } } } } }",
        "action a  tree t { if(random() < 0.05) { a } else { timeout(0.1s) { a } } }",
        /* A burst of events makes the ring larger than the open tickets need. */
        "action a  event e  tree t { parallel { a  sequence { e e e e a } } }",
        "var l: list<int>  var s: string  action a  tree t { set(l, range(0, 9))  "
        "set(s, text(count(l)))  a }",
        "field stock: int = 5  action a  tree t { claim(self, amount: 1, of: stock) { a } }"};
    static const struct {
        size_t agents;
        int ticks;
    } runs[] = {{7600, 1}, {3000, 4}, {1100, 30}};
    for (size_t i = 0; i < LENGTH(sources); i++) {
        for (size_t run = 0; run < LENGTH(runs); run++) {
            Fixture pair[] = {fixture_open(NULL, sources[i]), fixture_open(NULL, sources[i])};
            for (size_t side = 0; side < LENGTH(pair); side++) {
                assert_int_equal(tick_crowd(&pair[side], runs[run].agents, NULL, thk_nil()),
                                 THK_OK);
                for (int tick = 1; tick < runs[run].ticks; tick++) fixture_tick(&pair[side], "{}");
            }
            fixture_save_and_restore(&pair[1]);
            expect_no_larger(sources[i], &pair[1], &pair[0]);
            for (size_t side = 0; side < LENGTH(pair); side++) fixture_tick(&pair[side], "{}");
            expect_no_larger(sources[i], &pair[1], &pair[0]);
            for (size_t side = 0; side < LENGTH(pair); side++) fixture_close(&pair[side]);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(trees_cannot_pass_the_limit),
                                       cmocka_unit_test(updates_cannot_pass_the_limit),
                                       cmocka_unit_test(the_packed_output_counts),
                                       cmocka_unit_test(a_crowd_that_cannot_fit_changes_nothing),
                                       cmocka_unit_test(a_huge_report_is_refused),
                                       cmocka_unit_test(a_workspace_gives_back_a_huge_tick),
                                       cmocka_unit_test(slow_growth_is_checked_too),
                                       cmocka_unit_test(a_restored_world_is_no_larger),
                                       cmocka_unit_test(worlds_and_brains_know_their_size)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
