// Reports which parts of a sample's Python code ran. It is linked into Debian's Python 3.13 and relies on its bytecode.
//
// An audit hook sees each code object before it runs, and marks the instruction at which each part begins. Then it asks
// `sys.monitoring` for that code's instructions. Each is reported once and switched off, so no trace function is set, and
// code that has run once runs at full speed.
#define Py_BUILD_CORE_MODULE
#define NEED_OPCODE_METADATA
#include <Python.h>
#include <internal/pycore_code.h>
#include <internal/pycore_frame.h>
#include <internal/pycore_instruments.h>
#include <internal/pycore_opcode_metadata.h>
#include <internal/pycore_pystate.h>

#include <sys/stat.h>

#include "parts.h"

// Debuggers, coverage tools, profilers and optimisers have the other ids by convention.
#define TOOL_ID 4

// A part that begins at some code unit.
struct mark {
    struct part *part;
    struct mark *next;
};

// What is attached to a code object.
struct note {
    PyObject *source;    // The text of code that the guest's own code compiled, in case it turns out to be a sample's.
    bool is_sample;
    Py_ssize_t count;    // Of `marks`.
    struct mark **marks; // For each code unit, the parts that begin there.
};

// A simple statement, or the header of a compound one.
struct statement {
    struct span span;
    bool is_docstring;
    bool is_seen;      // Whether an instruction of it was found.
    struct span entry; // The span of the first such instruction.
};

struct source {
    uint64_t key;
    const char *text;
    uint32_t length;
    uint32_t *lines; // The offset of each line, and then `length`.
    size_t line_count;
    struct statement *statements;
    size_t statement_count;
};

// What is known of one code unit.
struct unit {
    int opcode;
    struct span span; // Empty for the compiler's own instructions.
};

static Py_ssize_t note_index = -1;
// These are taken from `sys.monitoring` before the sample can replace them.
static PyObject *use_tool_id, *free_tool_id, *set_local_events, *disable;

// Makes room for one more item in an array whose capacity is the next power of two.
static void *grown(void *items, size_t count, size_t size)
{
    return count & (count - 1) ? items : must(realloc(items, (count ? 2 * count : 1) * size));
}

static bool is_empty(struct span span)
{
    return span.end <= span.start;
}

static bool contains(struct span outer, struct span inner)
{
    return outer.start <= inner.start && inner.end <= outer.end;
}

static bool is_same(struct span left, struct span right)
{
    return left.start == right.start && left.end == right.end;
}

// ---- Notes and marks

static void free_marks(struct mark *mark)
{
    for (struct mark *next; mark; mark = next) {
        next = mark->next;
        free(mark);
    }
}

static void free_note(void *memory)
{
    struct note *note = memory;
    if (!note)
        return;
    for (Py_ssize_t at = 0; at < note->count; at++)
        free_marks(note->marks[at]);
    Py_XDECREF(note->source);
    free(note->marks);
    free(note);
}

static struct note *find_note(PyCodeObject *code)
{
    void *note = NULL;
    if (note_index >= 0)
        PyUnstable_Code_GetExtra((PyObject *)code, note_index, &note);
    return note;
}

static struct note *note_of(PyCodeObject *code)
{
    struct note *note = find_note(code);
    if (!note)
        PyUnstable_Code_SetExtra((PyObject *)code, note_index, note = must(calloc(1, sizeof(*note))));
    return note;
}

static bool is_sample(PyCodeObject *code)
{
    struct note *note = find_note(code);
    return note && note->is_sample;
}

static _PyInterpreterFrame *current_frame(void)
{
    return _PyThreadState_GetFrame(PyThreadState_Get());
}

// Is given a code object and the offset of the instruction that is about to run.
static PyObject *on_instruction(PyObject *Py_UNUSED(self), PyObject *const *arguments, Py_ssize_t count)
{
    struct note *note = count == 2 && PyCode_Check(arguments[0]) ? find_note((PyCodeObject *)arguments[0]) : NULL;
    Py_ssize_t at = note ? PyLong_AsSsize_t(arguments[1]) / (Py_ssize_t)sizeof(_Py_CODEUNIT) : -1;
    if (at >= 0 && at < note->count)
        for (struct mark *mark = note->marks[at]; mark; mark = mark->next)
            report_ran(mark->part);
    return Py_NewRef(disable);
}

