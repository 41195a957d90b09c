file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(thicket-bench-features ${sources} ../report.c ../programs.c)
target_include_directories(thicket-bench-features PRIVATE .. "${PROJECT_SOURCE_DIR}/core")
target_compile_definitions(thicket-bench-features PRIVATE SOURCE_ROOT="${PROJECT_SOURCE_DIR}"
                           PROGRAMS="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
target_link_libraries(thicket-bench-features PRIVATE thicket_tools thicket_protocol m)
add_dependencies(thicket-bench-features thicket thicketd)

# This checks only that every interface gets the embedded engine's commands.
add_test(NAME bench.features COMMAND thicket-bench-features --runs 1 --size small)
set_tests_properties(bench.features PROPERTIES FIXTURES_REQUIRED typescript)
