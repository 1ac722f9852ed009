// Makes documents of its own, and fills them with noise.
#include <stdio.h>
#include <stdlib.h>
#include <windows.h>

int main(void)
{
    char path[MAX_PATH];
    unsigned long long noise = 12345;
    for (int number = 0; number < 12; number++) {
        sprintf(path, "%s\\Documents\\decoy-%d.docx", getenv("USERPROFILE"), number);
        FILE *file = fopen(path, "wb");
        for (int place = 0; place < 4096; place++)
            fputc((noise = noise * 6364136223846793005ULL + 1) >> 56, file);
        fclose(file);
    }
    return 0;
}
