pkg_check_modules(CMOCKA IMPORTED_TARGET cmocka)
if(NOT CMOCKA_FOUND OR NOT MPI_C_FOUND)
  message(STATUS "Tests are off: they need cmocka and an MPI")
  return()
endif()

# Each shell function named test_* is one test.
function(add_shell_suite suite)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${suite})
  get_filename_component(area ${suite} NAME_WE)
  file(STRINGS ${suite} functions REGEX "^test_[a-z0-9_]+\\(\\)")
  foreach(function IN LISTS functions)
    string(REGEX REPLACE "^test_([a-z0-9_]+).*" "\\1" name "${function}")
    add_test(NAME ${area}.${name}
      COMMAND ${PROJECT_SOURCE_DIR}/tests/integration/lib/run-test ${PROJECT_BINARY_DIR} ${suite} test_${name})
    set_tests_properties(${area}.${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 300)
    # For those that depend on speeds, or need most of the memory.
    if(name MATCHES "_alone$")
      set_tests_properties(${area}.${name} PROPERTIES RUN_SERIAL ON)
    endif()
  endforeach()
endfunction()

add_subdirectory(fixtures)
add_subdirectory(proof)

set(support_under_test probe_support)
if(MPIDOCTOR_SANITIZE)
  add_subdirectory(sanitizers)
  set(support_under_test sanitized_support)
endif()

add_library(unit_support STATIC unit/support/scripted_stack.c)
target_include_directories(unit_support PUBLIC unit/support)
target_link_libraries(unit_support PUBLIC advisor ${support_under_test} PkgConfig::CMOCKA)

file(GLOB unit_tests CONFIGURE_DEPENDS unit/*_test.c)
foreach(source IN LISTS unit_tests)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE unit_support)
  string(REPLACE _test "" area ${name})
  add_test(NAME unit.${area} COMMAND ${name})
  set_tests_properties(unit.${area} PROPERTIES ENVIRONMENT ASAN_OPTIONS=detect_leaks=1)
endforeach()

file(GLOB suites CONFIGURE_DEPENDS integration/*.sh)
foreach(suite IN LISTS suites)
  add_shell_suite(${suite})
endforeach()

add_subdirectory(fuzz)
