file(GLOB sources CONFIGURE_DEPENDS *.c large_tree/*.c space/*.c)
add_executable(thicket-bench ${sources})
target_include_directories(thicket-bench PRIVATE .)
target_link_libraries(thicket-bench PRIVATE thicket_tools m)
thicket_embed(thicket-bench large_tree_brain large_tree/large_tree.brain)
thicket_embed(thicket-bench crowd_brain space/crowd.brain)
# A floor is defined as plain C at -O2.
set_source_files_properties(large_tree/large_tree_script.c space/crowd_floor.c
  PROPERTIES COMPILE_OPTIONS -O2)
add_dependencies(thicket-bench thicketd)

# These check only that the commands are the floor's. A missed target never fails a run.
foreach(name guard small-worlds large-tree space space-more storage small-plan threads waiting)
  add_test(NAME bench.${name} COMMAND thicket-bench ${name} --runs 1 --brief)
endforeach()
