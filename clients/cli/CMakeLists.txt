# Everything but `main`, which the benchmarks and the unit tests use too.
file(GLOB sources CONFIGURE_DEPENDS */*.c)
add_library(thicket_tools STATIC ${sources})
target_include_directories(thicket_tools PUBLIC .)
target_link_libraries(thicket_tools
  PUBLIC thicket_core thicket_client thicket_examples thicket_replay Threads::Threads m
  PRIVATE thicket_storage dep::expat dep::jansson dep::utf8proc dep::uthash dep::uv)
thicket_embed(thicket_tools guard_brain load/guard.brain)
# The importers use the engine's arenas, tables and limits, and scenarios its tokens and types.
file(GLOB close_to_core CONFIGURE_DEPENDS import/*.c pddl/*.c scenario/*.c)
set_source_files_properties(${close_to_core} PROPERTIES
  INCLUDE_DIRECTORIES "${PROJECT_SOURCE_DIR}/core")
# A floor is defined as plain C at -O2.
set_source_files_properties(load/guard_script.c PROPERTIES COMPILE_OPTIONS -O2)

add_executable(thicket main.c)
target_link_libraries(thicket PRIVATE thicket_tools)
