// The functions of the modules' `native`: calls into Windows's libraries, memory, variants and script engines.
// A "binary" is a string with one byte in each character.

#include "scrhost.h"

#include "../report.h"

#define MAX_ARGUMENTS 16
// Defines a function, whose arguments are `in[0]` to `in[count - 1]`.
#define NATIVE(name) static VARIANT native_##name(VARIANT *in, UINT count)

static __thread DWORD last_error;

static LONGLONG word(const VARIANT *value)
{
    switch (value->vt) {
    case VT_I4: return value->lVal;
    case VT_R8: return value->dblVal;
    case VT_BOOL: return !!value->boolVal;
    case VT_BSTR: return (LONGLONG)value->bstrVal;
    default: return 0;
    }
}

static void *pointer(const VARIANT *value) { return (void *)word(value); }
static VARIANT object(IDispatch *dispatch) { return (VARIANT){.vt = VT_DISPATCH, .pdispVal = dispatch}; }

static VARIANT binary_of(const BYTE *bytes, UINT length)
{
    VARIANT binary = text(NULL, length);
    for (UINT index = 0; index < length; index++)
        binary.bstrVal[index] = bytes[index];
    return binary;
}

static void copy_binary(BYTE *bytes, BSTR binary)
{
    for (UINT index = 0, length = SysStringLen(binary); index < length; index++)
        bytes[index] = binary[index];
}

// (address, ...arguments). A string is passed as a pointer to its text.
static LONGLONG call(VARIANT *in, UINT count)
{
    LONGLONG words[MAX_ARGUMENTS] = {};
    for (UINT index = 1; index < count; index++)
        words[index - 1] = word(&in[index]);
    LONGLONG result = ((LONGLONG (*)())pointer(in))(words[0], words[1], words[2], words[3], words[4], words[5], words[6],
                                                    words[7], words[8], words[9], words[10], words[11]);
    last_error = GetLastError();
    return result;
}

NATIVE(callForPointer) { return number(call(in, count)); }
NATIVE(callForInteger) { return number((LONG)call(in, count)); }
NATIVE(lastError) { return number(last_error); }

// (library, name)
NATIVE(find)
{
    char name[128] = {};
    WideCharToMultiByte(CP_ACP, 0, in[1].bstrVal, -1, name, sizeof(name) - 1, NULL, NULL);
    return number((LONGLONG)GetProcAddress(LoadLibraryW(in[0].bstrVal), name));
}

NATIVE(allocate) { return number((LONGLONG)calloc(word(in) + sizeof(WCHAR), 1)); }
NATIVE(free) { return free(pointer(in)), number(0); }
// (address, bytes)
NATIVE(peek) { return binary_of(pointer(in), word(&in[1])); }
// (address, binary)
NATIVE(poke) { return copy_binary(pointer(in), in[1].bstrVal), number(0); }
// (address, characters), or (address) for a string that ends with a NUL.
NATIVE(text) { return text(pointer(in), count > 1 ? word(&in[1]) : lstrlenW(pointer(in))); }
NATIVE(type) { return number(in->vt); }

// (value, type) gives nothing if the value does not fit.
NATIVE(convert)
{
    VARIANT converted = {};
    VariantChangeType(&converted, in, VARIANT_ALPHABOOL, word(&in[1]));
    return converted;
}

NATIVE(bytes)
{
    SAFEARRAY *bytes = SafeArrayCreateVector(VT_UI1, 0, SysStringLen(in->bstrVal));
    copy_binary(bytes->pvData, in->bstrVal);
    return (VARIANT){.vt = VT_ARRAY | VT_UI1, .parray = bytes};
}

NATIVE(binary) { return binary_of(in->parray->pvData, in->parray->rgsabound[0].cElements); }

// (length, function that gives each item)
NATIVE(array)
{
    SAFEARRAY *array = SafeArrayCreateVector(VT_VARIANT, 0, word(in));
    for (LONG index = 0; index < word(in); index++)
        ((VARIANT *)array->pvData)[index] = ask(in[1].pdispVal, FIND_ITEM, number(index));
    return (VARIANT){.vt = VT_ARRAY | VT_VARIANT, .parray = array};
}

NATIVE(length) { return number(in->parray ? in->parray->rgsabound[0].cElements : 0); }

// (array, index)
NATIVE(item)
{
    VARIANT item = {.vt = in->vt & VT_TYPEMASK};
    SafeArrayGetElement(in->parray, &(LONG){word(&in[1])}, item.vt == VT_VARIANT ? (void *)&item : &item.llVal);
    return item;
}

