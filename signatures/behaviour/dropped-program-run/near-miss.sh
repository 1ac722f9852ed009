#!/bin/sh
mkdir ~/project
cd ~/project || exit
echo 'int main(void) { return 0; }' > main.c
gcc main.c && ./a.out
exit 0
