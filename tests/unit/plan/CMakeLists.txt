# The benchmark checks its plans with this too.
add_library(thicket_plan_replay STATIC replay.c)
target_include_directories(thicket_plan_replay PUBLIC . "${PROJECT_SOURCE_DIR}/core")
target_link_libraries(thicket_plan_replay PUBLIC thicket_core m)

foreach(name search_cases search_property)
  add_executable(test_${name} test_${name}.c)
  target_link_libraries(test_${name} PRIVATE thicket_plan_replay dep::cmocka)
  add_test(NAME plan.${name} COMMAND test_${name})
endforeach()

# With the other constants, a search skips its first stage, so small tasks reach the later methods.
add_executable(test_search_property_retuned test_search_property.c)
target_link_libraries(test_search_property_retuned PRIVATE thicket_core_retuned thicket_plan_replay dep::cmocka)
add_test(NAME plan.search_property_retuned COMMAND test_search_property_retuned)

# Each of these two programs replays the games that the other one records.
add_library(thicket_search_log_tests OBJECT test_search_log.c games.c)
target_link_libraries(thicket_search_log_tests PUBLIC thicket_core_test_support)
add_executable(test_search_log)
add_executable(test_search_log_retuned)
target_link_libraries(test_search_log PRIVATE thicket_search_log_tests)
target_link_libraries(test_search_log_retuned PRIVATE thicket_search_log_tests thicket_core_retuned)
add_test(NAME plan.search_log COMMAND test_search_log $<TARGET_FILE:test_search_log_retuned>)
add_test(NAME plan.search_log_retuned COMMAND test_search_log_retuned $<TARGET_FILE:test_search_log>)

add_executable(test_plan_limits test_limits.c)
target_link_libraries(test_plan_limits PRIVATE thicket_core_test_support)
add_test(NAME plan.limits COMMAND test_plan_limits)
