// A warm .NET process that does the work of one powershell.exe or .NET program after another. `../client.c` is the other end.

using System;
using System.IO;
using System.IO.Pipes;

static class Server
{
    const string PipeName = "PSHost";

    [STAThread]
    static int Main()
    {
        Recorder.Start();
        for (var pipe = Listen(); ; )
        {
            var session = new Session();
            pipe.WaitForConnection();
            var client = new Client(new BinaryReader(pipe));
            int? code = client.Program == "" ? session.Run(client) : Programs.Run(client);
            // A program that ran may have left threads, so this process ends as that one would have.
            if (code == null) return Environment.ExitCode;
            client.Release();
            var next = Listen();
            try { pipe.Write(BitConverter.GetBytes(code.Value)); } catch (IOException) { /* The client was killed. */ }
            pipe.Dispose();
            pipe = next;
        }
    }

    static NamedPipeServerStream Listen() =>
        new(PipeName, PipeDirection.InOut, NamedPipeServerStream.MaxAllowedServerInstances, PipeTransmissionMode.Byte, PipeOptions.None, 1 << 16, 1 << 16);
}
