/* The farm's file of commands. */
#ifndef TOOLS_FARM_LIST_H
#define TOOLS_FARM_LIST_H

#include <covey/covey.h>

typedef struct command {
    size_t line;
    uint64_t hash; /* of the text */
    char *text;
} command;

COVEY_STRUCT(command, COVEY_FIELD(size_t, line), COVEY_FIELD(uint64_t, hash), COVEY_STRING(text));

typedef struct command_list {
    command *items;
    size_t count;
} command_list;

static inline covey_data list_data(command_list *list) {
    return COVEY_VECTOR(command, &list->items, &list->count);
}

/* Local; "-" is the standard input. An error fails the guard. The caller frees the list, after an error
 * too. */
int read_commands(covey_comm *comm, const char *path, command_list *list);

/* Makes room for one more item in a malloc'ed array, whose room is its count rounded up to a power of two.
 * NULL if there is no memory; the array is then as it was. */
void *grow_by_one(void *items, size_t count, size_t item_size);

#endif
