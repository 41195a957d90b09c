thicket_add_plugin(simulated_disk simulated_disk.c)
target_link_libraries(plugin_simulated_disk PRIVATE dep::sqlite3)

thicket_add_python_tests(storage)
if(THICKET_SANITIZE)
  # Each cut starts a daemon, which is slow under a sanitizer.
  set_tests_properties(storage.power_cuts PROPERTIES ENVIRONMENT THICKET_POWER_CUTS=75)
endif()
