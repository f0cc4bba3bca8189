/* The accounts of the pages. Planning rehearses a passage without data, to learn how many spares it needs. */
#include "array/paging.h"

#include "base/error.h"
#include "base/memory.h"

#include <string.h>

enum {
    SMALLEST_PAGE = 64,
    LINED_PAGE = 2048,
    PAGES_IN_TILE = 64,
    SMALLEST_TILE = 256,
    BASE_ALLOWANCE = 4 << 20
};

/* A page holds the leaf with this number, or else: */
enum { UNUSED = -1, CLAIMED = -2 };

/* Each tile has its own run of leaves: its packed bytes, a page at a time. */
typedef struct shelf {
    size_t first_leaf, leaves_in_tile;
} shelf;

struct cv_paging {
    const cv_course *course;
    size_t page_bytes, page_count, spare_count,
        leaf_count;                  /* the spares are numbered after the buffer's pages */
    shelf *shelves;                  /* of the incoming parts, then the staying ones */
    uint32_t *all_readers, *readers; /* of each page: the runs of input that touch it */
    int32_t *holds, *page_of;        /* by page; by leaf */
    int32_t *free_pages;             /* a stack, in which claimed ones are skipped */
    size_t stack_size;
    unsigned char *spares, *buffer;

    bool is_rehearsal;
    ptrdiff_t room, least_room; /* the free pages, without the spares */
    cv_cursor cursors[2];       /* for fetching: incoming and staying */
};

typedef void page_visitor(cv_paging *paging, size_t page);

size_t cv_paging_tile_limit(size_t share, int ranks) {
    return cv_max((BASE_ALLOWANCE + share / 16) / 8 / (size_t)ranks, SMALLEST_TILE);
}

/* Visits the pages under one end of a tile. Runs less than a page apart are taken as one. The buffer's last
 * bytes, if they fill no page, are never lent and need no account. */
__attribute__((always_inline)) static inline void visit_pages(cv_paging *paging, cv_move tile, cv_end end,
                                                              page_visitor *visit) {
    cv_move_sort(&tile, end);
    const size_t page_bytes = paging->page_bytes, paged_bytes = paging->page_count * page_bytes;
    size_t run = tile.item, outer = tile.axis_count;
    for (; outer > 0; outer--) {
        const cv_axis *axis = &tile.axes[outer - 1];
        if (axis->count > 1 && axis->stride[end] >= run + page_bytes)
            break;
        run += (axis->count - 1) * axis->stride[end];
    }
    size_t place[CV_MOST_AXES] = {0};
    do {
        const size_t past = cv_min(tile.offset[end] + run, paged_bytes);
        for (size_t page = tile.offset[end] / page_bytes; page * page_bytes < past; page++)
            visit(paging, page);
    } while (cv_move_step(&tile, outer, place, tile.offset));
}

static unsigned char *address(const cv_paging *paging, size_t page) {
    return page < paging->page_count ? paging->buffer + page * paging->page_bytes
                                     : paging->spares + (page - paging->page_count) * paging->page_bytes;
}

static void set_free(cv_paging *paging, size_t page) {
    paging->holds[page] = UNUSED;
    paging->free_pages[paging->stack_size++] = (int32_t)page;
}

/* The page that was freed last is still in the cache. */
static void place_leaf(cv_paging *paging, size_t leaf, const unsigned char *bytes, size_t size) {
    int32_t page;
    do
        page = paging->free_pages[--paging->stack_size];
    while (paging->holds[page] == CLAIMED);
    paging->holds[page] = (int32_t)leaf;
    paging->page_of[leaf] = page;
    memcpy(address(paging, (size_t)page), bytes, size);
}

static void add_reader(cv_paging *paging, size_t page) {
    paging->all_readers[page]++;
}

static void drop_reader(cv_paging *paging, size_t page) {
    if (--paging->readers[page] > 0)
        return;
    paging->room++;
    if (!paging->is_rehearsal)
        set_free(paging, page);
}

