/* The record that most tests of values use. Several files include this description. */
#ifndef TESTS_VALUE_STATION_H
#define TESTS_VALUE_STATION_H

#include "support/test.h"

typedef struct station {
    char *name;
    double position[3];
    int sample_count;
    float *samples;
} station;

COVEY_STRUCT(station, COVEY_STRING(name), COVEY_FIXED(double, position),
             COVEY_ARRAY(float, samples, sample_count));

static inline station make_station(int number, int sample_count) {
    station made = {malloc(32), {number, 0.5, -number}, sample_count, NULL};
    (void)snprintf(made.name, 32, "station %d", number);
    if (sample_count > 0)
        made.samples = malloc((size_t)sample_count * sizeof(float));
    for (int i = 0; i < sample_count; i++)
        made.samples[i] = (float)(number + i % 1000);
    return made;
}

/* Compares without the library. */
static inline bool is_station(const station *it, int number, int sample_count) {
    char name[32];
    (void)snprintf(name, sizeof name, "station %d", number);
    bool same = it->name && strcmp(it->name, name) == 0 && it->position[0] == number &&
                it->position[1] == 0.5 && it->position[2] == -number && it->sample_count == sample_count;
    for (int i = 0; same && i < sample_count; i++)
        same = it->samples[i] == (float)(number + i % 1000);
    return same;
}

#endif
