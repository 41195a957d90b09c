# What the daemon shares with `thicket replay`. It uses no database, sockets or threads.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(thicket_history STATIC ${sources})
target_include_directories(thicket_history PUBLIC ..)
target_link_libraries(thicket_history
  PUBLIC thicket_core thicket_protocol
  PRIVATE dep::uv)
