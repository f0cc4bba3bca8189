/* The subcommands of the covey program. Each gets the arguments from its own name on, answers --help, and
 * returns the exit status. */
#ifndef TOOLS_COMMANDS_H
#define TOOLS_COMMANDS_H

#include <covey/export.h>

enum { STATUS_OK = 0, STATUS_FAILED = 1, STATUS_USAGE = 2 };

int farm_command(int argc, char **argv);
int tune_command(int argc, char **argv);

/* Prints a complaint about the command line and where to find help, and returns STATUS_USAGE. */
int refuse_usage(const char *name, const char *format, ...) COVEY_PRINTF(2);

/* The same for an option that getopt_long does not know; `word` is the last that it has passed. */
int refuse_option(const char *name, const char *word);

#endif