// Takes the result of a call to `sys.monitoring`. If one fails, parts count as not run.
static bool succeeded(PyObject *result)
{
    if (!result)
        PyErr_Clear();
    Py_XDECREF(result);
    return result;
}

// The id is given back at once, which leaves its events on and shows the sample no tool.
static void watch(PyCodeObject *code)
{
    if (!succeeded(PyObject_CallFunction(use_tool_id, "is", TOOL_ID, "")))
        return;
    succeeded(PyObject_CallFunction(set_local_events, "iOi", TOOL_ID, code, 1 << PY_MONITORING_EVENT_INSTRUCTION));
    succeeded(PyObject_CallFunction(free_tool_id, "i", TOOL_ID));
}

// Takes the code for a sample's.
static struct note *adopt(PyCodeObject *code)
{
    struct note *note = note_of(code);
    note->is_sample = true;
    note->marks = must(calloc(Py_SIZE(code) + 1, sizeof(*note->marks)));
    note->count = Py_SIZE(code);
    return note;
}

static void add_mark(struct note *note, Py_ssize_t at, struct part *part)
{
    struct mark *mark = must(malloc(sizeof(*mark)));
    *mark = (struct mark){part, note->marks[at]};
    note->marks[at] = mark;
}

// ---- Statements. The `ast` module would cost a second parse, and repeat the parser's warnings.

static void find_lines(struct source *source)
{
    const char *text = source->text;
    uint32_t at = starts_with(text, "\xef\xbb\xbf") ? 3 : 0;
    for (;; source->line_count++) {
        source->lines = grown(source->lines, source->line_count, sizeof(*source->lines));
        source->lines[source->line_count] = Py_MIN(at, source->length);
        if (at >= source->length)
            return;
        at += strcspn(text + at, "\r\n");
        at += starts_with(text + at, "\r\n") ? 2 : 1;
    }
}

static uint32_t end_of_string(const struct source *source, uint32_t at);

// Skips a replacement field of an f-string, from its brace. It may hold comments and any kind of quote.
static uint32_t end_of_field(const struct source *source, uint32_t at)
{
    const char *text = source->text;
    int depth = 0;
    bool is_format = false;
    for (at++; at < source->length && (depth || text[at] != '}');) {
        if (is_format) {
            at = text[at] == '{' ? end_of_field(source, at) : at + 1;
        } else if (text[at] == '"' || text[at] == '\'') {
            at = end_of_string(source, at);
        } else if (text[at] == '#') {
            at += strcspn(text + at, "\r\n");
        } else {
            depth += !!strchr("([{", text[at]) - !!strchr(")]}", text[at]);
            is_format = text[at++] == ':' && !depth;
        }
    }
    return at + 1;
}

static bool is_f_string(const char *text, uint32_t quote)
{
    uint32_t start = quote;
    while (start && Py_ISALPHA(text[start - 1]))
        start--;
    size_t length = quote - start;
    return length <= 2 && strspn(text + start, "fFrR") == length && strcspn(text + start, "fF") < length;
}

static uint32_t end_of_string(const struct source *source, uint32_t at)
{
    const char *text = source->text, *quote = text + at;
    size_t width = quote[1] == *quote && quote[2] == *quote ? 3 : 1;
    bool has_fields = is_f_string(text, at);
    for (at += width; at < source->length && strncmp(text + at, quote, width);) {
        if (has_fields && text[at] == '{')
            at = text[at + 1] == '{' ? at + 2 : end_of_field(source, at);
        else
            at += text[at] == '\\' && text[at + 1] != '{' ? 2 : 1;
    }
    return Py_MIN(at + width, source->length);
}

