/* The built-in operations on runs of numbers. */
#ifndef CV_COLLECTIVE_KERNELS_H
#define CV_COLLECTIVE_KERNELS_H

#include "value/kind.h"

/* `result` may be either operand, and none needs alignment. */
typedef void cv_kernel(void *result, const void *left, const void *right, size_t count);

/* NULL if the operation, a COVEY_OP_*, does not apply to such numbers. The exact sum's is the plain sum. */
cv_kernel *cv_kernel_for(unsigned op, cv_kind kind);

#endif
