// Deletes the mark of a file that is not there.
#include <windows.h>

int main(void)
{
    DeleteFileA("note.txt:Zone.Identifier");
    return 0;
}
