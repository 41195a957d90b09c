file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)

# An edit to any of the engine's files changes its revision, which recompiles one generated file.
file(GLOB_RECURSE headers CONFIGURE_DEPENDS *.h)
set(revision_script "${PROJECT_SOURCE_DIR}/cmake/EngineRevision.cmake")
set(revision_source "${CMAKE_CURRENT_BINARY_DIR}/engine_revision.c")
add_custom_command(OUTPUT "${revision_source}"
  COMMAND "${CMAKE_COMMAND}" "-DROOT=${CMAKE_CURRENT_SOURCE_DIR}" "-DOUTPUT=${revision_source}"
          -P "${revision_script}"
  DEPENDS ${sources} ${headers} "${CMAKE_CURRENT_LIST_FILE}" "${revision_script}"
  VERBATIM)
add_custom_target(thicket_engine_revision DEPENDS "${revision_source}")

# Arenas, name tables and text helpers. The engine and the command-line tools both use them. Their
# headers are not installed.
file(GLOB container_sources CONFIGURE_DEPENDS containers/*.c)
add_library(thicket_containers STATIC ${container_sources})
target_include_directories(thicket_containers PUBLIC containers/include)
target_link_libraries(thicket_containers PRIVATE dep::utf8proc dep::uthash)

set(engine_sources ${sources})
list(REMOVE_ITEM engine_sources ${container_sources})
add_library(thicket_core STATIC ${engine_sources} "${revision_source}")
add_dependencies(thicket_core thicket_engine_revision)
target_include_directories(thicket_core PUBLIC include PRIVATE .)
target_link_libraries(thicket_core PUBLIC thicket_containers PRIVATE dep::utf8proc dep::uthash m)
# The engine checks results itself. Without errno and traps, sqrt and comparisons vectorise.
target_compile_options(thicket_core PRIVATE -fno-math-errno -fno-trapping-math)

# The code for wide blocks runs only where the CPU has AVX2. It passes masks of 128 bytes by value,
# but never to another library, so GCC's note about their ABI does not apply.
file(GLOB_RECURSE wide_sources CONFIGURE_DEPENDS wide_*.c)
set(wide_options -Wno-psabi)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64)$")
  # With this tuning, GCC copies a mask in pieces of 32 bytes. After smaller pieces, loads stall.
  list(APPEND wide_options -mavx2 -mbmi -mbmi2 -mpopcnt -mtune=skylake-avx512)
endif()
set_source_files_properties(${wide_sources} PROPERTIES COMPILE_OPTIONS "${wide_options}")

# Compiles some of the engine's sources again, with the same settings and the revision.
function(add_core_objects name)
  add_library(${name} OBJECT EXCLUDE_FROM_ALL ${ARGN} "${revision_source}")
  add_dependencies(${name} thicket_engine_revision)
  foreach(property COMPILE_DEFINITIONS COMPILE_OPTIONS INCLUDE_DIRECTORIES)
    set_property(TARGET ${name}
      PROPERTY ${property} "$<TARGET_PROPERTY:thicket_core,${property}>")
  endforeach()
  target_link_libraries(${name} PRIVATE dep::utf8proc dep::uthash)
  set_target_properties(${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
endfunction()

# The installed library is compiled apart, so that the programs pay nothing for its being PIC.
add_core_objects(thicket_core_pic ${sources})
target_compile_options(thicket_core_pic PRIVATE -fno-semantic-interposition)
set_target_properties(thicket_core_pic PROPERTIES POSITION_INDEPENDENT_CODE ON)

# For upgrade tests: the engine with other planner constants (search/tuning.h) and another revision.
# Link it directly into an executable. Its objects then replace those of thicket_core.
if(BUILD_TESTING)
  set(tuned_sources "")
  foreach(source IN LISTS sources)
    file(STRINGS "${source}" includes_tuning REGEX "^#include \"(search/tuning|planner/grounding/grounder)\\.h\"")
    if(includes_tuning)
      list(APPEND tuned_sources "${source}")
    endif()
  endforeach()
  add_core_objects(thicket_core_retuned ${tuned_sources})
  target_compile_definitions(thicket_core_retuned PRIVATE THICKET_RETUNED)
  target_link_libraries(thicket_core_retuned INTERFACE thicket_core)
endif()
