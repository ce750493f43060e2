# Each way of taking armlet into another project. `run` brings its own compilers, so one build registers them.
if(CMAKE_CROSSCOMPILING OR NOT CMAKE_SYSTEM_NAME STREQUAL Linux)
  return()
endif()

file(STRINGS run cases REGEX "^test_[a-z_]+\\(\\)")
foreach(case IN LISTS cases)
  string(REGEX REPLACE "^test_([a-z_]+).*" "\\1" case "${case}")
  add_test(NAME Vendoring.${case} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run ${case})
  set_tests_properties(Vendoring.${case} PROPERTIES LABELS vendoring)
endforeach()
