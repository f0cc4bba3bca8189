/* In place, for any shape. The buffer is treated as pages, with a few spare ones beside it.
 *
 * First the tiles are exchanged. A page is free once all of its input has left, and each tile that comes is
 * parked in free pages. As every stage moves the same fraction of each part, room is freed as fast as it is
 * needed. Then the tiles are fetched in the order of the output, and before one is written, whatever is still
 * parked in its way is moved to pages that have been emptied. */
#ifndef CV_ARRAY_PAGING_H
#define CV_ARRAY_PAGING_H

#include "array/course.h"

typedef struct cv_paging cv_paging;

/* The largest tile with which a rank of this share stays within its bound on scratch. */
size_t cv_paging_tile_limit(size_t share, int ranks);

/* Adds the memory that it keeps to `scratch_bytes`. What it has made must be freed after an error too. */
int cv_paging_create(const cv_course *course, cv_paging **made, size_t *scratch_bytes);
void cv_paging_free(cv_paging *paging);

void cv_paging_start(cv_paging *paging, unsigned char *buffer);

/* The tile has been read from the input. */
void cv_paging_vacate(cv_paging *paging, const cv_move *tile);

/* Keeps a packed tile. All tiles of earlier stages must have been vacated. */
void cv_paging_park(cv_paging *paging, cv_way way, size_t index, size_t tile, const unsigned char *packed,
                    size_t bytes);

/* Once all are parked: gives the next tile back, with its place in the output cleared. False after the last.
 */
bool cv_paging_fetch(cv_paging *paging, cv_move *tile, unsigned char *packed);

#endif
