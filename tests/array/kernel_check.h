/* A check of a set of kernels that needs no test frame, so that it also runs on an emulated processor. */
#ifndef TESTS_ARRAY_KERNEL_CHECK_H
#define TESTS_ARRAY_KERNEL_CHECK_H

#include "array/kernels/kernels.h"

/* Prints the first sheet that comes out wrong. */
bool kernels_are_right(const cv_kernels *kernels);

#endif
