// Writes a greeting into a process of its own making. Nothing runs it.
#include <windows.h>

int main(void)
{
    STARTUPINFOA start = {sizeof start};
    PROCESS_INFORMATION child;
    if (!CreateProcessA(NULL, "hostname.exe", NULL, NULL, FALSE, CREATE_SUSPENDED, NULL, NULL, &start, &child))
        return 1;
    void *place = VirtualAllocEx(child.hProcess, NULL, 16, MEM_COMMIT, PAGE_READWRITE);
    WriteProcessMemory(child.hProcess, place, "hello", 6, NULL);
    ResumeThread(child.hThread);
    return WaitForSingleObject(child.hProcess, INFINITE);
}
