# Finds each library as the imported target dep::NAME. They are looked up by header and file
# name, because msgpack-c's package name changes with every major version.
function(thicket_dependency name header)
  string(TOUPPER ${name} prefix)
  find_path(${prefix}_INCLUDE_DIR ${header} REQUIRED)
  find_library(${prefix}_LIBRARY NAMES ${ARGN} NAMES_PER_DIR REQUIRED)
  add_library(dep::${name} UNKNOWN IMPORTED)
  set_target_properties(dep::${name} PROPERTIES
    IMPORTED_LOCATION "${${prefix}_LIBRARY}"
    INTERFACE_INCLUDE_DIRECTORIES "${${prefix}_INCLUDE_DIR}")
endfunction()

find_package(Threads REQUIRED)
thicket_dependency(uv uv.h uv)
thicket_dependency(msgpack msgpack.h msgpack-c msgpackc)
thicket_dependency(jansson jansson.h jansson)
thicket_dependency(xxhash xxhash.h xxhash)

if(BUILD_TESTING)
  thicket_dependency(cmocka cmocka.h cmocka)
endif()
