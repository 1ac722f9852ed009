// Reports which parts of a sample's Perl code ran. It is linked into Debian's perl.
//
// Perl keeps no columns, so each op is noted with the lexer's position when it is built. Once the optimiser is done
// with a tree, its statements and branches become parts, and each op's function is replaced by `spring_trap`, which
// reports the op's part and puts the function back. Every op of a part is trapped, as the optimiser skips many of them.
#include "parts.h" // First, because Perl's macros clash with <search.h>.

#define PERL_NO_GET_CONTEXT
#include <EXTERN.h>
#include <perl.h>

#define NO_LOOKAHEAD (-2) // The parser's YYEMPTY.
#define NOTE_BUCKETS (1 << 16)

// A part, and the one around it, which has begun whenever this one has.
struct nest {
    struct part *part;
    struct nest *outer;
};

// What is known of one of a sample's ops. Such an op has `op_spare` set.
struct note {
    OP *op;
    struct note *next;
    uint32_t position;     // How far the lexer had read when the op was built.
    struct span statement; // Of the statement that this op opens, if any.
    struct nest *nest;
    Perl_ppaddr_t function;
};

// A text that is being compiled.
struct source {
    yy_parser *parser;
    uint64_t key;
    char *text;
    uint32_t length;
    bool is_string;
    struct line {
        uint32_t start;
        line_t number; // As Perl counts it, after `#line`.
    } *lines;
    size_t line_count, current_line;
    bool is_renumbered;
    struct span here_documents; // The last ones seen, which lie between two statements.
    struct span whole;
    uint32_t *starts; // For each open block, where its next statement can start.
    size_t depth;
};

static __thread struct source *compiling;

// Threads share ops, so the notes and the parts are shared too.
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct note *notes[NOTE_BUCKETS];

static Perl_check_t plain_checks[MAXO];
static peep_t plain_optimiser;
static Perl_ophook_t plain_free_hook;

static void lock(void)
{
    pthread_mutex_lock(&mutex);
}

static void unlock(void)
{
    pthread_mutex_unlock(&mutex);
}

// ---- Notes and traps

static struct note **link_to_note(const OP *op)
{
    struct note **link = &notes[(uintptr_t)op / sizeof(void *) % NOTE_BUCKETS];
    while (*link && (*link)->op != op)
        link = &(*link)->next;
    return link;
}

static struct note *find_note(const OP *op)
{
    return op->op_spare ? *link_to_note(op) : NULL;
}

static struct note *note_of(OP *op)
{
    struct note **link = link_to_note(op);
    // Perl moves a `foreach` op without telling: the copy has the flag but no note, and a stale note stays behind.
    if (!*link) {
        *link = must(calloc(1, sizeof(**link)));
        op->op_spare = 0;
    }
    if (!op->op_spare)
        **link = (struct note){.op = op, .next = (*link)->next};
    op->op_spare = 1;
    return *link;
}

static void on_free(pTHX_ OP *op)
{
    if (plain_free_hook)
        plain_free_hook(aTHX_ op);
    if (!op->op_spare)
        return;
    lock();
    struct note **link = link_to_note(op), *note = *link;
    if (note)
        *link = note->next;
    unlock();
    free(note);
}

static OP *spring_trap(pTHX)
{
    lock();
    struct note *note = *link_to_note(PL_op);
    for (struct nest *nest = note->nest; nest && !nest->part->has_run; nest = nest->outer)
        report_ran(nest->part);
    Perl_ppaddr_t function = PL_op->op_ppaddr = note->function;
    unlock();
    return function(aTHX);
}

// ---- Text

static uint32_t end_of_line(const struct source *source, uint32_t at)
{
    const char *end = memchr(source->text + at, '\n', source->length - at);
    return end ? end - source->text : source->length;
}

static uint32_t start_of_line(const struct source *source, uint32_t floor, uint32_t at)
{
    const char *end = memrchr(source->text + floor, '\n', at - floor);
    return end ? end + 1 - source->text : floor;
}

