/* Circular lists whose links live inside their members. A link that is in no list points to itself. */
#ifndef CV_BASE_LIST_H
#define CV_BASE_LIST_H

#include <stdbool.h>
#include <stddef.h>

typedef struct cv_link {
    struct cv_link *next, *previous;
} cv_link;

/* The struct of this type whose `member` is at `pointer`. */
#define CV_OWNER(pointer, type, member) ((type *)(void *)((char *)(pointer)-offsetof(type, member)))

/* Visits each link. The body may remove the link that it visits, and no other. */
/* NOLINTBEGIN(bugprone-macro-parentheses): `link` is being declared */
#define CV_EACH(link, list)                                                                                  \
    for (cv_link *link = (list)->next, *link##_after = link->next; link != (list);                           \
         link = link##_after, link##_after = link->next)
/* NOLINTEND(bugprone-macro-parentheses) */

static inline void cv_list_init(cv_link *list) {
    list->next = list->previous = list;
}

static inline bool cv_list_empty(const cv_link *list) {
    return list->next == list;
}

static inline void cv_list_append(cv_link *list, cv_link *link) {
    link->next = list;
    link->previous = list->previous;
    list->previous->next = link;
    list->previous = link;
}

static inline void cv_list_remove(cv_link *link) {
    link->previous->next = link->next;
    link->next->previous = link->previous;
    cv_list_init(link);
}

/* Removes and returns the first link, or NULL. */
static inline cv_link *cv_list_take(cv_link *list) {
    cv_link *first = list->next;
    if (first == list)
        return NULL;
    list->next = first->next;
    first->next->previous = list;
    cv_list_init(first);
    return first;
}

/* Moves all of `from` to the end of `list`. */
static inline void cv_list_splice(cv_link *list, cv_link *from) {
    if (cv_list_empty(from))
        return;
    from->next->previous = list->previous;
    list->previous->next = from->next;
    from->previous->next = list;
    list->previous = from->previous;
    cv_list_init(from);
}

#endif
