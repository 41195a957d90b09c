file(GLOB sources CONFIGURE_DEPENDS *.c */*.c)
add_library(thicket_examples STATIC ${sources})
target_include_directories(thicket_examples PUBLIC common)
target_link_libraries(thicket_examples PUBLIC thicket_client m)
# The zone's brain is a folder, which the CLI's code reads. So clients/cli embeds that one.
foreach(game guards colony village)
  thicket_embed(thicket_examples ${game}_brain ${game}/${game}.brain)
endforeach()
