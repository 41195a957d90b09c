add_executable(test_cli_tools test_tools.c)
target_link_libraries(test_cli_tools PRIVATE thicket_tools dep::cmocka)
add_test(NAME cli.tools COMMAND test_cli_tools)
