add_library(thicket_core_test_support STATIC fixture.c same_worlds.c scenario.c)
target_include_directories(thicket_core_test_support PUBLIC .)
target_link_libraries(thicket_core_test_support PUBLIC thicket_tools dep::cmocka)

file(GLOB tests CONFIGURE_DEPENDS test_*.c)
foreach(source ${tests})
  get_filename_component(name "${source}" NAME_WE)
  string(REPLACE "test_" "" name "${name}")
  add_executable(test_core_${name} "${source}")
  target_link_libraries(test_core_${name} PRIVATE thicket_core_test_support)
  # The thread sanitizer can find nothing in a test that has one thread.
  if(THICKET_SANITIZE STREQUAL thread AND NOT name STREQUAL workers)
    set_target_properties(test_core_${name} PROPERTIES EXCLUDE_FROM_ALL ON)
  else()
    add_test(NAME core.${name} COMMAND test_core_${name})
  endif()
endforeach()
foreach(name overlaid_cells random_trees random_reloads wide_blocks workers)
  target_sources(test_core_${name} PRIVATE random_tree.c random_game.c)
  # The game looks at the running bits, which no interface shows.
  target_include_directories(test_core_${name} PRIVATE "${PROJECT_SOURCE_DIR}/core")
endforeach()
# It compiles brains with and without overlaid cells.
target_link_options(test_core_overlaid_cells PRIVATE "LINKER:--wrap=overlay_choose_cells")
# It borrows the daemon's threads.
target_include_directories(test_core_workers PRIVATE "${PROJECT_SOURCE_DIR}/server")
target_link_libraries(test_core_workers PRIVATE thicket_storage)
target_sources(test_core_refused_memory PRIVATE random_tree.c)
# It makes the engine check its limit at every allocation.
target_include_directories(test_core_refused_memory PRIVATE "${PROJECT_SOURCE_DIR}/core")
target_compile_definitions(test_core_refused_memory PRIVATE SOURCE_FOLDER="${PROJECT_SOURCE_DIR}")
thicket_embed_brain_folder(test_core_refused_memory zone_brain
                           "${PROJECT_SOURCE_DIR}/clients/examples/zone/brain")
target_link_options(test_core_memory_limits PRIVATE
  "LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=free")
target_sources(test_core_compile_limit PRIVATE random_tree.c)
target_sources(test_core_syntax PRIVATE random_tree.c)
# It forces sleep on and off, and counts the sleepers.
target_sources(test_core_sleep PRIVATE random_tree.c quiet_game.c)
target_include_directories(test_core_sleep PRIVATE "${PROJECT_SOURCE_DIR}/core")
target_sources(test_core_wide_blocks PRIVATE quiet_game.c)
# It calls the functions directly, and compares them with the C library's.
target_include_directories(test_core_elementary PRIVATE "${PROJECT_SOURCE_DIR}/core")
target_link_libraries(test_core_elementary PRIVATE m)
# It counts the sleepers.
target_include_directories(test_core_query PRIVATE "${PROJECT_SOURCE_DIR}/core")
# It calls the searches directly.
target_include_directories(test_core_groups PRIVATE "${PROJECT_SOURCE_DIR}/core")
# It reads the fuel that is left.
target_include_directories(test_core_shared_work PRIVATE "${PROJECT_SOURCE_DIR}/core")
# It counts the engine's calls of these functions.
target_include_directories(test_core_growth PRIVATE "${PROJECT_SOURCE_DIR}/core")
foreach(name boxes_build grid_build object_create object_copy query_results_scan claim_fits_without
             claims_note_removal queue_drop_removed values_equal map_put map_remove)
  target_link_options(test_core_growth PRIVATE "LINKER:--wrap=${name}")
endforeach()
