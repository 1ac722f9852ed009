// Reads the command line of Windows PowerShell 5.1, which takes any unambiguous start of an option's name.

using System;
using System.Linq;
using System.Management.Automation;
using System.Text;

static class Arguments
{
    const string Dashes = "-/\u2013\u2014\u2015";
    // Each has the shortest start that is accepted, and then the rest of the name.
    static readonly string[] Switches = ["nol|ogo", "noe|xit", "nop|rofile", "noni|nteractive", "st|a", "mta|", "imp|ortsystemmodules"];
    static readonly string[] Valued =
        ["w|indowstyle", "ex|ecutionpolicy", "ep|", "v|ersion", "i|nputformat", "if|", "o|utputformat", "of|", "psc|onsolefile", "config|urationname", "encodeda|rguments", "ea|"];

    /// Adds what the words ask for to the shell.
    public static void Apply(string[] words, PowerShell shell)
    {
        for (var index = 0; index < words.Length; index++)
        {
            var word = words[index].Trim();
            var name = word.Length > 1 && Dashes.Contains(word[0]) ? word.TrimStart(Dashes.ToCharArray()).ToLowerInvariant() : "";
            bool Is(params string[] options) => options.Any(option => name.Length >= option.IndexOf('|') && option.Replace("|", "").StartsWith(name, StringComparison.Ordinal));
            var rest = words[(index + 1)..];
            if (Is(Switches)) continue;
            if (Is(Valued))
            {
                index++;
                continue;
            }
            if (rest is ["-"] || word == "-") break;
            if (Is("f|ile") && rest.Length > 0) AddFile(rest, shell);
            else if (Is("e|ncodedcommand", "ec|") && rest.Length > 0) shell.AddScript(Encoding.Unicode.GetString(Convert.FromBase64String(rest[0])));
            else shell.AddScript(string.Join(' ', Is("c|ommand") ? rest : words[index..]));
            return;
        }
        shell.AddScript(Console.In.ReadToEnd());
    }

    static void AddFile(string[] words, PowerShell shell)
    {
        shell.AddCommand(System.IO.Path.GetFullPath(words[0]), useLocalScope: false);
        foreach (var word in words[1..])
        {
            var parts = word.Split(':', 2);
            if (word is not ['-', >= 'A', ..]) shell.AddArgument(word);
            else shell.Commands.Commands[0].Parameters.Add(parts[0], parts.Length > 1 ? parts[1] : null);
        }
    }
}
