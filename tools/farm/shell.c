/* Starts commands and gathers what they write. */
#include "shell.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { LONGEST_NAP_MICROSECONDS = 20000, GRACE_MILLISECONDS = 3000, NOWHERE = -1 };

/* With these, a program of MPI's or covey's that a command starts would take itself for one of the farm's
 * ranks. */
static const char *const launcher_prefixes[] = {"COVEY_RANKS=",
                                                "OMPI_COMM_WORLD_",
                                                "OMPI_WORLD_",
                                                "OMPI_UNIVERSE_SIZE=",
                                                "OMPI_APP_CTX_",
                                                "OMPI_NUM_APP_CTX=",
                                                "OMPI_FIRST_RANKS=",
                                                "OMPI_ARGV=",
                                                "OMPI_COMMAND=",
                                                "OMPI_FILE_LOCATION=",
                                                "OMPI_MCA_ess",
                                                "OMPI_MCA_orte_",
                                                "OMPI_MCA_pmix",
                                                "OMPI_MCA_initial_wdir=",
                                                "OMPI_MCA_num_procs=",
                                                "ORTE_",
                                                "PRTE_",
                                                "PMIX_",
                                                "PMI_",
                                                "HYDI_",
                                                "MPI_LOCALRANKID=",
                                                "MPI_LOCALNRANKS=",
                                                "MV2_COMM_WORLD_",
                                                "SLURM_PROCID=",
                                                "SLURM_LOCALID=",
                                                "SLURM_NODEID=",
                                                "SLURM_GTIDS=",
                                                "SLURM_STEP_",
                                                "SLURM_STEPID=",
                                                "SLURM_TASK_PID=",
                                                "SLURM_PMI",
                                                "PALS_",
                                                "ALPS_APP_PE="};

/* It reads the group of each command as that starts, and an empty line as it ends. */
static const char sentinel_script[] =
    "trap '' HUP INT TERM; group=; while read -r line; do group=$line; done; "
    "[ -z \"$group\" ] || kill -KILL \"-$group\"";

static bool is_launchers(const char *variable) {
    for (size_t i = 0; i < sizeof launcher_prefixes / sizeof launcher_prefixes[0]; i++)
        if (strncmp(variable, launcher_prefixes[i], strlen(launcher_prefixes[i])) == 0)
            return true;
    return false;
}

static char **clean_environment(void) {
    size_t count = 0, kept = 0;
    while (environ[count])
        count++;
    char **variables = calloc(count + 1, sizeof *variables);
    for (size_t i = 0; variables && i < count; i++)
        if (!is_launchers(environ[i]))
            variables[kept++] = environ[i];
    return variables;
}

static int connect_streams(posix_spawn_file_actions_t *actions, const int streams[3]) {
    int error = 0;
    for (int i = 0; i < 3 && error == 0; i++)
        error = streams[i] == NOWHERE ? posix_spawn_file_actions_addopen(actions, i, "/dev/null", O_RDWR, 0)
                                      : posix_spawn_file_actions_adddup2(actions, streams[i], i);
#if defined(__GLIBC__) && __GLIBC_MINOR__ >= 34
    if (error == 0)
        error = posix_spawn_file_actions_addclosefrom_np(actions, 3); /* such as the launcher's sockets */
#endif
    return error;
}

static int spawn(const shell *runner, const char *script, const int streams[3], pid_t *child) {
    char *const words[] = {"sh", "-c", "--", (char *)script, NULL};
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t signals;
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes, &signals);
    sigaddset(&signals, SIGPIPE);
    sigaddset(&signals, SIGXFSZ);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    int error = connect_streams(&actions, streams);
    if (error == 0)
        error = posix_spawn(child, "/bin/sh", &actions, &attributes, words, runner->environment);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

static void close_end(int *end) {
    if (*end != NOWHERE)
        close(*end);
    *end = NOWHERE;
}

