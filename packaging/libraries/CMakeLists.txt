include(CMakePackageConfigHelpers)

set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/Thicket")
set(pkgconfig_dir "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
# The pkg-config files find the rest from where they lie, so an installed tree can be moved.
foreach(dir LIBDIR INCLUDEDIR)
  file(RELATIVE_PATH relative_${dir}
    "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_FULL_${dir}}")
  string(REGEX REPLACE "/$" "" relative_${dir} "${relative_${dir}}")
endforeach()

# Makes a target Thicket::NAME, both in the installed package and after add_subdirectory.
function(export_as name target)
  add_library(Thicket::${name} ALIAS ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
  target_include_directories(${target} INTERFACE "$<BUILD_INTERFACE:${ARGN}>")
  install(TARGETS ${target} EXPORT Thicket INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
endfunction()

function(install_pkgconfig name description libs private_libs)
  configure_file(thicket.pc.in thicket-${name}.pc @ONLY)
  install(FILES "${CMAKE_CURRENT_BINARY_DIR}/thicket-${name}.pc" DESTINATION "${pkgconfig_dir}")
endfunction()

# Joins the targets' objects into one, in which only the symbols that match `exports` are global.
# That hides the rest in a static library too, where visibility does nothing.
function(seal_objects object exports)
  list(TRANSFORM ARGN REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE parts)
  set(flags -r -nostdlib)
  if(CMAKE_C_COMPILER_ID STREQUAL GNU)
    # objcopy needs machine code, even if the build uses link-time optimisation.
    list(APPEND flags -flinker-output=nolto-rel)
  endif()
  add_custom_command(
    OUTPUT "${object}"
    COMMAND "${CMAKE_C_COMPILER}" ${flags} ${parts} -o "${object}"
    # The linker would merge a section group with a game's of the same name.
    COMMAND "${CMAKE_OBJCOPY}" --wildcard "--keep-global-symbol=${exports}"
            --remove-section=.group "${object}"
    DEPENDS ${ARGN} ${parts}
    COMMAND_EXPAND_LISTS VERBATIM)
endfunction()

# Builds libthicket-NAME, shared and static, from the PIC targets in FROM. NEEDS is what it links
# in this build, and INSTALLED_NEEDS the same by name, for whoever links the installed archive.
function(ship_library name)
  cmake_parse_arguments(PARSE_ARGV 1 "" "" "DESCRIPTION;EXPORTS"
    "FROM;HEADERS;NEEDS;INSTALLED_NEEDS")
  set(target thicket_${name})
  set(object "${CMAKE_CURRENT_BINARY_DIR}/${target}.o")
  seal_objects("${object}" "${_EXPORTS}" ${_FROM})

  add_library(${target}_static STATIC "${object}")
  target_link_libraries(${target}_static
    INTERFACE "$<BUILD_INTERFACE:${_NEEDS}>" "$<INSTALL_INTERFACE:${_INSTALLED_NEEDS}>")

  add_library(${target}_shared SHARED "${object}")
  target_link_libraries(${target}_shared PRIVATE ${_NEEDS})
  target_link_options(${target}_shared PRIVATE LINKER:-z,defs)
  # Before 1.0, a minor version may change the ABI.
  set_target_properties(${target}_shared PROPERTIES
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
  # Otherwise a parallel make would seal the object twice at once.
  add_dependencies(${target}_shared ${target}_static)
  add_dependencies(thicket_installed ${target}_shared)

  set_target_properties(${target}_static ${target}_shared PROPERTIES
    OUTPUT_NAME thicket-${name} LINKER_LANGUAGE C)
  export_as(${name} ${target}_shared ${_HEADERS})
  export_as(${name}_static ${target}_static ${_HEADERS})

  list(JOIN _INSTALLED_NEEDS " -l" needs)
  install_pkgconfig(${name} "${_DESCRIPTION}" "-L\${libdir} -lthicket-${name}" "-l${needs}")
endfunction()

set(core_headers "${PROJECT_SOURCE_DIR}/core/include")
install(DIRECTORY "${core_headers}/" TYPE INCLUDE)
ship_library(core
  DESCRIPTION "Thicket's engine, to run inside a game"
  FROM thicket_core_pic EXPORTS "thk_*" HEADERS "${core_headers}"
  NEEDS dep::utf8proc m INSTALLED_NEEDS utf8proc m)

add_library(thicket_plugin INTERFACE)
target_link_options(thicket_plugin INTERFACE LINKER:-z,defs)
export_as(plugin thicket_plugin "${core_headers}")
install_pkgconfig(plugin "The headers for a plugin of Thicket" "-Wl,-z,defs" "")

if(NOT THICKET_CORE_ONLY)
  set(client_headers "${PROJECT_SOURCE_DIR}/clients/c/include")
  install(DIRECTORY "${client_headers}/" TYPE INCLUDE)
  ship_library(client
    DESCRIPTION "The C client of Thicket's daemon"
    FROM thicket_client thicket_protocol_base thicket_protocol_codec thicket_protocol_transport
         thicket_protocol_methods
    EXPORTS "thk_client_*"
    HEADERS "${client_headers}" "${core_headers}"
    NEEDS dep::utf8proc OpenSSL::SSL Threads::Threads INSTALLED_NEEDS utf8proc ssl crypto pthread)
endif()

install(EXPORT Thicket NAMESPACE Thicket:: FILE ThicketTargets.cmake DESTINATION "${package_dir}")
write_basic_package_version_file(ThicketConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ThicketConfig.cmake "${CMAKE_CURRENT_BINARY_DIR}/ThicketConfigVersion.cmake"
  DESTINATION "${package_dir}")
