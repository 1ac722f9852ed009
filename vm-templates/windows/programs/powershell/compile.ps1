# Compiles the server with the C# compiler that PowerShell brings. It takes the place of pwsh.dll.
using namespace Microsoft.CodeAnalysis
using namespace Microsoft.CodeAnalysis.CSharp

param([string] $Output)

$ErrorActionPreference = 'Stop'
Add-Type -AssemblyName Microsoft.CodeAnalysis, Microsoft.CodeAnalysis.CSharp
[SyntaxTree[]] $sources = Get-ChildItem "$PSScriptRoot\*.cs" | ForEach-Object {
    [CSharpSyntaxTree]::ParseText([IO.File]::ReadAllText($_), [CSharpParseOptions]::Default, $_.Name, [Text.Encoding]::UTF8, [Threading.CancellationToken]::None)
}
$libraries = 'ref\*', 'System.Management.Automation', 'Microsoft.PowerShell.Commands.Utility', 'Newtonsoft.Json'
[MetadataReference[]] $references = $libraries | ForEach-Object { Get-Item "$PSHOME\$_.dll" } | ForEach-Object { [MetadataReference]::CreateFromFile($_) }
$options = [CSharpCompilationOptions]::new('ConsoleApplication').WithAllowUnsafe($true).WithNullableContextOptions('Enable')
$file = [IO.File]::Create($Output)
$result = [CSharpCompilation]::Create('pwsh', $sources, $references, $options.WithOptimizationLevel('Release')).Emit($file)
$file.Close()
# CS1701 says only that a library was built for an earlier .NET.
$faults = @($result.Diagnostics | Where-Object { $_.Severity -ge 'Warning' -and $_.Id -ne 'CS1701' })
$faults | ForEach-Object ToString
exit $faults.Count
