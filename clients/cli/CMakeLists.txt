# Everything but `main`, which the benchmarks and the unit tests use too.
file(GLOB sources CONFIGURE_DEPENDS */*.c)
add_library(thicket_tools STATIC ${sources})
target_include_directories(thicket_tools PUBLIC .)
target_link_libraries(thicket_tools
  PUBLIC thicket_containers thicket_core thicket_client thicket_examples thicket_replay Threads::Threads m
  PRIVATE thicket_storage dep::csv dep::expat dep::icu dep::icu_detection dep::jansson dep::utf8proc dep::uthash dep::uv)
thicket_embed(thicket_tools guard_brain load/guard.brain)
thicket_embed(thicket_tools open_world_brain load/open_world.brain)
# A floor is defined as plain C at -O2.
set_source_files_properties(load/guard_script.c PROPERTIES COMPILE_OPTIONS -O2)

add_executable(thicket main.c)
target_link_libraries(thicket PRIVATE thicket_tools)
thicket_embed_brain_folder(thicket zone_brain ../examples/zone/brain)

add_executable(thicket-bundler bundler.c)
target_link_libraries(thicket-bundler PRIVATE thicket_tools)