static bool starts_with_word(const char *text, const char *word)
{
    return starts_with(text, word) && !isWORDCHAR(text[strlen(word)]);
}

static bool starts_data(const char *line)
{
    return starts_with_word(line, "__END__") || starts_with_word(line, "__DATA__");
}

static bool starts_pod(const struct source *source, uint32_t at)
{
    return source->text[at] == '=' && isALPHA(source->text[at + 1]) && (!at || source->text[at - 1] == '\n');
}

// Skips what lies between statements: space, comments, POD, here-documents, braces and `package NAME;`.
static uint32_t skip_to_code(const struct source *source, uint32_t at)
{
    const char *text = source->text;
    while (at < source->length) {
        if (at >= source->here_documents.start && at < source->here_documents.end) {
            at = source->here_documents.end;
        } else if (text[at] == '#') {
            at = end_of_line(source, at);
        } else if (starts_pod(source, at)) {
            const char *cut = strstr(text + at, "\n=cut");
            at = cut ? end_of_line(source, cut + 1 - text) : source->length;
        } else if (starts_with_word(text + at, "package")) {
            at += strcspn(text + at, ";{");
        } else if (isSPACE(text[at]) || strchr(";{}", text[at])) {
            at++;
        } else {
            break;
        }
    }
    return at;
}

// Drops the space, comment lines and POD that the lexer crossed while it looked for the next token.
static struct span trimmed(const struct source *source, struct span span)
{
    const char *text = source->text;
    for (bool is_in_pod = false; span.end > span.start;) {
        while (span.end > span.start && isSPACE(text[span.end - 1]))
            span.end--;
        uint32_t line = start_of_line(source, span.start, span.end);
        if (line == span.start)
            break;
        if (starts_pod(source, line))
            is_in_pod = starts_with(text + line, "=cut");
        else if (!is_in_pod && text[line + strspn(text + line, " \t")] != '#')
            break;
        span.end = line;
    }
    return span;
}

static void find_lines(struct source *source)
{
    size_t count = 1;
    for (uint32_t at = 0; at < source->length; at++)
        count += source->text[at] == '\n';
    source->lines = must(calloc(count, sizeof(*source->lines)));
    source->whole.end = source->length;
    line_t number = 1;
    for (uint32_t at = 0; source->line_count < count; at = end_of_line(source, at) + 1) {
        const char *line = source->text + at;
        source->lines[source->line_count++] = (struct line){at, number++};
        if (starts_data(line))
            source->whole.end = MIN(source->whole.end, at);
        const char *word = *line == '#' ? line + 1 + strspn(line + 1, " \t") : NULL;
        if (word && starts_with_word(word, "line") && isDIGIT(word[4 + strspn(word + 4, " \t")])) {
            number = strtoul(word + 4, NULL, 10);
            source->is_renumbered = true;
        }
    }
    source->whole.start = skip_to_code(source, 0);
    source->whole = trimmed(source, source->whole);
}

// Moves `current_line` to the line that Perl is reading.
static void follow_lexer(pTHX_ struct source *source)
{
    line_t number = CopLINE(&PL_compiling);
    if (!source->is_renumbered) {
        source->current_line = MIN(MAX(number, 1), source->line_count) - 1;
        return;
    }
    for (size_t index = source->current_line; index < source->line_count; index++) {
        if (source->lines[index].number == number) {
            source->current_line = index;
            return;
        }
    }
}

static bool is_in_quotes(const struct source *source)
{
    return source->parser->lex_shared && source->parser->lex_shared->ls_prev;
}

