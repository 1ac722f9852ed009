// Does one harmless instance of each thing that the Windows sensors record.
#include <stdio.h>
#include <windows.h>
#include <wininet.h>

static void run(const char *command, BOOL is_entered)
{
    STARTUPINFOA start = {sizeof start};
    PROCESS_INFORMATION child;
    char line[300];
    CreateProcessA(NULL, strcpy(line, command), NULL, NULL, FALSE, CREATE_SUSPENDED, NULL, NULL, &start, &child);
    if (is_entered) {
        void *place = VirtualAllocEx(child.hProcess, NULL, 16, MEM_COMMIT, PAGE_READWRITE);
        WriteProcessMemory(child.hProcess, place, "hello", 6, NULL);
        LPTHREAD_START_ROUTINE measure = (void *)GetProcAddress(GetModuleHandleA("kernel32"), "lstrlenA");
        WaitForSingleObject(CreateRemoteThread(child.hProcess, NULL, 0, measure, place, 0, NULL), INFINITE);
    }
    ResumeThread(child.hThread);
    WaitForSingleObject(child.hProcess, INFINITE);
}

int main(void)
{
    char text[100] = "";
    DWORD size = sizeof text;
    CreateMutexA(NULL, FALSE, "busy-sample");
    RegSetKeyValueA(HKEY_CURRENT_USER, "Software\\Northfield", "Greeting", REG_SZ, "hello", 6);
    RegGetValueA(HKEY_CURRENT_USER, "Software\\Northfield", "Greeting", RRF_RT_REG_SZ, NULL, text, &size);

    FILE *note = fopen("first.txt", "w");
    fputs("a fleeting note", note);
    fclose(note);
    MoveFileA("first.txt", "second.txt");
    DeleteFileA("second.txt");
    fclose(fopen("..\\.aws\\credentials", "r"));

    run("hostname.exe", TRUE);
    run("powershell.exe -enc ZQBjAGgAbwAgAGgAaQA=", FALSE);
    CreateServiceA(OpenSCManagerA(NULL, NULL, SC_MANAGER_ALL_ACCESS), "Greeter", NULL, SERVICE_ALL_ACCESS, SERVICE_WIN32_OWN_PROCESS,
                   SERVICE_DEMAND_START, SERVICE_ERROR_IGNORE, "C:\\Windows\\System32\\hostname.exe", NULL, NULL, NULL, NULL, NULL);

    DWORD before = GetTickCount();
    Sleep(600000);
    WaitForSingleObject(CreateEventA(NULL, FALSE, FALSE, NULL), 600000);
    printf("waited %lu minutes\n", (GetTickCount() - before + 1000) / 60000);
    printf("answer %d\n", MessageBoxA(NULL, "Go on?", "Sample", MB_OKCANCEL));
    printf("tells %d\n", !!GetProcAddress(GetModuleHandleA("ntdll"), "wine_get_version") + (GetDriveTypeA("Z:\\") > DRIVE_NO_ROOT_DIR));

    // Put together here, so that only memory and the network have it.
    sprintf(text, "https://%s.test/%s", "busy", "hello");
    InternetOpenUrlA(InternetOpenA("sample", INTERNET_OPEN_TYPE_DIRECT, NULL, NULL, 0), text, NULL, 0, INTERNET_FLAG_NO_CACHE_WRITE, 0);
    return 1000;
}
