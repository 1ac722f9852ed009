// Opens the file PATH and says hello, without a C library, since Debian's for SH4 does not work.
static void call(long number, long first, long second, long third)
{
    register long r3 asm("r3") = number, r4 asm("r4") = first, r5 asm("r5") = second, r6 asm("r6") = third;
    asm volatile("trapa #31" : : "r"(r3), "r"(r4), "r"(r5), "r"(r6) : "r0", "memory");
}

enum { EXIT = 1, WRITE = 4, OPEN = 5 };

void _start(void)
{
    call(OPEN, (long)PATH, 0, 0);
    call(WRITE, 1, (long)"hello\n", 6);
    call(EXIT, 0, 0, 0);
}
