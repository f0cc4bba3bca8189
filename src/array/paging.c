/* Sizing the pages, and freeing them as the input leaves. Planning rehearses a passage without data, to learn
 * how many spares it needs. */
#include "array/pages.h"

#include "base/error.h"

enum {
    SMALLEST_PAGE = 64,
    SMALLEST_MAPPED_PAGE = 512,
    LINED_PAGE = 2048,
    LARGEST_MAPPED_PAGE = 8192,
    PAGES_IN_TILE = 64,
    ACCOUNT_BYTES = 20, /* for each page */
    SMALLEST_TILE = 256,
    MOST_PAGES = INT32_MAX / 16
};

/* What paging may use of the bound, which is 8 MiB and a sixteenth of the share. */
static size_t allowance(size_t share) {
    return (4 << 20) + share / 16;
}

size_t cv_paging_tile_limit(size_t share, int ranks) {
    return cv_max(allowance(share) / 8 / (size_t)ranks, SMALLEST_TILE);
}

/* A row wastes up to a page at each end of what has been done. */
size_t cv_paging_mapped_page(size_t share, size_t open_rows) {
    for (size_t bytes = LARGEST_MAPPED_PAGE; bytes >= SMALLEST_MAPPED_PAGE && share / bytes <= MOST_PAGES;
         bytes /= 2)
        if (open_rows <= (allowance(share) - share / bytes * ACCOUNT_BYTES) / (2 * bytes))
            return bytes;
    return 0;
}

static size_t parked_page(const cv_course *course, size_t share) {
    const cv_load coming = cv_course_load(course, CV_INCOMING), staying = cv_course_load(course, CV_STAYING);
    const size_t tile = (coming.tile_count >= staying.tile_count ? coming : staying).usual_tile;
    const size_t least =
        cv_max(share / cv_min(allowance(share) / 3 / ACCOUNT_BYTES, MOST_PAGES), SMALLEST_PAGE);
    /* A whole number of pages to a tile wastes none. */
    const size_t bytes = cv_divide_up(tile, cv_max(cv_min(tile / least, PAGES_IN_TILE), 1));
    return cv_max(bytes < LINED_PAGE ? bytes : cv_divide_up(bytes, CV_LINE) * CV_LINE, least / 2);
}

static const cv_paging_scheme *scheme_of(const cv_paging *paging) {
    return paging->course->mapped_page > 0 ? &cv_mapped_scheme : &cv_parked_scheme;
}

static void add_reader(cv_paging *paging, size_t page) {
    paging->all_readers[page]++;
}

static void drop_reader(cv_paging *paging, size_t page) {
    if (--paging->readers[page] > 0)
        return;
    paging->room++;
    if (!paging->is_rehearsal)
        cv_page_free(paging, page);
}

void cv_paging_start(cv_paging *paging, unsigned char *buffer) {
    paging->buffer = buffer;
    paging->stack_size = 0;
    paging->room = 0;
    for (size_t i = 0; i < paging->spare_count; i++)
        cv_page_free(paging, paging->page_count + i);
    for (size_t page = 0; page < paging->page_count; page++) {
        paging->holds[page] = CV_NO_LEAF;
        paging->readers[page] = paging->all_readers[page] + 1;
        drop_reader(paging, page);
    }
    scheme_of(paging)->start(paging);
}

void cv_paging_vacate(cv_paging *paging, const cv_move *tile) {
    cv_pages_visit(paging, *tile, CV_FROM, drop_reader);
}

void cv_paging_put(cv_paging *paging, const cv_ticket *ticket, const unsigned char *packed) {
    scheme_of(paging)->put(paging, ticket, packed);
}

bool cv_paging_settle(cv_paging *paging, unsigned char *staging) {
    return scheme_of(paging)->settle(paging, staging);
}

static void count_readers(cv_paging *paging, cv_way way) {
    for (size_t i = 0; i < paging->course->part_count[way]; i++) {
        cv_part part;
        paging->course->part(paging->course, way, i, &part);
        for (size_t tile = 0; tile < part.tile_count; tile++)
            cv_pages_visit(paging, cv_part_tile(&part, tile), CV_FROM, add_reader);
    }
}

