// Starts a process suspended, and lets it go untouched.
#include <windows.h>

int main(void)
{
    STARTUPINFOA start = {sizeof start};
    PROCESS_INFORMATION child;
    if (!CreateProcessA(NULL, "hostname.exe", NULL, NULL, FALSE, CREATE_SUSPENDED, NULL, NULL, &start, &child))
        return 1;
    ResumeThread(child.hThread);
    return WaitForSingleObject(child.hProcess, INFINITE);
}