NATIVE(wrap) { return object(wrap(in->pdispVal)); }
NATIVE(nothing) { return object(NULL); }
// (class id, handler)
NATIVE(registerClass) { return number(register_class(in->bstrVal, in[1].pdispVal)); }

// (library, class id) makes an object of Wine's own, whether or not a module has taken its class.
NATIVE(original)
{
    CLSID id;
    IClassFactory *factory;
    VARIANT made = object(NULL);
    LPFNGETCLASSOBJECT get_factory = (void *)GetProcAddress(LoadLibraryW(in->bstrVal), "DllGetClassObject");
    CLSIDFromString(in[1].bstrVal, &id);
    if (SUCCEEDED(get_factory(&id, &IID_IClassFactory, (void **)&factory)))
        IClassFactory_CreateInstance(factory, NULL, &IID_IDispatch, (void **)&made.pdispVal);
    return made;
}

// (code, description) makes the current call from a script fail.
NATIVE(raise)
{
    current_invocation->error = (EXCEPINFO){.scode = word(in), .bstrDescription = SysAllocString(in[1].bstrVal)};
    return number(0);
}

// (index, value) sets an argument that the script passed by reference.
NATIVE(setArgument)
{
    DISPPARAMS *given = current_invocation->parameters;
    VARIANT *place = word(in) < given->cArgs ? &given->rgvarg[given->cArgs - 1 - word(in)] : NULL;
    if (place && place->vt == (VT_BYREF | VT_VARIANT))
        VariantCopy(place->pvarVal, &in[1]);
    return number(0);
}

// (class id, handler)
NATIVE(engine) { return number((LONGLONG)new_engine(in->bstrVal, in[1].pdispVal, FALSE)); }
// (engine, name, flags)
NATIVE(addItem) { return number(IActiveScript_AddNamedItem((IActiveScript *)pointer(in), in[1].bstrVal, word(&in[2]))); }
// (engine, code)
NATIVE(parse) { return number(parse(pointer(in), in[1].bstrVal, SCRIPTTEXT_ISVISIBLE, NULL)); }

NATIVE(globals)
{
    VARIANT globals = object(NULL);
    IActiveScript_GetScriptDispatch((IActiveScript *)pointer(in), NULL, &globals.pdispVal);
    return globals;
}

// (kind, text)
NATIVE(report) { return report_text(word(in), in[1].bstrVal, SysStringLen(in[1].bstrVal), TRUE), number(0); }

// (language, path, text)
NATIVE(reportCode)
{
    ReportCode(in->bstrVal, in[1].bstrVal, in[2].bstrVal, SysStringLen(in[2].bstrVal));
    return number(0);
}

#define ENTRY(name) {L"" #name, native_##name}
static const struct {
    const WCHAR *name;
    VARIANT (*function)(VARIANT *, UINT);
} NATIVES[] = {
    ENTRY(callForPointer), ENTRY(callForInteger), ENTRY(type), ENTRY(allocate), ENTRY(free), ENTRY(peek), ENTRY(poke),
    ENTRY(text), ENTRY(lastError), ENTRY(find), ENTRY(convert), ENTRY(bytes), ENTRY(binary), ENTRY(array), ENTRY(length),
    ENTRY(item), ENTRY(wrap), ENTRY(nothing), ENTRY(registerClass), ENTRY(original), ENTRY(raise), ENTRY(setArgument),
    ENTRY(engine), ENTRY(addItem), ENTRY(parse), ENTRY(globals), ENTRY(report), ENTRY(reportCode),
};

DISPID native_id(const WCHAR *name)
{
    for (DISPID id = 0; id < (DISPID)ARRAYSIZE(NATIVES); id++)
        if (!wcscmp(name, NATIVES[id].name))
            return id + 1;
    return DISPID_UNKNOWN;
}

HRESULT call_native(DISPID id, DISPPARAMS *given, VARIANT *result)
{
    VARIANT in[MAX_ARGUMENTS] = {};
    if (id < 1 || id > (DISPID)ARRAYSIZE(NATIVES) || given->cArgs > MAX_ARGUMENTS)
        return DISP_E_MEMBERNOTFOUND;
    for (UINT index = 0; index < given->cArgs; index++)
        in[index] = given->rgvarg[given->cArgs - 1 - index];
    VARIANT answer = NATIVES[id - 1].function(in, given->cArgs);
    if (result)
        *result = answer;
    else
        VariantClear(&answer);
    return S_OK;
}
