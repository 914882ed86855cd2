file(GLOB templates CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} templates/*.c.in)
ship_files(${data_dir}/report ${templates})
