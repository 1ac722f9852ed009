// Makes a few empty documents, and deletes them.
#include <stdio.h>
#include <stdlib.h>
#include <windows.h>

int main(void)
{
    char path[MAX_PATH];
    for (int number = 0; number < 3; number++) {
        sprintf(path, "%s\\Documents\\decoy-%d.docx", getenv("USERPROFILE"), number);
        fclose(fopen(path, "w"));
        DeleteFileA(path);
    }
    return 0;
}
