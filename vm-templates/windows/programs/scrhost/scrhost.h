// scrhost.dll runs the modules in `../modules/`, which make up Windows Script Host, its objects and Windows's tools.
// The modules are JScript, and this library gives them what that language lacks.
#pragma once

#define COBJMACROS
#define WIDL_C_INLINE_WRAPPERS
#include <windows.h>

#include <activscp.h>
#include <dispex.h>

// A call to a module's handler starts with a member's id, or with one of these. `modules/objects.js` mirrors them.
enum request { FIND_MEMBER = -100, RELEASED = -101, FIND_ITEM = -102, SCRIPT_FAILED = -103 };

// The call from a script that a handler is answering.
struct invocation {
    DISPPARAMS *parameters;
    EXCEPINFO error;
};
extern __thread struct invocation *current_invocation;

static inline VARIANT number(double value) { return (VARIANT){.vt = VT_R8, .dblVal = value}; }
static inline VARIANT text(const WCHAR *units, UINT length) { return (VARIANT){.vt = VT_BSTR, .bstrVal = SysAllocStringLen(units, length)}; }

// Calls a JScript function with a request and an argument, which it then frees.
VARIANT ask(IDispatch *handler, enum request request, VARIANT argument);

// dispatch.c
IDispatch *wrap(IDispatch *handler);
IDispatch *new_native(void);
HRESULT register_class(const WCHAR *id, IDispatch *handler);

// engine.c
IActiveScript *new_engine(const WCHAR *language, IDispatch *handler, BOOL is_own);
HRESULT parse(IActiveScript *engine, const WCHAR *code, DWORD flags, VARIANT *result);

// native.c
DISPID native_id(const WCHAR *name);
HRESULT call_native(DISPID id, DISPPARAMS *parameters, VARIANT *result);

// powershell.c
enum observation { SCRIPT_COMPILED, METHOD_CALLED, OBJECT_USED };
void observe(enum observation what, const WCHAR *content, ULONG bytes, const WCHAR *name);
__declspec(dllexport) ULONGLONG ReportCode(const WCHAR *language, const WCHAR *path, const WCHAR *code, int units);
