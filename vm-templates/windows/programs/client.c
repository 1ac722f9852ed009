// powershell.exe, and built with LIBRARY, the mscoree.dll that starts .NET programs. Starting .NET takes long, so both
// hand their work to a server that is already waiting, and stay until it is done. `powershell/Server.cs` is that server.

#include <stdio.h>
#include <windows.h>

#define PIPE L"\\\\.\\pipe\\PSHost"
#define SERVER L"C:\\Windows\\System32\\WindowsPowerShell\\v1.0\\wsmprovhost.exe"
#define MONO L"\\\\?\\unix\\usr\\bin\\mono"
// The server's answer for a program that needs what only the .NET Framework has.
#define NEEDS_FRAMEWORK 0x80131700
#define START_POLL_MS 100

struct request {
    DWORD linux_pid, windows_pid, handles[3], bytes;
    // The program if it is .NET's, the command line, the folder and the variables follow, each ended by a NUL.
};

static DWORD linux_pid(void)
{
    size_t pid;
#ifdef _WIN64
    __asm__ volatile("syscall" : "=a"(pid) : "a"(39) : "rcx", "r11");
#else
    __asm__ volatile("int $0x80" : "=a"(pid) : "a"(20));
#endif
    return pid;
}

static HANDLE start(const WCHAR *program, WCHAR *command_line, DWORD flags)
{
    PROCESS_INFORMATION started = {};
    CreateProcessW(program, command_line, NULL, NULL, FALSE, 0, NULL, NULL, &(STARTUPINFOW){.cb = sizeof(STARTUPINFOW), .dwFlags = flags}, &started);
    return started.hProcess;
}

// A waiting server must leave the guest idle, and the memory that it compiles into must not look like a sample's.
static HANDLE start_server(void)
{
    static const WCHAR *const settings[] = {
        L"DOTNET_EnableWriteXorExecute=0", L"DOTNET_TC_CallCounting=0", L"DOTNET_TieredPGO=0", L"DOTNET_gcConcurrent=0",
        L"DOTNET_EnableDiagnostics=0", L"DOTNET_GCgen0size=1000000", L"DOTNET_GCHeapHardLimit=40000000",
        L"POWERSHELL_TELEMETRY_OPTOUT=1", L"PSModuleAnalysisCachePath=NUL", L"PSDisableModuleAnalysisCacheCleanup=1",
    };
    PVOID redirection;
    Wow64DisableWow64FsRedirection(&redirection);
    for (size_t index = 0; index < ARRAYSIZE(settings); index++)
        _wputenv(settings[index]);
    return start(SERVER, NULL, STARTF_USESTDHANDLES);
}

// If every server is busy, this starts another.
static HANDLE connect_to_server(void)
{
    for (HANDLE server = NULL;; Sleep(START_POLL_MS)) {
        HANDLE pipe = CreateFileW(PIPE, GENERIC_READ | GENERIC_WRITE, 0, NULL, OPEN_EXISTING, 0, NULL);
        if (pipe != INVALID_HANDLE_VALUE)
            return pipe;
        if (!server && !(server = start_server()))
            ExitProcess(1);
        if (WaitForSingleObject(server, 0) == WAIT_OBJECT_0)
            ExitProcess(1);
    }
}

static DWORD hand_over(const WCHAR *program)
{
    WCHAR folder[MAX_PATH] = {}, *variables = GetEnvironmentStringsW(), *end = variables;
    GetCurrentDirectoryW(MAX_PATH, folder);
    while (*end)
        end += wcslen(end) + 1;
    const WCHAR *texts[] = {program, GetCommandLineW(), folder, variables};
    size_t lengths[] = {wcslen(program) + 1, wcslen(texts[1]) + 1, wcslen(folder) + 1, end - variables};
    struct request request = {.linux_pid = linux_pid(), .windows_pid = GetCurrentProcessId()};
    for (int index = 0; index < 3; index++)
        request.handles[index] = HandleToULong(GetStdHandle(STD_INPUT_HANDLE - index));
    request.bytes = sizeof(WCHAR) * (lengths[0] + lengths[1] + lengths[2] + lengths[3]);

    HANDLE pipe = connect_to_server();
    DWORD code = 1, moved, server_id = 0;
    GetNamedPipeServerProcessId(pipe, &server_id);
    HANDLE server = OpenProcess(SYNCHRONIZE | PROCESS_QUERY_LIMITED_INFORMATION, FALSE, server_id);
    WriteFile(pipe, &request, sizeof(request), &moved, NULL);
    for (int index = 0; index < 4; index++)
        WriteFile(pipe, texts[index], sizeof(WCHAR) * lengths[index], &moved, NULL);
    // Without an answer, the code has ended the server's process as its own.
    if (!ReadFile(pipe, &code, sizeof(code), &moved, NULL) && WaitForSingleObject(server, INFINITE) == WAIT_OBJECT_0)
        GetExitCodeProcess(server, &code);
    return code;
}

#ifdef LIBRARY
__declspec(dllexport) BOOL WINAPI _CorDllMain(HINSTANCE library, DWORD reason, void *reserved) { return TRUE; }

__declspec(dllexport) void WINAPI _CorExeMain(void)
{
    WCHAR program[MAX_PATH] = {}, line[3 * MAX_PATH];
    GetModuleFileNameW(NULL, program, MAX_PATH);
    DWORD code = hand_over(program);
    if (code == NEEDS_FRAMEWORK) {
        // The recipe gives Wine's exports these names.
        char *(CDECL *linux_path)(const WCHAR *) = (void *)GetProcAddress(GetModuleHandleW(L"kernel32"), "wine_get_unix_file_nam_");
        wsprintfW(line, L"mono \"%S\"", linux_path(program));
        start(MONO, line, 0);
        code = 0;
    }
    ExitProcess(code);
}
#else
int main(void) { ExitProcess(hand_over(L"")); }
#endif
