# The flags that Debian's dpkg-buildflags gives with hardening=+all.
add_compile_options(-fstack-protector-strong -Wformat -Werror=format-security)
add_link_options(LINKER:-z,relro,-z,now)

# CMAKE_POSITION_INDEPENDENT_CODE would give the programs' static libraries -fPIC, which is slower.
# Here, -fPIE comes before the -fPIC of the targets that need that, and the later flag wins.
string(APPEND CMAKE_C_FLAGS " -fPIE")
add_link_options("$<$<AND:$<LINK_LANGUAGE:C>,$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>>:-pie>")

# Some compilers set a level of their own, which may be higher.
include(CheckSymbolExists)
include(CMakePushCheckState)
cmake_push_check_state()
set(CMAKE_REQUIRED_FLAGS -O2)
check_symbol_exists(_FORTIFY_SOURCE stdio.h THICKET_COMPILER_FORTIFIES)
cmake_pop_check_state()
# The fortified functions need an optimised build, and a sanitizer cannot check calls to them.
if(NOT THICKET_COMPILER_FORTIFIES AND NOT THICKET_SANITIZE)
  add_compile_definitions("$<$<CONFIG:Release,RelWithDebInfo,MinSizeRel>:_FORTIFY_SOURCE=2>")
endif()
