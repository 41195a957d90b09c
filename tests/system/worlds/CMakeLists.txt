thicket_add_plugin(faulty faulty.c)
thicket_add_plugin(faulty_changed faulty.c)
target_compile_definitions(plugin_faulty_changed PRIVATE IS_CHANGED)

# A daemon whose planner has other constants, as after an upgrade.
add_executable(thicketd-retuned)
target_link_libraries(thicketd-retuned PRIVATE thicket_daemon thicket_core_retuned)

thicket_add_python_tests(worlds)
