# Flags that every target of the project gets, and the warnings that all but the tests get.
add_compile_definitions(_GNU_SOURCE)
if(COVEY_SANITIZE)
    add_compile_options(-fsanitize=${COVEY_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
    add_link_options(-fsanitize=${COVEY_SANITIZE})
endif()

function(covey_warn target)
    target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wconversion -Wshadow
        $<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes -Wmissing-prototypes> $<$<BOOL:${COVEY_STRICT}>:-Werror>)
endfunction()
