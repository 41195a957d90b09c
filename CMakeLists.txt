cmake_minimum_required(VERSION 3.21)
project(Thicket VERSION 0.1.0 LANGUAGES C
  DESCRIPTION "Daemon that runs behaviour trees and plans for a game's agents")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

option(THICKET_CORE_ONLY "Build only the engine, which needs only utf8proc and uthash" OFF)
if(PROJECT_IS_TOP_LEVEL AND NOT THICKET_CORE_ONLY)
  option(BUILD_TESTING "Build the tests and benchmarks" ON)
else()
  set(BUILD_TESTING OFF)
endif()
option(THICKET_WERROR "Treat compiler warnings as errors" OFF)
set(THICKET_SANITIZE "" CACHE STRING "Sanitizers to build with, as for -fsanitize=")

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")

# Fused multiply-adds would make results depend on the CPU.
add_compile_options(-ffp-contract=off -Wall -Wextra -Wshadow
                    $<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes>)
add_compile_definitions(_GNU_SOURCE THICKET_VERSION="${PROJECT_VERSION}")
# Tables and compound literals name only the members that they use.
add_compile_options(-Wno-missing-field-initializers)
if(THICKET_WERROR)
  add_compile_options(-Werror)
endif()
if(THICKET_SANITIZE)
  add_compile_options(-fsanitize=${THICKET_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${THICKET_SANITIZE})
endif()

# A game that has Thicket inside its own project chooses its own flags.
if(PROJECT_IS_TOP_LEVEL)
  include(packaging/Hardening.cmake)
endif()

# The one header that the engine and the protocol share, in a folder of its own, so that the
# protocol and the clients cannot include the engine's.
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/data/thicket")
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/core/include/thicket/data.h"
     "${PROJECT_BINARY_DIR}/data/thicket/data.h" SYMBOLIC COPY_ON_ERROR)
add_library(thicket_data INTERFACE)
target_include_directories(thicket_data INTERFACE "${PROJECT_BINARY_DIR}/data")

include(cmake/Dependencies.cmake)
add_subdirectory(core)
if(NOT THICKET_CORE_ONLY)
  include(cmake/Embed.cmake)
  include(cmake/Plugin.cmake)
  add_subdirectory(protocol)
  add_subdirectory(server)
  add_subdirectory(clients/c)
  add_subdirectory(clients/examples)
  add_subdirectory(clients/cli)
  add_subdirectory(clients/plugin-example)
endif()

# A sanitized library would link only into a sanitized game.
if(NOT THICKET_SANITIZE)
  add_subdirectory(packaging)
endif()

if(BUILD_TESTING)
  enable_testing()
  include(cmake/SystemTests.cmake)
  add_subdirectory(tests)
endif()
