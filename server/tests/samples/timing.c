// Sleeps for as many seconds as its argument says, and prints how far the time stamp counter moved.
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(int count, char **arguments)
{
    unsigned long long before = __builtin_ia32_rdtsc();
    sleep(atoi(arguments[count - 1]));
    printf("%llu\n", __builtin_ia32_rdtsc() - before);
}