static bool starts_with_header(const char *text)
{
    static const char *const words[] = {"if",      "elif", "else", "while", "for",   "try",  "except",
                                        "finally", "with", "def",  "class", "async", "case"};
    for (size_t index = 0; index < Py_ARRAY_LENGTH(words); index++) {
        const char *after = starts_with(text, words[index]) ? text + strlen(words[index]) : NULL;
        if (after && !Py_ISALNUM(*after) && *after != '_')
            return true;
    }
    return false;
}

static void find_statements(struct source *source)
{
    const char *text = source->text;
    struct statement *open = NULL;
    int depth = 0;
    for (uint32_t at = source->lines[0]; at < source->length;) {
        char byte = text[at];
        if (byte == '#') {
            at += strcspn(text + at, "\r\n");
        } else if (byte == '\\') {
            at += starts_with(text + at, "\\\r\n") ? 3 : 2;
        } else if (Py_ISSPACE(byte) || byte == ';') {
            if (!depth && strchr("\r\n;", byte))
                open = NULL;
            at++;
        } else {
            if (!open) {
                source->statements = grown(source->statements, source->statement_count, sizeof(*open));
                open = &source->statements[source->statement_count++];
                *open = (struct statement){.span.start = at, .is_docstring = true};
            }
            bool is_quote = byte == '"' || byte == '\'';
            bool is_prefix = strchr("rRuU", byte) && (text[at + 1] == '"' || text[at + 1] == '\'');
            open->is_docstring &= is_quote || is_prefix;
            depth += !!strchr("([{", byte) - !!strchr(")]}", byte);
            open->span.end = at = is_quote ? end_of_string(source, at) : at + 1;
            if (byte == ':' && !depth && text[at] != '=' && starts_with_header(text + open->span.start))
                open = NULL;
        }
    }
}

static struct statement *statement_at(const struct source *source, struct span span)
{
    size_t low = 0, high = source->statement_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (source->statements[middle].span.start <= span.start)
            low = middle + 1;
        else
            high = middle;
    }
    return low && !is_empty(span) ? &source->statements[low - 1] : NULL;
}

// ---- Bytecode. The format of its table of locations is in CPython's Objects/locations.md.

struct reader {
    const uint8_t *at, *end;
};

static struct reader reader_of(PyObject *bytes)
{
    const uint8_t *start = (uint8_t *)PyBytes_AS_STRING(bytes);
    return (struct reader){start, start + PyBytes_GET_SIZE(bytes)};
}

static unsigned read_byte(struct reader *reader)
{
    return reader->at < reader->end ? *reader->at++ : 0;
}

static unsigned read_number(struct reader *reader)
{
    unsigned number = 0, byte = 64;
    for (int shift = 0; byte & 64 && shift < 32; shift += 6)
        number |= ((byte = read_byte(reader)) & 63) << shift;
    return number;
}

static uint32_t offset_of(const struct source *source, long line, long column)
{
    if (line < 1 || (size_t)line > source->line_count)
        return source->length;
    // A column never leads past the end of its line.
    uint32_t next_line = source->lines[line];
    return Py_MIN(source->lines[line - 1] + column, next_line - (next_line < source->length));
}

// `PyCode_Addr2Location` would read the table from its start for each instruction.
static void read_spans(const struct source *source, PyCodeObject *code, struct unit *units)
{
    struct reader table = reader_of(code->co_linetable);
    long line = code->co_firstlineno;
    for (Py_ssize_t at = 0; table.at < table.end;) {
        unsigned head = read_byte(&table), form = head >> 3 & 15;
        long more_lines = 0, column = -1, end_column = -1;
        if (form < PY_CODE_LOCATION_INFO_ONE_LINE0) {
            unsigned byte = read_byte(&table);
            column = form * 8 + (byte >> 4);
            end_column = column + (byte & 15);
        } else if (form <= PY_CODE_LOCATION_INFO_ONE_LINE2) {
            line += form - PY_CODE_LOCATION_INFO_ONE_LINE0;
            column = read_byte(&table);
            end_column = read_byte(&table);
        } else if (form != PY_CODE_LOCATION_INFO_NONE) {
            long step = read_number(&table);
            line += step & 1 ? -(step >> 1) : step >> 1;
        }
        if (form == PY_CODE_LOCATION_INFO_LONG) {
            more_lines = read_number(&table);
            column = read_number(&table) - 1L;
            end_column = read_number(&table) - 1L;
        }
        struct span span = {0, 0};
        if (column >= 0 && end_column >= 0)
            span = (struct span){offset_of(source, line, column), offset_of(source, line + more_lines, end_column)};
        for (int left = (head & 7) + 1; left && at < Py_SIZE(code); left--)
            units[at++].span = span;
    }
}

