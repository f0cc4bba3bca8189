/* Replaces a file in one step. */
#ifndef CV_VALUE_REPLACE_H
#define CV_VALUE_REPLACE_H

#include "value/parcel.h"

/* Writes the parts to a new file beside `path`, waits for the disk, and renames it. A symbolic link is
 * followed, and an old file's permissions are kept. After an error the old file is as it was, and the new one
 * is gone. */
int cv_replace_file(const char *path, const cv_span *parts, size_t part_count);

#endif
