/* The exchange by the engine's own all-to-all. Each stage has at most one tile of each part, and is one
 * call. */
#ifndef CV_ARRAY_ALLTOALL_H
#define CV_ARRAY_ALLTOALL_H

#include "array/passage.h"

/* The tiles of one stage take at most this much, each way. */
enum { CV_ALLTOALL_BYTES = 3 << 20 };

/* Whether the plan asks for it and the engine has one. All ranks answer alike. */
bool cv_alltoall_is_offered(const covey_plan *plan);

/* Sets the plan's `alltoall`, a block from malloc, and adds to its scratch. */
int cv_alltoall_create(covey_plan *plan);

/* With the lock. Whether this rank can make such a plan's calls now. */
bool cv_alltoall_is_possible(const covey_plan *plan);

/* Nothing interrupts it: it may follow only a vote in which every rank found it possible. */
void cv_alltoall_run(const cv_passage *passage);

#endif