static void read_opcodes(PyCodeObject *code, struct unit *units)
{
    PyObject *bytes = must(PyCode_GetCode(code));
    for (Py_ssize_t at = 0; at < Py_SIZE(code); at++)
        units[at].opcode = ((_Py_CODEUNIT *)PyBytes_AS_STRING(bytes))[at].op.code;
    Py_DECREF(bytes);
}

// ---- Parts

// Marks each statement's first instruction, and its copies: a `finally` body is compiled once for each way out.
static void mark_statements(const struct source *source, struct note *note, const struct unit *units, int first)
{
    for (Py_ssize_t at = first; at < note->count; at++) {
        struct statement *statement = statement_at(source, units[at].span);
        if (!statement || statement->is_docstring || units[at].opcode == CACHE)
            continue;
        if (!statement->is_seen) {
            statement->is_seen = true;
            statement->entry = units[at].span;
        }
        if (is_same(statement->entry, units[at].span))
            add_mark(note, at, part_of(source->key, statement->span));
    }
}

static bool can_act(int opcode)
{
    return opcode == CALL || opcode == CALL_KW || opcode == CALL_FUNCTION_EX || opcode == LOAD_ATTR ||
           opcode == BINARY_SUBSCR || opcode == BINARY_SLICE || opcode == BINARY_OP || opcode == BUILD_STRING;
}

// Finds the first instruction of the expression that the instruction at `last` completes.
static Py_ssize_t start_of_expression(const struct unit *units, int first, Py_ssize_t last)
{
    Py_ssize_t start = last;
    for (Py_ssize_t at = last - 1; at >= first; at--) {
        if (is_empty(units[at].span))
            continue;
        if (!contains(units[last].span, units[at].span))
            break;
        start = at;
    }
    return start;
}

// Marks the expressions that can be skipped while their statement runs: those after a jump, and those in a lambda.
static void mark_expressions(const struct source *source, PyCodeObject *code, const struct unit *units, int first)
{
    struct note *note = note_of(code);
    bool is_lambda = !PyUnicode_CompareWithASCIIString(code->co_name, "<lambda>");
    struct statement *statement = NULL;
    Py_ssize_t first_jump = note->count;
    struct span assertion = {0, 0};
    for (Py_ssize_t at = first; at < note->count; at++) {
        struct span span = units[at].span;
        struct statement *owner = statement_at(source, span);
        if (owner && owner != statement) {
            statement = owner;
            first_jump = is_lambda ? 0 : note->count;
        }
        if (OPCODE_HAS_JUMP(units[at].opcode))
            first_jump = Py_MIN(first_jump, at);
        // The call that makes an AssertionError has the span of the test, which ran.
        if (units[at].opcode == LOAD_ASSERTION_ERROR)
            assertion = span;
        if (!owner || at < first_jump || !can_act(units[at].opcode) || !contains(owner->span, span) ||
            is_same(span, assertion))
            continue;
        // One that began before the jump is marked too: the compiler may copy its end into each branch.
        Py_ssize_t start = start_of_expression(units, first, at);
        struct mark *inner = note->marks[start];
        // Of `a.b` and `a.b()`, the longer is enough.
        if (inner && inner->part->span.start == span.start && inner->part->span.end <= span.end &&
            !is_same(inner->part->span, owner->span))
            inner->part = part_of(source->key, span);
        else
            add_mark(note, start, part_of(source->key, span));
    }
}

static void declare_marked(const struct note *note)
{
    for (Py_ssize_t at = 0; at < note->count; at++)
        for (struct mark *mark = note->marks[at]; mark; mark = mark->next)
            declare_part(mark->part);
}

