// Sets an attribute of an empty file of its own.
#include <stdio.h>
#include <windows.h>

int main(void)
{
    fclose(fopen("greeter.exe", "w"));
    SetFileAttributesA("greeter.exe", FILE_ATTRIBUTE_HIDDEN);
    return 0;
}