// The offset up to which the parser has taken the text. It is 0 inside quotes, which the lexer reads from a copy.
static uint32_t position(pTHX_ struct source *source)
{
    yy_parser *parser = source->parser;
    const char *buffer = SvPVX(parser->linestr), *read = parser->bufptr, *taken = read;
    if (is_in_quotes(source))
        return 0;
    bool is_all_read = source->is_string ? read >= parser->bufend - 1 : !parser->rsfp && !parser->filtered;
    if (is_all_read)
        return source->starts[source->depth] <= source->whole.end ? source->whole.end : source->length;
    if (!CopLINE(&PL_compiling) && !source->is_renumbered)
        return 0; // In the code that -M and -n put first.
    if (parser->yychar != NO_LOOKAHEAD && parser->oldbufptr >= buffer && parser->oldbufptr < read)
        taken = parser->oldbufptr;
    follow_lexer(aTHX_ source);
    size_t line = source->current_line;
    for (const char *at = taken; at < read; at++)
        line -= *at == '\n' && line;
    const char *newline = memrchr(buffer, '\n', taken - buffer);
    uint32_t limit = line + 1 < source->line_count ? source->lines[line + 1].start : source->length;
    return MIN(source->lines[line].start + (taken - (newline ? newline + 1 : buffer)), limit);
}

// ---- While the text is parsed

static OP *first_child(const OP *op)
{
    return op->op_flags & OPf_KIDS ? cUNOPx(op)->op_first : NULL;
}

static struct source *current_source(pTHX)
{
    return compiling && compiling->parser == PL_parser ? compiling : NULL;
}

static bool has_here_document(const struct source *source, struct span span)
{
    return span.end > span.start && memmem(source->text + span.start, span.end - span.start, "<<", 2);
}

// The statement that has just been parsed reaches from the end of the one before it to `end`.
static struct span take_statement(struct source *source, uint32_t end)
{
    uint32_t *start = &source->starts[source->depth];
    // The lexer ends a block's last statement by reading the closing brace, which it queues.
    if (end && source->parser->nexttoke && source->parser->yychar == NO_LOOKAHEAD && source->text[end - 1] == '}')
        end--;
    struct span span = trimmed(source, (struct span){skip_to_code(source, *start), end});
    *start = MAX(*start, end);
    if (source->parser->herelines) {
        size_t last = MIN(source->current_line + source->parser->herelines, source->line_count - 1);
        source->here_documents = (struct span){end_of_line(source, source->lines[source->current_line].start),
                                               end_of_line(source, source->lines[last].start)};
        if (has_here_document(source, span))
            span.end = source->here_documents.end;
    }
    return span;
}

static OP *on_check(pTHX_ OP *op)
{
    op = plain_checks[op->op_type](aTHX_ op);
    struct source *source = current_source(aTHX);
    // The optimiser builds `multideref` ops, when the lexer is far past their text.
    if (!source || !op || op->op_type == OP_MULTIDEREF)
        return op;
    uint32_t at = position(aTHX_ source);
    lock();
    if (!op->op_spare)
        note_of(op)->position = at;
    // A statement's `nextstate` op is not checked itself, but the list that joins it to the statement is.
    OP *first = op->op_type == OP_LINESEQ ? first_child(op) : NULL;
    bool is_elsif = first && first->op_flags & OPf_SPECIAL;
    if (OP_TYPE_IS(first, OP_NEXTSTATE) && !first->op_spare && !is_elsif && !is_in_quotes(source))
        note_of(first)->statement = take_statement(source, at);
    unlock();
    return op;
}

// A named subroutine is no statement, so nothing else would move past it.
static bool starts_definition(const char *text)
{
    static const char *const words[] = {"BEGIN", "END", "INIT", "CHECK", "UNITCHECK", "AUTOLOAD", "DESTROY", "format"};
    for (size_t index = 0; index < C_ARRAY_LENGTH(words); index++)
        if (starts_with_word(text, words[index]))
            return true;
    return starts_with_word(text, "sub") && isIDFIRST(text[3 + strspn(text + 3, " \t\r\n")]);
}

static void on_block_end(pTHX_ OP **body)
{
    struct source *source = current_source(aTHX);
    if (!source || !source->depth)
        return;
    uint32_t *start = &source->starts[--source->depth];
    if (starts_definition(source->text + skip_to_code(source, *start)))
        *start = position(aTHX_ source);
    // `for (A; B; C)` is a list already, which its `nextstate` joins without a check. So A opens the statement.
    OP *first = OP_TYPE_IS(*body, OP_LINESEQ) ? first_child(*body) : NULL;
    if (first && OP_TYPE_IS(OpSIBLING(first), OP_UNSTACK) && !is_in_quotes(source)) {
        lock();
        note_of(first)->statement = take_statement(source, position(aTHX_ source));
        unlock();
    }
}

