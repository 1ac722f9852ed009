// The functions of `../scrhost/` and of Windows that the server calls.

using System.Linq;
using System.Runtime.InteropServices;
using System.Text;
using Microsoft.Win32.SafeHandles;

[module: DefaultCharSet(CharSet.Unicode)]

/// Mirrors `enum message` in `../report.h`.
enum Message { Parts = 2, Ran, Missing = 5, Gap, Call, Assembly }

/// Mirrors `enum observation` in `../scrhost/scrhost.h`.
enum Observation { ScriptCompiled, MethodCalled, ObjectUsed }

static unsafe class Native
{
    public const string Library = "scrhost.dll";

    [DllImport(Library)] [return: MarshalAs(UnmanagedType.BStr)] public static extern string Ask(string question);
    [DllImport(Library)] public static extern void SetObserver(delegate* unmanaged<Observation, char*, int, char*, void> observer);
    [DllImport(Library)] public static extern ulong ReportCode(string language, string path, string code, int length);
    [DllImport(Library)] public static extern void Report(Message kind, byte[] bytes, int length);
    [DllImport(Library)] public static extern SafeWaitHandle Serve(int linuxId, int windowsId);
    [DllImport(Library)] public static extern void TakeName(string program);
    [DllImport(Library)] public static extern SafeFileHandle TakeHandle(SafeWaitHandle client, int handle, int number);
    [DllImport(Library)] public static extern void StopServing();
    [DllImport("kernel32")] public static extern bool ReadFile(SafeFileHandle file, ref byte buffer, int length, out int read, nint overlapped);
    [DllImport("kernel32")] public static extern bool WriteFile(SafeFileHandle file, ref byte buffer, int length, out int written, nint overlapped);
    [DllImport("shell32")] static extern char** CommandLineToArgvW(string line, out int count);

    public static void Report(Message kind, string text)
    {
        var bytes = Encoding.UTF8.GetBytes(text);
        Report(kind, bytes, bytes.Length);
    }

    public static string[] Split(string commandLine)
    {
        var words = CommandLineToArgvW(commandLine, out var count);
        return Enumerable.Range(0, count).Select(index => new string(words[index])).ToArray();
    }
}
