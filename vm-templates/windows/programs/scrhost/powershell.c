// What `../powershell/` needs of native code. PowerShell takes this library for amsi.dll, so a script that patches the
// real one does not end the recording.

#include "scrhost.h"

#include "../report.h"

typedef void (*observer)(enum observation, const WCHAR *, ULONG, const WCHAR *);
static observer current_observer;

void observe(enum observation what, const WCHAR *content, ULONG bytes, const WCHAR *name)
{
    if (current_observer)
        current_observer(what, content, bytes / sizeof(WCHAR), name);
}

#define EXPORT __declspec(dllexport)

EXPORT void SetObserver(observer chosen) { current_observer = chosen; }
EXPORT void Report(enum message kind, const char *bytes, int length) { report(kind, bytes, length, TRUE); }

EXPORT ULONGLONG ReportCode(const WCHAR *language, const WCHAR *path, const WCHAR *code, int units)
{
    char name[32];
    wsprintfA(name, "%.30S", language);
    return report_code(name, path, code, units);
}

EXPORT HRESULT AmsiInitialize(const WCHAR *application, void **context) { return *context = context, S_OK; }
EXPORT HRESULT AmsiOpenSession(void *context, void **session) { return *session = session, S_OK; }
EXPORT void AmsiCloseSession(void *context, void *session) {}
EXPORT void AmsiUninitialize(void *context) {}

EXPORT HRESULT AmsiScanBuffer(void *context, const WCHAR *code, ULONG bytes, const WCHAR *path, void *session, int *result)
{
    observe(SCRIPT_COMPILED, code, bytes, path);
    return *result = 0, S_OK;
}

EXPORT HRESULT AmsiNotifyOperation(void *context, const WCHAR *call, ULONG bytes, const WCHAR *name, int *result)
{
    observe(METHOD_CALLED, call, bytes, name);
    return *result = 0, S_OK;
}