// ---- Once a tree is optimised

static OP *replacement_of(const OP *op)
{
    return op->op_type == OP_SUBST ? cPMOPx(op)->op_pmreplrootu.op_pmreplroot : NULL;
}

static bool opens_statement(const OP *op)
{
    struct note *note = find_note(op);
    return note && note->statement.end > note->statement.start;
}

// Ops that only name a value. The optimiser may run none of a statement that has no others, such as `my $x;`.
static bool is_inert(const OP *op)
{
    switch (op->op_type) {
    case OP_NULL: case OP_STUB: case OP_CONST: case OP_PUSHMARK: case OP_LIST: case OP_LINESEQ: case OP_NEXTSTATE:
    case OP_SCOPE: case OP_ENTER: case OP_LEAVE: case OP_PADSV: case OP_PADAV: case OP_PADHV: case OP_PADRANGE:
    case OP_GV: case OP_GVSV: case OP_RV2SV: case OP_RV2AV: case OP_RV2HV: case OP_UNSTACK:
        return true;
    default:
        return false;
    }
}

static bool can_act(const OP *op)
{
    if (!is_inert(op))
        return true;
    for (OP *child = first_child(op); child; child = OpSIBLING(child))
        if (can_act(child))
            return true;
    return false;
}

// Whether the op's children after the first may be skipped.
static bool is_choice(const OP *op)
{
    switch (op->op_type) {
    case OP_AND: case OP_OR: case OP_DOR: case OP_COND_EXPR: case OP_ANDASSIGN: case OP_ORASSIGN: case OP_DORASSIGN:
        return true;
    default:
        return false;
    }
}

// Where the lexer was when the first and the last op of a tree were built.
struct extent {
    uint32_t first, last;
    bool has_statements;
};

#define NO_EXTENT ((struct extent){UINT32_MAX, 0, false})

static struct extent joined(struct extent left, struct extent right)
{
    return (struct extent){MIN(left.first, right.first), MAX(left.last, right.last),
                           left.has_statements || right.has_statements};
}

static struct extent own_extent(const OP *op)
{
    struct note *note = find_note(op);
    if (opens_statement(op))
        return (struct extent){note->statement.start, note->statement.end, true};
    // These may be built long after their text was read: those of an `elsif`, at the end of the whole `if`.
    if (is_choice(op) || op->op_type == OP_LINESEQ || op->op_type == OP_SCOPE || op->op_type == OP_ENTER ||
        op->op_type == OP_LEAVE || (op->op_type == OP_NULL && (!op->op_targ || op->op_targ == OP_NOT)))
        return NO_EXTENT;
    return note && note->position ? (struct extent){note->position, note->position, false} : NO_EXTENT;
}

static struct extent extent_of(const OP *op)
{
    struct extent extent = own_extent(op);
    for (OP *child = first_child(op); child; child = OpSIBLING(child))
        extent = joined(extent, extent_of(child));
    return extent;
}

static int compare_nests(const void *left, const void *right)
{
    return memcmp(left, right, sizeof(struct nest));
}

// Nests are never freed, so a text that is compiled again gets the same ones.
static struct nest *nest_of(const struct source *source, struct span span, struct nest *outer)
{
    static void *nests;
    struct part *part = part_of(source->key, span);
    declare_part(part);
    if (outer && outer->part == part)
        return outer;
    struct nest wanted = {part, outer}, **found = tfind(&wanted, &nests, compare_nests);
    if (!found)
        found = must(tsearch(memcpy(must(malloc(sizeof(wanted))), &wanted, sizeof(wanted)), &nests, compare_nests));
    return *found;
}

