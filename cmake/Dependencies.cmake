# Finds each library as the imported target dep::NAME. They are looked up by header and file
# name, because msgpack-c's package name changes with every major version. One without file names
# is only headers.
function(thicket_dependency name header)
  string(TOUPPER ${name} prefix)
  find_path(${prefix}_INCLUDE_DIR ${header} REQUIRED)
  add_library(dep::${name} INTERFACE IMPORTED)
  target_include_directories(dep::${name} INTERFACE "${${prefix}_INCLUDE_DIR}")
  if(ARGN)
    find_library(${prefix}_LIBRARY NAMES ${ARGN} NAMES_PER_DIR REQUIRED)
    target_link_libraries(dep::${name} INTERFACE "${${prefix}_LIBRARY}")
  endif()
endfunction()

thicket_dependency(utf8proc utf8proc.h utf8proc)
thicket_dependency(uthash uthash.h)
if(THICKET_CORE_ONLY)
  return()
endif()

find_package(Threads REQUIRED)
thicket_dependency(uv uv.h uv)
thicket_dependency(msgpack msgpack.h msgpack-c msgpackc)
thicket_dependency(jansson jansson.h jansson)
thicket_dependency(expat expat.h expat)
thicket_dependency(xxhash xxhash.h xxhash)
thicket_dependency(sqlite3 sqlite3.h sqlite3)
thicket_dependency(microhttpd microhttpd.h microhttpd)
find_package(OpenSSL 3 REQUIRED)

if(BUILD_TESTING)
  thicket_dependency(cmocka cmocka.h cmocka)
endif()
