/* A type with every kind of field. It is valid C and C++, and the fuzz targets use it too. */
#ifndef TESTS_VALUE_ZOO_H
#define TESTS_VALUE_ZOO_H

#include <covey/covey.h>

typedef enum mood { CALM, ANGRY = -3 } mood;
typedef double real;
COVEY_ENUM_TYPE(mood);
COVEY_TYPEDEF(real, double);

typedef struct padded {
    char letter;
    double weight;
} padded;
COVEY_STRUCT(padded, COVEY_FIELD(char, letter), COVEY_FIELD(real, weight));

typedef enum meal_kind { FAST, GRAIN, NAMED, MIXED } meal_kind;
typedef struct meal {
    meal_kind kind;
    union {
        double grams;
        char *name;
        struct {
            uint8_t count;
            struct meal *parts;
        } mixed;
    } as;
} meal;
COVEY_STRUCT(meal, COVEY_UNION(kind, COVEY_CASE(GRAIN, COVEY_FIELD(double, as.grams)),
                               COVEY_CASE(NAMED, COVEY_STRING(as.name)),
                               COVEY_CASE(MIXED, COVEY_ARRAY(meal, as.mixed.parts, as.mixed.count))));

typedef struct keeper keeper;
typedef struct animal {
    const char *name;
    keeper *kept_by;
    struct animal *young;
} animal;
struct keeper {
    int badge;
    animal *favourite;
};
COVEY_DECLARE(keeper);
COVEY_STRUCT(animal, COVEY_STRING(name), COVEY_SHARED(keeper, kept_by), COVEY_POINTER(animal, young));
COVEY_STRUCT(keeper, COVEY_FIELD(int, badge), COVEY_SHARED(animal, favourite));

/* A number behind a handle. It travels as its digits; a negative one refuses to. */
typedef void *ticket;
covey_opaque_encode encode_ticket;
covey_opaque_decode decode_ticket;
covey_opaque_free free_ticket;
COVEY_OPAQUE_TYPE(ticket, encode_ticket, decode_ticket, free_ticket);

typedef struct zoo {
    bool open;
    mood moods[2];
    enum { SMALL, LARGE } size;
    long double area;
    short plan[2][1][2];
    char code[6];
    const char *signs[2];
    padded scales[5];
    size_t word_count;
    char **words;
    int8_t rows;
    uint16_t columns;
    float *map;
    int extent[2];
    padded *grid;
    meal lunch;
    long animal_count;
    animal *animals;
    void *pass;
    ticket *spare;
    int left_out;
} zoo;
COVEY_STRUCT(zoo, COVEY_FIELD(bool, open), COVEY_FIXED(mood, moods), COVEY_ENUM(size),
             COVEY_FIELD(covey_long_double, area), COVEY_FIXED(short, plan), COVEY_FIXED(char, code),
             COVEY_FIXED(covey_string, signs), COVEY_FIXED(padded, scales),
             COVEY_ARRAY(covey_string, words, word_count), COVEY_MATRIX(float, map, rows, columns),
             COVEY_MATRIX(padded, grid, extent[0], extent[1]), COVEY_FIXED(int, extent),
             COVEY_FIELD(meal, lunch), COVEY_ARRAY(animal, animals, animal_count),
             COVEY_FIELD(long, animal_count), COVEY_OPAQUE(pass, encode_ticket, decode_ticket, free_ticket),
             COVEY_POINTER(ticket, spare));

ticket make_ticket(int number);
zoo make_zoo(void);

/* Whether it is what make_zoo makes, sharing included, found without the library. */
bool is_zoo(const zoo *it);

#endif
