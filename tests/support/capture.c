/* Capturing stderr, and seeded runs. */
#include "support/capture.h"

#include <inttypes.h>
#include <unistd.h>

static FILE *captured;
static int real_stderr;

void capture_begin(void) {
    captured = tmpfile();
    real_stderr = dup(STDERR_FILENO);
    assert_true(captured && real_stderr >= 0 && dup2(fileno(captured), STDERR_FILENO) >= 0);
}

const char *capture_end(void) {
    static char text[1 << 16];
    dup2(real_stderr, STDERR_FILENO);
    close(real_stderr);
    rewind(captured);
    text[fread(text, 1, sizeof text - 1, captured)] = '\0';
    fclose(captured);
    return text;
}

size_t occurrences(const char *text, const char *words) {
    size_t count = 0;
    for (; (text = strstr(text, words)); text++)
        count++;
    return count;
}

int run_seeded(uint64_t seed, int ranks, covey_body *body, void *arg) {
    char text[32];
    snprintf(text, sizeof text, "%" PRIu64, seed);
    setenv("COVEY_SEED", text, 1);
    const int code = covey_run_threads(ranks, body, arg);
    unsetenv("COVEY_SEED");
    return code;
}
