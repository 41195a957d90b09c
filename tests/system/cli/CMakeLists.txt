find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)

file(GLOB files CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" test_*.py)
foreach(file ${files})
  string(REGEX REPLACE "^test_(.*)\\.py$" "cli.\\1" name ${file})
  add_test(NAME ${name}
    COMMAND "${CMAKE_COMMAND}" -E env "THICKET_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}"
            "${Python3_EXECUTABLE}" -B -m unittest ${file}
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
endforeach()
