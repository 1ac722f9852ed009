// Deletes a file that is not there.
#include <windows.h>

int main(void)
{
    DeleteFileA("note.txt");
    return 0;
}
