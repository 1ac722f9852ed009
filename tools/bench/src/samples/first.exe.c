#include <stdio.h>

int main(void) { return !fopen("first-action", "w"); }
