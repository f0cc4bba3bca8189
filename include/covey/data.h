/* covey_data: the input or output of a call. */
#ifndef COVEY_DATA_H
#define COVEY_DATA_H

#include <covey/export.h>

typedef struct covey_type covey_type;
typedef struct covey_arena covey_arena;

enum { COVEY_SHAPE_NONE = 0, COVEY_SHAPE_MANY = 1, COVEY_SHAPE_UP_TO = 2, COVEY_SHAPE_VECTOR = 3 };
enum { COVEY_DATA_CONST = 1, COVEY_DATA_BORROWED = 2 };

/** Items of one type, and where they are. Make one with the macros below; all zero is COVEY_NONE. */
typedef struct covey_data {
    const covey_type *type;
    void *items;      /**< the first item; for a vector, the address of the pointer to it */
    size_t count;     /**< the number of items, or the room for them */
    size_t *count_at; /**< where the number of items is kept, if it varies */
    size_t *counts;   /**< items per rank */
    covey_arena *arena;
    uint32_t shape;
    uint32_t flags;
    uint64_t reserved;
} covey_data;

#endif
