thicket_add_python_tests(import)
# Run as a program, because it skips where the samples are absent.
add_test(NAME import.samples
  COMMAND /usr/bin/python3 -B samples.py
  WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
set_tests_properties(import.samples PROPERTIES SKIP_RETURN_CODE 77
  ENVIRONMENT "THICKET_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY};PYTHONPATH=../cli:../daemon")
