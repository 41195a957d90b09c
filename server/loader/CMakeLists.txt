# The `thicket` command uses it too.
add_library(thicket_plugin_loader STATIC plugin_set.c)
target_include_directories(thicket_plugin_loader PUBLIC .)
target_link_libraries(thicket_plugin_loader PUBLIC thicket_core PRIVATE dep::uv)
