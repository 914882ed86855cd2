add_compile_options(${strict_warnings})

pkg_check_modules(PCRE2 REQUIRED IMPORTED_TARGET libpcre2-8)

# A library, so that the tests can call the judging logic directly.
file(GLOB advisor_sources CONFIGURE_DEPENDS */*.c)
add_library(advisor STATIC ${advisor_sources})
target_include_directories(advisor PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} PRIVATE ${PROJECT_SOURCE_DIR}/db)
target_compile_definitions(advisor PUBLIC MPIDOCTOR_VERSION="${PROJECT_VERSION}")
target_link_libraries(advisor PUBLIC probe_descriptors PkgConfig::CJSON m PRIVATE PkgConfig::PCRE2)

add_executable(mpidoctor main.c)
target_link_libraries(mpidoctor PRIVATE advisor)
set_target_properties(mpidoctor PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
add_dependencies(mpidoctor probe_support)
install(TARGETS mpidoctor RUNTIME DESTINATION bin)

# The probe for the MPI at hand comes ready-made, built just as a user's own would be.
if(MPI_C_FOUND AND MPI_C_COMPILER AND NOT CMAKE_CROSSCOMPILING)
  set(probes ${PROJECT_BINARY_DIR}/${private_dir}/probes)
  add_custom_command(OUTPUT probe.stamp
    COMMAND ${CMAKE_COMMAND} -E rm -rf ${probes}
    COMMAND mpidoctor prepare --mpicc ${MPI_C_COMPILER} --probe-dir ${probes}
    COMMAND ${CMAKE_COMMAND} -E touch probe.stamp
    DEPENDS probe_support ${shipped_probe_sources}
    COMMENT "Building the probe with ${MPI_C_COMPILER}")
  add_custom_target(ready_made_probe ALL DEPENDS probe.stamp)
  add_dependencies(ready_made_probe mpidoctor)
  install(DIRECTORY ${probes} DESTINATION ${private_dir} USE_SOURCE_PERMISSIONS)
endif()
