covey_benchmark(bench_loops main.c contenders.c)
add_custom_target(bench-loops ${CMAKE_CURRENT_SOURCE_DIR}/run $<TARGET_FILE:bench_loops> USES_TERMINAL)
