// Tells the errors that may be the guest's from a script's own. The first kind is a gap even if the script catches it.

using System;
using System.Linq;
using System.Management.Automation;
using System.Runtime.InteropServices;

static class Failures
{
    const int MaxQuotedCharacters = 240;
    const int ClassNotRegistered = unchecked((int)0x80040154);
    /// The ids of the errors about a type, method, parameter or module that Windows PowerShell may have.
    static readonly string[] Lacks =
    [
        "TypeNotFound", "MethodNotFound", "MethodCountCouldNotFindBest", "NamedParameterNotFound", "CannotLoadComObjectType", "NoCOMClassIdentified",
        "Modules_ModuleNotFound", "ScriptRequires", "CannotFindAppropriateCtor", "ErrorLoadingAssembly", "COMPILER_ERRORS",
    ];

    public static void Show(ErrorRecord error)
    {
        Console.Error.WriteLine(error);
        NoteLack(error);
        // The first is a program's own error output, and the second is the script's own word.
        if (error.FullyQualifiedErrorId.StartsWith("NativeCommandError") || error.Exception is Microsoft.PowerShell.Commands.WriteErrorException) return;
        if (!IsLack(error) && error.Exception is not CommandNotFoundException) Gap("a PowerShell statement failed, which may be the guest's fault and not the script's", error.ToString());
    }

    public static void NoteLack(ErrorRecord error)
    {
        if (IsLack(error)) Gap("the guest's PowerShell lacks something that the script needs", error.ToString());
    }

    public static void NoteThrown(Exception error)
    {
        if (!Recorder.IsOn) return;
        // Code that does not parse is never compiled, so this is the only sight of it.
        if (error is ParseException { Errors: [var first, ..] }) Recorder.Add(first.Extent.StartScriptPosition.GetFullScript() ?? "", first.Extent.File ?? "");
        if (error is RuntimeException { ErrorRecord: var record }) NoteLack(record);
    }

    public static void NoteMissing(string command)
    {
        // PowerShell also tries each name with this verb before it.
        if (Recorder.IsOn && !command.StartsWith("get-", StringComparison.Ordinal)) Native.Report(Message.Missing, command);
    }

    public static bool IsLack(Exception? error) =>
        error is PlatformNotSupportedException or NotImplementedException or TypeLoadException or MissingMemberException or BadImageFormatException
            or COMException { HResult: ClassNotRegistered } || (error?.InnerException is { } inner && IsLack(inner));

    static bool IsLack(ErrorRecord error) => IsLack(error.Exception) || Lacks.Any(id => error.FullyQualifiedErrorId?.StartsWith(id) == true);

    public static void Gap(string sentence, string cause) =>
        Native.Report(Message.Gap, $"{sentence}: {cause[..Math.Min(cause.Length, MaxQuotedCharacters)].ReplaceLineEndings(" ").Trim()}");
}
