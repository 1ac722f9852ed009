// Imitates a packer: decodes a string, and runs one instruction from memory that it then wipes.
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

int main(void)
{
    const char *backwards = "x/tset.neddih//:ptth";
    size_t length = strlen(backwards);
    volatile char *decoded = calloc(1, length + 1);
    for (size_t at = 0; at < length; at++)
        decoded[at] = backwards[length - 1 - at];

    char *code = mmap(0, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    strcpy(code, "\xc3unpacked");
    mprotect(code, 4096, PROT_READ | PROT_EXEC);
    ((void (*)(void))code)();
    mprotect(code, 4096, PROT_READ | PROT_WRITE);
    memset(code, 0, 4096);
    return 0;
}
