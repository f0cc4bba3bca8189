/* A flag that ranks raise and watch without covey or MPI, so that a test can keep a rank "computing" until
 * something has happened, with no guess at how long that takes. */
#ifndef TESTS_SUPPORT_FLAG_H
#define TESTS_SUPPORT_FLAG_H

#include "support/test.h"

typedef struct test_flag {
    char path[256];
} test_flag;

/* Both are collective. */
int flag_create(covey_comm *comm, test_flag *flag);
int flag_destroy(covey_comm *comm, const test_flag *flag);

void flag_raise(const test_flag *flag);
int flag_count(const test_flag *flag); /* how often it has been raised */
void flag_await(const test_flag *flag, int count);

#endif
