// How a tracer inside an interpreter reports to the monitor. `guest-monitor/probes/scripts.h` is the other end.
//
// A message is written with pwrite to a descriptor that no process has. The call fails and changes nothing, but a probe
// copies its bytes. The position is the message's kind. A long message goes in pieces, all but the last marked MORE.
#pragma once

#include <errno.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define REPORT_DESCRIPTOR 0x7ffffff5
#define PIECE_BYTES 4096
#define MORE 0x100

// KEY is `key_of` the code's text, as 16 hex digits. A span is a line "START END\n" of byte offsets into that text.
enum message {
    // "LANGUAGE\nKEY\nPATH\nTEXT": the interpreter was given this code. PATH is empty if it came from no file.
    CODE = 1,
    // "KEY\n" and spans: the parts of that code which can run. They may be nested.
    PARTS,
    // "KEY\n" and spans: these parts began to run.
    RAN,
    // "LINE\nTEXT": a shell began a simple command. The text is its words before expansion.
    COMMAND,
    // "NAME": a shell did not find this command.
    MISSING,
};

// Sends the next bytes of a message. The interpreter never sees errno change.
static inline void report(enum message kind, const char *bytes, size_t length, int is_last)
{
    int saved = errno;
    do {
        size_t piece = length < PIECE_BYTES ? length : PIECE_BYTES;
        length -= piece;
        syscall(SYS_pwrite64, REPORT_DESCRIPTOR, bytes, piece, kind | (length || !is_last ? MORE : 0));
        bytes += piece;
    } while (length);
    errno = saved;
}

// FNV-1a.
static inline uint64_t key_of(const char *text, size_t length)
{
    uint64_t key = 0xcbf29ce484222325;
    while (length--)
        key = (key ^ (unsigned char)*text++) * 0x100000001b3;
    return key;
}

// Returns the code's key.
static inline uint64_t report_code(const char *language, const char *path, const char *text, size_t length)
{
    char head[64];
    uint64_t key = key_of(text, length);
    report(CODE, head, snprintf(head, sizeof(head), "%s\n%016lx\n", language, key), 0);
    for (; *path; path += !!*path) {
        size_t plain = strcspn(path, "\n");
        report(CODE, path, plain, 0);
        path += plain;
    }
    report(CODE, "\n", 1, 0);
    report(CODE, text, length, 1);
    return key;
}

static inline void report_span(enum message kind, uint64_t key, size_t start, size_t end)
{
    char text[64];
    report(kind, text, snprintf(text, sizeof(text), "%016lx\n%zu %zu\n", key, start, end), 1);
}
