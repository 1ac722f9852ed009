// Describes an object's properties, as far as PowerShell asks.

#include "scrhost.h"

struct type {
    const void *methods;
    TYPEATTR attributes;
    VARIANT *names;
    FUNCDESC properties[];
};

static HRESULT WINAPI query(struct type *self, REFIID id, void **found)
{
    *found = IsEqualIID(id, &IID_IUnknown) || IsEqualIID(id, &IID_ITypeInfo) ? self : NULL;
    return *found ? S_OK : E_NOINTERFACE;
}

// A type lives as long as its process.
static ULONG WINAPI keep(void) { return 1; }
static HRESULT WINAPI lack(void) { return E_NOTIMPL; }
static HRESULT WINAPI get_attributes(struct type *self, TYPEATTR **attributes) { return *attributes = &self->attributes, S_OK; }
static HRESULT WINAPI get_property(struct type *self, UINT index, FUNCDESC **property) { return *property = &self->properties[index], S_OK; }

static HRESULT WINAPI describe(struct type *self, MEMBERID id, BSTR *name, BSTR *summary, DWORD *context, BSTR *file)
{
    const WCHAR *found = L"IDispatch";
    for (UINT index = 0; index < self->attributes.cFuncs; index++)
        found = self->properties[index].memid == id ? self->names[index].bstrVal : found;
    if (summary)
        *summary = NULL;
    if (file)
        *file = NULL;
    return *name = SysAllocString(found), S_OK;
}

static HRESULT WINAPI get_names(struct type *self, MEMBERID id, BSTR *names, UINT room, UINT *count)
{
    *count = 1;
    return describe(self, id, names, NULL, NULL, NULL);
}

static const void *const TYPE[] = {
    query, keep, keep, get_attributes, lack, get_property, lack, get_names, lack, lack, lack, lack, describe,
    lack, lack, lack, lack, lack, lack, keep, keep, keep,
};

ITypeInfo *new_type(IDispatch *handler, SAFEARRAY *names)
{
    UINT count = names->rgsabound[0].cElements;
    struct type *type = malloc(sizeof(*type) + count * sizeof(FUNCDESC));
    *type = (struct type){TYPE, {.typekind = TKIND_DISPATCH, .cFuncs = count}, names->pvData};
    // Types are cached by this id, and the ids of members differ from object to object.
    CoCreateGuid(&type->attributes.guid);
    for (UINT index = 0; index < count; index++) {
        BSTR name = type->names[index].bstrVal;
        type->properties[index] = (FUNCDESC){
            .memid = ask(handler, FIND_MEMBER, text(name, wcslen(name))).lVal,
            .funckind = FUNC_DISPATCH, .invkind = INVOKE_PROPERTYGET, .elemdescFunc.tdesc.vt = VT_VARIANT,
        };
    }
    return (ITypeInfo *)type;
}
