// Reports the code that bash is given, the commands that it begins and those that it cannot find.
// Bash loads this library at its start. It exports its symbols, so four of its functions can be diverted here.

// Bash has a type with the name of one of our messages.
#define COMMAND BASH_COMMAND
#include <config.h>

#include <builtins.h>
#include <shell.h>

#include <builtins/common.h>
#include <execute_cmd.h>
#undef COMMAND

#include "detour.h"
#include "shells.h"

// The package bash-builtins has no headers for these.
#define CMDSRCH_HASH 1
extern int default_buffered_input, read_but_dont_execute, running_trap;
extern char *shell_script_filename;
extern char *search_for_command(const char *name, int flags);

static int (*real_reader_loop)(void);
static int (*real_parse_and_execute)(char *, const char *, int);
static int (*real_execute_command_internal)(struct command *, int, int, int, struct fd_bitmap *);
static char *(*real_search_for_command)(const char *, int);

// The files that bash has read, by the names that it knows them by. A name may be relative, so it is judged only as the
// file is read.
static struct source {
    struct source *next;
    bool is_traced;
    char name[];
} *sources;

// Bash forgets in some subshells that it was interactive.
static bool has_prompted;
// Stands for the script or standard input, where bash names no file.
static bool is_main_input_traced = true;

// `bash -i SCRIPT` and `bash -ic CODE` do not count, or a script could hide by asking for -i.
static bool is_interactive(void)
{
    return has_prompted || (interactive_shell && !command_execution_string && !shell_script_filename);
}

static struct source *find_source(const char *name)
{
    struct source *source = sources;
    while (source && strcmp(source->name, name) != 0)
        source = source->next;
    return source;
}

static void remember_source(const char *name, bool is_traced)
{
    struct source *source = find_source(name);
    if (!source) {
        source = malloc(sizeof(*source) + strlen(name) + 1);
        if (!source)
            return;
        strcpy(source->name, name);
        source->next = sources;
        sources = source;
    }
    source->is_traced = is_traced;
}

// The file that the running code was written in, or NULL. Bash lets no script change BASH_SOURCE, unless it came from
// the environment. Then it is an ordinary variable, which has no `assign_func`.
static const char *running_source(void)
{
    SHELL_VAR *stack = find_global_variable_noref("BASH_SOURCE");
    return stack && array_p(stack) && stack->assign_func ? array_reference(array_cell(stack), 0) : NULL;
}

static bool is_running_code_traced(void)
{
    // A trap may interrupt the guest's code, and bash does not record who set it.
    if (running_trap && has_traced_code && !is_interactive())
        return true;
    const char *name = running_source();
    const struct source *source = name ? find_source(name) : NULL;
    if (source)
        return source->is_traced;
    // A name that is no file's belongs to a function from the environment, from -c or from the prompt.
    return (name || is_main_input_traced) && !is_interactive();
}

// Bash enters this loop to read its script or its standard input. A child enters it again for a script without `#!`.
static int traced_reader_loop(void)
{
    has_prompted = interactive_shell && !shell_script_filename;
    if (shell_script_filename) {
        // BASH_SOURCE has the whole path of a script that was found in PATH.
        const char *name = running_source() ?: shell_script_filename;
        is_main_input_traced = trace_script(name, default_buffered_input);
        remember_source(name, is_main_input_traced);
    } else if (!has_prompted) {
        is_main_input_traced = trace_script(STDIN_NAME, STDIN_FILENO);
    }
    return real_reader_loop();
}

