foreach(name c_client c_client_game c_client_merge)
  add_executable(test_${name} test_${name}.c)
  target_link_libraries(test_${name} PRIVATE thicket_test_support thicket_protocol)
  add_test(NAME daemon.${name} COMMAND test_${name})
endforeach()
thicket_embed(test_c_client_game game_brain game.brain)

add_executable(steady_game steady_game.c)
target_link_libraries(steady_game PRIVATE thicket_tools thicket_protocol)

# Builds the C program on a page of the manual, for test_manual.py to run.
function(add_manual_program name page library)
  set(manual "${PROJECT_SOURCE_DIR}/docs/${page}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${manual}")
  file(READ "${manual}" text)
  string(REGEX MATCH "```c\n([^`]*)```" block "${text}")
  file(CONFIGURE OUTPUT ${name}.c CONTENT "@CMAKE_MATCH_1@" @ONLY)
  add_executable(${name} "${CMAKE_CURRENT_BINARY_DIR}/${name}.c")
  target_link_libraries(${name} PRIVATE ${library})
endfunction()
add_manual_program(manual_example client-c.md thicket_client)
add_manual_program(embedding_example architecture.md thicket_core)

thicket_add_python_tests(daemon)
