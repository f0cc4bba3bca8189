/* Builds and checks the value that has every kind of field. */
#include "zoo.h"

#include <stdlib.h>
#include <string.h>

enum { TICKET_DIGITS = 8 };

static void *copy_of(const void *bytes, size_t size) {
    void *copy = malloc(size);
    return copy ? memcpy(copy, bytes, size) : NULL;
}

#define NEW(T, ...) ((T *)copy_of((T[]){__VA_ARGS__}, sizeof((T[]){__VA_ARGS__})))

ticket make_ticket(int number) {
    return NEW(int, number);
}

int encode_ticket(const void *member, void **bytes, size_t *size) {
    const int *number = *(void *const *)member;
    if (!number || *number < 0)
        return 7;
    char digits[16];
    *size = (size_t)snprintf(digits, sizeof digits, "%d", *number);
    *bytes = copy_of(digits, *size);
    return *bytes ? COVEY_OK : COVEY_ERR_MEMORY;
}

int decode_ticket(const void *bytes, size_t size, void *member) {
    char digits[TICKET_DIGITS + 1] = "";
    if (size > TICKET_DIGITS || strspn(memcpy(digits, bytes, size), "0123456789") != size)
        return COVEY_ERR_CORRUPT;
    *(ticket *)member = make_ticket((int)strtol(digits, NULL, 10));
    return *(ticket *)member ? COVEY_OK : COVEY_ERR_MEMORY;
}

void free_ticket(void *member) {
    free(*(ticket *)member);
}

/* NOLINTBEGIN(clang-analyzer-unix.Malloc): it loses sight of the pointers that copy_of copies */
zoo make_zoo(void) {
    meal *parts = NEW(meal, {GRAIN, {.grams = 2.5}}, {NAMED, {.name = strdup("hay")}}, {FAST, {0}});
    keeper *ann = NEW(keeper, {17, NULL});
    animal *cub = NEW(animal, {strdup("cub"), ann, NULL});
    ann->favourite = cub;
    return (zoo){.open = true,
                 .moods = {ANGRY, CALM},
                 .size = LARGE,
                 .area = 1.25L,
                 .plan = {{{1, 2}}, {{3, -4}}},
                 .code = "Z9",
                 .signs = {strdup(""), NULL},
                 .scales = {{'a', 1}, {'b', 2}, {'c', 3}, {'d', 4}, {'e', 5}},
                 .word_count = 3,
                 .words = NEW(covey_string, strdup("one"), NULL, strdup("three")),
                 .rows = 2,
                 .columns = 2,
                 .map = NEW(float, 0.1F, 2, 3, 4),
                 .extent = {1, 2},
                 .grid = NEW(padded, {'x', 6}, {'y', 7}),
                 .lunch = {MIXED, {.mixed = {3, parts}}},
                 .animal_count = 2,
                 .animals = NEW(animal, {strdup("fox"), ann, NULL}, {strdup("bear"), NULL, cub}),
                 .pass = make_ticket(42),
                 .spare = NEW(ticket, make_ticket(5))};
}

/* NOLINTEND(clang-analyzer-unix.Malloc) */

static bool says(const char *text, const char *expected) {
    return text && strcmp(text, expected) == 0;
}

static bool has_its_numbers(const zoo *it) {
    return it->open && it->moods[0] == ANGRY && it->moods[1] == CALM && it->size == LARGE &&
           it->area == 1.25L && it->plan[0][0][0] == 1 && it->plan[1][0][1] == -4 && says(it->code, "Z9") &&
           it->scales[0].letter == 'a' && it->scales[4].weight == 5 && it->rows == 2 && it->columns == 2 &&
           it->map[0] == 0.1F && it->map[3] == 4 && it->extent[0] == 1 && it->extent[1] == 2 &&
           it->grid[1].letter == 'y' && it->grid[1].weight == 7;
}

static bool has_its_lunch(const meal *it) {
    const meal *parts = it->as.mixed.parts;
    return it->kind == MIXED && it->as.mixed.count == 3 && parts[0].kind == GRAIN &&
           parts[0].as.grams == 2.5 && parts[1].kind == NAMED && says(parts[1].as.name, "hay") &&
           parts[2].kind == FAST;
}

static bool has_its_animals(const animal *fox, const animal *bear) {
    return says(fox->name, "fox") && !fox->young && fox->kept_by->badge == 17 && says(bear->name, "bear") &&
           !bear->kept_by && fox->kept_by->favourite == bear->young && bear->young->kept_by == fox->kept_by &&
           says(bear->young->name, "cub");
}

bool is_zoo(const zoo *it) {
    return has_its_numbers(it) && says(it->signs[0], "") && !it->signs[1] && it->word_count == 3 &&
           says(it->words[0], "one") && !it->words[1] && says(it->words[2], "three") &&
           has_its_lunch(&it->lunch) && it->animal_count == 2 &&
           has_its_animals(&it->animals[0], &it->animals[1]) && *(int *)it->pass == 42 &&
           *(int *)*it->spare == 5;
}
