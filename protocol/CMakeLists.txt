# The protocol is a stack of layers, from the lowest to the highest. Each layer is a library that
# sees only its own headers and those of the layer below, so an include cannot go up.
function(protocol_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 "" "" "" "ON;USES;SOURCES")
  set(target thicket_protocol_${name})
  list(TRANSFORM _SOURCES PREPEND ${name}/)
  add_library(${target} STATIC ${_SOURCES})
  target_include_directories(${target} PUBLIC ${name}/include)
  target_link_libraries(${target} PUBLIC ${_ON} PRIVATE ${_USES})
  # Games link the client into shared libraries.
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_compile_options(${target} PRIVATE -fno-semantic-interposition)
endfunction()

protocol_layer(base ON thicket_data dep::uthash USES dep::utf8proc dep::xxhash
  SOURCES buffer.c file.c hash.c memory.c text.c)
protocol_layer(codec ON thicket_protocol_base USES dep::msgpack
  SOURCES frame.c pack.c unpack.c)
protocol_layer(transport ON thicket_protocol_codec USES dep::msgpack OpenSSL::SSL
  SOURCES address.c rpc.c tls.c token.c)
protocol_layer(methods ON thicket_protocol_transport USES dep::msgpack
  SOURCES methods.c params.c tick_reply_pack.c tick_reply_read.c)
add_library(thicket_protocol ALIAS thicket_protocol_methods)

# See ValueWords in unpack.c: a value that is stored as two words must be loaded as two words.
set_source_files_properties(codec/unpack.c PROPERTIES COMPILE_OPTIONS -fno-tree-slp-vectorize)

if(BUILD_TESTING)
  add_executable(print-method-lists methods/print_method_lists.c)
  target_link_libraries(print-method-lists PRIVATE thicket_protocol)
endif()
