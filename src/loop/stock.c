/* Chooses the stretch that a team runs next. */
#include "loop/stock.h"

#include "base/memory.h"

/* A team may hold two chunks, so that each is less than half of its share of what is left. */
enum { CHUNKS_PER_SHARE = 3 };

typedef struct returned {
    cv_link link;
    cv_stretch stretch;
} returned;

static bool is_restored(const cv_stock *stock, size_t position) {
    return stock->restored && cv_bit_is_set(stock->restored, cv_index_at(stock->terms, position));
}

static void add_interval(cv_stock *stock, size_t first, size_t end) {
    cv_interval *interval = &stock->intervals[stock->interval_count++];
    *interval = (cv_interval){.next = first, .end = end, .left = end - first};
    for (size_t position = first; stock->restored && position < end; position++)
        interval->left -= is_restored(stock, position);
    interval->whole = interval->left;
    stock->left += interval->left;
    cv_list_init(&interval->returned);
    cv_list_init(&interval->in_stock);
    if (interval->left > 0) {
        cv_list_append(&stock->untouched, &interval->in_stock);
        stock->untouched_count++;
    }
}

int cv_stock_init(cv_stock *stock, const cv_terms *terms, const uint8_t *restored) {
    const size_t all[] = {0, terms->count}, *bounds = all;
    size_t count = 1;
    if (terms->order) {
        bounds = terms->shares;
        count = (size_t)terms->team_count;
    } else if (terms->options.interval_count > 0) {
        bounds = terms->options.intervals;
        count = terms->options.interval_count;
    }
    *stock =
        (cv_stock){.terms = terms, .restored = restored, .intervals = calloc(count, sizeof(cv_interval))};
    if (!stock->intervals)
        return CV_OUT_OF_MEMORY(count * sizeof(cv_interval));
    cv_list_init(&stock->untouched);
    cv_list_init(&stock->begun);
    for (size_t i = 0; i < count; i++)
        add_interval(stock, bounds[i], bounds[i + 1]);
    return COVEY_OK;
}

void cv_stock_free(cv_stock *stock) {
    for (size_t i = 0; i < stock->interval_count; i++)
        for (cv_link *link; (link = cv_list_take(&stock->intervals[i].returned));)
            free(CV_OWNER(link, returned, link));
    free(stock->intervals);
}

/* An interval that has all come back counts as untouched again, and is the first to go. */
static void set_left(cv_stock *stock, cv_interval *interval, size_t left) {
    stock->left += left - interval->left;
    stock->untouched_count += (size_t)(left == interval->whole) - (size_t)(interval->left == interval->whole);
    interval->left = left;
    cv_list_remove(&interval->in_stock);
    if (left > 0)
        cv_list_append(left == interval->whole ? stock->untouched.next : &stock->begun, &interval->in_stock);
}

static cv_interval *next_interval(const cv_stock *stock) {
    if (stock->untouched_count > 0)
        return CV_OWNER(stock->untouched.next, cv_interval, in_stock);
    cv_interval *fullest = NULL;
    CV_EACH (link, &stock->begun) {
        cv_interval *interval = CV_OWNER(link, cv_interval, in_stock);
        if (!fullest || interval->left > fullest->left)
            fullest = interval;
    }
    return fullest;
}

static cv_interval *choose(const cv_stock *stock, int team, cv_interval *place, bool is_ahead) {
    const size_t team_count = (size_t)stock->terms->team_count;
    if (stock->terms->order)
        return stock->intervals[team].left > 0 ? &stock->intervals[team] : NULL;
    if (is_ahead && stock->left < team_count)
        return NULL;
    if (place && place->left > 0)
        return place;
    return is_ahead && stock->untouched_count < team_count ? NULL : next_interval(stock);
}

static cv_stretch cut_returned(cv_interval *interval, size_t most) {
    returned *lowest = CV_OWNER(interval->returned.next, returned, link);
    const size_t first = lowest->stretch.first, end = first + cv_min(most, lowest->stretch.end - first);
    lowest->stretch.first = end;
    if (end == lowest->stretch.end)
        free(CV_OWNER(cv_list_take(&interval->returned), returned, link));
    return (cv_stretch){first, end};
}

static cv_stretch cut_fresh(const cv_stock *stock, cv_interval *interval, size_t most) {
    while (is_restored(stock, interval->next))
        interval->next++;
    const size_t first = interval->next, limit = first + cv_min(most, interval->end - first);
    size_t end = stock->restored ? first + 1 : limit;
    while (end < limit && !is_restored(stock, end))
        end++;
    interval->next = end;
    return (cv_stretch){first, end};
}

cv_stretch cv_stock_take(cv_stock *stock, int team, cv_interval **place, size_t wish, bool is_ahead) {
    cv_interval *interval = choose(stock, team, *place, is_ahead);
    if (!interval)
        return (cv_stretch){0};
    const size_t team_count = (size_t)stock->terms->team_count;
    const bool is_contested = !stock->terms->order && team_count > 1;
    const size_t most =
        cv_max(1, is_contested ? cv_min(wish, stock->left / team_count / CHUNKS_PER_SHARE) : wish);
    const cv_stretch stretch =
        cv_list_empty(&interval->returned) ? cut_fresh(stock, interval, most) : cut_returned(interval, most);
    set_left(stock, interval, interval->left - (stretch.end - stretch.first));
    *place = interval;
    return stretch;
}

cv_interval *cv_stock_interval_at(const cv_stock *stock, size_t position) {
    size_t low = 0, high = stock->interval_count - 1;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (stock->intervals[middle].end > position)
            high = middle;
        else
            low = middle + 1;
    }
    return &stock->intervals[low];
}

int cv_stock_give_back(cv_stock *stock, cv_stretch stretch) {
    if (stretch.first == stretch.end)
        return COVEY_OK;
    returned *piece = malloc(sizeof *piece);
    if (!piece)
        return CV_OUT_OF_MEMORY(sizeof *piece);
    piece->stretch = stretch;
    cv_interval *interval = cv_stock_interval_at(stock, stretch.first);
    cv_link *higher = &interval->returned;
    while (higher->previous != &interval->returned &&
           CV_OWNER(higher->previous, returned, link)->stretch.first > stretch.first)
        higher = higher->previous;
    cv_list_append(higher, &piece->link);
    set_left(stock, interval, interval->left + (stretch.end - stretch.first));
    return COVEY_OK;
}
