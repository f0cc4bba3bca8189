/* The course of a transpose. Its parts are worked out when they are needed, so it keeps nothing per peer. */
#ifndef CV_ARRAY_TRANSPOSE_H
#define CV_ARRAY_TRANSPOSE_H

#include "array/course.h"

#include <covey/array.h>

typedef struct cv_transpose {
    cv_course course;
    size_t rows, cols, item;
    covey_transpose_options options; /* checked, and with neither block left at 0 */
    int rank, size;
} cv_transpose;

/* Fills in the course from the other members. */
void cv_transpose_lay_out(cv_transpose *transpose);

#endif
