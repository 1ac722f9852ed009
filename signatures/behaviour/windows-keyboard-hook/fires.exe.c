// Sets a hook that passes everything on, and takes it away again.
#include <windows.h>

static LRESULT CALLBACK pass(int code, WPARAM first, LPARAM second) { return CallNextHookEx(NULL, code, first, second); }

int main(void) { return !UnhookWindowsHookEx(SetWindowsHookExA(WH_KEYBOARD_LL, pass, GetModuleHandleA(NULL), 0)); }