static void claim(cv_paging *paging, size_t page) {
    const int32_t leaf = paging->holds[page];
    if (leaf == CLAIMED)
        return;
    paging->holds[page] = CLAIMED;
    paging->room--;
    if (leaf != UNUSED)
        place_leaf(paging, (size_t)leaf, address(paging, page), paging->page_bytes);
}

static void note_room(cv_paging *paging) {
    paging->least_room = paging->room < paging->least_room ? paging->room : paging->least_room;
}

static size_t first_leaf(const cv_paging *paging, cv_way way, size_t index, size_t tile) {
    const shelf *own =
        &paging->shelves[(way == CV_STAYING ? paging->course->part_count[CV_INCOMING] : 0) + index];
    return own->first_leaf + tile * own->leaves_in_tile;
}

void cv_paging_start(cv_paging *paging, unsigned char *buffer) {
    paging->buffer = buffer;
    paging->stack_size = 0;
    paging->room = 0;
    for (size_t i = 0; i < paging->spare_count; i++)
        set_free(paging, paging->page_count + i);
    for (size_t page = 0; page < paging->page_count; page++) {
        paging->holds[page] = UNUSED;
        paging->readers[page] = paging->all_readers[page] + 1;
        drop_reader(paging, page);
    }
    cv_cursor_start(&paging->cursors[0], paging->course, CV_INCOMING);
    cv_cursor_start(&paging->cursors[1], paging->course, CV_STAYING);
}

void cv_paging_vacate(cv_paging *paging, const cv_move *tile) {
    visit_pages(paging, *tile, CV_FROM, drop_reader);
}

void cv_paging_park(cv_paging *paging, cv_way way, size_t index, size_t tile, const unsigned char *packed,
                    size_t bytes) {
    size_t leaf = first_leaf(paging, way, index, tile);
    for (size_t done = 0; done < bytes; done += paging->page_bytes)
        place_leaf(paging, leaf++, packed + done, cv_min(paging->page_bytes, bytes - done));
}

bool cv_paging_fetch(cv_paging *paging, cv_move *tile, unsigned char *packed) {
    cv_cursor *cursor = &paging->cursors[paging->cursors[1].stage < paging->cursors[0].stage];
    if (cv_cursor_is_done(cursor))
        return false;
    const size_t number = cv_part_landing_order(&cursor->part, cursor->tile);
    *tile = cv_part_tile(&cursor->part, number);
    const size_t bytes = cv_move_bytes(tile);
    size_t leaf = first_leaf(paging, cursor->way, cursor->index, number);
    for (size_t done = 0; done < bytes && !paging->is_rehearsal; done += paging->page_bytes) {
        const size_t page = (size_t)paging->page_of[leaf++];
        memcpy(packed + done, address(paging, page), cv_min(paging->page_bytes, bytes - done));
        set_free(paging, page);
    }
    paging->room += (ptrdiff_t)cv_divide_up(bytes, paging->page_bytes);
    visit_pages(paging, *tile, CV_TO, claim);
    note_room(paging);
    cv_cursor_advance(cursor);
    return true;
}

static void count_readers(cv_paging *paging, cv_way way) {
    for (size_t i = 0; i < paging->course->part_count[way]; i++) {
        cv_part part;
        paging->course->part(paging->course, way, i, &part);
        for (size_t tile = 0; tile < part.tile_count; tile++)
            visit_pages(paging, cv_part_tile(&part, tile), CV_FROM, add_reader);
    }
}

static shelf *fill_shelves(cv_paging *paging, cv_way way, shelf *next) {
    for (size_t i = 0; i < paging->course->part_count[way]; i++, next++) {
        cv_part part;
        paging->course->part(paging->course, way, i, &part);
        *next = (shelf){paging->leaf_count, cv_divide_up(cv_part_tile_bytes(&part), paging->page_bytes)};
        paging->leaf_count += part.tile_count * next->leaves_in_tile;
    }
    return next;
}

