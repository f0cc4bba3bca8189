/* The covey program: finds the subcommand and runs it. */
#include "commands.h"

#include <getopt.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

typedef struct command {
    const char *name, *summary;
    int (*run)(int argc, char **argv);
} command;

static const command commands[] = {
    {"farm", "run a file of shell commands over the ranks, and resume where it stopped", farm_command},
    {"tune", "measure the collectives' algorithms on these ranks, and write a tuning profile", tune_command},
};

enum { COMMAND_COUNT = sizeof commands / sizeof commands[0] };

static void print_usage(FILE *stream) {
    fputs("Usage: covey COMMAND [ARGUMENT...]\n\n", stream);
    for (size_t i = 0; i < COMMAND_COUNT; i++)
        fprintf(stream, "  %-6s %s\n", commands[i].name, commands[i].summary);
    fputs("\n`covey COMMAND --help` says more. The exit status is 0, 1 after a failure, or 2 after bad "
          "usage.\n",
          stream);
}

int refuse_usage(const char *name, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "covey %s: ", name);
    vfprintf(stderr, format, arguments);
    fprintf(stderr, "\nTry `covey %s --help`.\n", name);
    va_end(arguments);
    return STATUS_USAGE;
}

int refuse_option(const char *name, const char *word) {
    return optopt && strncmp(word, "--", 2) != 0 ? refuse_usage(name, "there is no option -%c", optopt)
                                                 : refuse_usage(name, "there is no option %s", word);
}

int main(int argc, char **argv) {
    const char *name = argc > 1 ? argv[1] : "";
    if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0 || strcmp(name, "help") == 0) {
        print_usage(stdout);
        return STATUS_OK;
    }
    for (size_t i = 0; i < COMMAND_COUNT; i++)
        if (strcmp(name, commands[i].name) == 0)
            return commands[i].run(argc - 1, argv + 1);
    if (argc > 1)
        fprintf(stderr, "covey: no command is called \"%s\"\n", name);
    print_usage(stderr);
    return STATUS_USAGE;
}
