# Compiles each file of page/ into thicketd, with the table that page.h declares.
set(type.html text/html)
set(type.css text/css)
set(type.js text/javascript)
set(type.svg image/svg+xml)

set(page "${CMAKE_CURRENT_LIST_DIR}/page")
file(GLOB page_files CONFIGURE_DEPENDS RELATIVE "${page}"
     "${page}/*.html" "${page}/*.css" "${page}/*.js" "${page}/*.svg")
foreach(file ${page_files})
  string(MAKE_C_IDENTIFIER "page_${file}" symbol)
  get_filename_component(extension ${file} LAST_EXT)
  thicket_embed(thicket_daemon ${symbol} "${page}/${file}")
  string(APPEND page_symbols "extern const char ${symbol}[];\n")
  string(APPEND page_rows "{\"/${file}\", \"${type${extension}}; charset=utf-8\", ${symbol}},\n")
endforeach()

file(CONFIGURE OUTPUT page_files.c CONTENT
     "#include \"http/page.h\"\n${page_symbols}const PageFile page_files[] = {\n${page_rows}{0}};\n")
target_sources(thicket_daemon PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/page_files.c")
