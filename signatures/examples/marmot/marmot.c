// Reads the configuration of Marmot, a made-up family: after a mark, in hexadecimal, one byte of key and then
// `ADDRESS|SESSION KEY` under XOR with it.
//
//     clang --target=wasm32 -O2 -nostdlib -Wl,--no-entry -o marmot.wasm marmot.c

#define EXPORT(name) __attribute__((export_name(name)))
#define PAGE_BYTES 65536
#define MAX_CONFIGURATION_BYTES 512

static const char mark[] = "MARMOT1:";
static char answer[MAX_CONFIGURATION_BYTES + 128];

EXPORT("reserve") char *reserve(unsigned size) {
    return (char *)(__builtin_wasm_memory_grow(0, size / PAGE_BYTES + 1) * PAGE_BYTES);
}

static int digit(char text) {
    return text >= '0' && text <= '9' ? text - '0' : text >= 'a' && text <= 'f' ? text - 'a' + 10 : -1;
}

// Negative where the text is no byte in hexadecimal.
static int byte_at(const char *at, const char *end) {
    return end - at < 2 || digit(at[0]) < 0 || digit(at[1]) < 0 ? -1 : digit(at[0]) << 4 | digit(at[1]);
}

static char *append(char *out, const char *text) {
    while (*text) *out++ = *text++;
    *out = 0;
    return out;
}

static int decode(const char *at, const char *end) {
    int key = byte_at(at, end), fields = 1;
    char *out = append(answer, "{\"family\": \"Marmot\", \"addresses\": [\"");
    for (int count = 0; key >= 0 && count < MAX_CONFIGURATION_BYTES && byte_at(at += 2, end) >= 0; count++) {
        int plain = byte_at(at, end) ^ key;
        // The sample chooses these bytes, so none may break the JSON.
        if (plain < ' ' || plain > '~' || plain == '"' || plain == '\\') return 0;
        if (plain == '|' && fields++ == 1) {
            out = append(out, "\"], \"keys\": {\"session\": \"");
        } else {
            *out++ = plain;
        }
    }
    append(out, "\"}}");
    return fields == 2;
}

EXPORT("extract") const char *extract(const char *bytes, unsigned size) {
    for (const char *at = bytes, *end = bytes + size; at < end; at++) {
        unsigned same = 0;
        while (mark[same] && at + same < end && at[same] == mark[same]) same++;
        if (!mark[same] && decode(at + same, end)) return answer;
    }
    return 0;
}
