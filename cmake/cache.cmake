# The folder in which scripts/setup and the Linux toolchain files keep what they unpack.
if("$ENV{XDG_CACHE_HOME}" STREQUAL "")
  set(ARMLET_CACHE "$ENV{HOME}/.cache/armlet")
else()
  set(ARMLET_CACHE "$ENV{XDG_CACHE_HOME}/armlet")
endif()
