add_executable(test_c_client test_c_client.c)
target_link_libraries(test_c_client PRIVATE thicket_test_support thicket_protocol)
add_test(NAME daemon.c_client COMMAND test_c_client)

# The program in the C client's manual, which test_manual.py runs.
set(manual "${PROJECT_SOURCE_DIR}/docs/client-c.md")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${manual}")
file(READ "${manual}" page)
string(REGEX MATCH "```c\n([^`]*)```" block "${page}")
file(CONFIGURE OUTPUT manual_example.c CONTENT "@CMAKE_MATCH_1@" @ONLY)
add_executable(manual_example "${CMAKE_CURRENT_BINARY_DIR}/manual_example.c")
target_link_libraries(manual_example PRIVATE thicket_client)

# Debian's modules belong to its own Python, which may not be the first on PATH.
execute_process(COMMAND /usr/bin/python3 -c "import msgpack" RESULT_VARIABLE missing ERROR_QUIET)
if(missing AND NOT EXISTS /etc/debian_version)
  set(python python3)
else()
  set(python /usr/bin/python3)
endif()

file(GLOB files CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" test_*.py)
foreach(file ${files})
  string(REGEX REPLACE "^test_(.*)\\.py$" "daemon.\\1" name ${file})
  add_test(NAME ${name}
    COMMAND "${CMAKE_COMMAND}" -E env "THICKET_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}"
            PYTHONPATH=../cli ${python} -B -m unittest ${file}
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
endforeach()