// Skips the end of a condition and the operator after it.
static uint32_t skip_operator(const struct source *source, uint32_t at)
{
    for (;;) {
        const char *text = source->text + (at = skip_to_code(source, at));
        if (starts_with_word(text, "and"))
            at += 3;
        else if (starts_with_word(text, "or") || starts_with(text, "&&") || starts_with(text, "//"))
            at += 2;
        else if (*text && strchr(")]|?:=", *text))
            at++;
        else
            return at;
    }
}

// Makes a part of a branch, which lies between what came before it and its own last op. Blocks need none.
static struct nest *nest_of_branch(const struct source *source, OP *branch, struct extent before, struct nest *outer)
{
    struct extent extent = extent_of(branch);
    if (!outer || extent.has_statements || !extent.last || !can_act(branch))
        return outer;
    struct span around = outer->part->span, span = {around.start, MIN(extent.last, around.end)};
    // In `f() if $c` the condition comes later, and the branch starts with the statement.
    if (before.last <= extent.first && before.last > span.start)
        span.start = skip_operator(source, before.last);
    span = trimmed(source, span);
    if (has_here_document(source, span))
        span.end = MAX(span.end, around.end - (span.start == around.start));
    return span.end > span.start ? nest_of(source, span, outer) : outer;
}

static bool has_block(const OP *op)
{
    for (OP *child = first_child(op); child; child = OpSIBLING(child))
        if (has_block(child))
            return true;
    return OP_TYPE_IS_OR_WAS(op, OP_NEXTSTATE);
}

// The code in s///e runs only on a match. It has no positions, so its part is the operator, after any `=~`.
static struct nest *nest_of_replacement(const struct source *source, OP *substitution, struct nest *outer)
{
    if (!outer || !has_block(replacement_of(substitution)))
        return outer;
    struct span span = outer->part->span;
    uint32_t built = MIN(own_extent(substitution).last, span.end);
    for (uint32_t at = outer->part->span.start; at < built; at++)
        if (starts_with(source->text + at, "=~"))
            span.start = skip_to_code(source, at + 2);
    span.end -= source->text[span.end - 1] == ';';
    return span.end > span.start ? nest_of(source, span, outer) : outer;
}

static void set_trap(OP *op, struct nest *nest)
{
    // A custom op is recognised by its function.
    if (!nest || nest->part->has_run || op->op_type == OP_CUSTOM || op->op_ppaddr == spring_trap)
        return;
    struct note *note = note_of(op);
    note->nest = nest;
    note->function = op->op_ppaddr;
    op->op_ppaddr = spring_trap;
}

// A lone constant counts if its statement was kept: it is then the value of a subroutine.
static bool is_worth_a_part(const OP *opener)
{
    for (OP *body = OpSIBLING(opener); body && !OP_TYPE_IS_OR_WAS(body, OP_NEXTSTATE); body = OpSIBLING(body))
        if (can_act(body) || (opener->op_type == OP_NEXTSTATE && body->op_type == OP_CONST))
            return true;
    return false;
}

// Traps the ops of a tree and returns its extent. `before` is the extent of what may make Perl skip the tree, if
// no part stands for that yet, as with the condition of an `elsif`.
static struct extent trace_tree(const struct source *source, OP *op, struct nest *nest, struct extent before)
{
    struct extent children = NO_EXTENT;
    struct nest *statement = nest;
    set_trap(op, nest);
    for (OP *child = first_child(op); child; child = OpSIBLING(child)) {
        bool is_first = child == first_child(op);
        if (opens_statement(child))
            statement = is_worth_a_part(child) ? nest_of(source, find_note(child)->statement, nest) : nest;
        else if (OP_TYPE_IS_OR_WAS(child, OP_NEXTSTATE))
            statement = nest;
        // `next` reaches the op that ends a loop's body without running the statement before it.
        struct nest *inner = child->op_type == OP_UNSTACK ? nest : statement;
        struct extent skipper = is_first && op->op_type == OP_NULL ? before : NO_EXTENT;
        if (is_choice(op) && (!is_first || before.last)) {
            inner = nest_of_branch(source, child, is_first ? before : children, nest);
            skipper = inner == nest && !is_first ? children : NO_EXTENT;
        }
        children = joined(children, trace_tree(source, child, inner, skipper));
    }
    if (replacement_of(op))
        trace_tree(source, replacement_of(op), nest_of_replacement(source, op, nest), NO_EXTENT);
    return joined(children, own_extent(op));
}

