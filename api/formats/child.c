#include "api/formats/child.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "models/base/memory.h"

#define PROGRAM "sortie-raster"

static bool found_beside(const char *neighbour, char program[PATH_MAX])
{
    const char *slash = neighbour ? strrchr(neighbour, '/') : NULL;
    return slash &&
           snprintf(program, PATH_MAX, "%.*s/" PROGRAM, (int)(slash - neighbour), neighbour) < PATH_MAX &&
           access(program, X_OK) == 0;
}

/* Test programs lie elsewhere, and the Makefile tells them in SORTIE where the daemon is. */
static bool find_program(char program[PATH_MAX])
{
    char self[PATH_MAX] = {0};
    return (readlink("/proc/self/exe", self, sizeof self - 1) > 0 && found_beside(self, program)) ||
           found_beside(secure_getenv("SORTIE"), program);
}

/* Returns an error number. The child sees nothing of our environment but where libraries and PROJ's data are.
 */
static int spawn(char *const arguments[], int input, int output, pid_t *child)
{
    static const char *const inherited[] = {"LD_LIBRARY_PATH=", "PROJ_DATA=", "PROJ_LIB="};
    char *environment[COUNT(inherited) + 3] = {"OPENBLAS_NUM_THREADS=1", "PROJ_NETWORK=OFF"};
    size_t count = 2;
    for (char **variable = environ; *variable; variable++)
        for (size_t i = 0; i < COUNT(inherited) && count + 1 < COUNT(environment); i++)
            if (strncmp(*variable, inherited[i], strlen(inherited[i])) == 0)
                environment[count++] = *variable;
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&files, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    sigset_t signals;
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes, &signals);
    sigfillset(&signals);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    int error = posix_spawn(child, arguments[0], &files, &attributes, arguments, environment);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    return error;
}

int child_input(const void *data, size_t size, struct fault *fault)
{
    int descriptor = memfd_create("input", MFD_CLOEXEC);
    if (descriptor >= 0 && write(descriptor, data, size) == (ssize_t)size)
        return descriptor;
    fault_fill(fault, FAULT_INTERNAL, "", "There is no room for a copy of the file: %s.", strerror(errno));
    if (descriptor >= 0)
        close(descriptor);
    return -1;
}

bool child_start(struct child *child, int input, const char *const task[], struct fault *fault)
{
    char program[PATH_MAX], *arguments[16] = {program, SORTIE_VERSION};
    for (size_t i = 0; task[i] && i + 3 < COUNT(arguments); i++)
        arguments[i + 2] = (char *)task[i];
    int ends[2], error = ENOENT;
    if (find_program(program))
        error = pipe2(ends, O_CLOEXEC) == 0 ? 0 : errno;
    if (!error) {
        fcntl(ends[0], F_SETPIPE_SZ, 1 << 20);
        error = spawn(arguments, input, ends[1], &child->id);
        close(ends[1]);
        if (!error) {
            child->answer = fdopen(ends[0], "r");
            return true;
        }
        close(ends[0]);
    }
    return fault_set(fault, FAULT_INTERNAL,
                     "This file is read by " PROGRAM
                     ", which must be installed beside sortie and did not start: %s.",
                     strerror(error));
}

bool child_read(struct child *child, void *data, size_t size)
{
    return fread(data, 1, size, child->answer) == size;
}

bool child_next(struct child *child, struct raster_message *message, enum fault_code unsupported,
                struct fault *fault)
{
    if (!child_read(child, message, sizeof *message))
        return false;
    if (message->type != RASTER_UNSUPPORTED && message->type != RASTER_TOO_LARGE)
        return true;
    struct raster_refusal refusal;
    if (!child_read(child, &refusal, sizeof refusal))
        return false;
    fault_fill(fault, message->type == RASTER_TOO_LARGE ? FAULT_TOO_LARGE : unsupported, "", "%.*s",
               (int)sizeof refusal.detail, refusal.detail);
    if (refusal.option[0])
        fault_nest(fault, "/%.*s", (int)sizeof refusal.option, refusal.option);
    return false;
}

void child_stop(struct child *child)
{
    fclose(child->answer);
    kill(child->id, SIGKILL);
    while (waitpid(child->id, NULL, 0) < 0 && errno == EINTR)
        continue;
}
