# armlet::blas is always shared, so that it can be preloaded as well as linked.
add_library(armlet_blas SHARED blas.cpp)
add_library(armlet::blas ALIAS armlet_blas)
set_target_properties(armlet_blas PROPERTIES EXPORT_NAME blas LINKER_LANGUAGE C CXX_VISIBILITY_PRESET hidden)
target_compile_options(armlet_blas PRIVATE -fno-exceptions -fno-rtti)
target_link_libraries(armlet_blas PRIVATE armlet::compiled)
armlet_warnings(armlet_blas)

if(APPLE)
  set_target_properties(armlet_blas PROPERTIES INSTALL_RPATH @loader_path)
  target_link_options(armlet_blas PRIVATE LINKER:-exported_symbol,_sgemm_,-exported_symbol,_cblas_sgemm
    LINKER:-U,_xerbla_,-U,_cblas_xerbla,-U,_RowMajorStrg)
else()
  set_target_properties(armlet_blas PROPERTIES INSTALL_RPATH $ORIGIN)
  target_link_options(armlet_blas PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/blas.map
    LINKER:--gc-sections,--as-needed)
endif()

if(ARMLET_INSTALL)
  install(TARGETS armlet_blas EXPORT armlet-targets)
endif()
