function(covey_example name)
    add_executable(${name} ${name}.c)
    target_link_libraries(${name} PRIVATE covey::covey ${ARGN})
    covey_warn(${name})
endfunction()

covey_example(transpose)
covey_example(concordance)
target_compile_definitions(concordance PRIVATE PROJECT_FOLDER="${PROJECT_SOURCE_DIR}")

# FFTW is under the GPL, and so is a program that is linked with it.
find_library(FFTW_LIBRARY fftw3)
find_path(FFTW_INCLUDE_DIR fftw3.h)
if(FFTW_LIBRARY AND FFTW_INCLUDE_DIR)
    covey_example(poisson ${FFTW_LIBRARY} Threads::Threads m)
    target_include_directories(poisson SYSTEM PRIVATE ${FFTW_INCLUDE_DIR})
endif()
