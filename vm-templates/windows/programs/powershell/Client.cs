// Makes this process stand in for a client, with its folder, variables, input and output.

using System;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Text;
using System.Threading;
using Microsoft.Win32.SafeHandles;

sealed class Client
{
    /// PowerShell reads these late. Without them it would write a cache and call its makers, as if the sample had.
    static readonly string[] OwnVariables = ["PSModulePath", "PSModuleAnalysisCachePath", "PSDisableModuleAnalysisCacheCleanup", "POWERSHELL_TELEMETRY_OPTOUT"];
    /// The path of the .NET program, or nothing for PowerShell.
    public readonly string Program;
    /// The command line's words after the program's name.
    public readonly string[] Words;
    readonly Stream[] streams;
    readonly ManualResetEvent exited = new(false);

    public Client(BinaryReader request)
    {
        var (linuxId, windowsId) = (request.ReadInt32(), request.ReadInt32());
        int[] handles = [request.ReadInt32(), request.ReadInt32(), request.ReadInt32()];
        var texts = Encoding.Unicode.GetString(request.ReadBytes(request.ReadInt32())).Split('\0');
        var all = Native.Split(texts[1]);
        (Program, Words) = (texts[0], all[1..]);
        exited.SafeWaitHandle = Native.Serve(linuxId, windowsId);
        streams = handles.Select((handle, number) => Open(Native.TakeHandle(exited.SafeWaitHandle, handle, number), number)).ToArray();
        Console.SetIn(new StreamReader(streams[0]));
        Console.SetOut(new StreamWriter(streams[1]) { AutoFlush = true });
        Console.SetError(new StreamWriter(streams[2]) { AutoFlush = true });
        SetPrivate("s_commandLineArgs", all);
        SetPrivate("s_processPath", null);
        Environment.CurrentDirectory = texts[2];
        SetVariables(texts[3..]);
    }

    /// Calls `action` if the client is killed before the result is unregistered.
    public RegisteredWaitHandle OnExit(Action action) => ThreadPool.RegisterWaitForSingleObject(exited, (_, _) => action(), null, Timeout.Infinite, true);

    /// Closes the client's output, whose reader waits for that.
    public void Release()
    {
        Console.SetOut(TextWriter.Null);
        Console.SetError(TextWriter.Null);
        Array.ForEach(streams, stream => stream.Dispose());
        Environment.CurrentDirectory = AppContext.BaseDirectory;
        Native.StopServing();
    }

    static Stream Open(SafeFileHandle handle, int number) => handle.IsInvalid ? Stream.Null : new StandardStream(handle, number == 0);

    static void SetPrivate(string field, object? value) => typeof(Environment).GetField(field, BindingFlags.NonPublic | BindingFlags.Static)!.SetValue(null, value);

    static void SetVariables(string[] entries)
    {
        foreach (var name in Environment.GetEnvironmentVariables().Keys.Cast<string>().Except(OwnVariables)) Environment.SetEnvironmentVariable(name, null);
        foreach (var parts in entries.Select(entry => entry.Split('=', 2)).Where(parts => parts[0] != "")) Environment.SetEnvironmentVariable(parts[0], parts[1]);
    }

    /// A FileStream keeps a position of its own, and so would write over what children wrote to the same file.
    sealed class StandardStream(SafeFileHandle handle, bool isInput) : Stream
    {
        public override bool CanRead => isInput;
        public override bool CanWrite => !isInput;
        public override bool CanSeek => false;
        public override long Length => throw new NotSupportedException();
        public override long Position { get => Length; set => SetLength(value); }
        public override long Seek(long offset, SeekOrigin origin) => Length;
        public override void SetLength(long value) => throw new NotSupportedException();
        public override void Flush() { }
        public override int Read(byte[] buffer, int offset, int count) => count > 0 && Native.ReadFile(handle, ref buffer[offset], count, out var read, 0) ? read : 0;
        public override void Write(byte[] buffer, int offset, int count) => _ = count > 0 && Native.WriteFile(handle, ref buffer[offset], count, out _, 0);
        protected override void Dispose(bool disposing) => handle.Dispose();
    }
}
