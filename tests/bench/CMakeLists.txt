file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(thicket-bench ${sources})
target_link_libraries(thicket-bench PRIVATE thicket_tools)
