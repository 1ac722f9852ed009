// Names a mutex as it is loaded, and one in each export. With NOTE, the second also sets a value of its own, and with
// PERSIST a Run value.
#include <windows.h>

BOOL WINAPI DllMain(HINSTANCE module, DWORD reason, void *unused) { return !!CreateMutexA(NULL, FALSE, "library-loaded"); }

__declspec(dllexport) void First(void) { CreateMutexA(NULL, FALSE, "first-called"); }

__declspec(dllexport) void Second(void)
{
    CreateMutexA(NULL, FALSE, "second-called");
#ifdef NOTE
    RegSetKeyValueA(HKEY_CURRENT_USER, "Software\\Northfield", "Greeting", REG_SZ, "hello", 6);
#endif
#ifdef PERSIST
    RegSetKeyValueA(HKEY_CURRENT_USER, "Software\\Microsoft\\Windows\\CurrentVersion\\Run", "Greeter", REG_SZ, "hostname", 9);
#endif
}
