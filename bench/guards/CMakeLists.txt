covey_benchmark(bench_guards main.c)
add_custom_target(bench-guards
    COMMAND ${launch} openmpi 2 $<TARGET_FILE:bench_guards>
    COMMAND ${launch} openmpi 9 $<TARGET_FILE:bench_guards>
    USES_TERMINAL)
