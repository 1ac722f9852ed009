// The last link of the chain: has itself started at logon, and asks a test host for a page.
#include <windows.h>
#include <wininet.h>

int main(void)
{
    char path[MAX_PATH];
    DWORD length = GetModuleFileNameA(NULL, path, sizeof path);
    RegSetKeyValueA(HKEY_CURRENT_USER, "Software\\Microsoft\\Windows\\CurrentVersion\\Run", "Greeter", REG_SZ, path, length + 1);
    HINTERNET session = InternetOpenA("greeter", INTERNET_OPEN_TYPE_DIRECT, NULL, NULL, 0);
    ExitProcess(!InternetOpenUrlA(session, "http://chain.test/hello", NULL, 0, INTERNET_FLAG_NO_CACHE_WRITE, 0));
}
