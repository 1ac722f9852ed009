// The library's entry points. Each loads `modules/main.js`, and asks it something.

#include <stdio.h>

#include "scrhost.h"

#define JSCRIPT L"{F414C260-6AC0-11CF-B6D1-00AA00BBBB58}"
#define MAIN_MODULE L"C:\\Windows\\System32\\scrhost\\main.js"
#define MAX_MAIN_BYTES 8192

// Returns the answer of `main.js`, which the caller frees. The first call on a thread also registers the modules' classes.
__declspec(dllexport) BSTR Ask(const WCHAR *question)
{
    static __thread VARIANT handler;
    if (!handler.pdispVal) {
        char bytes[MAX_MAIN_BYTES] = {};
        WCHAR code[MAX_MAIN_BYTES];
        FILE *file = _wfopen(MAIN_MODULE, L"rb");
        fread(bytes, 1, sizeof(bytes) - 1, file);
        fclose(file);
        MultiByteToWideChar(CP_UTF8, 0, bytes, -1, code, ARRAYSIZE(code));
        CoInitialize(NULL);
        IActiveScript *engine = new_engine(JSCRIPT, NULL, TRUE);
        IActiveScript_AddNamedItem(engine, L"native", SCRIPTITEM_ISVISIBLE);
        parse(engine, code, SCRIPTTEXT_ISEXPRESSION, &handler);
    }
    VARIANT answer = ask(handler.pdispVal, FIND_ITEM, text(question, wcslen(question)));
    return answer.vt == VT_BSTR ? answer.bstrVal : NULL;
}

// Does what the process's command line asks of the tool of this name, and exits.
__declspec(dllexport) void RunTool(const WCHAR *name)
{
    WCHAR question[MAX_PATH + 64];
    wsprintfW(question, L"[\"tools\", \"run\", \"%s\"]", name);
    Ask(question);
    ExitProcess(1);
}
