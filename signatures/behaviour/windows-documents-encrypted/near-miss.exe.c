// Makes documents of its own, and fills them with letters.
#include <stdio.h>
#include <stdlib.h>
#include <windows.h>

int main(void)
{
    char path[MAX_PATH];
    for (int number = 0; number < 12; number++) {
        sprintf(path, "%s\\Documents\\decoy-%d.docx", getenv("USERPROFILE"), number);
        FILE *file = fopen(path, "wb");
        for (int place = 0; place < 4096; place++)
            fputc('a' + place % 26, file);
        fclose(file);
    }
    return 0;
}
