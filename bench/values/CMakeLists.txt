enable_language(CXX)
find_package(Boost REQUIRED COMPONENTS mpi serialization)
# The system's Python, which is the one that has the system's mpi4py.
set(Python3_ROOT_DIR /usr)
find_package(Python3 REQUIRED COMPONENTS Development.Embed)

covey_benchmark(bench_values main.c records.c large_array.c memory.c
    with_covey.c by_hand.c with_boost.cpp with_mpi4py.c)
target_compile_definitions(bench_values PRIVATE PYTHON_PEER="${CMAKE_CURRENT_SOURCE_DIR}/with_mpi4py.py")
target_link_libraries(bench_values PRIVATE Boost::mpi Boost::serialization Python3::Python)

set(run COMMAND ${launch} openmpi 2 $<TARGET_FILE:bench_values>)
set(runs ${run})
foreach(contender RANGE 6)
    list(APPEND runs ${run} ${contender})
endforeach()
add_custom_target(bench-values ${runs} USES_TERMINAL)
