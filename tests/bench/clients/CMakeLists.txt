add_executable(thicket-bench-libraries main.c ../report.c ../programs.c)
target_include_directories(thicket-bench-libraries PRIVATE ..)
target_compile_definitions(thicket-bench-libraries PRIVATE SOURCE_ROOT="${PROJECT_SOURCE_DIR}")
target_link_libraries(thicket-bench-libraries PRIVATE thicket_tools)
add_dependencies(thicket-bench-libraries thicketd)

# This checks only that the commands are the floor's. A missed target never fails a run.
add_test(NAME bench.libraries COMMAND thicket-bench-libraries --runs 1 --agents 100)
set_tests_properties(bench.libraries PROPERTIES FIXTURES_REQUIRED typescript)
