add_library(fuzz_support STATIC exercise.c)
target_link_libraries(fuzz_support PUBLIC thicket_core thicket_protocol)
thicket_embed(fuzz_support forms_brain seeds/brain/forms.brain)
thicket_embed_brain_folder(fuzz_support fuzzed_zone_brain
                           "${PROJECT_SOURCE_DIR}/clients/examples/zone/brain")
foreach(game colony village)
  thicket_embed(fuzz_support fuzzed_${game}_brain
                "${PROJECT_SOURCE_DIR}/clients/examples/${game}/${game}.brain")
endforeach()

add_executable(fuzz-image-seeds image_seeds.c)
target_link_libraries(fuzz-image-seeds PRIVATE fuzz_support)

# Other builds have no libFuzzer, and only compile the targets.
foreach(target brain image import message pddl)
  if(THICKET_SANITIZE MATCHES fuzzer)
    add_executable(fuzz-${target} fuzz_${target}.c)
    target_link_options(fuzz-${target} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(fuzz-${target} OBJECT fuzz_${target}.c)
  endif()
  target_link_libraries(fuzz-${target} PRIVATE fuzz_support)
endforeach()
target_link_libraries(fuzz-import PRIVATE thicket_tools)
target_link_libraries(fuzz-pddl PRIVATE thicket_tools)
