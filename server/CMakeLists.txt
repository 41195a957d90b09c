add_subdirectory(replay)

# The `thicket` command uses this too, to back up and verify a data folder.
file(GLOB storage_sources CONFIGURE_DEPENDS base/*.c storage/*.c storage/*/*.c)
add_library(thicket_storage STATIC ${storage_sources})
target_include_directories(thicket_storage PUBLIC storage/include PRIVATE .)
target_link_libraries(thicket_storage
  PUBLIC thicket_replay
  PRIVATE dep::uv dep::sqlite3 dep::jansson OpenSSL::SSL Threads::Threads ${CMAKE_DL_LIBS})

# An object library, so that the tests can link a second daemon with another engine.
file(GLOB sources CONFIGURE_DEPENDS *.c worlds/*.c rpc/*.c monitoring/*.c methods/*.c debugger/*.c
     http/*.c)
add_library(thicket_daemon OBJECT ${sources})
target_include_directories(thicket_daemon PRIVATE .)
include(http/page.cmake)
target_link_libraries(thicket_daemon
  PUBLIC thicket_storage dep::uv dep::jansson dep::microhttpd OpenSSL::SSL Threads::Threads)

add_executable(thicketd)
target_link_libraries(thicketd PRIVATE thicket_daemon)
