/* A random program over all operations, with one fault injected at a random step. Every rank draws the same
 * program from the seed, and checks each result that it gets. */
#ifndef TESTS_FAULTS_PROGRAM_H
#define TESTS_FAULTS_PROGRAM_H

#include "support/pattern.h"

typedef enum fault_kind { FAULT_FAIL, FAULT_RETURN, FAULT_ALLOCATION, FAULT_ENGINE, FAULT_KINDS } fault_kind;

/* One rank's part in the fault. */
typedef struct fault {
    fault_kind kind;
    long chances_left; /* negative on the ranks that have none */
    long allocations;
} fault;

enum { MOST_ITEMS = 40000, BUFFERS = 2 };

/* One rank's state within one guard. */
typedef struct level {
    covey_comm *comm;
    uint64_t seed;
    int depth;
    fault *injected;
    bool has_failed_itself;
    int64_t *in,
        *out; /* the guard's buffers, each of MOST_ITEMS; inaccessible once its failure is reported */
} level;

/* A place at which the fault may strike. */
int chance(level *at);

/* Runs some steps on `at->comm`, and the same inside a guard of their own. */
int run_steps(level *at);
int run_guarded(level *outer, covey_comm *comm);

typedef int operation(level *at);
extern operation *const operations[];
extern const size_t operation_count;

#endif
