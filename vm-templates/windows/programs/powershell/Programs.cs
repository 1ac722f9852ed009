// Runs a .NET program on the runtime that PowerShell brings, which has most of the .NET Framework's classes.

using System;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Reflection.PortableExecutable;

static class Programs
{
    /// Mirrors `NEEDS_FRAMEWORK` in `../client.c`.
    const int NeedsFramework = unchecked((int)0x80131700);
    const int UnhandledException = unchecked((int)0xe0434352);
    const int FlagsOffset = 16;

    /// Returns null if the program ran, and otherwise the answer that sends the client to Mono.
    public static int? Run(Client client)
    {
        MethodInfo main;
        try
        {
            var assembly = Load(client.Program);
            main = assembly.EntryPoint ?? throw new BadImageFormatException("it has no entry point");
            Array.ForEach(assembly.GetReferencedAssemblies(), name => Assembly.Load(name));
            assembly.GetTypes();
            Assembly.SetEntryAssembly(assembly);
        }
        catch (Exception error) when (error is BadImageFormatException or IOException or ReflectionTypeLoadException)
        {
            Failures.Gap("it ran under Mono on Linux, so its calls to Windows and its use of the registry were not seen. The Windows runtime said", error.Message);
            return NeedsFramework;
        }
        Native.TakeName(client.Program);
        AppContext.SetData("APP_CONTEXT_BASE_DIRECTORY", Path.GetDirectoryName(client.Program) + "\\");
        AppDomain.CurrentDomain.FirstChanceException += (_, thrown) =>
        {
            if (Failures.IsLack(thrown.Exception)) Failures.Gap("the guest's .NET lacks something that the program needs", thrown.Exception.Message);
        };
        AppDomain.CurrentDomain.UnhandledException += (_, thrown) => Crash((Exception)thrown.ExceptionObject);
        client.OnExit(() => Environment.Exit(1));
        Recorder.Begin();
        var result = main.Invoke(null, BindingFlags.DoNotWrapExceptions, null, main.GetParameters().Select(_ => client.Words).ToArray<object>(), null);
        Environment.ExitCode = result as int? ?? Environment.ExitCode;
        return null;
    }

    static void Crash(Exception error)
    {
        Console.Error.WriteLine("Unhandled Exception: " + error.Message);
        Failures.Gap("a .NET program stopped with an error, which may be the guest's and not its own", error.Message);
        Environment.Exit(UnhandledException);
    }

    /// The runtime has 64 bits. It takes a program for 32 once that program no longer says so.
    static Assembly Load(string path)
    {
        var file = File.ReadAllBytes(path);
        var headers = new PEHeaders(new MemoryStream(file));
        if ((headers.CorHeader?.Flags & (CorFlags.Requires32Bit | CorFlags.Prefers32Bit)) != CorFlags.Requires32Bit) return Assembly.LoadFrom(path);
        file[headers.CorHeaderStartOffset + FlagsOffset] ^= (byte)CorFlags.Requires32Bit;
        Failures.Gap("a .NET program for 32 bits ran with 64, and could not find its own file", Path.GetFileName(path));
        return Assembly.Load(file);
    }
}
