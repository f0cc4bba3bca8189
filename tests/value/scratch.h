/* Files and text for tests of values. */
#ifndef TESTS_VALUE_SCRATCH_H
#define TESTS_VALUE_SCRATCH_H

#include "support/test.h"

/* A path in a folder that goes when the program ends. It holds until the next call but one. */
const char *scratch_path(const char *name);

/* How many files that folder has. */
size_t scratch_files(void);

void write_bytes(const char *path, const void *bytes, size_t size);

/* The caller frees each result. */
char *read_bytes(const char *path, size_t *size);
char *printed(covey_data data);

/* Passes what cv_file_print prints to `text`, and returns its code. */
int print_file(const char *path, char **text);

#endif
