// Linked into node. Makes it load node.js first, which takes the option out of the environment again.
// /proc/self/environ shows only the environment that the process was started with.
#define _GNU_SOURCE
#include <stdio.h>
#include <stdlib.h>

__attribute__((constructor)) static void on_load(void)
{
    const char *given = getenv("NODE_OPTIONS");
    char *options;
    // The space tells an empty variable from an unset one.
    if (asprintf(&options, "--require=%s%s%s", TRACER_PATH, given ? " " : "", given ? given : "") < 0)
        return;
    setenv("NODE_OPTIONS", options, 1);
    free(options);
}