// All other code comes through here. `from` is a file's name or a label such as "eval". A file could have a label's
// name, so the flags tell them apart: of the callers inside a sourced file, only traps also reset the line number.
static int traced_parse_and_execute(char *text, const char *from, int flags)
{
    int saved = errno;
    if (text && from) {
        if (sourcelevel && (flags & (SEVAL_RESETLINE | SEVAL_NOOPTIMIZE)) == SEVAL_RESETLINE) {
            char path[PATH_MAX];
            bool is_traced = resolve(from, path);
            remember_source(from, is_traced);
            if (is_traced)
                send_code(path, text, SIZE_MAX);
        } else if (strcmp(from, "-c") == 0 || (strcmp(from, "eval") == 0 && is_running_code_traced())) {
            send_code("", text, SIZE_MAX);
        }
    }
    errno = saved;
    return real_parse_and_execute(text, from, flags);
}

static void add_words(const WORD_LIST *words)
{
    for (; words; words = words->next) {
        add_text(words->word->word);
        add_text(words->next ? " " : "");
    }
}

// Writes out the inside of `[[ ]]`.
static void add_condition(const COND_COM *condition)
{
    if (condition->flags & CMD_INVERT_RETURN)
        add_text("! ");
    switch (condition->type) {
    case COND_EXPR:
        add_text("( ");
        add_condition(condition->left);
        add_text(" )");
        break;
    case COND_AND:
    case COND_OR:
        add_condition(condition->left);
        add_text(condition->type == COND_AND ? " && " : " || ");
        add_condition(condition->right);
        break;
    case COND_UNARY:
        add_text(condition->op->word);
        add_byte(' ');
        add_condition(condition->left);
        break;
    case COND_BINARY:
        add_condition(condition->left);
        add_byte(' ');
        add_text(condition->op->word);
        add_byte(' ');
        add_condition(condition->right);
        break;
    case COND_TERM:
        add_text(condition->op->word);
        break;
    }
}

static void trace_command(const struct command *command)
{
    if (command->type == cm_simple) {
        const SIMPLE_COM *simple = command->value.Simple;
        // The builtin `command` runs its expanded arguments as a second command, which is not in the script.
        if (!simple->words || simple->flags & CMD_INHIBIT_EXPANSION)
            return;
        begin_command(simple->line);
        add_words(simple->words);
    } else if (command->type == cm_cond) {
        begin_command(command->value.Cond->line);
        add_text("[[ ");
        add_condition(command->value.Cond);
        add_text(" ]]");
    } else {
        begin_command(command->value.Arith->line);
        add_text("((");
        add_words(command->value.Arith->exp);
        add_text("))");
    }
    send_command();
}

static int traced_execute_command_internal(struct command *command, int is_async, int in, int out,
                                           struct fd_bitmap *to_close)
{
    int saved = errno;
    // Bash also passes the commands that it skips after `break`, `continue` or `set -n`.
    bool will_run = command && !breaking && !continuing && !read_but_dont_execute;
    if (will_run && (command->type == cm_simple || command->type == cm_cond || command->type == cm_arith) &&
        is_running_code_traced())
        trace_command(command);
    errno = saved;
    return real_execute_command_internal(command, is_async, in, out, to_close);
}

// Bash asks for the result to be hashed only when it means to run the command.
static char *traced_search_for_command(const char *name, int flags)
{
    char *path = real_search_for_command(name, flags);
    if (!path && flags & CMDSRCH_HASH && !is_interactive())
        send_missing(name);
    return path;
}

// Takes the place of libc's. Bash does not search for a name with a slash, so only this call shows it to be missing.
int execve(const char *path, char *const arguments[], char *const environment[])
{
    syscall(SYS_execve, path, arguments, environment);
    if ((errno == ENOENT || errno == ENOTDIR) && !is_interactive())
        send_missing(path);
    return -1;
}

__attribute__((constructor)) static void start(void)
{
    const struct detour detours[] = {
        {reader_loop, traced_reader_loop, &real_reader_loop},
        {parse_and_execute, traced_parse_and_execute, &real_parse_and_execute},
        {execute_command_internal, traced_execute_command_internal, &real_execute_command_internal},
        {search_for_command, traced_search_for_command, &real_search_for_command},
    };
    install_detours(detours, sizeof(detours) / sizeof(*detours));
}
