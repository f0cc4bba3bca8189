/* COVEY_LOOP from C++, with lambdas and a temporary. */
#include <covey/covey.h>
#include <string>
#include <vector>

static int body(covey_comm *comm, void *) {
    std::vector<size_t> doubled(20);
    const auto twice = [](covey_comm *, size_t index, void *result, void *) -> int {
        if (result)
            *static_cast<size_t *>(result) = 2 * index;
        return COVEY_OK;
    };
    COVEY_TRY(covey_for_each(comm, 3, twice, nullptr, COVEY_LOOP()));
    COVEY_TRY(covey_for_each(comm, doubled.size(), twice, nullptr,
                             COVEY_LOOP(.results = COVEY_MANY(size_t, doubled.data(), doubled.size()),
                                        .label = std::string(40, 'x').c_str(), .retries = 1)));
    return covey_rank(comm) != 0 || doubled[19] == 38 ? COVEY_OK : COVEY_ERR_FAILED;
}

int main() {
    return covey_run_threads(3, body, nullptr);
}
