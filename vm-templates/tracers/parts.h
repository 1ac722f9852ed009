// What the Python and Perl tracers share: whose a file is, and a record of what this process has already reported.
// The caller serialises all calls.
#pragma once

#include <search.h>
#include <stdbool.h>
#include <stdlib.h>

#include "report.h"

#define MOST_TEXT_BYTES (16 << 20)

struct span {
    uint32_t start, end;
};

// There is one for each key and span, however often the same text is compiled.
struct part {
    uint64_t key;
    struct span span;
    bool is_declared, has_run;
};

// A tracer that went on without its record would report wrongly.
static inline void *must(void *memory)
{
    if (!memory)
        abort();
    return memory;
}

static inline bool starts_with(const char *text, const char *prefix)
{
    return !strncmp(text, prefix, strlen(prefix));
}

// Judges by the name alone, so that loading the standard library costs no system call.
static inline bool is_system_path(const char *path)
{
    return starts_with(path, "/usr/") && !starts_with(path, "/usr/local/") && !strstr(path, "/../");
}

static inline int compare_parts(const void *left, const void *right)
{
    return memcmp(left, right, sizeof(uint64_t) + sizeof(struct span));
}

static inline struct part *part_of(uint64_t key, struct span span)
{
    static void *parts;
    struct part wanted = {.key = key, .span = span}, **found = tfind(&wanted, &parts, compare_parts);
    if (!found)
        found = must(tsearch(memcpy(must(malloc(sizeof(wanted))), &wanted, sizeof(wanted)), &parts, compare_parts));
    return *found;
}

// Sends CODE unless this text was sent before, which the key's empty span records. Returns the key.
static inline uint64_t report_code_once(const char *language, const char *path, const char *text, size_t length)
{
    struct part *record = part_of(key_of(text, length), (struct span){0, 0});
    if (!record->is_declared)
        report_code(language, path, text, length);
    record->is_declared = true;
    return record->key;
}

// Spans are sent in batches, because each message costs the guest a probe.
static char batch[PIECE_BYTES];
static size_t batch_length;

static inline void flush_parts(void)
{
    if (batch_length)
        report(PARTS, batch, batch_length, 1);
    batch_length = 0;
}

// Call `flush_parts` before the part can run, and before declaring a part of another code.
static inline void declare_part(struct part *part)
{
    if (part->is_declared)
        return;
    part->is_declared = true;
    if (batch_length > sizeof(batch) - 32)
        flush_parts();
    if (!batch_length)
        batch_length = sprintf(batch, "%016lx\n", part->key);
    batch_length += sprintf(batch + batch_length, "%u %u\n", part->span.start, part->span.end);
}

static inline void report_ran(struct part *part)
{
    if (part->is_declared && !part->has_run) {
        part->has_run = true;
        report_span(RAN, part->key, part->span.start, part->span.end);
    }
}
