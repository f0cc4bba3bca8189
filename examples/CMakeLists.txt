function(covey_example name)
    add_executable(${name} ${name}.c)
    target_link_libraries(${name} PRIVATE covey::covey ${ARGN})
    covey_warn(${name})
endfunction()

covey_example(transpose)
covey_example(concordance)
target_compile_definitions(concordance PRIVATE PROJECT_FOLDER="${PROJECT_SOURCE_DIR}")
