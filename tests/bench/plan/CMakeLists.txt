add_executable(thicket-bench-plan main.c crowd.c farmer.c land.c routes.c villagers.c workloads.c
  ../report.c)
add_dependencies(thicket-bench-plan thicketd)
target_include_directories(thicket-bench-plan PRIVATE "${PROJECT_SOURCE_DIR}/core")
target_link_libraries(thicket-bench-plan PRIVATE thicket_plan_replay thicket_tools dep::jansson)
target_compile_definitions(thicket-bench-plan PRIVATE
  GENERATED="${CMAKE_CURRENT_SOURCE_DIR}/generated"
  COMPETITION="${PROJECT_SOURCE_DIR}/../shared/bench/ipc")

# This checks only costs and plans. A missed target never fails a run.
add_test(NAME bench.plan COMMAND thicket-bench-plan --runs 1 --agents 100 --villagers 100)
