covey_benchmark(bench_guards main.c)
# This build only keeps the source under the compilers' checks; scripts/simulate makes the one that runs.
covey_benchmark(bench_guards_scale scale.c)
add_custom_target(bench-guards
    COMMAND ${launch} openmpi 2 $<TARGET_FILE:bench_guards>
    COMMAND ${launch} openmpi 9 $<TARGET_FILE:bench_guards>
    COMMAND ${simulate} 4,16,64,256,1024 ${CMAKE_CURRENT_SOURCE_DIR}/scale.c
    USES_TERMINAL)
