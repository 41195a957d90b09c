add_subdirectory(loader)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(thicketd ${sources})
target_link_libraries(thicketd
  PRIVATE thicket_core thicket_plugin_loader thicket_protocol dep::uv dep::xxhash dep::sqlite3
          OpenSSL::SSL Threads::Threads)
