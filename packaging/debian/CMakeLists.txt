set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME thicket)
set(CPACK_PACKAGE_CONTACT "The Thicket authors")
set(CPACK_STRIP_FILES ON)
# As `DESTDIR=... cmake --install --prefix /usr`, so that the systemd unit gets the final path.
set(CPACK_SET_DESTDIR ON)
set(CPACK_INSTALL_PREFIX /usr)
# Whatever the umask is.
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
  "A game server sends what changed in its world, and gets the actions to start
and cancel. This package has the daemon, its command line, and the C libraries
and headers for clients, plugins and embedding the engine.")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
# For linking the static libraries.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libssl-dev, libutf8proc-dev")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA postinst prerm postrm triggers)
list(TRANSFORM CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA PREPEND "${CMAKE_CURRENT_SOURCE_DIR}/")
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)
