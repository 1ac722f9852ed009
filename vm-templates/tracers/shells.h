// What the tracers of bash and dash share: which code is reported, how it is read, and sending each message only once.
// If memory runs out, a message is repeated, cut short or lost, and the shell goes on.
#pragma once

#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include "report.h"

#define MOST_CODE_BYTES (16 << 20)
#define WRITER_WAIT_MS 250
#define STDIN_NAME "/proc/self/fd/0"

// Whether this process was given any code that is not the guest's own.
static bool has_traced_code;

// Finds a key's slot, or the free one for it. Zero marks a free slot.
static uint64_t *slot_of(uint64_t key, uint64_t *slots, size_t size)
{
    size_t index = (key >> 32) & (size - 1);
    while (slots[index] && slots[index] != key)
        index = (index + 1) & (size - 1);
    return &slots[index];
}

// Remembers a message, and returns whether this is its first time.
static bool is_new(enum message kind, const char *text, size_t length)
{
    static uint64_t *slots;
    static size_t size, used;
    if (used >= size / 2) {
        size_t larger = size ? size * 4 : 256;
        uint64_t *moved = calloc(larger, sizeof(*moved));
        if (!moved)
            return true;
        for (size_t index = 0; index < size; index++)
            if (slots[index])
                *slot_of(slots[index], moved, larger) = slots[index];
        free(slots);
        slots = moved;
        size = larger;
    }
    uint64_t key = key_of(text, length) << 3 | kind;
    uint64_t *slot = slot_of(key, slots, size);
    if (*slot)
        return false;
    *slot = key;
    used++;
    return true;
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

// Fills in a file's absolute path, and returns whether its code is traced. A pipe or a deleted file has an empty path.
static bool resolve(const char *name, char path[PATH_MAX])
{
    if (!realpath(name, path))
        path[0] = '\0';
    if (starts_with(path, "/usr/"))
        return starts_with(path, "/usr/local/");
    return !starts_with(path, "/etc/profile") && !starts_with(path, "/etc/bash");
}

static void send_code(const char *path, const char *text, size_t most)
{
    size_t length = strnlen(text, most < MOST_CODE_BYTES ? most : MOST_CODE_BYTES);
    has_traced_code = true;
    if (length && is_new(CODE, text, length))
        report_code("shell", path, text, length);
}

// Waits for the first bytes of a pipe or socket, as the shell is about to, and then briefly for the writer to finish.
// Returns how many bytes are there.
static size_t await_stream(int descriptor, bool *is_complete)
{
    struct pollfd input = {.fd = descriptor, .events = POLLIN}, end = {.fd = descriptor, .events = POLLRDHUP};
    int length = 0;
    poll(&input, 1, fcntl(descriptor, F_GETFL) & O_NONBLOCK ? 0 : -1);
    *is_complete = poll(&end, 1, WRITER_WAIT_MS) > 0;
    ioctl(descriptor, FIONREAD, &length);
    return length;
}

// Reads a pipe without emptying it, since a script's commands may read the rest of the script as their input.
static ssize_t peek_pipe(int descriptor, char *text, size_t length)
{
    int copy[2];
    if (pipe2(copy, O_CLOEXEC | O_NONBLOCK) < 0)
        return -1;
    tee(descriptor, copy[1], length, SPLICE_F_NONBLOCK);
    ssize_t copied = read(copy[0], text, length);
    close(copy[0]);
    close(copy[1]);
    return copied;
}

// Sends the script that the shell is about to read from a descriptor, and leaves the descriptor as it was.
static void send_script(const char *path, int descriptor)
{
    struct stat file;
    if (fstat(descriptor, &file) < 0 || !(S_ISREG(file.st_mode) || S_ISFIFO(file.st_mode) || S_ISSOCK(file.st_mode)))
        return;
    bool is_complete = true;
    size_t size = S_ISREG(file.st_mode) ? (size_t)file.st_size : await_stream(descriptor, &is_complete);
    size = size < MOST_CODE_BYTES ? size : MOST_CODE_BYTES;
    char *text = size ? malloc(size) : NULL;
    if (!text)
        return;
    ssize_t length = S_ISREG(file.st_mode)    ? pread(descriptor, text, size, lseek(descriptor, 0, SEEK_CUR))
                     : S_ISFIFO(file.st_mode) ? peek_pipe(descriptor, text, size)
                                              : recv(descriptor, text, size, MSG_PEEK | MSG_DONTWAIT);
    // Half a line would look like a command that never ran.
    while (!is_complete && length > 0 && text[length - 1] != '\n')
        length--;
    if (length > 0)
        send_code(path, text, length);
    free(text);
}

// Sends a script unless it is the guest's own, and returns whether it is traced.
static bool trace_script(const char *name, int descriptor)
{
    char path[PATH_MAX];
    int saved = errno;
    bool is_traced = resolve(name, path);
    if (is_traced) {
        has_traced_code = true;
        send_script(path, descriptor);
    }
    errno = saved;
    return is_traced;
}

// The COMMAND message that is being put together.
static struct {
    char *bytes;
    size_t length, size;
} draft;

static void add_byte(char byte)
{
    if (draft.length == draft.size) {
        char *larger = realloc(draft.bytes, draft.size * 2 + 256);
        if (!larger)
            return;
        draft.bytes = larger;
        draft.size = draft.size * 2 + 256;
    }
    draft.bytes[draft.length++] = byte;
}

static void add_text(const char *text)
{
    while (*text)
        add_byte(*text++);
}

// This runs for every command of a hot loop, where snprintf would cost more than the rest of the tracer.
static void add_number(unsigned number)
{
    if (number >= 10)
        add_number(number / 10);
    add_byte('0' + number % 10);
}

static void begin_command(int line)
{
    draft.length = 0;
    add_number(line > 0 ? line : 0);
    add_byte('\n');
}

static void send_command(void)
{
    if (draft.length && is_new(COMMAND, draft.bytes, draft.length))
        report(COMMAND, draft.bytes, draft.length, 1);
}

static void send_missing(const char *name)
{
    report(MISSING, name, strlen(name), 1);
}
