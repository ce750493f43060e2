find_package(ZLIB REQUIRED)

add_executable(fashion-mnist fashion_mnist.cpp)
target_link_libraries(fashion-mnist PRIVATE armlet::compiled ZLIB::ZLIB)
armlet_warnings(fashion-mnist)

find_package(Threads REQUIRED)
add_executable(mapped-weights mapped_weights.cpp)
target_link_libraries(mapped-weights PRIVATE armlet::compiled Threads::Threads)
armlet_warnings(mapped-weights)

if(ARMLET_BUILD_TESTS)
  add_test(NAME Example.FourSharesOnMappedWeightsGiveTheBitsOfOneCall COMMAND mapped-weights weights.armlet)
  set_tests_properties(Example.FourSharesOnMappedWeightsGiveTheBitsOfOneCall PROPERTIES
    PASS_REGULAR_EXPRESSION "y\\[0\\] = 19.2, y\\[1\\] = 38.4\n4 shares give the bits of one call")
  # float64 gets 160 right. Rounding the images to 16 bits may tip a near tie.
  add_test(NAME Example.ClassifiesAsFloat64Does COMMAND fashion-mnist)
  set_tests_properties(Example.ClassifiesAsFloat64Does PROPERTIES LABELS dataset
    PASS_REGULAR_EXPRESSION "float32 +160 of 200.*\nfloat16 +(159|160|161) of 200.*\nbfloat16 +(159|160|161) of 200")
  add_test(NAME Example.NamesTheMissingFile COMMAND fashion-mnist no-such-folder)
  set_tests_properties(Example.NamesTheMissingFile PROPERTIES PASS_REGULAR_EXPRESSION "cannot open no-such-folder/")
endif()

# The README's example is compiled from the README itself, so that it cannot go stale.
if(ARMLET_BUILD_TESTS)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ../README.md)
  file(READ ../README.md readme)
  string(REGEX MATCH "```cpp\n([^`]*)```" block "${readme}")
  file(CONFIGURE OUTPUT readme.cpp CONTENT "${CMAKE_MATCH_1}" @ONLY)
  add_executable(readme ${CMAKE_CURRENT_BINARY_DIR}/readme.cpp)
  target_link_libraries(readme PRIVATE armlet::compiled)
  add_test(NAME Example.ReadmePrintsWhatItSays COMMAND readme)
  set_tests_properties(Example.ReadmePrintsWhatItSays PROPERTIES PASS_REGULAR_EXPRESSION "^success: 4 2 10 5\n$")
endif()
