/* ScaLAPACK, MPI_Alltoallw with types that do the transposing, and a plain copy of as many bytes. */
#include "transpose/transpose.h"

#include <stdlib.h>
#include <string.h>

/* ScaLAPACK installs no header. */
void Cblacs_get(int context, int what, int *value);
void Cblacs_gridinit(int *context, const char *order, int rows, int cols);
void Cblacs_gridexit(int context);
typedef void scalapack_transpose(const int *m, const int *n, const double *alpha, const double *a,
                                 const int *ia, const int *ja, const int *about_a, const double *beta,
                                 double *c, const int *ic, const int *jc, const int *about_c);
scalapack_transpose pdtran_, pztranu_;

/* To ScaLAPACK, whose matrices lie by columns, the input is cols x rows with its columns spread over a row of
 * ranks. */
static void run_scalapack(void *arg) {
    const entry *one = arg;
    const matrix *whole = &one->whole;
    const int context = *(const int *)one->plan, size = covey_size(whole->world), first = 1;
    const int rows = (int)whole->rows, cols = (int)whole->cols;
    const int row_block = (rows + size - 1) / size, col_block = (cols + size - 1) / size;
    const int about_in[] = {1, context, cols, rows, col_block, row_block, 0, 0, cols};
    const int about_out[] = {1, context, rows, cols, row_block, col_block, 0, 0, rows};
    const double unit[] = {1, 0}, zero[] = {0, 0};
    (whole->doubles == 1 ? pdtran_ : pztranu_)(&rows, &cols, unit, whole->in, &first, &first, about_in, zero,
                                               whole->out, &first, &first, about_out);
}

static void release_scalapack(entry *one) {
    Cblacs_gridexit(*(const int *)one->plan);
    free(one->plan);
}

contender with_scalapack(const matrix *whole) {
    int *context = must_allocate(sizeof *context);
    Cblacs_get(-1, 0, context);
    Cblacs_gridinit(context, "Row", 1, covey_size(whole->world));
    return enter("ScaLAPACK", whole, context, run_scalapack, release_scalapack);
}

enum { MOST_RANKS = 256 };

typedef struct typed_exchange {
    int counts[MOST_RANKS], sent_at[MOST_RANKS], received_at[MOST_RANKS];
    MPI_Datatype sent[MOST_RANKS], received[MOST_RANKS];
} typed_exchange;

static void run_alltoallw(void *arg) {
    const entry *one = arg;
    const typed_exchange *plan = one->plan;
    MPI_Alltoallw(one->whole.in, plan->counts, plan->sent_at, plan->sent, one->whole.out, plan->counts,
                  plan->received_at, plan->received, MPI_COMM_WORLD);
}

static void release_alltoallw(entry *one) {
    typed_exchange *plan = one->plan;
    for (int peer = 0; peer < covey_size(one->whole.world); peer++) {
        MPI_Type_free(&plan->sent[peer]);
        MPI_Type_free(&plan->received[peer]);
    }
    free(plan);
}

/* The sender's type walks down the columns of its block, so that the receiver gets whole runs. */
contender with_alltoallw(const matrix *whole) {
    const int size = covey_size(whole->world), doubles = (int)whole->doubles;
    const size_t item = whole->doubles * sizeof(double);
    if (size > MOST_RANKS)
        must(covey_fail(whole->world, "the benchmark takes at most %d ranks", MOST_RANKS));
    typed_exchange *plan = must_allocate(sizeof *plan);
    MPI_Datatype column;
    MPI_Type_vector((int)whole->my_rows.count, doubles, (int)whole->cols * doubles, MPI_DOUBLE, &column);
    for (int peer = 0; peer < size; peer++) {
        const covey_range rows = covey_block(whole->rows, 0, peer, size),
                          cols = covey_block(whole->cols, 0, peer, size);
        MPI_Type_create_hvector((int)cols.count, 1, (MPI_Aint)item, column, &plan->sent[peer]);
        MPI_Type_vector((int)whole->my_cols.count, (int)rows.count * doubles, (int)whole->rows * doubles,
                        MPI_DOUBLE, &plan->received[peer]);
        MPI_Type_commit(&plan->sent[peer]);
        MPI_Type_commit(&plan->received[peer]);
        plan->counts[peer] = 1;
        plan->sent_at[peer] = (int)(cols.start * item);
        plan->received_at[peer] = (int)(rows.start * item);
    }
    MPI_Type_free(&column);
    return enter("MPI_Alltoallw", whole, plan, run_alltoallw, release_alltoallw);
}

static size_t input_bytes(const matrix *whole) {
    return whole->my_rows.count * whole->cols * whole->doubles * sizeof(double);
}

static void run_memcpy(void *arg) {
    const matrix *whole = &((entry *)arg)->whole;
    memcpy(whole->out, whole->in, input_bytes(whole));
}

static bool is_copied(void *arg) {
    const matrix *whole = &((entry *)arg)->whole;
    return memcmp(whole->out, whole->in, input_bytes(whole)) == 0;
}

contender with_memcpy(const matrix *whole) {
    contender one = enter("memcpy", whole, NULL, run_memcpy, NULL);
    one.verify = is_copied;
    return one;
}
