// Gives a person three seconds each to click, to double-click and to press a button that takes no keys.
#include <stdio.h>
#include <windows.h>

static int presses, quick_presses, answers;

static LRESULT CALLBACK on_mouse(int code, WPARAM message, LPARAM details)
{
    static DWORD before;
    if (message == WM_LBUTTONDOWN) {
        presses++;
        quick_presses += GetTickCount() - before < GetDoubleClickTime();
        before = GetTickCount();
    }
    return CallNextHookEx(NULL, code, message, details);
}

static LRESULT CALLBACK on_window(HWND window, UINT message, WPARAM first, LPARAM second)
{
    answers += message == WM_COMMAND;
    return DefWindowProcA(window, message, first, second);
}

static void await(const char *what, int *count)
{
    UINT_PTR timer = SetTimer(NULL, 0, 3000, NULL);
    MSG message;
    *count = 0;
    for (int is_late = 0; !*count && !is_late;) {
        MsgWaitForMultipleObjects(0, NULL, FALSE, INFINITE, QS_ALLINPUT);
        while (PeekMessageA(&message, NULL, 0, 0, PM_REMOVE)) {
            is_late |= message.message == WM_TIMER && message.wParam == timer;
            DispatchMessageA(&message);
        }
    }
    KillTimer(NULL, timer);
    printf("%s %s\n", *count ? "saw" : "missed", what);
}

int main(void)
{
    HHOOK hook = SetWindowsHookExA(WH_MOUSE_LL, on_mouse, NULL, 0);
    await("a click", &presses);
    await("a double click", &quick_presses);
    UnhookWindowsHookEx(hook);

    RegisterClassA(&(WNDCLASSA){.lpfnWndProc = on_window, .lpszClassName = "question", .hbrBackground = (HBRUSH)6});
    int width = GetSystemMetrics(SM_CXMIN), height = 3 * GetSystemMetrics(SM_CYMIN);
    HWND window = CreateWindowA("question", "Go on?", WS_OVERLAPPEDWINDOW | WS_VISIBLE, 500, 300, width, height, 0, 0, 0, 0);
    RECT inside;
    GetClientRect(window, &inside);
    CreateWindowA("Button", "OK", WS_CHILD | WS_VISIBLE, 0, 20, inside.right / 2, inside.bottom / 2, window, 0, 0, 0);
    await("an answer", &answers);
}
