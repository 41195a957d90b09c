include("${CMAKE_CURRENT_LIST_DIR}/ThicketTargets.cmake")
