foreach(name frame messages methods tick_reply)
  add_executable(test_protocol_${name} test_${name}.c samples.c)
  target_link_libraries(test_protocol_${name} PRIVATE thicket_protocol thicket_test_support)
  add_test(NAME protocol.${name} COMMAND test_protocol_${name})
endforeach()

# Fails if a client's generated file differs from the table of methods. `./dev format` renews it.
function(add_method_list_test language file)
  add_test(NAME protocol.method_lists_${language}
    COMMAND sh -c "\"$0\" ${language} | diff -u ${file} -" $<TARGET_FILE:print-method-lists>
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}/clients/${language}")
endfunction()
add_method_list_test(python thicket/method_traits.py)
add_method_list_test(typescript src/method_traits.ts)
