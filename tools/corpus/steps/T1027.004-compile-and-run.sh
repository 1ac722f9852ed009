#!/bin/sh
echo 'int puts(const char *); int main(void) { return puts("hello") < 0; }' > /tmp/a.c
cc -o /tmp/a /tmp/a.c && /tmp/a
