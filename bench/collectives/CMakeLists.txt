covey_benchmark(bench_collectives main.c uneven.c)
add_custom_target(bench-collectives COMMAND ${launch} openmpi 2 $<TARGET_FILE:bench_collectives> USES_TERMINAL)
