include(GNUInstallDirs)
set(CMAKE_INSTALL_DOCDIR "${CMAKE_INSTALL_DATAROOTDIR}/doc/thicket")

# Builds what is installed, and nothing else.
add_custom_target(thicket_installed)

add_subdirectory(libraries)
install(FILES ../LICENSE DESTINATION "${CMAKE_INSTALL_DOCDIR}" RENAME copyright)
if(THICKET_CORE_ONLY)
  return()
endif()

install(TARGETS thicket thicketd)
add_dependencies(thicket_installed thicket thicketd)

install(FILES ../README.md ../CHANGELOG.md DESTINATION "${CMAKE_INSTALL_DOCDIR}")
install(DIRECTORY ../docs DESTINATION "${CMAKE_INSTALL_DOCDIR}")
install(DIRECTORY editor DESTINATION "${CMAKE_INSTALL_DATADIR}/thicket")
foreach(program thicket thicketd)
  install(FILES completion.bash
    DESTINATION "${CMAKE_INSTALL_DATADIR}/bash-completion/completions" RENAME ${program})
endforeach()

# The pages come from running the programs.
if(NOT CMAKE_CROSSCOMPILING)
  find_program(THICKET_PYTHON python3 REQUIRED)
  add_custom_command(
    OUTPUT man1/thicket.1.gz
    COMMAND "${CMAKE_COMMAND}" -E rm -rf man1
    COMMAND "${THICKET_PYTHON}" "${CMAKE_CURRENT_SOURCE_DIR}/man_pages.py" man1
            $<TARGET_FILE:thicket> $<TARGET_FILE:thicketd>
    DEPENDS man_pages.py thicket thicketd
    VERBATIM)
  add_custom_target(thicket_man_pages ALL DEPENDS man1/thicket.1.gz)
  add_dependencies(thicket_installed thicket_man_pages)
  install(DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/man1" TYPE MAN)
endif()

# The unit names the daemon's path, which `cmake --install --prefix` decides only at the end.
install(FILES thicketd.service DESTINATION lib/systemd/system)
install(CODE "set(bindir \"${CMAKE_INSTALL_BINDIR}\")")
install(CODE [[
  get_filename_component(prefix "${CMAKE_INSTALL_PREFIX}/" ABSOLUTE)
  get_filename_component(THICKETD "${bindir}/thicketd" ABSOLUTE BASE_DIR "${prefix}")
  set(unit "$ENV{DESTDIR}${prefix}/lib/systemd/system/thicketd.service")
  configure_file("${unit}" "${unit}" @ONLY)
]])

if(PROJECT_IS_TOP_LEVEL)
  add_subdirectory(debian)
endif()
