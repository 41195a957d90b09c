foreach(name c_client c_client_game c_client_merge)
  add_executable(test_${name} test_${name}.c)
  target_link_libraries(test_${name} PRIVATE thicket_test_support thicket_protocol)
  add_test(NAME daemon.${name} COMMAND test_${name})
endforeach()
thicket_embed(test_c_client_game game_brain game.brain)

add_library(holder_fixture STATIC holder_fixture.c message_relay.c)
target_link_libraries(holder_fixture PUBLIC thicket_test_support thicket_protocol Threads::Threads)
foreach(name c_client_holder c_client_random_outages c_client_writer)
  add_executable(test_${name} test_${name}.c)
  target_link_libraries(test_${name} PRIVATE holder_fixture)
  add_test(NAME daemon.${name} COMMAND test_${name})
endforeach()

add_executable(test_c_client_log test_c_client_log.c)
target_include_directories(test_c_client_log PRIVATE "${PROJECT_SOURCE_DIR}/clients/c")
target_link_libraries(test_c_client_log PRIVATE thicket_test_support thicket_protocol)
add_test(NAME daemon.c_client_log COMMAND test_c_client_log)

add_executable(steady_game steady_game.c)
target_link_libraries(steady_game PRIVATE thicket_tools thicket_protocol)

# The program in the C client's manual, which test_manual.py runs.
set(manual "${PROJECT_SOURCE_DIR}/docs/client-c.md")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${manual}")
file(READ "${manual}" page)
string(REGEX MATCH "```c\n([^`]*)```" block "${page}")
file(CONFIGURE OUTPUT manual_example.c CONTENT "@CMAKE_MATCH_1@" @ONLY)
add_executable(manual_example "${CMAKE_CURRENT_BINARY_DIR}/manual_example.c")
target_link_libraries(manual_example PRIVATE thicket_client)

thicket_add_python_tests(daemon)
