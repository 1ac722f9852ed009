// One piece of PowerShell code. Its parts are the statements that call something, since only those can be seen to run.

using System.Collections.Generic;
using System.Linq;
using System.Management.Automation.Language;
using System.Text;

sealed class Script
{
    readonly string key;
    /// The parts that have not run, each with its span of bytes as it is reported.
    readonly List<(IScriptExtent Place, string Span)> waiting;
    readonly HashSet<int> visited = [];

    public Script(string text, string path)
    {
        key = Native.ReportCode("powershell", path, text, text.Length).ToString("x16") + "\n";
        var calls = Parser.ParseInput(text, out _, out _).FindAll(node => node is CommandAst or InvokeMemberExpressionAst, true);
        var places = calls.Select(StatementOf).OfType<Ast>().Distinct().Select(statement => statement.Extent).ToList();
        var (bytes, done, count) = (new Dictionary<int, int>(), 0, 0);
        foreach (var offset in places.SelectMany(place => new[] { place.StartOffset, place.EndOffset }).Order())
        {
            bytes[offset] = count += Encoding.UTF8.GetByteCount(text[done..offset]);
            done = offset;
        }
        waiting = places.Select(place => (place, $"{bytes[place.StartOffset]} {bytes[place.EndOffset]}\n")).ToList();
        Native.Report(Message.Parts, key + string.Concat(waiting.Select(part => part.Span)));
    }

    public void NoteRunning(int offset)
    {
        bool Holds((IScriptExtent Place, string) part) => part.Place.StartOffset <= offset && offset < part.Place.EndOffset;
        if (!visited.Add(offset)) return;
        var spans = string.Concat(waiting.Where(Holds).Select(part => part.Span));
        if (waiting.RemoveAll(Holds) > 0) Native.Report(Message.Ran, key + spans);
    }

    /// Returns the largest statement around a call that runs whenever the call could.
    static Ast? StatementOf(Ast call)
    {
        Ast? statement = null;
        for (var node = call; node is not (null or ScriptBlockAst); node = node.Parent)
        {
            if (node is StatementBlockAst { Parent: not (SubExpressionAst or ArrayExpressionAst) }) break;
            if (node is PipelineBaseAst or ReturnStatementAst or ThrowStatementAst or ExitStatementAst) statement = node;
        }
        return statement;
    }
}