static void trace_code(const struct source *source, PyCodeObject *code)
{
    struct note *note = adopt(code);
    struct unit *units = must(calloc(note->count + 1, sizeof(*units)));
    int first = code->_co_firsttraceable + 1;
    read_spans(source, code, units);
    read_opcodes(code, units);
    mark_statements(source, note, units, first);
    mark_expressions(source, code, units, first);
    declare_marked(note);
    watch(code);
    free(units);
    for (Py_ssize_t index = 0; index < PyTuple_GET_SIZE(code->co_consts); index++) {
        PyObject *constant = PyTuple_GET_ITEM(code->co_consts, index);
        if (PyCode_Check(constant) && !is_sample((PyCodeObject *)constant))
            trace_code(source, (PyCodeObject *)constant);
    }
}

static uint64_t report_text(const char *path, PyObject *text)
{
    return report_code_once("python", path, PyBytes_AS_STRING(text), Py_MIN(PyBytes_GET_SIZE(text), MOST_TEXT_BYTES));
}

static void trace_source(const char *path, PyObject *text, PyCodeObject *code)
{
    struct source source = {.key = report_text(path, text), .text = PyBytes_AS_STRING(text)};
    source.length = strnlen(source.text, MOST_TEXT_BYTES);
    // With no columns (-X no_debug_ranges) or only some of the text, nothing shows that all of it ran.
    if (!_Py_GetConfig()->code_debug_ranges || PyBytes_GET_SIZE(text) > MOST_TEXT_BYTES)
        declare_part(part_of(source.key, (struct span){0, source.length}));
    find_lines(&source);
    find_statements(&source);
    trace_code(&source, code);
    flush_parts();
    free(source.lines);
    free(source.statements);
}

// ---- Code without source. Its text is a summary, in which each function is a part.

struct summary {
    FILE *text;
    struct function {
        PyCodeObject *code;
        struct span span;
    } *functions;
    size_t count;
};

static void write_words(FILE *text, PyObject *tuple, const char *quote)
{
    for (Py_ssize_t index = 0; index < PyTuple_GET_SIZE(tuple) && ftell(text) < MOST_TEXT_BYTES; index++) {
        PyObject *item = PyTuple_GET_ITEM(tuple, index);
        PyObject *bytes = PyUnicode_Check(item) ? PyUnicode_AsEncodedString(item, "utf-8", "replace") : Py_NewRef(item);
        if (bytes && PyBytes_Check(bytes)) {
            fprintf(text, " %s", quote);
            for (struct reader word = reader_of(bytes); word.at < word.end; word.at++)
                fputc(*word.at < ' ' ? ' ' : *word.at, text);
            fputs(quote, text);
        } else if (PyTuple_Check(item)) {
            write_words(text, item, quote);
        }
        Py_XDECREF(bytes);
    }
}

static void summarise(struct summary *summary, PyCodeObject *code)
{
    uint32_t start = ftell(summary->text) + 1;
    write_words(summary->text, code->co_names, "");
    write_words(summary->text, code->co_consts, "'");
    summary->functions = grown(summary->functions, summary->count, sizeof(*summary->functions));
    summary->functions[summary->count++] =
        (struct function){code, {start, Py_MIN(ftell(summary->text), MOST_TEXT_BYTES)}};
    for (Py_ssize_t index = 0; index < PyTuple_GET_SIZE(code->co_consts); index++)
        if (PyCode_Check(PyTuple_GET_ITEM(code->co_consts, index)))
            summarise(summary, (PyCodeObject *)PyTuple_GET_ITEM(code->co_consts, index));
}

