#include "api/formats/raster/sandbox.h"

#include <cpl_string.h>
#include <cpl_vsi.h>
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "models/base/memory.h"

#define MAX_ZIP_ENTRIES 4096
#define MAX_UNPACKED_BYTES 2e9
#define MAX_MEMORY_BYTES ((rlim_t)3 << 30)

/* Sanitizers reserve terabytes of address space, and all of them define this. */
__attribute__((weak)) void __sanitizer_print_stack_trace(void);

static void limit(int resource, rlim_t most)
{
    setrlimit(resource, &(struct rlimit){most, most});
}

static void confine(size_t file_size)
{
    alarm(RASTER_MAX_SECONDS);
    limit(RLIMIT_CPU, RASTER_MAX_SECONDS);
    limit(RLIMIT_FSIZE, 0);
    limit(RLIMIT_CORE, 0);
    if (!__sanitizer_print_stack_trace)
        limit(RLIMIT_AS, MAX_MEMORY_BYTES + file_size);
    struct sock_filter no_sockets[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
                                       BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_socket, 0, 1),
                                       BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EACCES),
                                       BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){COUNT(no_sockets), no_sockets});
}

struct input_file sandbox_enter(void)
{
    struct stat status;
    struct input_file file = {MAP_FAILED};
    if (fstat(STDIN_FILENO, &status) == 0) {
        file.size = (size_t)status.st_size;
        confine(file.size);
        file.data = mmap(NULL, file.size, PROT_READ, MAP_PRIVATE, STDIN_FILENO, 0);
    }
    if (file.data == MAP_FAILED)
        refuse(RASTER_UNSUPPORTED, "", "The file cannot be read: %s.", strerror(errno));
    return file;
}

void input_mount(struct input_file file, const char *path)
{
    size_t mark = file.size > 3 && memcmp(file.data, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    VSIFCloseL(VSIFileFromMemBuffer(path, file.data + mark, file.size - mark, FALSE));
}

bool input_is_zip(struct input_file file)
{
    return file.size > 4 && file.data[0] == 'P' && file.data[1] == 'K' && file.data[2] <= 5;
}

char **input_list_zip(struct input_file file)
{
    input_mount(file, INPUT_ZIP_FILE);
    char **names = VSIReadDirRecursive(INPUT_ZIP);
    if (CSLCount(names) > MAX_ZIP_ENTRIES)
        refuse(RASTER_TOO_LARGE, "", "The zip holds more than %d files.", MAX_ZIP_ENTRIES);
    double unpacked = 0;
    for (char **name = names; name && *name; name++) {
        VSIStatBufL status;
        if (VSIStatL(CPLSPrintf(INPUT_ZIP "/%s", *name), &status) == 0)
            unpacked += (double)status.st_size;
    }
    if (unpacked > MAX_UNPACKED_BYTES)
        refuse(RASTER_TOO_LARGE, "", "The zip unpacks to %.0f MB, and the limit is %.0f MB.", unpacked / 1e6,
               MAX_UNPACKED_BYTES / 1e6);
    return names;
}

void send_message(struct raster_message message, const void *data)
{
    if (fwrite(&message, sizeof message, 1, stdout) != 1 ||
        (message.size && fwrite(data, message.size, 1, stdout) != 1))
        _exit(1);
}

void refuse(enum raster_message_type type, const char *option, const char *format, ...)
{
    struct raster_refusal refusal = {0};
    snprintf(refusal.option, sizeof refusal.option, "%s", option);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(refusal.detail, sizeof refusal.detail, format, arguments);
    va_end(arguments);
    send_message((struct raster_message){type, sizeof refusal}, &refusal);
    fflush(stdout);
    _exit(1);
}
