add_subdirectory(loader)
add_subdirectory(history)

file(GLOB sources CONFIGURE_DEPENDS
     *.c rpc/*.c methods/*.c worlds/*.c storage/*.c monitoring/*.c http/*.c http/debugger/*.c)
add_executable(thicketd ${sources})
target_include_directories(thicketd PRIVATE .)
include(http/page.cmake)
target_link_libraries(thicketd
  PRIVATE thicket_core thicket_history thicket_plugin_loader thicket_protocol dep::uv dep::sqlite3
          dep::jansson dep::microhttpd OpenSSL::SSL Threads::Threads)
