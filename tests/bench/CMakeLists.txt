file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_executable(thicket-bench ${sources})
target_include_directories(thicket-bench PRIVATE . "${PROJECT_SOURCE_DIR}/server")
target_link_libraries(thicket-bench PRIVATE thicket_tools thicket_plan_replay thicket_storage
                                            dep::jansson dep::uv m)
target_compile_definitions(thicket-bench PRIVATE
  SOURCE_ROOT="${PROJECT_SOURCE_DIR}" OWN_PROGRAMS="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
thicket_embed(thicket-bench camp_brain common/camp.brain)
thicket_embed(thicket-bench large_tree_brain large_tree/large_tree.brain)
thicket_embed(thicket-bench crowd_brain space/crowd.brain)
thicket_embed(thicket-bench cover_brain cover/cover.brain)
# These files are written while configuring, because the linter reads them without a build.
set(varied "${CMAKE_CURRENT_BINARY_DIR}/varied_tree")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS varied_tree/generate.py)
execute_process(COMMAND python3 "${CMAKE_CURRENT_SOURCE_DIR}/varied_tree/generate.py" "${varied}/new"
                COMMAND_ERROR_IS_FATAL ANY)
foreach(name varied_tree.brain varied_tree_choice.inc)
  file(COPY_FILE "${varied}/new/${name}" "${varied}/${name}" ONLY_IF_DIFFERENT)
endforeach()
target_include_directories(thicket-bench SYSTEM PRIVATE "${varied}")
thicket_embed(thicket-bench varied_tree_brain "${varied}/varied_tree.brain")
# A floor is defined as plain C at -O2.
set_source_files_properties(large_tree/large_tree_script.c space/crowd_floor.c cover/battle_floor.c
  varied_tree/varied_tree_script.c PROPERTIES COMPILE_OPTIONS -O2)
add_dependencies(thicket-bench thicket thicketd)

# These check only that the commands and plans are right. A missed target never fails a run.
foreach(name guard small-worlds large-tree varied-tree space space-more storage small-plan
             threads waiting cores neighbours idle creature-types cover modules table-columns)
  add_test(NAME bench.${name} COMMAND thicket-bench ${name} --runs 1 --brief)
endforeach()
add_test(NAME bench.reload COMMAND thicket-bench reload --runs 1 --brief)
add_test(NAME bench.earlier COMMAND thicket-bench open-world guard --runs 1 --brief
                                    --earlier "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
add_test(NAME bench.plan COMMAND thicket-bench plan --runs 1 --brief --agents 100 --villagers 100)
add_test(NAME bench.libraries COMMAND thicket-bench libraries --runs 1 --agents 100)
add_test(NAME bench.features COMMAND thicket-bench features --runs 1 --size small)
set_tests_properties(bench.libraries bench.features PROPERTIES FIXTURES_REQUIRED typescript)
