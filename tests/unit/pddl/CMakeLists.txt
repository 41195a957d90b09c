add_executable(test_pddl test_pddl.c)
target_link_libraries(test_pddl PRIVATE thicket_tools dep::cmocka)
add_test(NAME pddl.translate COMMAND test_pddl)