/* Assumes the worst order that the exchanges allow: all of a stage comes before any of it leaves. */
static void rehearse(cv_paging *paging) {
    const cv_course *course = paging->course;
    cv_cursor coming[2], leaving[2];
    for (int i = 0; i < 2; i++) {
        cv_cursor_start(&coming[i], course, i == 0 ? CV_INCOMING : CV_STAYING);
        cv_cursor_start(&leaving[i], course, i == 0 ? CV_OUTGOING : CV_STAYING);
    }
    paging->is_rehearsal = true;
    cv_paging_start(paging, NULL);
    for (size_t stage = 0; stage < course->stage_count; stage++) {
        for (int i = 0; i < 2; i++)
            for (; coming[i].stage == stage; cv_cursor_advance(&coming[i])) {
                const cv_ticket ticket = cv_ticket_at(&coming[i]);
                cv_paging_put(paging, &ticket, NULL);
            }
        cv_pages_note_room(paging);
        for (int i = 0; i < 2; i++)
            for (; leaving[i].stage == stage; cv_cursor_advance(&leaving[i]))
                cv_pages_visit(paging, cv_cursor_tile(&leaving[i]), CV_FROM, drop_reader);
    }
    while (cv_paging_settle(paging, NULL))
        ;
    paging->is_rehearsal = false;
    paging->spare_count = (size_t)-paging->least_room + scheme_of(paging)->extra_spares;
}

/* Zeroed memory for `count` things, or NULL; either way it adds them to `bytes`. */
static void *table(size_t count, size_t size, size_t *bytes) {
    *bytes += count * size;
    return calloc(cv_max(count, 1), size);
}

int cv_paging_create(const cv_course *course, const cv_kernels *kernels, cv_paging **made,
                     size_t *scratch_bytes) {
    const size_t shelves = course->part_count[CV_INCOMING] + course->part_count[CV_STAYING];
    cv_paging *paging = *made = table(1, sizeof *paging, scratch_bytes);
    if (!paging || !(paging->shelves = table(shelves, sizeof(cv_shelf), scratch_bytes)))
        return CV_OUT_OF_MEMORY(*scratch_bytes);
    const size_t share = cv_max(course->bytes[CV_FROM], course->bytes[CV_TO]);
    paging->course = course;
    paging->kernels = kernels;
    paging->page_bytes = course->mapped_page > 0 ? course->mapped_page : parked_page(course, share);
    const size_t pages = paging->page_count = share / paging->page_bytes;
    scheme_of(paging)->lay_out(paging);
    paging->all_readers = table(pages, sizeof(uint32_t), scratch_bytes);
    paging->readers = table(pages, sizeof(uint32_t), scratch_bytes);
    paging->page_of = table(cv_max(paging->leaf_count, pages), sizeof(int32_t), scratch_bytes);
    paging->holds = calloc(pages + 1, sizeof(int32_t));
    if (!paging->all_readers || !paging->readers || !paging->page_of || !paging->holds)
        return CV_OUT_OF_MEMORY(*scratch_bytes);
    count_readers(paging, CV_OUTGOING);
    count_readers(paging, CV_STAYING);
    rehearse(paging);

    free(paging->holds);
    paging->holds = table(pages + paging->spare_count, sizeof(int32_t), scratch_bytes);
    paging->free_pages = table(pages + paging->spare_count, sizeof(int32_t), scratch_bytes);
    paging->spares = table(paging->spare_count, paging->page_bytes, scratch_bytes);
    return paging->holds && paging->free_pages && paging->spares ? COVEY_OK
                                                                 : CV_OUT_OF_MEMORY(*scratch_bytes);
}

void cv_paging_free(cv_paging *paging) {
    if (!paging)
        return;
    free(paging->shelves);
    free(paging->all_readers);
    free(paging->readers);
    free(paging->holds);
    free(paging->page_of);
    free(paging->free_pages);
    free(paging->spares);
    free(paging);
}