// The optimiser does not join element lookups whose checks are wrapped, which would slow all code.
static void optimise_unwrapped(pTHX_ OP *start)
{
    static const int types[] = {OP_AELEM, OP_HELEM, OP_EXISTS, OP_DELETE};
    for (size_t index = 0; index < C_ARRAY_LENGTH(types); index++)
        if (PL_check[types[index]] == on_check)
            PL_check[types[index]] = plain_checks[types[index]];
    plain_optimiser(aTHX_ start);
    for (size_t index = 0; index < C_ARRAY_LENGTH(types); index++)
        if (PL_check[types[index]] == plain_checks[types[index]])
            PL_check[types[index]] = on_check;
}

static void on_optimise(pTHX_ OP *start)
{
    optimise_unwrapped(aTHX_ start);
    struct source *source = current_source(aTHX);
    if (!source || !start || is_in_quotes(source))
        return;
    OP *root = start;
    while (op_parent(root))
        root = op_parent(root);
    bool is_whole = (root == PL_main_root || root->op_type == OP_LEAVEEVAL) && source->whole.end > source->whole.start;
    lock();
    trace_tree(source, root, is_whole ? nest_of(source, source->whole, NULL) : NULL, NO_EXTENT);
    flush_parts();
    unlock();
}

// ---- Getting the text

static void close_source(pTHX_ void *memory)
{
    PERL_UNUSED_CONTEXT;
    struct source *source = memory;
    free(source->text);
    free(source->lines);
    free(source->starts);
    free(source);
}

static void open_source(pTHX_ const char *path, const char *text, size_t length, bool is_string)
{
    struct source *source = compiling = must(calloc(1, sizeof(*source)));
    source->parser = PL_parser;
    source->is_string = is_string;
    source->length = MIN(length, MOST_TEXT_BYTES);
    source->text = memcpy(must(calloc(source->length + 1, 1)), text, source->length);
    source->starts = must(calloc(1, sizeof(*source->starts)));
    find_lines(source);
    lock();
    source->key = report_code_once("perl", path, text, source->length);
    // The whole is a part, so that a text shows as unreached if a BEGIN block or an error ends its compilation.
    if (source->whole.end > source->whole.start)
        declare_part(part_of(source->key, source->whole));
    // No op reports this part: nothing shows that the text beyond it ran.
    if (length > MOST_TEXT_BYTES)
        declare_part(part_of(source->key, (struct span){source->length - 1, source->length}));
    flush_parts();
    unlock();
}

// A source filter that gives the lexer the lines which were read ahead of it.
static I32 replay(pTHX_ int index, SV *buffer, int most)
{
    SV *text = FILTER_DATA(index);
    if (!SvCUR(text))
        return FILTER_READ(index + 1, buffer, most);
    const char *start = SvPVX(text), *newline = memchr(start, '\n', SvCUR(text));
    size_t length = most > 0 ? MIN((size_t)most, SvCUR(text)) : newline ? (size_t)(newline + 1 - start) : SvCUR(text);
    sv_catpvn(buffer, start, length);
    sv_chop(text, start + length);
    return SvCUR(buffer);
}

