// Preloaded into QEMU. Before version 8.2 it opens a RAM file for writing even to map it privately, which
// would force the jail to mount the snapshot writable, and let one broken-out guest poison every later run.
#define _GNU_SOURCE
#include <fcntl.h>
#include <stdarg.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static int open_file(const char *path, int flags, mode_t mode)
{
    if (strcmp(path, "/snapshot/ram") == 0)
        flags &= ~O_ACCMODE;
    return syscall(SYS_openat, AT_FDCWD, path, flags, mode);
}

int open64(const char *path, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    mode_t mode = flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    return open_file(path, flags, mode);
}

int __open64_2(const char *path, int flags) { return open_file(path, flags, 0); }
