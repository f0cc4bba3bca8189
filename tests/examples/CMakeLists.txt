if(COVEY_EXAMPLES)
    covey_suite(examples COMMANDS)
    target_compile_definitions(test_examples PRIVATE
        CONCORDANCE="'$<TARGET_FILE:concordance>'")
    add_dependencies(test_examples concordance)
endif()
