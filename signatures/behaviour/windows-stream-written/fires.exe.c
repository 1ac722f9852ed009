// Opens a stream of a file of its own, and writes nothing.
#include <windows.h>

int main(void)
{
    CloseHandle(CreateFileA("note.txt:greeter.exe", GENERIC_WRITE, 0, NULL, CREATE_ALWAYS, 0, NULL));
    return 0;
}
