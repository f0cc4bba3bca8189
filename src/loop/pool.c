/* Chooses the stretch that a team runs next. */
#include "loop/pool.h"

#include "base/memory.h"

/* A team may hold two chunks, so that each is less than half of its share of what is left. */
enum { CHUNKS_PER_SHARE = 3 };

typedef struct returned {
    cv_link link;
    cv_stretch stretch;
} returned;

static bool is_restored(const cv_pool *pool, size_t position) {
    return pool->restored && cv_bit_is_set(pool->restored, cv_index_at(pool->terms, position));
}

static void add_interval(cv_pool *pool, size_t first, size_t end) {
    cv_interval *interval = &pool->intervals[pool->interval_count++];
    *interval = (cv_interval){.next = first, .end = end, .left = end - first};
    for (size_t position = first; pool->restored && position < end; position++)
        interval->left -= is_restored(pool, position);
    interval->whole = interval->left;
    pool->left += interval->left;
    cv_list_init(&interval->returned);
    cv_list_init(&interval->in_pool);
    if (interval->left > 0) {
        cv_list_append(&pool->untouched, &interval->in_pool);
        pool->untouched_count++;
    }
}

int cv_pool_init(cv_pool *pool, const cv_terms *terms, const uint8_t *restored) {
    const size_t all[] = {0, terms->count}, *bounds = all;
    size_t count = 1;
    if (terms->order) {
        bounds = terms->shares;
        count = (size_t)terms->team_count;
    } else if (terms->options.interval_count > 0) {
        bounds = terms->options.intervals;
        count = terms->options.interval_count;
    }
    *pool = (cv_pool){.terms = terms, .restored = restored, .intervals = calloc(count, sizeof(cv_interval))};
    if (!pool->intervals)
        return CV_OUT_OF_MEMORY(count * sizeof(cv_interval));
    cv_list_init(&pool->untouched);
    cv_list_init(&pool->begun);
    for (size_t i = 0; i < count; i++)
        add_interval(pool, bounds[i], bounds[i + 1]);
    return COVEY_OK;
}

void cv_pool_destroy(cv_pool *pool) {
    for (size_t i = 0; i < pool->interval_count; i++)
        for (cv_link *link; (link = cv_list_take(&pool->intervals[i].returned));)
            free(CV_OWNER(link, returned, link));
    free(pool->intervals);
}

/* An interval that has all come back counts as untouched again, and is the first to go. */
static void set_left(cv_pool *pool, cv_interval *interval, size_t left) {
    pool->left += left - interval->left;
    pool->untouched_count += (size_t)(left == interval->whole) - (size_t)(interval->left == interval->whole);
    interval->left = left;
    cv_list_remove(&interval->in_pool);
    if (left > 0)
        cv_list_append(left == interval->whole ? pool->untouched.next : &pool->begun, &interval->in_pool);
}

static cv_interval *next_interval(const cv_pool *pool) {
    if (pool->untouched_count > 0)
        return CV_OWNER(pool->untouched.next, cv_interval, in_pool);
    cv_interval *fullest = NULL;
    CV_EACH (link, &pool->begun) {
        cv_interval *interval = CV_OWNER(link, cv_interval, in_pool);
        if (!fullest || interval->left > fullest->left)
            fullest = interval;
    }
    return fullest;
}

static cv_interval *choose(const cv_pool *pool, int team, cv_interval *place, bool is_ahead) {
    const size_t team_count = (size_t)pool->terms->team_count;
    if (pool->terms->order)
        return pool->intervals[team].left > 0 ? &pool->intervals[team] : NULL;
    if (is_ahead && pool->left < team_count)
        return NULL;
    if (place && place->left > 0)
        return place;
    return is_ahead && pool->untouched_count < team_count ? NULL : next_interval(pool);
}

static cv_stretch cut_returned(cv_interval *interval, size_t most) {
    returned *lowest = CV_OWNER(interval->returned.next, returned, link);
    const size_t first = lowest->stretch.first, end = first + cv_min(most, lowest->stretch.end - first);
    lowest->stretch.first = end;
    if (end == lowest->stretch.end)
        free(CV_OWNER(cv_list_take(&interval->returned), returned, link));
    return (cv_stretch){first, end};
}

static cv_stretch cut_fresh(const cv_pool *pool, cv_interval *interval, size_t most) {
    while (is_restored(pool, interval->next))
        interval->next++;
    const size_t first = interval->next, limit = first + cv_min(most, interval->end - first);
    size_t end = pool->restored ? first + 1 : limit;
    while (end < limit && !is_restored(pool, end))
        end++;
    interval->next = end;
    return (cv_stretch){first, end};
}

cv_stretch cv_pool_take(cv_pool *pool, int team, cv_interval **place, size_t wish, bool is_ahead) {
    cv_interval *interval = choose(pool, team, *place, is_ahead);
    if (!interval)
        return (cv_stretch){0};
    const size_t team_count = (size_t)pool->terms->team_count;
    const bool is_contested = !pool->terms->order && team_count > 1;
    const size_t most =
        cv_max(1, is_contested ? cv_min(wish, pool->left / team_count / CHUNKS_PER_SHARE) : wish);
    const cv_stretch stretch =
        cv_list_empty(&interval->returned) ? cut_fresh(pool, interval, most) : cut_returned(interval, most);
    set_left(pool, interval, interval->left - (stretch.end - stretch.first));
    *place = interval;
    return stretch;
}

cv_interval *cv_pool_interval_at(const cv_pool *pool, size_t position) {
    size_t low = 0, high = pool->interval_count - 1;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (pool->intervals[middle].end > position)
            high = middle;
        else
            low = middle + 1;
    }
    return &pool->intervals[low];
}

int cv_pool_give_back(cv_pool *pool, cv_stretch stretch) {
    if (stretch.first == stretch.end)
        return COVEY_OK;
    returned *piece = malloc(sizeof *piece);
    if (!piece)
        return CV_OUT_OF_MEMORY(sizeof *piece);
    piece->stretch = stretch;
    cv_interval *interval = cv_pool_interval_at(pool, stretch.first);
    cv_link *higher = &interval->returned;
    while (higher->previous != &interval->returned &&
           CV_OWNER(higher->previous, returned, link)->stretch.first > stretch.first)
        higher = higher->previous;
    cv_list_append(higher, &piece->link);
    set_left(pool, interval, interval->left + (stretch.end - stretch.first));
    return COVEY_OK;
}