static void trace_compiled(PyCodeObject *code)
{
    char *text;
    size_t length;
    struct summary summary = {.text = must(open_memstream(&text, &length))};
    fputs("# compiled code:", summary.text);
    summarise(&summary, code);
    fclose(summary.text);
    uint64_t key = report_code_once("python", "", text, Py_MIN(length, MOST_TEXT_BYTES));
    for (struct function *function = summary.functions; function < summary.functions + summary.count; function++) {
        if (is_sample(function->code))
            continue;
        struct note *note = adopt(function->code);
        int first = function->code->_co_firsttraceable + 1;
        // The first run of a code object quickens its RESUME. One that has run before may not start again.
        bool is_fresh = _PyCode_CODE(function->code)[first - 1].op.code != RESUME_CHECK;
        if (is_fresh && !is_empty(function->span) && first < note->count) {
            struct part *part = part_of(key, function->span);
            declare_part(part);
            add_mark(note, first, part);
            watch(function->code);
        }
    }
    flush_parts();
    free(summary.functions);
    free(text);
}

// ---- Reading a program's text

static PyObject *read_stream(FILE *stream)
{
    char *bytes = must(malloc(MOST_TEXT_BYTES + 1));
    PyObject *text = must(PyBytes_FromStringAndSize(bytes, fread(bytes, 1, MOST_TEXT_BYTES + 1, stream)));
    free(bytes);
    return text;
}

// Reads what the parser is about to read. glibc takes back any number of bytes.
static PyObject *peek_stream(FILE *stream)
{
    PyObject *text = read_stream(stream);
    for (Py_ssize_t at = PyBytes_GET_SIZE(text); at--;)
        ungetc((unsigned char)PyBytes_AS_STRING(text)[at], stream);
    return text;
}

static PyObject *read_file(const char *path)
{
    struct stat status;
    FILE *file = !stat(path, &status) && S_ISREG(status.st_mode) ? fopen(path, "rbe") : NULL;
    PyObject *text = file ? read_stream(file) : NULL;
    if (file)
        fclose(file);
    return text;
}

// A pipe (/dev/stdin, /dev/fd/63) can be read only once, so it is read through the interpreter's own stream.
static PyObject *read_main_program(const char *name)
{
    extern FILE *_IO_list_all; // glibc's open streams, newest first.
    struct stat named, newest;
    if (!strcmp(name, "<stdin>"))
        return isatty(STDIN_FILENO) || _Py_GetConfig()->interactive ? NULL : peek_stream(stdin);
    if (!stat(name, &named) && S_ISFIFO(named.st_mode) && !fstat(fileno(_IO_list_all), &newest) &&
        named.st_ino == newest.st_ino)
        return peek_stream(_IO_list_all);
    return read_file(name);
}

// Columns count bytes of UTF-8, so a file that declares another encoding (PEP 263) is converted. Takes the reference.
static PyObject *as_utf8(PyObject *text)
{
    const char *line = PyBytes_AS_STRING(text);
    for (int number = 0; number < 2 && *line; number++) {
        size_t length = strcspn(line, "\n");
        const char *word = line[strspn(line, " \t\f")] == '#' ? memmem(line, length, "coding", 6) : NULL;
        char name[32];
        if (word && sscanf(word, "coding%*1[:=] %31[-_.a-zA-Z0-9]", name) == 1) {
            PyObject *decoded = PyUnicode_FromEncodedObject(text, name, NULL);
            PyObject *converted = decoded ? PyUnicode_AsUTF8String(decoded) : NULL;
            Py_XDECREF(decoded);
            PyErr_Clear();
            if (converted)
                Py_SETREF(text, converted);
            break;
        }
        line += length + !!line[length];
    }
    return text;
}

// ---- Whose code it is

static const char *name_of(PyObject *filename)
{
    const char *name = PyUnicode_Check(filename) ? PyUnicode_AsUTF8(filename) : NULL;
    if (!name)
        PyErr_Clear();
    return name ? name : "";
}

static bool is_guest_path(const char *path)
{
    // `venv` runs pip from a wheel in a temporary folder.
    return is_system_path(path) || starts_with(path, "<frozen ") ||
           (!strstr(path, "/../") && (starts_with(path, "/etc/python3") || strstr(path, "/site-packages/") ||
                                      strstr(path, "/dist-packages/") || strstr(path, ".whl/pip/")));
}

