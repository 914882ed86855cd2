add_compile_options(${strict_warnings})

# What the advisor compiles too.
file(GLOB shared_sources CONFIGURE_DEPENDS shared/*/*.c)
add_library(probe_shared STATIC ${shared_sources})
target_include_directories(probe_shared PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})

# The descriptors of the checks, without their code.
file(GLOB_RECURSE check_sources CONFIGURE_DEPENDS checks/*.c)
add_library(probe_descriptors STATIC ${check_sources})
target_link_libraries(probe_descriptors PUBLIC probe_shared Threads::Threads)
set_target_properties(probe_descriptors PROPERTIES EXPORT_COMPILE_COMMANDS OFF) # linted with it

# All that needs no MPI header. It is installed compiled, so that building the probe for another
# MPI takes that MPI's mpicc and nothing else.
file(GLOB support_sources CONFIGURE_DEPENDS data/*.c gpu/*.c inventory/*.c runtime/*.c)
list(FILTER support_sources EXCLUDE REGEX "/(gpu_|nccl|ucx_)[a-z_]*\\.c$") # chosen below
add_library(probe_support SHARED ${support_sources} $<TARGET_OBJECTS:probe_shared>)
set_target_properties(probe_support PROPERTIES
  OUTPUT_NAME mpidoctor-probe
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${private_dir}
  BUILD_WITH_INSTALL_RPATH ON) # its bytes are part of a probe's key, so installing must keep them
target_include_directories(probe_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(probe_support SYSTEM PRIVATE ${HWLOC_INCLUDE_DIRS})
target_link_libraries(probe_support PRIVATE PkgConfig::CJSON Threads::Threads ${CMAKE_DL_LIBS})
install(TARGETS probe_support LIBRARY DESTINATION ${private_dir})

function(use_header include_dir with_header without_header)
  if(include_dir)
    target_sources(probe_support PRIVATE ${with_header})
    target_include_directories(probe_support SYSTEM PRIVATE ${include_dir})
  else()
    target_sources(probe_support PRIVATE ${without_header})
  endif()
endfunction()
file(GLOB cuda_sources CONFIGURE_DEPENDS gpu/cuda/*.c)
use_header("${MPIDOCTOR_CUDA_INCLUDE_DIR}" "${cuda_sources}" gpu/gpu_without_cuda.c)
use_header("${MPIDOCTOR_UCX_INCLUDE_DIR}" inventory/ucx_domains.c inventory/ucx_without_header.c)
use_header("${MPIDOCTOR_NCCL_INCLUDE_DIR}" gpu/nccl.c gpu/nccl_without_header.c)

file(GLOB_RECURSE mpi_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} mpi/*.c checks/*.c)
list(APPEND mpi_sources main.c)
file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.h *.def)
list(FILTER headers EXCLUDE REGEX ^gpu/cuda/)
# The advisor compiles all that is there, so an older release's files must not stay.
install(CODE "file(REMOVE_RECURSE \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/${data_dir}/probe\")")
ship_files(${data_dir}/probe ${mpi_sources} ${headers})
set(shipped_probe_sources ${shipped_copies} PARENT_SCOPE)

# The advisor compiles these itself. This target only puts them under the warnings and the linter.
if(MPIDOCTOR_STRICT AND MPI_C_FOUND)
  add_library(probe_lint OBJECT ${mpi_sources} gpu/gpu_without_cuda.c
                                gpu/nccl_without_header.c inventory/ucx_without_header.c)
  target_compile_definitions(probe_lint PRIVATE MPIDOCTOR_PROBE)
  target_link_libraries(probe_lint PRIVATE probe_shared MPI::MPI_C)
endif()
