file(GLOB sources CONFIGURE_DEPENDS *.c village/*.c)
add_executable(thicket-bench ${sources})
target_include_directories(thicket-bench PRIVATE .)
target_link_libraries(thicket-bench PRIVATE thicket_tools)
thicket_embed(thicket-bench village_brain village/village.brain)
# A floor is defined as plain C at -O2.
set_source_files_properties(village/village_script.c PROPERTIES COMPILE_OPTIONS -O2)
add_dependencies(thicket-bench thicketd)

# These check only that the commands are the floor's. A missed target never fails a run.
foreach(name guard small-worlds village)
  add_test(NAME bench.${name} COMMAND thicket-bench ${name} --runs 1 --brief)
endforeach()
