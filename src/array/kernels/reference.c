/* Kernels in plain C, for items of any size. */
#include "array/kernels/kernels.h"

#include "base/memory.h"

#include <string.h>

enum { BAND = 16 };

/* Inlined with a constant `item`, the copy becomes a load and a store. */
__attribute__((always_inline)) static inline void transpose_items(cv_sheet sheet, size_t item) {
    for (size_t band = 0; band < sheet.rows; band += BAND) {
        const size_t end = cv_min(band + BAND, sheet.rows);
        for (size_t col = 0; col < sheet.cols; col++)
            for (size_t row = band; row < end; row++)
                memcpy(sheet.to + col * sheet.to_stride + row * item,
                       sheet.from + row * sheet.from_stride + col * item, item);
    }
}

void cv_reference_transpose(const cv_sheet *sheet) {
    switch (sheet->item) {
    case 1:
        transpose_items(*sheet, 1);
        break;
    case 2:
        transpose_items(*sheet, 2);
        break;
    case 4:
        transpose_items(*sheet, 4);
        break;
    case 8:
        transpose_items(*sheet, 8);
        break;
    case 12:
        transpose_items(*sheet, 12);
        break;
    case 16:
        transpose_items(*sheet, 16);
        break;
    case 24:
        transpose_items(*sheet, 24);
        break;
    case 32:
        transpose_items(*sheet, 32);
        break;
    default:
        transpose_items(*sheet, sheet->item);
    }
}

__attribute__((always_inline)) static inline void copy_rows(cv_sheet sheet, size_t bytes) {
    for (size_t row = 0; row < sheet.rows; row++)
        memcpy(sheet.to + row * sheet.to_stride, sheet.from + row * sheet.from_stride, bytes);
}

/* The faces of a halo across the fastest axis have rows of an item or two. */
void cv_reference_copy(const cv_sheet *sheet) {
    const size_t bytes = sheet->cols * sheet->item;
    if (bytes == 4)
        copy_rows(*sheet, 4);
    else if (bytes == 8)
        copy_rows(*sheet, 8);
    else if (bytes == 16)
        copy_rows(*sheet, 16);
    else
        copy_rows(*sheet, bytes);
}

const cv_kernels cv_reference_kernels = {"reference", cv_reference_transpose, cv_reference_copy,
                                         cv_reference_copy};

const cv_kernels *cv_best_kernels(void) {
    const cv_kernels *tuned = cv_avx2_kernels() ? cv_avx2_kernels() : cv_neon_kernels();
    return tuned ? tuned : &cv_reference_kernels;
}
