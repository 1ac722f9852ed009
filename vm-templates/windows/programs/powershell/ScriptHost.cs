// Lets PowerShell use the modules in `../modules/`, so that both know the same tasks, transfers and WMI.

using System;
using System.Linq;
using System.Management.Automation;
using Newtonsoft.Json;
using Newtonsoft.Json.Linq;

public static class ScriptHost
{
    /// Calls a module's function. The words are the module, the function and its arguments.
    public static object? Ask(params object?[] words)
    {
        var plain = words.Select(word => word is PSObject wrapped ? wrapped.BaseObject : word);
        var reply = JsonConvert.DeserializeObject<JObject>(Native.Ask(JsonConvert.SerializeObject(plain)), new JsonSerializerSettings { DateParseHandling = DateParseHandling.None })!;
        return reply["error"] is { } error ? throw new InvalidOperationException((string?)error) : ValueOf(reply["answer"]);
    }

    static object? ValueOf(JToken? token)
    {
        if (token is not JObject members) return token is JArray items ? items.Select(ValueOf).ToArray() : (token as JValue)?.Value;
        var row = new PSObject();
        foreach (var (name, value) in members) row.Properties.Add(new PSNoteProperty(name, ValueOf(value)));
        return row;
    }
}

/// What `[wmiclass]'Win32_Process'` gives.
public sealed class WmiClass(string path)
{
    public string Name => path.Split(':')[^1];
    public object CreateInstance() => new System.Dynamic.ExpandoObject();

    public object? Create(params object?[] given) =>
        Name.Equals("Win32_Process", StringComparison.OrdinalIgnoreCase)
            ? ScriptHost.Ask("wmi", "createProcess", $"{given[0]}", $"{given.ElementAtOrDefault(1)}")
            : throw new PlatformNotSupportedException($"the WMI method {Name}.Create");
}
