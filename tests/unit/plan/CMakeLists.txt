# The benchmark checks its plans with this too.
add_library(thicket_plan_replay STATIC replay.c)
target_include_directories(thicket_plan_replay PUBLIC . "${PROJECT_SOURCE_DIR}/core")
target_link_libraries(thicket_plan_replay PUBLIC thicket_core m)

foreach(name search_cases search_property)
  add_executable(test_${name} test_${name}.c)
  target_link_libraries(test_${name} PRIVATE thicket_plan_replay dep::cmocka)
  add_test(NAME plan.${name} COMMAND test_${name})
endforeach()
