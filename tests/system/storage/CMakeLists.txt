thicket_add_plugin(simulated_disk simulated_disk.c)
target_link_libraries(plugin_simulated_disk PRIVATE dep::sqlite3)

thicket_add_python_tests(storage)
