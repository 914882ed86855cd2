# libmpidoctor-probe.so and the probes that the advisor builds stay as they are, since they meet MPI
# stacks with no sanitizer runtime. The tests get a second, sanitized build of their sources.

set(checks -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
add_library(sanitizers INTERFACE)
target_compile_options(sanitizers INTERFACE ${checks} -O1 -g1 -fno-omit-frame-pointer
                       $<$<BOOL:${MPIDOCTOR_FUZZ}>:-fsanitize=fuzzer-no-link>)
# A shared runtime must be loaded first, and tests preload their own libraries. With PIE, older
# runtimes crash at random on kernels with 32 bits of address randomisation.
target_link_options(sanitizers INTERFACE ${checks} -no-pie
                    $<$<C_COMPILER_ID:GNU>:-static-libasan -static-libubsan>)
add_library(sanitizer_defaults OBJECT defaults.c)
target_link_libraries(sanitizers INTERFACE $<TARGET_OBJECTS:sanitizer_defaults>)

set(probe_dir ${PROJECT_SOURCE_DIR}/probe)
function(sources_of target result)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "\\.c$")
  list(TRANSFORM sources PREPEND ${probe_dir}/ REGEX "^[^/]")
  set(${result} ${sources} PARENT_SCOPE)
endfunction()

sources_of(probe_shared shared_sources)
sources_of(probe_descriptors check_sources)
target_sources(advisor PRIVATE ${shared_sources} ${check_sources})
target_link_libraries(advisor PUBLIC sanitizers)
add_dependencies(advisor sanitizer_defaults)

sources_of(probe_support support_sources)
add_library(sanitized_support STATIC ${support_sources} ${shared_sources})
target_include_directories(sanitized_support PUBLIC ${probe_dir})
target_include_directories(sanitized_support SYSTEM PRIVATE
                           $<TARGET_PROPERTY:probe_support,INCLUDE_DIRECTORIES>)
target_link_libraries(sanitized_support PUBLIC sanitizers
                      PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
target_compile_definitions(sanitized_support PRIVATE MPIDOCTOR_PROBE)
add_dependencies(sanitized_support sanitizer_defaults)

file(GLOB_RECURSE mpi_sources CONFIGURE_DEPENDS ${probe_dir}/mpi/*.c ${probe_dir}/checks/*.c)
add_executable(sanitized-probe ${probe_dir}/main.c ${mpi_sources})
target_compile_definitions(sanitized-probe PRIVATE MPIDOCTOR_PROBE)
target_link_libraries(sanitized-probe PRIVATE sanitized_support MPI::MPI_C m)

add_executable(misbehave misbehave.c)
target_link_libraries(misbehave PRIVATE advisor)

# Else the linter would go through each of these files twice.
set_target_properties(sanitized_support sanitized-probe PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

add_shell_suite(${CMAKE_CURRENT_SOURCE_DIR}/sanitizers.sh)
