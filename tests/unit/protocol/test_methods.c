/* The table of methods. */
#include <thicket/wire/methods.h>

#include "samples.h"

static void every_method_is_found_by_its_name(void **state) {
    (void)state;
    for (size_t id = 0; id < THK_METHOD_COUNT; id++)
        assert_int_equal(thk_find_method(thk_string(thk_methods[id].name)), id);
    assert_int_equal(thk_find_method(thk_string("world.tic")), THK_METHOD_COUNT);
    assert_int_equal(thk_find_method(thk_nil()), THK_METHOD_COUNT);
}

static void names_world_agrees_with_the_parameters(void **state) {
    (void)state;
    for (size_t id = 0; id < THK_METHOD_COUNT; id++) {
        const thk_param *first = thk_methods[id].params;
        assert_int_equal(thk_methods[id].names_world,
                         first->required && strcmp(first->name, "world") == 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_method_is_found_by_its_name),
        cmocka_unit_test(names_world_agrees_with_the_parameters),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