// Reads the file that the lexer is about to read. A pipe is read only up to its data, which is the program's to read.
static void read_program(pTHX_ SV *text)
{
    PerlIO *stream = PL_parser->rsfp;
    struct stat status;
    if (!stream || fstat(PerlIO_fileno(stream), &status) || S_ISCHR(status.st_mode)) {
        return;
    } else if (S_ISREG(status.st_mode)) {
        size_t most = MIN(status.st_size, MOST_TEXT_BYTES + 1);
        ssize_t length = pread(PerlIO_fileno(stream), SvGROW(text, most + 1), most, PerlIO_tell(stream));
        SvCUR_set(text, MAX(length, 0));
    } else if (!PL_parser->rsfp_filters) {
        for (size_t line = 0; line <= MOST_TEXT_BYTES && sv_gets(text, stream, line); line = SvCUR(text))
            if (starts_data(SvPVX(text) + line))
                break;
        sv_setpvn(filter_add(replay, NULL), SvPVX(text), SvCUR(text));
    }
}

static bool is_guest_path(const char *path)
{
    return is_system_path(path) || (starts_with(path, "/etc/perl/") && !strstr(path, "/../"));
}

static void open_file(pTHX)
{
    const char *name = CopFILE(&PL_compiling);
    char path[PATH_MAX];
    if (is_guest_path(name))
        return;
    if (!strcmp(name, "-") || !realpath(name, path))
        *path = 0;
    if (is_guest_path(path))
        return;
    SV *text = newSVpvs("");
    read_program(aTHX_ text);
    if (SvCUR(text))
        open_source(aTHX_ path, SvPVX(text), SvCUR(text), false);
    SvREFCNT_dec(text);
}

// Perl is about to compile for `eval`, `require` or `do`.
static void on_eval(pTHX_ OP *const caller)
{
    int saved = errno;
    SAVEVPTR(compiling);
    compiling = NULL;
    if (caller->op_type != OP_ENTEREVAL)
        open_file(aTHX);
    else if (caller->op_spare) // The lexer has added "\n;".
        open_source(aTHX_ "", SvPVX(PL_parser->linestr), SvCUR(PL_parser->linestr) - 2, true);
    if (compiling)
        SAVEDESTRUCTOR_X(close_source, compiling);
    errno = saved;
}

static void on_block_start(pTHX_ int is_full)
{
    PERL_UNUSED_ARG(is_full);
    static bool has_begun;
    // The main program's own block starts before any of it is read.
    if (!has_begun && !PL_in_eval) {
        int saved = errno;
        has_begun = true;
        if (PL_e_script)
            open_source(aTHX_ "", SvPVX(PL_e_script), SvCUR(PL_e_script), false);
        else
            open_file(aTHX);
        errno = saved;
    }
    struct source *source = current_source(aTHX);
    if (source) {
        source->starts = must(realloc(source->starts, (++source->depth + 1) * sizeof(*source->starts)));
        source->starts[source->depth] = 0;
        if (source->depth > 1)
            source->starts[source->depth] = position(aTHX_ source);
    }
}

// ---- Start

static void install(pTHX)
{
    static BHK hooks;
    BhkENTRY_set(&hooks, bhk_start, on_block_start);
    BhkENTRY_set(&hooks, bhk_post_end, on_block_end);
    BhkENTRY_set(&hooks, bhk_eval, on_eval);
    Perl_blockhook_register(aTHX_ &hooks);
    // `on_check` finds the plain check by the op's type, but a `split` is still a list when it is checked.
    for (int type = 0; type < MAXO; type++)
        if (type != OP_SPLIT)
            wrap_op_checker(type, on_check, &plain_checks[type]);
    plain_optimiser = PL_peepp;
    PL_peepp = on_optimise;
    plain_free_hook = PL_opfreehook;
    PL_opfreehook = on_free;
    pthread_atfork(lock, unlock, unlock);
}

// Stands in for glibc's. A constructor would run before the interpreter exists, and Perl offers no hook between that
// and the main program's parse, but it always asks for PERL_SIGNALS just then.
char *getenv(const char *name)
{
    if (!plain_optimiser && PL_curinterp && !strcmp(name, "PERL_SIGNALS"))
        install(PL_curinterp);
    size_t length = strlen(name);
    for (char **entry = environ; length && entry && *entry; entry++)
        if (!strncmp(*entry, name, length) && (*entry)[length] == '=')
            return *entry + length + 1;
    return NULL;
}
