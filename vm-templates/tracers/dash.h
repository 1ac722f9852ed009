// The calls that `dash.patch` adds to dash. Those that return a number say whether the commands of an input are traced.
// Dash jumps out of its handler for SIGINT, so the patch holds interrupts off around the calls that allocate.
#pragma once

union node;

// The options are parsed. `prompts` is set if the shell is interactive and has neither a script nor -c.
void trace_start(int prompts);
// A script or a sourced file has been opened.
int trace_file(const char *name, int descriptor);
// The shell is about to read commands from its standard input.
int trace_stdin(void);
// The string of -c is about to run.
void trace_argument(const char *text);
// The string of `eval` is about to run.
void trace_eval(const char *text);
// The string of -c, `eval` or a trap has become the input.
int trace_string(void);
void trace_command(const union node *node);
// Allocates nothing, since a child of vfork may call it.
void trace_missing(const char *name);
