add_library(thicket_client STATIC
  changes.c client.c connection.c holder.c log.c merge.c outbox.c request.c resolver.c restore.c
  stream.c tick_log.c)
target_include_directories(thicket_client PUBLIC include)
target_link_libraries(thicket_client PUBLIC thicket_data PRIVATE thicket_protocol Threads::Threads)
set_target_properties(thicket_client PROPERTIES POSITION_INDEPENDENT_CODE ON)
