#include "base/table.h"
#include "support/test.h"

enum { ENTRIES = 2000, KEYS = 300 };

typedef struct record {
    cv_entry entry;
    long added_at; /* 0 while it is out of the table */
} record;

static const cv_entry *oldest_by_search(const record *records, cv_key key) {
    const record *oldest = NULL;
    for (const record *r = records; r < records + ENTRIES; r++)
        if (r->added_at && r->entry.key.low == key.low && (!oldest || r->added_at < oldest->added_at))
            oldest = r;
    return oldest ? &oldest->entry : NULL;
}

TEST(a_table_finds_the_oldest_entry_of_a_key_even_when_it_cannot_grow) {
    static record records[ENTRIES];
    cv_table table;
    cv_table_init(&table);
    uint64_t seed = 1;
    for (long step = 1; step < 10000; step++) {
        record *chosen = &records[test_below(&seed, ENTRIES)];
        test_fail_allocation(step < 200 ? 0 : -1);
        if (chosen->added_at)
            cv_table_remove(&table, &chosen->entry);
        else
            cv_table_add(&table, &chosen->entry, (cv_key){7, test_below(&seed, KEYS)});
        chosen->added_at = chosen->added_at ? 0 : step;
        const cv_key key = {7, test_below(&seed, KEYS)};
        assert_ptr_equal(cv_table_find(&table, key), oldest_by_search(records, key));
    }
    cv_table_clear(&table, NULL);
}
