// Makes PowerShell 7 behave as Windows PowerShell 5.1 does, where scripts depend on the difference.
// The commands that 7 lacks are in `modules/`.

using System;
using System.Collections;
using System.Linq;
using System.Management.Automation;
using System.Management.Automation.Language;
using System.Management.Automation.Runspaces;
using System.Reflection;
using System.Text.RegularExpressions;

public static class WindowsPowerShell
{
    public static readonly Version Version = new(5, 1, 19041, 4291);
    const BindingFlags Hidden = BindingFlags.NonPublic | BindingFlags.Static;
    static readonly string[] Aliases =
    [
        "curl Invoke-WebRequest", "wget Invoke-WebRequest", "sc Set-Content", "gwmi Get-WmiObject", "iwmi Invoke-WmiMethod", "rwmi Remove-WmiObject",
        "gcim Get-CimInstance", "icim Invoke-CimMethod",
        // PowerShell's own commands of these names need parts of Windows that Wine lacks.
        "Start-Job Start-ThreadJob", @"Get-ComputerInfo Inventory\Get-ComputerInfo", @"Get-HotFix Inventory\Get-HotFix",
        @"Get-WinEvent Inventory\Get-EventLog", @"Test-Connection Network\Test-Connection",
    ];
    static readonly Regex ByteEncoding = new(@"-en\w*[\s:]+['""]?byte\b", RegexOptions.IgnoreCase);
    static readonly Regex ContentCommand = new("^((?<verb>get|set|add)-content|(?<verb>[gsa])c)$", RegexOptions.IgnoreCase);

    static WindowsPowerShell()
    {
        var types = typeof(PSObject).Assembly;
        var names = types.GetType("System.Management.Automation.TypeAccelerators")!.GetField("builtinTypeAccelerators", Hidden)!;
        ((IDictionary)names.GetValue(null)!)["wmiclass"] = typeof(WmiClass);
        // Otherwise each program that a script starts is given a console, which takes long.
        types.GetType("System.Management.Automation.NativeCommandProcessor")!.GetProperty("IsServerSide", Hidden)!.SetValue(null, true);
    }

    internal static void Imitate(InitialSessionState state)
    {
        state.Commands.Add(Aliases.Select(pair => pair.Split(' ')).Select(pair => new SessionStateAliasEntry(pair[0], pair[1])));
        // Obfuscators spell `iex` with letters of this variable's name.
        state.Variables.Add(new SessionStateVariableEntry("MaximumDriveCount", 4096, ""));
        state.Variables.Add(new SessionStateVariableEntry("PSNativeCommandArgumentPassing", NativeArgumentPassingStyle.Legacy, ""));
        var text = new TypeData(typeof(string));
        text.Members.Add("Split", new CodeMethodData("Split", typeof(WindowsPowerShell).GetMethod(nameof(Split))));
        state.Types.Add(new SessionStateTypeEntry(text, false));
    }

    internal static void Imitate(Runspace runspace)
    {
        // .NET 9 warns of classes that the Framework's scripts use every day.
        ((IDictionary)runspace.SessionStateProxy.GetVariable("PSDefaultParameterValues"))["Add-Type:IgnoreWarnings"] = true;
        var table = (Hashtable)runspace.SessionStateProxy.GetVariable("PSVersionTable");
        Array.ForEach(["GitCommitId", "OS", "Platform"], table.Remove);
        (table["PSVersion"], table["PSEdition"], table["CLRVersion"]) = (Version, "Desktop", new Version(4, 0, 30319, 42000));
    }

    /// In the .NET Framework, each character of a lone string is a separator.
    public static string[] Split(PSObject text, object? a = null, object? b = null, object? c = null, object? d = null, object? e = null, object? f = null)
    {
        // PowerShell passes no `params` to such a method.
        var rest = new[] { a, b, c, d, e, f }.OfType<object>().Select(it => it is PSObject wrapped ? wrapped.BaseObject : it).ToList();
        var (options, count) = (StringSplitOptions.None, int.MaxValue);
        if (rest.Count > 1 && rest[^1] is StringSplitOptions or "RemoveEmptyEntries" or "None") options = TakeLast<StringSplitOptions>();
        if (rest.Count > 1 && rest[^1] is int) count = TakeLast<int>();
        var separators = rest.SelectMany(it => it is Array many ? many.Cast<object?>() : [it]).Select(it => $"{it}").ToArray();
        return rest is [Array] && separators.Any(it => it.Length > 1)
            ? text.ToString().Split(separators, count, options)
            : text.ToString().Split(string.Concat(separators).ToCharArray(), count, options);

        T TakeLast<T>()
        {
            var value = LanguagePrimitives.ConvertTo<T>(rest[^1]);
            rest.RemoveAt(rest.Count - 1);
            return value;
        }
    }

    /// `-Encoding Byte` has become `-AsByteStream`.
    internal static void Replace(CommandLookupEventArgs lookup, IScriptExtent? statement)
    {
        if (statement == null || ContentCommand.Match(lookup.CommandName) is not { Success: true } command) return;
        var line = statement.StartScriptPosition.GetFullScript()![statement.StartOffset..].Split('\n', 2)[0];
        if (!ByteEncoding.IsMatch(statement.Text + line)) return;
        var verb = char.ToLowerInvariant(command.Groups["verb"].Value[0]) switch { 'g' => "Get", 's' => "Set", _ => "Add" };
        using var shell = PowerShell.Create(RunspaceMode.CurrentRunspace);
        lookup.Command = shell.AddCommand("Get-Command").AddArgument(verb + "-ByteContent").Invoke<CommandInfo>()[0];
        lookup.StopSearch = true;
    }
}
