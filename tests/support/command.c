/* Runs a line of the shell and keeps what it writes. */
#include "support/command.h"

#include <sys/wait.h>
#include <unistd.h>

static void read_back(FILE *file, char *text, size_t room) {
    rewind(file);
    text[fread(text, 1, room - 1, file)] = '\0';
    fclose(file);
}

const command_result *command_run(const char *format, ...) {
    static command_result result;
    char line[8192];
    va_list arguments;
    va_start(arguments, format);
    assert_in_range(vsnprintf(line, sizeof line, format, arguments), 1, sizeof line - 1);
    va_end(arguments);

    FILE *out = tmpfile(), *err = tmpfile();
    assert_true(out && err);
    fflush(NULL);
    const pid_t child = fork();
    if (child == 0) {
        if (dup2(fileno(out), STDOUT_FILENO) >= 0 && dup2(fileno(err), STDERR_FILENO) >= 0 &&
            freopen("/dev/null", "r", stdin))
            execlp("timeout", "timeout", "-k", "5", "90", "sh", "-c", line, (char *)NULL);
        _exit(127);
    }
    int status = 0;
    assert_true(child > 0 && waitpid(child, &status, 0) == child);
    result.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    read_back(out, result.out, sizeof result.out);
    read_back(err, result.err, sizeof result.err);
    return &result;
}

void assert_status(const command_result *result, int expected) {
    if (result->status != expected)
        fprintf(stderr, "%s%s", result->out, result->err);
    assert_int_equal(result->status, expected);
}
