# thicket_add_python_tests(PREFIX) makes each test_NAME.py of this folder the test PREFIX.NAME.
function(thicket_add_python_tests prefix)
  # Debian's modules belong to its own Python, which may not be the first on PATH.
  execute_process(COMMAND /usr/bin/python3 -c "import msgpack" RESULT_VARIABLE missing ERROR_QUIET)
  if(missing AND NOT EXISTS /etc/debian_version)
    set(python python3)
  else()
    set(python /usr/bin/python3)
  endif()

  file(GLOB files CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" test_*.py)
  foreach(file ${files})
    string(REGEX REPLACE "^test_(.*)\\.py$" "${prefix}.\\1" name ${file})
    add_test(NAME ${name}
      COMMAND "${CMAKE_COMMAND}" -E env "THICKET_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}"
              PYTHONPATH=../cli:../daemon:../storage:../debugger
              ${python} -B -m unittest ${file}
      WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
  endforeach()
endfunction()
