/* What every public header needs from the compiler. */
#ifndef COVEY_EXPORT_H
#define COVEY_EXPORT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define COVEY_LINKAGE extern "C"
#else
#define COVEY_LINKAGE extern
#endif

#define COVEY_API COVEY_LINKAGE __attribute__((visibility("default")))
#define COVEY_PRINTF(format_at) __attribute__((format(printf, (format_at), (format_at) + 1)))

#endif
