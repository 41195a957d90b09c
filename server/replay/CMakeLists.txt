# What the daemon shares with the `thicket` command: worlds in memory, their saved forms, replay and
# plugins. It uses no database, sockets or threads.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(thicket_replay STATIC ${sources})
target_include_directories(thicket_replay PUBLIC include)
target_link_libraries(thicket_replay
  PUBLIC thicket_core thicket_protocol
  PRIVATE dep::uv)
