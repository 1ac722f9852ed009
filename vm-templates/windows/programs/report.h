// How the guest's Windows programs report to the monitor. It is `vm-templates/tracers/report.h` for code that has no
// Linux C library, with more kinds of message. `guest-monitor/src/traces.rs` is the other end.
#pragma once

#include <stdlib.h>
#include <string.h>

#define REPORT_DESCRIPTOR 0x7ffffff5
#define PIECE_BYTES 4096
#define MORE_PIECES 0x100
#define MAX_CODE_BYTES (16 << 20)

enum message {
    MESSAGE_CODE = 1,
    MESSAGE_PARTS,
    MESSAGE_RAN,
    // "NAME": this command was not found.
    MESSAGE_MISSING = 5,
    // "SENTENCE": the guest could not do what a script asked for.
    MESSAGE_GAP,
    // "API\nARGUMENTS": a script called .NET or a COM object. A NUL separates the arguments.
    MESSAGE_CALL,
    // "NAME\nBYTES": an assembly was loaded from these bytes.
    MESSAGE_ASSEMBLY,
    // "NAME\nCOMMAND": a scheduled task was registered.
    MESSAGE_TASK,
    // From now on this process acts for the one whose Linux pid is the message's length.
    MESSAGE_SERVING,
};

static inline void send_piece(size_t kind, const void *bytes, size_t length)
{
    size_t pwrite64 = 18;
    register size_t position __asm__("r10") = kind;
    __asm__ volatile("syscall" : "+a"(pwrite64) : "D"(REPORT_DESCRIPTOR), "S"(bytes), "d"(length), "r"(position)
                     : "rcx", "r11", "memory");
}

static inline void report(enum message kind, const char *bytes, size_t length, BOOL is_last)
{
    do {
        size_t piece = length < PIECE_BYTES ? length : PIECE_BYTES;
        length -= piece;
        // The probe cannot fault a page in.
        for (size_t index = 0; index < piece; index += piece - 1 ? piece - 1 : 1)
            (void)((const volatile char *)bytes)[index];
        send_piece(kind | (length || !is_last ? MORE_PIECES : 0), bytes, piece);
        bytes += piece;
    } while (length);
}

static inline char *to_utf8(const WCHAR *text, int units, int *length)
{
    char *bytes = malloc(3 * (size_t)units + 1);
    *length = bytes && units ? WideCharToMultiByte(CP_UTF8, 0, text, units, bytes, 3 * units, NULL, NULL) : 0;
    return bytes;
}

static inline void report_text(enum message kind, const WCHAR *text, int units, BOOL is_last)
{
    int length;
    char *bytes = to_utf8(text, units, &length);
    report(kind, bytes, length, is_last);
    free(bytes);
}

// Returns the code's key, which is its FNV-1a hash.
static inline ULONGLONG report_code(const char *language, const WCHAR *path, const WCHAR *text, int units)
{
    int length;
    char *bytes = to_utf8(text, units < MAX_CODE_BYTES ? units : MAX_CODE_BYTES, &length), digits[18];
    ULONGLONG key = 0xcbf29ce484222325;
    length = length < MAX_CODE_BYTES ? length : MAX_CODE_BYTES;
    for (int index = 0; index < length; index++)
        key = (key ^ (unsigned char)bytes[index]) * 0x100000001b3;
    digits[0] = digits[17] = '\n';
    for (int index = 0; index < 16; index++)
        digits[16 - index] = "0123456789abcdef"[key >> 4 * index & 15];
    report(MESSAGE_CODE, language, strlen(language), FALSE);
    report(MESSAGE_CODE, digits, sizeof(digits), FALSE);
    report_text(MESSAGE_CODE, path, lstrlenW(path), FALSE);
    report(MESSAGE_CODE, "\n", 1, FALSE);
    report(MESSAGE_CODE, bytes, length, TRUE);
    free(bytes);
    return key;
}