// Whether the frame is of a standard module that runs what its caller gives it, rather than text of its own.
static bool runs_others_code(_PyInterpreterFrame *frame)
{
    static const char *const modules[] = {
        "<frozen importlib._bootstrap>", "<frozen runpy>", "/runpy.py", "/timeit.py", "/code.py", "/threading.py",
        "/futures/thread.py", "/futures/process.py", "/multiprocessing/process.py", "/multiprocessing/pool.py",
        "/sched.py", "/asyncio/events.py", "/pickle.py", "/bdb.py", "/cProfile.py", "/profile.py", "/trace.py",
        "/doctest.py",
    };
    const char *name = name_of(_PyFrame_GetCode(frame)->co_filename);
    for (size_t index = 0; index < Py_ARRAY_LENGTH(modules); index++)
        if (strstr(name, modules[index]))
            return true;
    return false;
}

// The texts that this thread's parser was last given, and the instructions that asked for them. There are several,
// because the parser imports modules to load a codec or to show a warning.
static __thread struct parse {
    PyObject *text;
    _Py_CODEUNIT *instruction;
} parses[4];

static _Py_CODEUNIT *current_instruction(void)
{
    return current_frame() ? current_frame()->instr_ptr : NULL;
}

static PyObject *take_parsed_text(void)
{
    for (struct parse *parse = parses; parse < parses + Py_ARRAY_LENGTH(parses); parse++) {
        PyObject *text = parse->text;
        if (text && parse->instruction == current_instruction()) {
            parse->text = NULL;
            return text;
        }
    }
    return NULL;
}

// Takes the reference. Texts that failed to compile are never taken, so the oldest gives way.
static void keep_parsed_text(PyObject *text)
{
    size_t slot = 0;
    while (parses[slot].text && slot + 1 < Py_ARRAY_LENGTH(parses))
        slot++;
    Py_XDECREF(parses[slot].text);
    memmove(parses + 1, parses, slot * sizeof(*parses));
    parses[0] = (struct parse){text, current_instruction()};
}

// Gives the path to report for a file name, in a buffer of PATH_MAX. Returns false for the guest's own files.
static bool find_path(const char *name, char *path)
{
    if (is_guest_path(name))
        return false;
    if (*name == '<' || !realpath(name, path))
        snprintf(path, PATH_MAX, "%s", *name == '/' ? name : "");
    return !is_guest_path(path);
}

// Text is reported here already, so that it is seen even if it does not compile.
static void on_parse(PyObject *text, PyObject *filename)
{
    _PyInterpreterFrame *caller = current_frame();
    char path[PATH_MAX] = "";
    Py_XDECREF(take_parsed_text());
    if (PyBytes_Check(text))
        Py_INCREF(text);
    else if (text == Py_None && find_path(name_of(filename), path) && (text = read_main_program(name_of(filename))))
        text = as_utf8(text);
    else
        return;
    keep_parsed_text(text);
    if (!caller || is_sample(_PyFrame_GetCode(caller)))
        report_text(path, text);
}

static void on_run(PyCodeObject *code)
{
    _PyInterpreterFrame *caller = current_frame();
    PyObject *text = take_parsed_text();
    struct note *note = find_note(code);
    const char *name = name_of(code->co_filename);
    char path[PATH_MAX] = "";
    // A sample chooses the file names of what it compiles, so those prove nothing.
    bool is_from_sample = caller && is_sample(_PyFrame_GetCode(caller));
    if (is_sample(code) || !(is_from_sample || ((!caller || runs_others_code(caller)) && find_path(name, path)))) {
        Py_XDECREF(text);
        return;
    }
    if (note && note->source)
        Py_XSETREF(text, Py_NewRef(note->source));
    else if (!text && *path && caller)
        text = read_file(path); // The importer took the code from __pycache__.
    if (text && *path && caller)
        text = as_utf8(text);
    if (text)
        trace_source(path, text, code);
    else
        trace_compiled(code);
    Py_XDECREF(text);
}

// ---- Hooks

static PyCFunctionFastWithKeywords plain_compile;

