# thicket_embed(TARGET SYMBOL FILE) compiles FILE into TARGET as `const char SYMBOL[]`, with a
# terminating zero.
if(CMAKE_SCRIPT_MODE_FILE)
  file(READ "${INPUT}" bytes HEX)
  string(REGEX REPLACE "(..)" "'\\\\x\\1'," bytes "${bytes}")
  file(WRITE "${OUTPUT}" "const char ${SYMBOL}[] = {${bytes}0};\n")
  return()
endif()

function(thicket_embed target symbol file)
  get_filename_component(input "${file}" ABSOLUTE)
  set(output "${CMAKE_CURRENT_BINARY_DIR}/${symbol}.c")
  add_custom_command(
    OUTPUT "${output}"
    COMMAND "${CMAKE_COMMAND}" "-DINPUT=${input}" "-DOUTPUT=${output}" "-DSYMBOL=${symbol}"
            -P "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
    DEPENDS "${input}" "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
    VERBATIM)
  target_sources(${target} PRIVATE "${output}")
endfunction()

# thicket_embed_brain_folder(TARGET SYMBOL FOLDER) does the same for a folder of brain files and
# spreadsheets, as the one source that `thicket bundle` prints.
function(thicket_embed_brain_folder target symbol folder)
  get_filename_component(folder "${folder}" ABSOLUTE)
  file(GLOB_RECURSE inputs CONFIGURE_DEPENDS "${folder}/*.brain" "${folder}/*.csv")
  # The bundle names its files, and must not depend on where the source tree is.
  file(RELATIVE_PATH relative_folder "${PROJECT_SOURCE_DIR}" "${folder}")
  set(bundle "${CMAKE_CURRENT_BINARY_DIR}/${symbol}.brain")
  add_custom_command(
    OUTPUT "${bundle}"
    COMMAND thicket-bundler "${relative_folder}" > "${bundle}"
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
    DEPENDS thicket-bundler ${inputs}
    VERBATIM)
  thicket_embed(${target} ${symbol} "${bundle}")
endfunction()
