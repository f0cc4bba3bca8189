set(sources ${CMAKE_CURRENT_SOURCE_DIR}/main.c ${PROJECT_SOURCE_DIR}/bench/collectives/uneven.c)
# This build only keeps the source under the compilers' checks; scripts/simulate makes the one that runs.
covey_benchmark(bench_scale ${sources})
add_custom_target(bench-scale
    COMMAND ${simulate} 64 ${sources} -- shuffle
    COMMAND ${simulate} 256 ${sources} -- shuffle alltoall:32 scatter:1048576 gather:1048576
    COMMAND ${simulate} 1024 ${sources} -- shuffle scatter:32 gather:32 allreduce:8
    USES_TERMINAL)
