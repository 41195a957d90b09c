add_library(thicket_protocol STATIC
  address.c buffer.c file.c frame.c hash.c methods.c pack.c params.c rpc.c text.c
  tick_reply_pack.c tick_reply_read.c tls.c token.c unpack.c)
target_include_directories(thicket_protocol PUBLIC include)
target_link_libraries(thicket_protocol
  PUBLIC thicket_data dep::uthash
  PRIVATE dep::msgpack dep::utf8proc dep::xxhash OpenSSL::SSL)
# Games link the client into shared libraries.
set_target_properties(thicket_protocol PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_compile_options(thicket_protocol PRIVATE -fno-semantic-interposition)
# See Built: a value that is stored as two words must be loaded as two.
set_source_files_properties(unpack.c PROPERTIES COMPILE_OPTIONS -fno-tree-slp-vectorize)

if(BUILD_TESTING)
  add_executable(print-method-lists print_method_lists.c)
  target_link_libraries(print-method-lists PRIVATE thicket_protocol)
endif()
