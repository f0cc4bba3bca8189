/* The matrix that is transposed, and the check of every item. */
#include "transpose/transpose.h"

#include <stdlib.h>
#include <string.h>

void matrix_open(matrix *whole) {
    const int rank = covey_rank(whole->world), size = covey_size(whole->world);
    whole->my_rows = covey_block(whole->rows, 0, rank, size);
    whole->my_cols = covey_block(whole->cols, 0, rank, size);
    whole->room = fftw_room(whole);
    whole->in = must_allocate(whole->room);
    whole->out = whole->in_place ? whole->in : must_allocate(whole->room);
}

void matrix_close(const matrix *whole) {
    if (!whole->in_place)
        free(whole->out);
    free(whole->in);
}

static void fill(void *arg) {
    const matrix *whole = &((entry *)arg)->whole;
    const size_t row = whole->cols * whole->doubles, first = whole->my_rows.start * row;
    if (!whole->in_place)
        memset(whole->out, 0xFF, whole->room);
    for (size_t i = 0; i < whole->my_rows.count * row; i++)
        whole->in[i] = (double)(ptrdiff_t)(first + i);
}

static bool is_transposed(void *arg) {
    const matrix *whole = &((entry *)arg)->whole;
    const size_t doubles = whole->doubles, step = whole->cols * doubles;
    bool is_right = true;
    for (size_t j = 0; j < whole->my_cols.count; j++)
        for (size_t k = 0; k < doubles; k++) {
            const double *row = whole->out + j * whole->rows * doubles + k;
            const size_t first = (whole->my_cols.start + j) * doubles + k;
            for (size_t i = 0; i < whole->rows; i++)
                is_right &= row[i * doubles] == (double)(ptrdiff_t)(first + i * step);
        }
    return is_right;
}

contender enter(const char *name, const matrix *whole, void *plan, void (*run)(void *),
                void (*release)(entry *)) {
    entry *one = must_allocate(sizeof *one);
    *one = (entry){*whole, plan, release};
    return (contender){.name = name, .run = run, .prepare = fill, .verify = is_transposed, .arg = one};
}

void withdraw(const contender *one) {
    entry *own = one->arg;
    if (own->release)
        own->release(own);
    free(own);
}
