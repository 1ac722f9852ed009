// Makes a few empty documents, and opens each for reading.
#include <stdio.h>
#include <stdlib.h>
#include <windows.h>

int main(void)
{
    char path[MAX_PATH];
    for (int number = 0; number < 3; number++) {
        sprintf(path, "%s\\Documents\\decoy-%d.docx", getenv("USERPROFILE"), number);
        fclose(fopen(path, "w"));
        fclose(fopen(path, "r"));
    }
    return 0;
}