int shell_open(shell *runner) {
    int ends[2];
    *runner = (shell){.environment = clean_environment(), .to_sentinel = NOWHERE};
    if (!runner->environment || pipe2(ends, O_CLOEXEC) != 0)
        return errno;
    runner->to_sentinel = ends[1];
    const int error = spawn(runner, sentinel_script, (int[]){ends[0], NOWHERE, NOWHERE}, &runner->sentinel);
    close(ends[0]);
    return error;
}

void shell_close(shell *runner) {
    close_end(&runner->to_sentinel);
    while (runner->sentinel > 0 && waitpid(runner->sentinel, NULL, 0) < 0 && errno == EINTR) {
    }
    free(runner->environment);
}

typedef struct child {
    shell_run *run;
    pid_t id;
    struct pollfd pipes[2];
    int error;
    long deadline; /* once it has been told to terminate */
} child;

static long milliseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static void pass_on(child *it, int stream) {
    char bytes[1 << 16];
    const ssize_t got = read(it->pipes[stream].fd, bytes, sizeof bytes);
    if (got == 0 || (got < 0 && errno != EINTR))
        close_end(&it->pipes[stream].fd);
    FILE *sink = it->run->sinks[stream];
    if (got > 0 && (fwrite(bytes, 1, (size_t)got, sink) != (size_t)got || fflush(sink) != 0))
        it->error = errno;
}

static void end_if_asked(child *it) {
    if (it->deadline == 0 && (it->run->must_end(it->run->arg) || it->error != 0)) {
        kill(-it->id, SIGTERM);
        it->run->was_ended = true;
        it->deadline = milliseconds() + GRACE_MILLISECONDS;
    } else if (it->deadline != 0 && milliseconds() > it->deadline) {
        kill(-it->id, SIGKILL);
        close_end(&it->pipes[0].fd);
        close_end(&it->pipes[1].fd);
    }
}

/* The child is not reaped here, so its group's number cannot pass to another process. */
static bool has_ended(const child *it) {
    siginfo_t info = {0};
    return it->pipes[0].fd == NOWHERE && it->pipes[1].fd == NOWHERE &&
           (waitid(P_PID, (id_t)it->id, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0);
}

/* A command mostly exits just after it has closed its output, so the naps after any event start short. */
static void attend(child *it) {
    for (long nap = LONGEST_NAP_MICROSECONDS; !has_ended(it);) {
        end_if_asked(it);
        const bool has_news = ppoll(it->pipes, 2, &(struct timespec){0, 1000 * nap}, NULL) > 0;
        for (int stream = 0; has_news && stream < 2; stream++)
            if (it->pipes[stream].revents != 0)
                pass_on(it, stream);
        nap = has_news ? 50 : nap < LONGEST_NAP_MICROSECONDS / 2 ? 2 * nap : LONGEST_NAP_MICROSECONDS;
    }
    if (it->deadline != 0)
        kill(-it->id, SIGKILL);
}

int shell_execute(const shell *runner, shell_run *run) {
    int out[2] = {NOWHERE, NOWHERE}, err[2] = {NOWHERE, NOWHERE};
    child it = {.run = run};
    it.error = pipe2(out, O_CLOEXEC) == 0 && pipe2(err, O_CLOEXEC) == 0
                   ? spawn(runner, run->text, (int[]){NOWHERE, out[1], err[1]}, &it.id)
                   : errno;
    close_end(&out[1]);
    close_end(&err[1]);
    it.pipes[0] = (struct pollfd){.fd = out[0], .events = POLLIN};
    it.pipes[1] = (struct pollfd){.fd = err[0], .events = POLLIN};
    if (it.error == 0) {
        dprintf(runner->to_sentinel, "%d\n", it.id);
        attend(&it);
        dprintf(runner->to_sentinel, "\n");
        if (waitpid(it.id, &run->status, 0) < 0)
            it.error = errno;
    }
    close_end(&it.pipes[0].fd);
    close_end(&it.pipes[1].fd);
    return it.error;
}
