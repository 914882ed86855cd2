# A stand-alone program has the probe's own shapes, and runs on the probe's own groups of ranks.
set(from_probe variant.c groups.c heap.c datatypes/transfer.c datatypes/tree.c
               datatypes/type_case.c datatypes/type_map.c datatypes/generator.c)
list(TRANSFORM from_probe PREPEND ${PROJECT_SOURCE_DIR}/probe/support/)
target_sources(advisor PRIVATE ${from_probe})
target_compile_definitions(advisor PRIVATE MPIDOCTOR_VERSION="${PROJECT_VERSION}")

file(GLOB templates CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} templates/*.c.in)
ship_files(${data_dir}/report ${templates})
