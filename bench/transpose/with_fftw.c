/* FFTW-MPI's measured plans. */
#include "transpose/transpose.h"

#include <fftw3-mpi.h>

static bool is_root(void) {
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return rank == 0;
}

void fftw_open(void) {
    fftw_mpi_init();
    if (is_root())
        fftw_import_wisdom_from_filename(WISDOM_FILE);
    fftw_mpi_broadcast_wisdom(MPI_COMM_WORLD);
}

void fftw_keep_wisdom(void) {
    fftw_mpi_gather_wisdom(MPI_COMM_WORLD);
    if (is_root())
        fftw_export_wisdom_to_filename(WISDOM_FILE);
}

size_t fftw_room(const matrix *whole) {
    const ptrdiff_t shape[] = {(ptrdiff_t)whole->rows, (ptrdiff_t)whole->cols};
    ptrdiff_t unused[4];
    return sizeof(double) * (size_t)fftw_mpi_local_size_many_transposed(
                                2, shape, (ptrdiff_t)whole->doubles, FFTW_MPI_DEFAULT_BLOCK,
                                FFTW_MPI_DEFAULT_BLOCK, MPI_COMM_WORLD, &unused[0], &unused[1], &unused[2],
                                &unused[3]);
}

static void run(void *arg) {
    fftw_execute(((entry *)arg)->plan);
}

static void release(entry *one) {
    fftw_destroy_plan(one->plan);
}

contender with_fftw(const matrix *whole, bool destroys_input) {
    fftw_plan plan = fftw_mpi_plan_many_transpose(
        (ptrdiff_t)whole->rows, (ptrdiff_t)whole->cols, (ptrdiff_t)whole->doubles, FFTW_MPI_DEFAULT_BLOCK,
        FFTW_MPI_DEFAULT_BLOCK, whole->in, whole->out, MPI_COMM_WORLD,
        FFTW_MEASURE | (destroys_input ? FFTW_DESTROY_INPUT : 0));
    if (!plan)
        must(covey_fail(whole->world, "FFTW has no plan"));
    fftw_keep_wisdom();
    return enter(destroys_input ? "FFTW, destroying its input" : "FFTW", whole, plan, run, release);
}
