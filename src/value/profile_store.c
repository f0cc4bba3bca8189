/* Writes entries into a tuning profile. */
#include "value/profile_store.h"

#include "base/error.h"
#include "value/replace.h"

#include <covey/tuning.h>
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

int covey_tuning_store(const char *path, const char *key, const char *value) {
    if (!path || !key || !value)
        return CV_ERROR(COVEY_ERR_ARGUMENT, "%s: the %s is NULL", __func__,
                        !path ? "path"
                        : key ? "value"
                              : "key");
    if (strpbrk(key, "=#\r\n") || strpbrk(value, "#\r\n"))
        return CV_ERROR(COVEY_ERR_ARGUMENT,
                        "%s: an entry has no # and no line break, and its key has no =", __func__);
    return cv_error_in(__func__, cv_profile_store(path, &(cv_profile_entry){key, value, 0}, 1));
}
