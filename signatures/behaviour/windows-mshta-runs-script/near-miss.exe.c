// Starts a copy of itself under the name of a tool. The copy does nothing.
#include <process.h>
#include <windows.h>

int main(int count, char **words)
{
    char self[MAX_PATH], copy[MAX_PATH + 32];
    const char *arguments = "http://intranet.example/menu.hta";
    if (count > 1)
        return 0;
    GetModuleFileNameA(NULL, self, MAX_PATH);
    GetTempPathA(MAX_PATH, copy);
    CopyFileA(self, lstrcatA(copy, "viewer.exe"), FALSE);
    return _spawnl(_P_WAIT, copy, copy, arguments, NULL);
}
