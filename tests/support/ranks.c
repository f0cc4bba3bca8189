/* Runs a test on the ranks of whichever engine the launcher chose. */
#include "support/ranks.h"

void ranks_begin(void) {
}

int ranks_run(int rank_count, const test_case *test) {
    test_report(__FILE__, __LINE__, "no engine can run %s on %d ranks", test->name, rank_count);
    return COVEY_ERR_ENGINE;
}

void ranks_end(void) {
}
