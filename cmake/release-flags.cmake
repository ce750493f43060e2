# From r23c to r25.0, the NDK's toolchain file replaces CMake's Release flags with ones that have no -O
# (android/ndk#1740), and so a Release build is not optimised. It leaves RelWithDebInfo and MinSizeRel alone.

# Where nobody has chosen a level, gives the calling folder the -O3 of later NDKs, and lists the languages that lacked it.
function(armlet_mend_release_flags mended)
  get_directory_property(folder_options COMPILE_OPTIONS)
  set(languages "")
  foreach(language C CXX)
    set(release CMAKE_${language}_FLAGS_RELEASE)
    set(flags " ${CMAKE_${language}_FLAGS} ${${release}} ${folder_options}")
    if(ANDROID AND DEFINED ${release} AND NOT flags MATCHES "([ ;]|Release>:)-O")
      set(${release} "-O3 ${${release}}" PARENT_SCOPE)
      list(APPEND languages ${language})
    endif()
  endforeach()
  set(${mended} "${languages}" PARENT_SCOPE)
endfunction()
