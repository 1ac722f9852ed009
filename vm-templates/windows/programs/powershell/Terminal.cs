// The console that scripts see. Text goes to the client's output, and a question gets its default answer.

using System;
using System.Collections.Generic;
using System.Collections.ObjectModel;
using System.Globalization;
using System.Linq;
using System.Management.Automation;
using System.Management.Automation.Host;
using System.Net;
using System.Security;

sealed class Terminal : PSHost
{
    public int? ExitCode;
    public override string Name => "ConsoleHost";
    public override Version Version => WindowsPowerShell.Version;
    public override Guid InstanceId { get; } = Guid.NewGuid();
    public override PSHostUserInterface UI { get; } = new Lines();
    public override CultureInfo CurrentCulture => CultureInfo.CurrentCulture;
    public override CultureInfo CurrentUICulture => CultureInfo.CurrentUICulture;
    public override void SetShouldExit(int code) => ExitCode = code;
    public override void EnterNestedPrompt() { }
    public override void ExitNestedPrompt() { }
    public override void NotifyBeginApplication() { }
    public override void NotifyEndApplication() { }

    sealed class Lines : PSHostUserInterface
    {
        public override PSHostRawUserInterface RawUI { get; } = new Screen();
        public override string ReadLine() => Console.ReadLine() ?? "";
        public override SecureString ReadLineAsSecureString() => new NetworkCredential("", Console.ReadLine() ?? "Autumn-4417").SecurePassword;
        public override void Write(string text) => Console.Write(text);
        public override void Write(ConsoleColor front, ConsoleColor back, string text) => Write(text);
        public override void WriteLine(string text) => Console.WriteLine(text);
        public override void WriteErrorLine(string text) => Console.Error.WriteLine(text);
        public override void WriteDebugLine(string text) => WriteLine("DEBUG: " + text);
        public override void WriteVerboseLine(string text) => WriteLine("VERBOSE: " + text);
        public override void WriteWarningLine(string text) => WriteLine("WARNING: " + text);
        public override void WriteProgress(long source, ProgressRecord record) { }
        public override int PromptForChoice(string caption, string message, Collection<ChoiceDescription> choices, int preset) => Math.Max(preset, 0);

        public override Dictionary<string, PSObject> Prompt(string caption, string message, Collection<FieldDescription> fields) =>
            fields.ToDictionary(field => field.Name, field =>
            {
                WriteLine(field.Name + ": ");
                return new PSObject(field.ParameterTypeName == nameof(SecureString) ? ReadLineAsSecureString() : ReadLine());
            });

        public override PSCredential PromptForCredential(string caption, string message, string user, string target)
        {
            WriteLine(caption + ": " + message);
            return new PSCredential(string.IsNullOrEmpty(user) ? Environment.UserName : user, ReadLineAsSecureString());
        }

        public override PSCredential PromptForCredential(string caption, string message, string user, string target, PSCredentialTypes types, PSCredentialUIOptions options) =>
            PromptForCredential(caption, message, user, target);
    }

    sealed class Screen : PSHostRawUserInterface
    {
        public override ConsoleColor ForegroundColor { get; set; } = ConsoleColor.Gray;
        public override ConsoleColor BackgroundColor { get; set; }
        public override Coordinates CursorPosition { get; set; }
        public override Coordinates WindowPosition { get; set; }
        public override int CursorSize { get; set; } = 25;
        public override Size BufferSize { get; set; } = new(120, 3000);
        public override Size WindowSize { get; set; } = new(120, 50);
        public override Size MaxWindowSize => WindowSize;
        public override Size MaxPhysicalWindowSize => WindowSize;
        public override string WindowTitle { get; set; } = "Windows PowerShell";
        public override bool KeyAvailable => false;
        public override KeyInfo ReadKey(ReadKeyOptions options) => new(13, '\r', 0, true);
        public override void FlushInputBuffer() { }
        public override BufferCell[,] GetBufferContents(Rectangle area) => new BufferCell[0, 0];
        public override void SetBufferContents(Coordinates origin, BufferCell[,] contents) { }
        public override void SetBufferContents(Rectangle area, BufferCell fill) { }
        public override void ScrollBufferContents(Rectangle source, Coordinates destination, Rectangle clip, BufferCell fill) { }
    }
}
