// A program that runs the tool of its own name in scrhost.dll. Built with LIBRARY, it is each of the libraries whose
// exports scripts reach through regsvr32 and rundll32.

#include <windows.h>

#include "report.h"

__declspec(dllimport) void RunTool(const WCHAR *name);

#ifdef LIBRARY
#define EXPORT __declspec(dllexport)

EXPORT HRESULT DllRegisterServer(void) { return S_OK; }
EXPORT HRESULT DllUnregisterServer(void) { return S_OK; }
EXPORT void DllInstall(void) { RunTool(L"scrobj"); }
EXPORT void RunHTMLApplication(void) { RunTool(L"mshtml"); }
EXPORT void OpenURL(void) { RunTool(L"url"); }
EXPORT void OpenURLA(void) { OpenURL(); }
EXPORT void FileProtocolHandler(void) { OpenURL(); }

EXPORT HRESULT DllGetClassObject(REFCLSID class_id, REFIID interface_id, void **object)
{
    static const char gap[] = "the guest lacks Internet Explorer's engine and compiled programs' scriptlets";
    report(MESSAGE_GAP, gap, sizeof(gap) - 1, TRUE);
    return CLASS_E_CLASSNOTAVAILABLE;
}
#else
// A script may copy a tool under another name, so the name is in the file. The recipe writes it over this text.
static volatile WCHAR name[] = L"the name of the tool";

int main(void) { RunTool((const WCHAR *)name); }
#endif
