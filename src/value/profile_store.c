/* Writes entries into a tuning profile. */
#include "value/profile_store.h"

#include "base/error.h"
#include "value/replace.h"

#include <stdlib.h>
#include <string.h>

int cv_profile_store(const char *path, const cv_profile_entry *entries, size_t count) {
    const cv_profile *profile;
    char *text;
    CV_TRY(cv_profile_load(path, &profile));
    if (!profile)
        return CV_ERROR(COVEY_ERR_ARGUMENT, "the path of the profile is empty");
    CV_TRY(cv_profile_amend(profile, entries, count, &text));
    const int code = cv_replace_file(path, &(cv_span){text, strlen(text)}, 1);
    free(text);
    return code;
}
