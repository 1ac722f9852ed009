// Prints a greeting, and on a machine with many CPUs then repeats it for ever.
#include <stdio.h>
#include <unistd.h>

int main(void)
{
    puts("hello");
    while (sysconf(_SC_NPROCESSORS_ONLN) > 8) {
        fclose(fopen("/tmp/beat", "w"));
        sleep(1);
    }
}
