/* Reads commands, one a line. */
#include "list.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* Linux passes no longer argument to a program. */
enum { LONGEST_LINE = (128 << 10) - 1 };

static const char blanks[] = " \t\f\v", byte_order_mark[] = "\xEF\xBB\xBF";

typedef struct source {
    covey_comm *comm;
    const char *path;
    FILE *file;
    size_t line;
    char text[LONGEST_LINE + 1];
} source;

void *grow_by_one(void *items, size_t count, size_t item_size) {
    return (count & (count - 1)) != 0 ? items : realloc(items, (count > 0 ? 2 * count : 1) * item_size);
}

/* FNV-1a. */
static uint64_t hash_of(const char *text) {
    uint64_t hash = 0xCBF29CE484222325;
    for (; *text; text++)
        hash = (hash ^ (unsigned char)*text) * 0x100000001B3;
    return hash;
}

static int refuse(const source *in, const char *why) {
    return covey_fail(in->comm, "%s, line %zu: %s", in->path, in->line, why);
}

/* A line ends with LF, CRLF, CR or the file. */
static int read_line(source *in) {
    size_t length = 0;
    int byte;
    in->line++;
    while ((byte = getc(in->file)) != EOF && byte != '\n' && byte != '\r') {
        if (byte == '\0')
            return refuse(in, "it has a zero byte; save the file as UTF-8 text, not as UTF-16");
        if (length == LONGEST_LINE)
            return refuse(in, "it is longer than the 128 KiB that a command may be; put it in a script");
        in->text[length++] = (char)byte;
    }
    in->text[length] = '\0';
    if (byte == '\r' && (byte = getc(in->file)) != '\n')
        ungetc(byte, in->file);
    return ferror(in->file) ? covey_fail(in->comm, "cannot read %s: %s", in->path, strerror(errno))
                            : COVEY_OK;
}

static bool is_escaped(const char *text, size_t at) {
    size_t backslashes = 0;
    while (backslashes < at && text[at - 1 - backslashes] == '\\')
        backslashes++;
    return backslashes % 2 == 1;
}

/* Files that were joined have a byte-order mark in the middle too. */
static char *trim(char *text) {
    if (strncmp(text, byte_order_mark, strlen(byte_order_mark)) == 0)
        text += strlen(byte_order_mark);
    text += strspn(text, blanks);
    size_t length = strlen(text);
    while (length > 0 && strchr(blanks, text[length - 1]) && !is_escaped(text, length - 1))
        text[--length] = '\0';
    return text;
}

static int add_command(source *in, command_list *list) {
    const char *text = trim(in->text);
    if (text[0] == '\0' || text[0] == '#')
        return COVEY_OK;
    if (is_escaped(text, strlen(text)))
        return refuse(in, "it ends with a backslash, but each command must be on one line");
    command *items = grow_by_one(list->items, list->count, sizeof *items);
    if (!items)
        return refuse(in, "out of memory");
    list->items = items;
    items[list->count] = (command){in->line, hash_of(text), strdup(text)};
    return items[list->count++].text ? COVEY_OK : refuse(in, "out of memory");
}

int read_commands(covey_comm *comm, const char *path, command_list *list) {
    source in = {.comm = comm, .path = path, .file = strcmp(path, "-") == 0 ? stdin : fopen(path, "re")};
    if (!in.file)
        return covey_fail(comm, "cannot read %s: %s", path, strerror(errno));
    int code = COVEY_OK;
    while (code == COVEY_OK && !feof(in.file))
        if ((code = read_line(&in)) == COVEY_OK)
            code = add_command(&in, list);
    if (in.file != stdin)
        fclose(in.file);
    return code;
}
