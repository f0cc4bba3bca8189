covey_suite(loop RANKS TCP SINGLE)
target_sources(test_loop PRIVATE ../value/scratch.c)
