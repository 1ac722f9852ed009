// Opens the stream that marks a download, and writes nothing.
#include <windows.h>

int main(void)
{
    CloseHandle(CreateFileA("note.txt:Zone.Identifier", GENERIC_WRITE, 0, NULL, CREATE_ALWAYS, 0, NULL));
    return 0;
}
