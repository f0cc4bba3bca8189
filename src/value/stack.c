/* The stack's growth, the search for cycles, paths in messages, and the walk by members. */
#include "value/stack.h"

enum { PATH_ROOM = 600, PATH_END_FRAMES = 6 };

int cv_stack_grow(cv_stack *stack) {
    const size_t bytes = stack->room * sizeof(cv_frame);
    cv_buffer frames = {(char *)stack->frames, bytes, bytes, stack->frames != stack->first_frames};
    CV_TRY(cv_buffer_grow(&frames, sizeof(cv_frame), 0));
    stack->frames = CV_BUFFER_ITEMS(cv_frame, &frames);
    stack->room = frames.room / sizeof(cv_frame);
    return COVEY_OK;
}

/* Brent's method: an endless walk repeats itself, so it comes back to the frame at the last power of two. */
int cv_push_owned(cv_stack *stack, const cv_node *node, const char *first, size_t count) {
    const cv_frame *anchor = &stack->frames[((size_t)1 << (63 - __builtin_clzl(stack->depth))) - 1];
    if (anchor->node == node && (uintptr_t)anchor->item - (uintptr_t)first < count * node->size)
        return cv_refuse_cycle(stack);
    return cv_push(stack, node, first, count);
}

static void add_to_path(const cv_stack *stack, size_t depth, char *path) {
    const cv_frame *frame = &stack->frames[depth];
    const cv_role way_in = depth == 0 || !frame[-1].member ? CV_ARRAY : frame[-1].member->role;
    if (way_in == CV_ARRAY || way_in == CV_FIXED)
        cv_append(path, PATH_ROOM, "[%zu]", frame->index);
    if (frame->member)
        cv_append(path, PATH_ROOM, "%s%s", way_in == CV_POINTER || way_in == CV_SHARED ? "->" : ".",
                  frame->member->name);
}

int cv_error_at(const cv_stack *stack, int code) {
    if (stack->depth == 0)
        return code;
    char path[PATH_ROOM] = "";
    cv_append(path, sizeof path, "%s", stack->frames[0].node->name);
    for (size_t depth = 0; depth < stack->depth; depth++) {
        if (depth == PATH_END_FRAMES && stack->depth > 3 * (size_t)PATH_END_FRAMES) {
            cv_append(path, sizeof path, " (%zu more levels) ", stack->depth - 2 * depth);
            depth = stack->depth - PATH_END_FRAMES;
        }
        add_to_path(stack, depth, path);
    }
    cv_error_prefix("%s: ", path);
    return code;
}

int cv_refuse_cycle(const cv_stack *stack) {
    return cv_error_at(stack, CV_ERROR(COVEY_ERR_ARGUMENT,
                                       "a cycle runs through COVEY_POINTER or COVEY_ARRAY, which own their "
                                       "targets; describe a pointer that leads back as COVEY_SHARED"));
}

int cv_refuse_array(const cv_stack *stack) {
    const cv_frame *frame = cv_top(stack);
    const cv_member *array = frame->member;
    char counts[PATH_ROOM] = "";
    bool negative = false;
    for (size_t c = 0; c < array->count_count; c++) {
        const int64_t count = cv_member_integer(array->counts[c], frame->item);
        const bool minus = count < 0 && array->counts[c]->node->kind != CV_UINT64;
        cv_append(counts, sizeof counts, "%s%s is %s%llu", c > 0 ? ", " : "", array->counts[c]->name,
                  minus ? "-" : "", minus ? -(unsigned long long)count : (unsigned long long)count);
        negative |= minus;
    }
    size_t length;
    const char *fault = negative                                       ? "its count is negative:"
                        : cv_array_length(array, frame->item, &length) ? "it is NULL, but"
                                                                       : "it is larger than any memory:";
    return cv_error_at(stack, CV_ERROR(COVEY_ERR_ARGUMENT, "%s %s", fault, counts));
}

void cv_skip_members(cv_frame *frame) {
    if (frame->node->member_count > 0)
        frame->member = &frame->node->members[frame->node->member_count - 1];
}

static bool next_member(cv_frame *frame) {
    const cv_node *node = frame->node;
    for (size_t m = frame->member ? (size_t)(frame->member - node->members) + 1 : 0; m < node->member_count;
         m++) {
        const cv_member *member = &node->members[m];
        if (member->role != CV_CASE) {
            frame->member = member;
            return true;
        }
        if (!cv_case_holds(member, frame->item))
            m += member->span;
    }
    frame->member = NULL;
    return false;
}

int cv_walk(cv_stack *stack, cv_visitor *visit, void *arg) {
    CV_TRY(visit(stack, CV_AT_ITEM, arg));
    while (stack->depth > 0) {
        const size_t depth = stack->depth;
        if (next_member(cv_top(stack))) {
            CV_TRY(visit(stack, CV_AT_MEMBER, arg));
            if (stack->depth > depth)
                CV_TRY(visit(stack, CV_AT_ITEM, arg));
            continue;
        }
        CV_TRY(visit(stack, CV_AT_ITEM_END, arg));
        const bool more = cv_next_item(cv_top(stack));
        CV_TRY(visit(stack, more ? CV_AT_ITEM : CV_AT_RUN_END, arg));
        stack->depth -= !more;
    }
    return COVEY_OK;
}