/* Assumes the worst order that the exchanges allow: all of a stage comes before any of it leaves. */
static void rehearse(cv_paging *paging) {
    const cv_course *course = paging->course;
    cv_cursor coming[2], leaving[2];
    for (int i = 0; i < 2; i++) {
        cv_cursor_start(&coming[i], course, i == 0 ? CV_INCOMING : CV_STAYING);
        cv_cursor_start(&leaving[i], course, i == 0 ? CV_OUTGOING : CV_STAYING);
    }
    cv_move tile;
    paging->is_rehearsal = true;
    cv_paging_start(paging, NULL);
    for (size_t stage = 0; stage < course->stage_count; stage++) {
        for (int i = 0; i < 2; i++)
            for (; coming[i].stage == stage; cv_cursor_advance(&coming[i])) {
                tile = cv_cursor_tile(&coming[i]);
                paging->room -= (ptrdiff_t)cv_divide_up(cv_move_bytes(&tile), paging->page_bytes);
            }
        note_room(paging);
        for (int i = 0; i < 2; i++)
            for (; leaving[i].stage == stage; cv_cursor_advance(&leaving[i])) {
                tile = cv_cursor_tile(&leaving[i]);
                cv_paging_vacate(paging, &tile);
            }
    }
    while (cv_paging_fetch(paging, &tile, NULL))
        ;
    paging->is_rehearsal = false;
    paging->spare_count = (size_t)-paging->least_room;
}

static size_t choose_page_bytes(const cv_course *course) {
    const cv_load coming = cv_course_load(course, CV_INCOMING), staying = cv_course_load(course, CV_STAYING);
    const size_t tile = (coming.tile_count >= staying.tile_count ? coming : staying).usual_tile;
    const size_t share = cv_max(course->bytes[CV_FROM], course->bytes[CV_TO]);
    /* The accounts take 20 bytes a page, and a page's number must fit its type with room to spare. */
    const size_t most_pages = cv_min((BASE_ALLOWANCE + share / 16) / 64, INT32_MAX / 16);
    const size_t least = cv_max(share / most_pages, SMALLEST_PAGE);
    /* A whole number of pages to a tile wastes none. */
    const size_t page_bytes = cv_divide_up(tile, cv_max(cv_min(tile / least, PAGES_IN_TILE), 1));
    return cv_max(page_bytes < LINED_PAGE ? page_bytes : cv_divide_up(page_bytes, CV_LINE) * CV_LINE,
                  least / 2);
}

/* Zeroed memory for `count` things, or NULL; either way it adds them to `bytes`. */
static void *table(size_t count, size_t size, size_t *bytes) {
    *bytes += count * size;
    return calloc(cv_max(count, 1), size);
}

int cv_paging_create(const cv_course *course, cv_paging **made, size_t *scratch_bytes) {
    cv_paging *paging = *made = table(1, sizeof *paging, scratch_bytes);
    if (!paging)
        return CV_OUT_OF_MEMORY(*scratch_bytes);
    paging->course = course;
    paging->page_bytes = choose_page_bytes(course);
    const size_t pages = paging->page_count =
        cv_max(course->bytes[CV_FROM], course->bytes[CV_TO]) / paging->page_bytes;
    paging->shelves =
        table(course->part_count[CV_INCOMING] + course->part_count[CV_STAYING], sizeof(shelf), scratch_bytes);
    paging->all_readers = table(pages, sizeof(uint32_t), scratch_bytes);
    paging->readers = table(pages, sizeof(uint32_t), scratch_bytes);
    paging->holds = calloc(pages + 1, sizeof(int32_t));
    if (!paging->shelves || !paging->all_readers || !paging->readers || !paging->holds)
        return CV_OUT_OF_MEMORY(*scratch_bytes);
    fill_shelves(paging, CV_STAYING, fill_shelves(paging, CV_INCOMING, paging->shelves));
    count_readers(paging, CV_OUTGOING);
    count_readers(paging, CV_STAYING);
    rehearse(paging);

    free(paging->holds);
    paging->holds = table(pages + paging->spare_count, sizeof(int32_t), scratch_bytes);
    paging->free_pages = table(pages + paging->spare_count, sizeof(int32_t), scratch_bytes);
    paging->page_of = table(paging->leaf_count, sizeof(int32_t), scratch_bytes);
    paging->spares = table(paging->spare_count, paging->page_bytes, scratch_bytes);
    return paging->holds && paging->free_pages && paging->page_of && paging->spares
               ? COVEY_OK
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
