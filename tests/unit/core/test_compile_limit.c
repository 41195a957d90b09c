/* A memory check can stop the compiler. The sanitizers find what a stopped compilation leaks. */
#include "random_tree.h"

#include <replay/source.h>
#include <string.h>

enum { RANDOM_BRAINS = 30 };

static bool count_down(void *context, size_t world_bytes, size_t scratch_bytes) {
    size_t *checks_left = context;
    assert_int_equal(world_bytes, 0);
    assert_true(scratch_bytes > 0 && *checks_left > 0);
    return --*checks_left > 0;
}

/* Refuses the first check, then the second, and so on. Returns the number of refusals. */
static size_t refuse_each_check(const thk_registry *registry, const Text *text, bool is_valid) {
    thk_source source = {"main.brain", text->bytes, text->size};
    for (size_t nth = 1;; nth++) {
        size_t checks_left = nth;
        thk_diagnostics found;
        thk_brain *brain =
            thk_brain_compile_within(registry, &source, 1, count_down, &checks_left, &found);
        assert_int_equal(brain != NULL, checks_left && is_valid);
        if (!checks_left) {
            assert_int_equal(found.count, 1);
            assert_true(found.items[0].is_error);
            assert_non_null(strstr(found.items[0].message, "more memory than the limit"));
        }
        thk_diagnostics_free(&found);
        thk_brain_release(brain);
        if (checks_left) return nth - 1;
    }
}

static void test_random_brains_stop_at_each_check(void **state) {
    for (uint64_t seed = 1; seed <= RANDOM_BRAINS; seed++) {
        Text text = random_brain(seed, true);
        assert_true(refuse_each_check(*state, &text, true) > 0);
        text_free(&text);
    }
}

/* Each size moves the checks to other allocations, also among those that report the errors. */
static void test_brains_with_errors_stop_at_each_check(void **state) {
    for (int size = 20; size < 100; size++) {
        Text text = {0};
        text_add(&text, "action act\ntree main { seq { act(name: \"a\") reset(\"a\")\n");
        for (int i = 0; i < size; i++) text_add(&text, "reset(\"%0200d\") wait(0.5)\n", i);
        text_add(&text, "} }");
        assert_true(refuse_each_check(*state, &text, false) > 0);
        text_free(&text);
    }
}

static bool allow_eight_megabytes(void *context, size_t world_bytes, size_t scratch_bytes) {
    (void)context;
    return world_bytes + scratch_bytes <= 8 << 20;
}

static thk_status compile_stored(const thk_registry *registry, const char *text) {
    thk_buffer stored = {0};
    source_add_file(&stored, (thk_source_file){thk_nil(), thk_string(text)});
    thk_error error = {0};
    thk_brain *brain =
        source_compile_within(registry, thk_text((const char *)stored.data, stored.size),
                              allow_eight_megabytes, NULL, NULL, &error);
    thk_status status = brain ? THK_OK : error.status;
    thk_brain_release(brain);
    thk_buffer_free(&stored);
    return status;
}

static void test_a_stored_source_tells_a_refusal_from_an_error(void **state) {
    Text text = {0};
    text_add(&text, "let many = [1");
    for (int i = 0; i < 60000; i++) text_add(&text, ",1");
    text_add(&text, "]");
    assert_int_equal(compile_stored(*state, text_of(&text)), THK_LIMIT);
    assert_int_equal(compile_stored(*state, "let few = [1, 1]"), THK_OK);
    assert_int_equal(compile_stored(*state, "let few = [1, 1"), THK_COMPILE);
    text_free(&text);
}

static int create_registry(void **state) {
    *state = thk_registry_create();
    return 0;
}

static int destroy_registry(void **state) {
    thk_registry_destroy(*state);
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_random_brains_stop_at_each_check),
        cmocka_unit_test(test_brains_with_errors_stop_at_each_check),
        cmocka_unit_test(test_a_stored_source_tells_a_refusal_from_an_error)};
    return cmocka_run_group_tests(tests, create_registry, destroy_registry);
}