// No audit event pairs the text given to `compile` with the code that it returns.
static PyObject *traced_compile(PyObject *module, PyObject *const *arguments, Py_ssize_t count, PyObject *keywords)
{
    PyObject *code = plain_compile(module, arguments, count, keywords), *text = take_parsed_text();
    if (code && text && PyCode_Check(code) && PyInterpreterState_Get() == PyInterpreterState_Main()) {
        _PyInterpreterFrame *caller = current_frame();
        if (caller && is_sample(_PyFrame_GetCode(caller)))
            trace_source("", text, (PyCodeObject *)code);
        else if (!is_guest_path(name_of(((PyCodeObject *)code)->co_filename)))
            note_of((PyCodeObject *)code)->source = Py_NewRef(text);
    }
    Py_XDECREF(text);
    return code;
}

// A main program that is a .pyc file raises no `exec` event, so its frame is caught instead.
static PyObject *run_first_frame(PyThreadState *thread, _PyInterpreterFrame *frame, int is_throw)
{
    _PyInterpreterState_SetEvalFrameFunc(thread->interp, _PyEval_EvalFrameDefault);
    trace_compiled(_PyFrame_GetCode(frame));
    return _PyEval_EvalFrameDefault(thread, frame, is_throw);
}

static void join_monitoring(void)
{
    static PyMethodDef callback = {"callback", _PyCFunction_CAST(on_instruction), METH_FASTCALL, NULL};
    PyObject *monitoring = must(PySys_GetObject("monitoring"));
    use_tool_id = must(PyObject_GetAttrString(monitoring, "use_tool_id"));
    free_tool_id = must(PyObject_GetAttrString(monitoring, "free_tool_id"));
    set_local_events = must(PyObject_GetAttrString(monitoring, "set_local_events"));
    disable = must(PyObject_GetAttrString(monitoring, "DISABLE"));
    succeeded(PyObject_CallMethod(monitoring, "register_callback", "iiN", TOOL_ID, 1 << PY_MONITORING_EVENT_INSTRUCTION,
                                  PyCFunction_New(&callback, NULL)));
}

static void install(void)
{
    note_index = PyUnstable_Eval_RequestCodeExtraIndex(free_note);
    join_monitoring();
    PyObject *compile = PyDict_GetItemString(PyEval_GetBuiltins(), "compile");
    if (!plain_compile && compile && PyCFunction_Check(compile)) {
        PyMethodDef *method = ((PyCFunctionObject *)compile)->m_ml;
        plain_compile = (PyCFunctionFastWithKeywords)(void (*)(void))method->ml_meth;
        method->ml_meth = _PyCFunction_CAST(traced_compile);
    }
}

static int on_audit(const char *event, PyObject *arguments, void *Py_UNUSED(data))
{
    static bool is_opening_main;
    bool is_parse = !strcmp(event, "compile"), is_run = !strcmp(event, "exec");
    bool is_function = !strcmp(event, "function.__new__"), is_load = !strcmp(event, "marshal.loads");
    is_opening_main |= !strcmp(event, "cpython.run_file");
    if (!(is_parse || is_run || is_function || is_load) || !PyTuple_GET_SIZE(arguments) ||
        PyInterpreterState_Get() != PyInterpreterState_Main())
        return 0;
    int saved = errno;
    if (note_index < 0)
        install();
    PyObject *subject = PyTuple_GET_ITEM(arguments, 0);
    _PyInterpreterFrame *caller = current_frame();
    if (is_parse && PyTuple_GET_SIZE(arguments) == 2)
        on_parse(subject, PyTuple_GET_ITEM(arguments, 1));
    else if (PyCode_Check(subject) && (is_run || (is_function && caller && is_sample(_PyFrame_GetCode(caller)))))
        on_run((PyCodeObject *)subject);
    else if (is_load && is_opening_main && !caller)
        _PyInterpreterState_SetEvalFrameFunc(PyInterpreterState_Get(), run_first_frame);
    is_opening_main &= !!caller;
    errno = saved;
    return 0;
}

__attribute__((constructor)) static void start(void)
{
    PySys_AddAuditHook(on_audit, NULL);
}
