add_executable(c_driver drivers/driver.c)
target_link_libraries(c_driver PRIVATE thicket_client thicket_protocol)

thicket_add_python_tests(clients)

# Building must need no Node.js, so a test compiles the TypeScript client for the others.
get_property(users DIRECTORY PROPERTY TESTS)
add_test(NAME clients.compile_typescript
  COMMAND npm run build --workspace clients/typescript WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
set_tests_properties(clients.compile_typescript PROPERTIES FIXTURES_SETUP typescript)
set_tests_properties(${users} PROPERTIES FIXTURES_REQUIRED typescript)

include(CheckLanguage)
check_language(CXX)
if(CMAKE_CXX_COMPILER)
  enable_language(CXX)
  add_executable(from_cxx from_cxx.cpp)
  set_target_properties(from_cxx PROPERTIES CXX_STANDARD 11 CXX_EXTENSIONS OFF)
  target_compile_options(from_cxx PRIVATE -pedantic-errors)
  target_link_libraries(from_cxx PRIVATE thicket_client)
else()
  # Look again next time. Until there is one, the test that runs this program fails.
  unset(CMAKE_CXX_COMPILER CACHE)
endif()
