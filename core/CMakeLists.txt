file(GLOB sources CONFIGURE_DEPENDS base/*.c debug/*.c expr/*.c image/*.c lang/*.c plan/*.c
  plan/*/*.c space/*.c tree/*.c world/*.c)
add_library(thicket_core STATIC ${sources})
target_include_directories(thicket_core PUBLIC include PRIVATE .)
target_link_libraries(thicket_core PRIVATE dep::utf8proc dep::uthash m)
# The engine checks results itself. Without errno and traps, sqrt and comparisons vectorise.
target_compile_options(thicket_core PRIVATE -fno-math-errno -fno-trapping-math)

# The installed library is compiled apart, so that the programs pay nothing for its being PIC.
add_library(thicket_core_pic OBJECT EXCLUDE_FROM_ALL ${sources})
foreach(property COMPILE_DEFINITIONS COMPILE_OPTIONS INCLUDE_DIRECTORIES)
  set_property(TARGET thicket_core_pic
    PROPERTY ${property} "$<TARGET_PROPERTY:thicket_core,${property}>")
endforeach()
target_link_libraries(thicket_core_pic PRIVATE dep::utf8proc dep::uthash)
target_compile_options(thicket_core_pic PRIVATE -fno-semantic-interposition)
set_target_properties(thicket_core_pic PROPERTIES
  POSITION_INDEPENDENT_CODE ON EXPORT_COMPILE_COMMANDS OFF)
