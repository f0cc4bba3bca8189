/* Values as JSON. */
#ifndef CV_VALUE_PRINT_H
#define CV_VALUE_PRINT_H

#include "value/parcel.h"

/* As covey_print. With `single`, the input has one item, which is printed without brackets. */
int cv_print(FILE *stream, const cv_input *input, bool single);

#endif
