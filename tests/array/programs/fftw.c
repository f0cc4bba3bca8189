/* Transposes against FFTW-MPI's, byte for byte. */
#include "array/matrix.h"

#include <fftw3-mpi.h>

static int compare(covey_comm *comm, const matrix *whole, size_t fftw_bytes, size_t out_bytes) {
    const covey_transpose_options *options = &whole->options;
    covey_plan *plan;
    CHECK_OK(matrix_plan(comm, whole, &plan));
    CHECK(covey_plan_bytes(plan) <= fftw_bytes);
    double *buffers[4];
    for (size_t i = 0; i < 4; i++)
        buffers[i] = fftw_malloc(fftw_bytes + 1);
    double *ours = buffers[!options->in_place], *theirs = buffers[2 + !options->in_place];
    fftw_plan oracle = fftw_mpi_plan_many_transpose(
        (ptrdiff_t)whole->rows, (ptrdiff_t)whole->cols, (ptrdiff_t)(whole->item / sizeof(double)),
        (ptrdiff_t)options->row_block, (ptrdiff_t)options->col_block, buffers[2], theirs, MPI_COMM_WORLD,
        FFTW_ESTIMATE | (options->transposed_in ? FFTW_MPI_TRANSPOSED_IN : 0) |
            (options->transposed_out ? FFTW_MPI_TRANSPOSED_OUT : 0));
    CHECK(oracle);
    matrix_fill(comm, whole, (unsigned char *)buffers[0]);
    matrix_fill(comm, whole, (unsigned char *)buffers[2]);
    fftw_execute(oracle);
    CHECK_OK(covey_execute(plan, buffers[0], ours));
    CHECK(memcmp(ours, theirs, out_bytes) == 0);
    fftw_destroy_plan(oracle);
    for (size_t i = 0; i < 4; i++)
        fftw_free(buffers[i]);
    return covey_plan_free(plan);
}

RANK_TEST(blocks_and_bytes_are_those_of_fftw) {
    const int rank = covey_rank(comm), size = covey_size(comm);
    uint64_t seed = 77 + (uint64_t)size;
    fftw_mpi_init();
    for (int i = 0; i < 60; i++) {
        matrix whole = matrix_random(&seed, size, i % 4 == 0 ? 1 << 20 : 20000);
        /* Where rank 0 gets every column, FFTW reports sizes as if the output were not distributed. */
        if (whole.item > 4096 || covey_block(whole.cols, whole.options.col_block, 1, size).count == 0)
            continue;
        whole.item = (whole.item + 7) / 8 * 8;
        const ptrdiff_t shape[] = {(ptrdiff_t)whole.rows, (ptrdiff_t)whole.cols};
        ptrdiff_t row_count, row_start, col_count, col_start;
        const ptrdiff_t room = fftw_mpi_local_size_many_transposed(
            2, shape, (ptrdiff_t)whole.item / 8, (ptrdiff_t)whole.options.row_block,
            (ptrdiff_t)whole.options.col_block, MPI_COMM_WORLD, &row_count, &row_start, &col_count,
            &col_start);
        const covey_range rows = covey_block(whole.rows, whole.options.row_block, rank, size);
        const covey_range cols = covey_block(whole.cols, whole.options.col_block, rank, size);
        CHECK(rows.count == (size_t)row_count && (row_count == 0 || rows.start == (size_t)row_start));
        CHECK(cols.count == (size_t)col_count && (col_count == 0 || cols.start == (size_t)col_start));
        COVEY_TRY(compare(comm, &whole, (size_t)room * 8, cols.count * whole.rows * whole.item));
    }
    fftw_mpi_cleanup();
    return COVEY_OK;
}
