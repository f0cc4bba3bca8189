/* A call's sends and receives. Their records come from its stock, and are used again. */
#include "collective/call.h"

typedef struct cv_sending {
    cv_send send;
    struct cv_sending *next;
} cv_sending;

typedef struct cv_receiving {
    cv_receive receive;
    cv_parcel *into;
    struct cv_receiving *next;
} cv_receiving;

/* The records from `free_sending` on are free, and all are once no send is under way. */
static int start_send(cv_call *call, int member, int lane, const cv_parcel *parcel, bool is_synchronous) {
    if (call->job.sending == 0)
        call->free_sending = call->sendings;
    cv_sending *record = call->free_sending;
    const bool is_new = !record;
    if (is_new) {
        if (!(record = cv_stock_take(&call->stock, sizeof *record)))
            return COVEY_ERR_MEMORY;
        record->next = call->sendings;
        call->sendings = record;
    }
    cv_send_start(&record->send, &call->job, cv_lane(&call->job, member, lane), parcel, is_synchronous);
    if (!is_new && !record->send.done)
        call->free_sending = record->next;
    return COVEY_OK;
}

int cv_call_send(cv_call *call, int member, int lane, const cv_parcel *parcel) {
    return start_send(call, member, lane, parcel, false);
}

int cv_call_send_synchronously(cv_call *call, int member, int lane, const cv_parcel *parcel) {
    return start_send(call, member, lane, parcel, true);
}

int cv_call_receive(cv_call *call, int member, int lane, cv_span landing, cv_parcel *into) {
    cv_receiving *record = call->spare_receivings;
    if (record)
        call->spare_receivings = record->next;
    else if (!(record = cv_stock_take(&call->stock, sizeof *record)))
        return COVEY_ERR_MEMORY;
    record->into = into;
    record->next = call->receivings;
    call->receivings = record;
    cv_receive_start(&record->receive, &call->job, cv_lane(&call->job, member, lane),
                     (cv_wish){.landing = landing, .discards = !into});
    return COVEY_OK;
}

void cv_call_collect(cv_call *call) {
    for (cv_receiving *record; (record = call->receivings);) {
        if (record->into)
            cv_parcel_move(record->into, &record->receive.parcel);
        call->receivings = record->next;
        record->next = call->spare_receivings;
        call->spare_receivings = record;
    }
}
