/* Runs the registered tests.   Usage: test_AREA local|RANKS [--large] [PART-OF-A-NAME] */
#include "support/ranks.h"
#include "support/test.h"

#include <signal.h>
#include <unistd.h>

enum { QUICK_SECONDS = 120, LARGE_SECONDS = 1800, MOST_TESTS = 512, NOTHING_TO_RUN = 77 };

static test_case *tests, **tests_end = &tests;
static const test_case *running;
static int rank_count; /* 0 for the local tests */

void test_register(test_case *test) {
    *tests_end = test;
    tests_end = &test->next;
}

static void give_up(int signal_number) {
    (void)signal_number;
    static const char text[] = " is past its time limit\n";
    /* NOLINTNEXTLINE(bugprone-signal-handler): POSIX allows both calls */
    (void)!(write(STDERR_FILENO, running->name, strlen(running->name)) +
            write(STDERR_FILENO, text, sizeof text - 1));
    abort();
}

static void run(void **state) {
    running = *state;
    test_take_failures();
    test_fail_allocation(-1);
    alarm(running->large ? LARGE_SECONDS : QUICK_SECONDS);
    if (running->local)
        running->local();
    else
        assert_ok(ranks_run(rank_count, running));
    alarm(0);
    assert_int_equal(test_take_failures(), 0);
}

int main(int argc, char **argv) {
    if (argc < 2) {
        fprintf(stderr, "usage: %s local|RANKS [--large] [PART-OF-A-NAME]\n", argv[0]);
        return 2;
    }
    rank_count = (int)strtol(argv[1], NULL, 10);
    const bool large = argc > 2 && strcmp(argv[2], "--large") == 0;
    const char *const filter = argc > 2 + large ? argv[2 + large] : "";

    static struct CMUnitTest chosen[MOST_TESTS];
    size_t count = 0;
    for (test_case *test = tests; test; test = test->next) {
        const bool fits = test->local ? rank_count == 0 : rank_count >= test->least_ranks;
        if (!fits || test->large != large || !strstr(test->name, filter))
            continue;
        if (count == MOST_TESTS)
            return 2;
        chosen[count++] = (struct CMUnitTest){.name = test->name, .test_func = run, .initial_state = test};
    }
    if (count == 0)
        return NOTHING_TO_RUN;

    signal(SIGALRM, give_up);
    if (rank_count > 0)
        ranks_begin();
    const int failed = _cmocka_run_group_tests(argv[0], chosen, count, NULL, NULL);
    if (rank_count > 0)
        ranks_end();
    return failed != 0;
}
