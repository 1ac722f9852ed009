// Lets the server in `../powershell/` take a client's place.

#include "scrhost.h"

#include <winternl.h>

#include "../report.h"

#define EXPORT __declspec(dllexport)

enum { CLOSE = 3, DUP2 = 33, PIDFD_OPEN = 434, PIDFD_GETFD = 438 };

static size_t linux_call(size_t number, size_t first, size_t second)
{
    __asm__ volatile("syscall" : "+a"(number) : "D"(first), "S"(second), "d"(0) : "rcx", "r11", "memory");
    return number;
}

// Returns a handle to the client.
EXPORT HANDLE Serve(UINT linux_pid, DWORD windows_pid)
{
    // Wine says what it lacks on Linux's error output, here and in every child.
    size_t client = linux_call(PIDFD_OPEN, linux_pid, 0), errors = linux_call(PIDFD_GETFD, client, 2);
    linux_call(DUP2, errors, 2);
    linux_call(CLOSE, errors, 0);
    linux_call(CLOSE, client, 0);

    HANDLE handle = OpenProcess(SYNCHRONIZE | PROCESS_DUP_HANDLE, FALSE, windows_pid);
    send_piece(MESSAGE_SERVING, NULL, linux_pid);
    // The monitor knows a key only if it saw the hive being opened, and this has each opened again.
    const HKEY hives[] = {HKEY_CLASSES_ROOT, HKEY_CURRENT_USER, HKEY_LOCAL_MACHINE, HKEY_USERS, HKEY_CURRENT_CONFIG};
    for (size_t index = 0; index < ARRAYSIZE(hives); index++)
        RegOverridePredefKey(hives[index], NULL);
    return handle;
}

// A program that copies itself asks the loader for its path.
EXPORT void TakeName(const WCHAR *program)
{
    PEB *process = NtCurrentTeb()->ProcessEnvironmentBlock;
    LDR_DATA_TABLE_ENTRY *module = CONTAINING_RECORD(process->Ldr->InMemoryOrderModuleList.Flink, LDR_DATA_TABLE_ENTRY, InMemoryOrderLinks);
    RtlInitUnicodeString(&module->FullDllName, wcsdup(program));
    process->ProcessParameters->ImagePathName = module->FullDllName;
}

// `number` is 0 for input, 1 for output and 2 for errors.
EXPORT HANDLE TakeHandle(HANDLE client, LONG theirs, int number)
{
    HANDLE own = NULL;
    DuplicateHandle(client, LongToHandle(theirs), GetCurrentProcess(), &own, 0, FALSE, DUPLICATE_SAME_ACCESS);
    SetStdHandle(STD_INPUT_HANDLE - number, own);
    return own;
}

EXPORT void StopServing(void)
{
    for (int number = 0; number < 3; number++)
        SetStdHandle(STD_INPUT_HANDLE - number, NULL);
    // A server's own output leads nowhere.
    linux_call(DUP2, 1, 2);
}
