// Starts Wine's JScript and VBScript engines, for the modules and for the scripts that they run.

#include <stdio.h>

#include <initguid.h>

#include "scrhost.h"

// Wine offers ES5 only together with this flag, which is meant for web pages.
#define ES5_FOR_PAGES 0x502

struct site {
    const void *methods;
    IDispatch *handler;
};

static HRESULT WINAPI query(struct site *self, REFIID id, void **found)
{
    *found = IsEqualIID(id, &IID_IUnknown) || IsEqualIID(id, &IID_IActiveScriptSite) ? self : NULL;
    return *found ? S_OK : E_NOINTERFACE;
}

// A site lives as long as its process.
static ULONG WINAPI keep(void) { return 1; }
static HRESULT WINAPI ignore(void) { return S_OK; }
static HRESULT WINAPI not_implemented(void) { return E_NOTIMPL; }

static HRESULT WINAPI find_item(struct site *self, const WCHAR *name, DWORD wanted, IUnknown **item, ITypeInfo **type)
{
    *item = self->handler ? ask(self->handler, FIND_ITEM, text(name, wcslen(name))).punkVal : (IUnknown *)new_native();
    return *item ? S_OK : TYPE_E_ELEMENTNOTFOUND;
}

static HRESULT WINAPI tell_error(struct site *self, IActiveScriptError *failure)
{
    EXCEPINFO error = {};
    ULONG line = 0;
    WCHAR message[512];
    IActiveScriptError_GetExceptionInfo(failure, &error);
    IActiveScriptError_GetSourcePosition(failure, NULL, &line, NULL);
    int length = wsprintfW(message, L"line %lu: %.400s (%08lX)", line + 1, error.bstrDescription ? error.bstrDescription : L"", error.scode);
    if (self->handler)
        ask(self->handler, SCRIPT_FAILED, text(message, length));
    else
        fwprintf(stderr, L"wine: Unhandled error in the script host, %ls\n", message);
    return S_OK;
}

static const void *const SITE[] = {query, keep, keep, not_implemented, find_item, not_implemented, ignore, ignore, tell_error, ignore, ignore};

IActiveScript *new_engine(const WCHAR *language, IDispatch *handler, BOOL is_own)
{
    CLSID id;
    IActiveScript *engine;
    IActiveScriptParse *parser;
    IActiveScriptProperty *properties;
    if (FAILED(CLSIDFromString(language, &id)) || FAILED(CoCreateInstance(&id, NULL, CLSCTX_INPROC_SERVER, &IID_IActiveScript, (void **)&engine)))
        return NULL;
    if (is_own && SUCCEEDED(IActiveScript_QueryInterface(engine, &IID_IActiveScriptProperty, (void **)&properties)))
        IActiveScriptProperty_SetProperty(properties, SCRIPTPROP_INVOKEVERSIONING, NULL, &(VARIANT){.vt = VT_I4, .lVal = ES5_FOR_PAGES});
    struct site *site = malloc(sizeof(*site));
    *site = (struct site){SITE, handler};
    if (handler)
        IDispatch_AddRef(handler);
    IActiveScript_QueryInterface(engine, &IID_IActiveScriptParse, (void **)&parser);
    parser->lpVtbl->InitNew(parser);
    IActiveScript_SetScriptSite(engine, (IActiveScriptSite *)site);
    IActiveScript_SetScriptState(engine, SCRIPTSTATE_STARTED);
    return engine;
}

HRESULT parse(IActiveScript *engine, const WCHAR *code, DWORD flags, VARIANT *result)
{
    IActiveScriptParse *parser;
    IActiveScript_QueryInterface(engine, &IID_IActiveScriptParse, (void **)&parser);
    return parser->lpVtbl->ParseScriptText(parser, code, NULL, NULL, NULL, 0, 0, flags, result, NULL);
}
