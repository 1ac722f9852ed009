// Reports the code that dash is given, the commands that it begins and those that it cannot find.
// This is linked into dash. `dash.patch` adds the calls, and marks each parsed command as traced or not by its input.
#include <nodes.h>
#include <parser.h>

#include "dash.h"
#include "shells.h"

// Decided once, because a script can run `set -i`.
static bool is_interactive;
static bool is_command_traced;
static bool is_untraced_eval_next;

void trace_start(int prompts)
{
    is_interactive = prompts;
}

int trace_file(const char *name, int descriptor)
{
    return trace_script(name, descriptor);
}

int trace_stdin(void)
{
    return !is_interactive && trace_script(STDIN_NAME, STDIN_FILENO);
}

void trace_argument(const char *text)
{
    send_code("", text, SIZE_MAX);
}

void trace_eval(const char *text)
{
    is_untraced_eval_next = !is_command_traced;
    if (is_command_traced)
        send_code("", text, SIZE_MAX);
}

// Dash does not record who set a trap, so one is traced if any of the process's code is.
int trace_string(void)
{
    bool is_traced = has_traced_code && !is_untraced_eval_next;
    is_untraced_eval_next = false;
    return is_traced;
}

// The parser keeps a variable as CTLVAR, a type, the name and "=". Unless it is plain, a word and CTLENDVAR follow.
// Returns the address of the "=".
static const char *add_variable(const char *text)
{
    static const char *const operators[VSTYPE + 1] = {
        [VSNORMAL] = "}", [VSMINUS] = "-", [VSPLUS] = "+", [VSQUESTION] = "?", [VSASSIGN] = "=",
        [VSTRIMRIGHT] = "%", [VSTRIMRIGHTMAX] = "%%", [VSTRIMLEFT] = "#", [VSTRIMLEFTMAX] = "##",
    };
    int type = text[1];
    add_text((type & VSTYPE) == VSLENGTH ? "${#" : "${");
    for (text += 2; *text != '='; text++)
        add_byte(*text);
    add_text(type & VSNUL ? ":" : "");
    add_text(operators[type & VSTYPE] ?: "");
    return text;
}

// The parser has replaced the source's quoting with control bytes. Single quotes keep the rest together as one word.
static void add_word(const char *text)
{
    add_byte('\'');
    for (; *text; text++) {
        switch (*text) {
        case CTLVAR:
            text = add_variable(text);
            break;
        case CTLENDVAR:
            add_byte('}');
            break;
        case CTLARI:
            add_text("$((");
            break;
        case CTLENDARI:
            add_text("))");
            break;
        case CTLBACKQ:
        case CTLQUOTEMARK:
            break;
        case CTLESC:
            text += text[1] != '\0';
            // fall through
        default:
            if (*text != '\'')
                add_byte(*text);
        }
    }
    add_byte('\'');
}

static void add_words(const union node *word)
{
    for (; word; word = word->narg.next) {
        add_word(word->narg.text);
        add_text(word->narg.next ? " " : "");
    }
}

void trace_command(const union node *node)
{
    const struct ncmd *command = &node->ncmd;
    is_command_traced = command->is_traced;
    if (!is_command_traced || !(command->assign || command->args))
        return;
    begin_command(command->linno);
    add_words(command->assign);
    add_text(command->assign && command->args ? " " : "");
    add_words(command->args);
    send_command();
}

void trace_missing(const char *name)
{
    if (!is_interactive)
        send_missing(name);
}
