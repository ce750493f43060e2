add_subdirectory(library)
foreach(folder android audit bench vendoring)
  add_subdirectory(tools/${folder})
endforeach()
