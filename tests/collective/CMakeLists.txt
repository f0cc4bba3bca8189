covey_suite(collective RANKS TCP COMMANDS)
target_compile_definitions(test_collective PRIVATE COVEY_PROGRAM="'$<TARGET_FILE:covey_program>'")
add_dependencies(test_collective covey_program)
