/* Runs a test on the ranks of whichever engine the launcher chose. */
#ifndef TESTS_SUPPORT_RANKS_H
#define TESTS_SUPPORT_RANKS_H

#include "support/test.h"

void ranks_begin(void);
int ranks_run(int rank_count, const test_case *test);
void ranks_end(void);

#endif
