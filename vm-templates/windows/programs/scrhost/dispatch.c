// Makes a COM object of a module's handler, with its enumerator and its class factory.

#include "scrhost.h"

#define MAX_ARGUMENTS 32

__thread struct invocation *current_invocation;

// One structure serves all three interfaces. Without a handler, an object is the modules' `native`.
struct object {
    const void *methods;
    const IID *interface_id;
    LONG references;
    IDispatch *handler;
    SAFEARRAY *items;
    ULONG position;
};

static void *new_object(const void *methods, const IID *interface_id, IDispatch *handler)
{
    struct object *object = malloc(sizeof(*object));
    *object = (struct object){.methods = methods, .interface_id = interface_id, .references = 1, .handler = handler};
    if (handler)
        IDispatch_AddRef(handler);
    return object;
}

VARIANT ask(IDispatch *handler, enum request request, VARIANT argument)
{
    VARIANT arguments[] = {argument, number(request)}, answer = {};
    IDispatch_Invoke(handler, DISPID_VALUE, &IID_NULL, 0, DISPATCH_METHOD, &(DISPPARAMS){arguments, NULL, 2, 0}, &answer, NULL, NULL);
    VariantClear(&argument);
    return answer;
}

static ULONG WINAPI add_reference(struct object *self) { return InterlockedIncrement(&self->references); }

static ULONG WINAPI release(struct object *self)
{
    ULONG left = InterlockedDecrement(&self->references);
    if (left)
        return left;
    if (self->handler) {
        ask(self->handler, RELEASED, number(0));
        IDispatch_Release(self->handler);
    }
    SafeArrayDestroy(self->items);
    free(self);
    return 0;
}

static HRESULT WINAPI query(struct object *self, REFIID id, void **found)
{
    *found = IsEqualIID(id, &IID_IUnknown) || IsEqualIID(id, self->interface_id) ? self : NULL;
    return *found ? (add_reference(self), S_OK) : E_NOINTERFACE;
}

static HRESULT WINAPI not_implemented(void) { return E_NOTIMPL; }

static HRESULT WINAPI next_items(struct object *self, ULONG wanted, VARIANT *items, ULONG *given)
{
    ULONG count = 0;
    for (; count < wanted && self->position < self->items->rgsabound[0].cElements; count++) {
        VariantInit(&items[count]);
        VariantCopy(&items[count], (VARIANT *)self->items->pvData + self->position++);
    }
    if (given)
        *given = count;
    return count == wanted ? S_OK : S_FALSE;
}

static HRESULT WINAPI reset(struct object *self)
{
    self->position = 0;
    return S_OK;
}

static const void *const ENUMERATOR[] = {query, add_reference, release, next_items, not_implemented, reset, not_implemented};

static HRESULT WINAPI count_types(struct object *self, UINT *count)
{
    *count = 0;
    return S_OK;
}

static HRESULT WINAPI find_member(struct object *self, REFIID unused, WCHAR **names, UINT count, LCID locale, DISPID *ids)
{
    VARIANT id = self->handler ? ask(self->handler, FIND_MEMBER, text(*names, wcslen(*names))) : (VARIANT){.vt = VT_I4, .lVal = native_id(*names)};
    *ids = id.vt == VT_I4 ? id.lVal : DISPID_UNKNOWN;
    return *ids == DISPID_UNKNOWN || count > 1 ? DISP_E_UNKNOWNNAME : S_OK;
}

// The handler gets the member's id, whether it is assigned to, and the arguments. An assigned value comes last.
static HRESULT WINAPI invoke(struct object *self, DISPID id, REFIID unused, LCID locale, WORD flags, DISPPARAMS *given,
                             VARIANT *result, EXCEPINFO *error, UINT *faulty)
{
    VARIANT arguments[MAX_ARGUMENTS + 2] = {}, answer = {};
    struct invocation invocation = {.parameters = given}, *outer = current_invocation;
    UINT count = given->cArgs;
    if (!self->handler)
        return call_native(id, given, result);
    if (count > MAX_ARGUMENTS)
        return DISP_E_BADPARAMCOUNT;
    for (UINT index = 0; index < count; index++)
        if (given->rgvarg[index].vt != VT_ERROR)
            VariantCopyInd(&arguments[index], &given->rgvarg[index]);
    arguments[count] = number(flags & (DISPATCH_PROPERTYPUT | DISPATCH_PROPERTYPUTREF));
    arguments[count + 1] = number(id);
    observe(OBJECT_USED, L"", 0, L"");
    current_invocation = &invocation;
    HRESULT outcome = IDispatch_Invoke(self->handler, DISPID_VALUE, &IID_NULL, 0, DISPATCH_METHOD,
                                       &(DISPPARAMS){arguments, NULL, count + 2, 0}, &answer, NULL, NULL);
    current_invocation = outer;
    while (count--)
        VariantClear(&arguments[count]);
    if (invocation.error.scode)
        return error ? (*error = invocation.error, DISP_E_EXCEPTION) : invocation.error.scode;
    if (id == DISPID_NEWENUM && answer.vt == (VT_ARRAY | VT_VARIANT)) {
        struct object *enumerator = new_object(ENUMERATOR, &IID_IEnumVARIANT, NULL);
        enumerator->items = answer.parray;
        answer = (VARIANT){.vt = VT_UNKNOWN, .punkVal = (IUnknown *)enumerator};
    }
    if (result)
        *result = answer;
    else
        VariantClear(&answer);
    return outcome;
}

static const void *const DISPATCH[] = {query, add_reference, release, count_types, not_implemented, find_member, invoke};

IDispatch *wrap(IDispatch *handler) { return new_object(DISPATCH, &IID_IDispatch, handler); }
IDispatch *new_native(void) { return wrap(NULL); }

static HRESULT WINAPI create_instance(struct object *self, IUnknown *outer, REFIID id, void **instance)
{
    VARIANT made = ask(self->handler, FIND_ITEM, number(0));
    HRESULT outcome = made.vt == VT_DISPATCH ? IDispatch_QueryInterface(made.pdispVal, id, instance) : E_FAIL;
    VariantClear(&made);
    return outcome;
}

static const void *const FACTORY[] = {query, add_reference, release, create_instance, not_implemented};

// The class takes the place of Wine's for this thread only, so compiled programs keep Wine's interfaces.
HRESULT register_class(const WCHAR *id, IDispatch *handler)
{
    CLSID class_id;
    DWORD cookie;
    CLSIDFromString(id, &class_id);
    return CoRegisterClassObject(&class_id, new_object(FACTORY, &IID_IClassFactory, handler), CLSCTX_INPROC_SERVER, REGCLS_MULTIPLEUSE, &cookie);
}
