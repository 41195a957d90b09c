add_executable(thicket-bench-plan main.c crowd.c farmer.c land.c routes.c villagers.c workloads.c
  ../report.c)
add_dependencies(thicket-bench-plan thicketd)
target_include_directories(thicket-bench-plan PRIVATE "${PROJECT_SOURCE_DIR}/core")
target_link_libraries(thicket-bench-plan PRIVATE thicket_plan_replay thicket_tools dep::jansson)
target_compile_definitions(thicket-bench-plan PRIVATE
  WORKLOADS="${PROJECT_SOURCE_DIR}/../shared/bench")

# This checks only costs and plans. A missed target never fails a run.
add_test(NAME bench.plan COMMAND thicket-bench-plan --runs 1 --agents 100 --villagers 100)
set_tests_properties(bench.plan PROPERTIES SKIP_RETURN_CODE 77)
