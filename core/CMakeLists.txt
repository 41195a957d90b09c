file(GLOB sources CONFIGURE_DEPENDS base/*.c debug/*.c expr/*.c image/*.c lang/*.c plan/*.c
  plan/*/*.c space/*.c tree/*.c world/*.c)
add_library(thicket_core STATIC ${sources})
target_include_directories(thicket_core PUBLIC include PRIVATE .)
target_link_libraries(thicket_core PRIVATE dep::utf8proc dep::uthash m)
# The engine checks results itself. Without errno and traps, sqrt and comparisons vectorise.
# Tables of nodes and functions name only the members that they use.
target_compile_options(thicket_core PRIVATE
  -fno-math-errno -fno-trapping-math -Wno-missing-field-initializers)
