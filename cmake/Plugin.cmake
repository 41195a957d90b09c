# thicket_add_plugin(NAME SOURCE...) builds plugins/NAME.so, which sees only the public headers and
# links nothing of Thicket's. A symbol that it lacks is an error now, and not in some later tick.
function(thicket_add_plugin name)
  add_library(plugin_${name} MODULE ${ARGN})
  target_include_directories(plugin_${name} PRIVATE "${Thicket_SOURCE_DIR}/core/include")
  # Clang leaves a sanitizer's own symbols to the program.
  if(NOT THICKET_SANITIZE)
    target_link_options(plugin_${name} PRIVATE LINKER:-z,defs)
  endif()
  set_target_properties(plugin_${name} PROPERTIES
    PREFIX "" OUTPUT_NAME ${name} C_VISIBILITY_PRESET hidden
    LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/plugins")
endfunction()
