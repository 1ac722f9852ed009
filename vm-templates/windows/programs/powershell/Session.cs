// One run of powershell.exe, in a runspace that is opened before the client comes.

using System;
using System.Collections;
using System.IO;
using System.Linq;
using System.Management.Automation;
using System.Management.Automation.Runspaces;

sealed class Session
{
    readonly Terminal terminal = new();
    readonly Runspace runspace;

    public Session()
    {
        var state = InitialSessionState.CreateDefault();
        // Execution policies would only stop the sample.
        state.AuthorizationManager = new AuthorizationManager("Microsoft.PowerShell");
        state.ThreadOptions = PSThreadOptions.UseCurrentThread;
        WindowsPowerShell.Imitate(state);
        Runspace.DefaultRunspace = runspace = RunspaceFactory.CreateRunspace(terminal, state);
        runspace.Open();
        WindowsPowerShell.Imitate(runspace);
        var commands = runspace.SessionStateProxy.InvokeCommand;
        commands.PreCommandLookupAction = (_, lookup) => WindowsPowerShell.Replace(lookup, Recorder.NoteStatement());
        commands.CommandNotFoundAction = (_, lookup) => Failures.NoteMissing(lookup.CommandName);
        // The first call on a thread also registers the script host's COM classes.
        ScriptHost.Ask("processes", "folder");
    }

    /// Returns the exit code.
    public int Run(Client client)
    {
        using var shell = PowerShell.Create(runspace);
        var variables = runspace.SessionStateProxy;
        var watch = client.OnExit(shell.Stop);
        shell.Streams.Error.DataAdded += (_, added) => Failures.Show(shell.Streams.Error[added.Index]);
        Native.TakeName(Path.Join(AppContext.BaseDirectory, "powershell.exe"));
        Recorder.Begin();
        try
        {
            variables.Path.SetLocation(WildcardPattern.Escape(Environment.CurrentDirectory));
            Arguments.Apply(client.Words, shell);
            var isFile = !shell.Commands.Commands[0].IsScript;
            shell.AddCommand("Out-Default").Invoke();
            var hasFailed = variables.GetVariable("?") is false;
            return terminal.ExitCode ?? (!hasFailed ? 0 : isFile ? variables.GetVariable("LASTEXITCODE") as int? ?? 0 : 1);
        }
        catch (Exception error) when (error is RuntimeException or FormatException or IOException or ArgumentException)
        {
            Failures.Show((error as RuntimeException)?.ErrorRecord ?? new ErrorRecord(error, "", ErrorCategory.InvalidArgument, null));
            return 1;
        }
        finally
        {
            watch.Unregister(null);
            (variables.GetVariable("Error") as IList)?.OfType<ErrorRecord>().ToList().ForEach(Failures.NoteLack);
            Recorder.End();
        }
    }
}
