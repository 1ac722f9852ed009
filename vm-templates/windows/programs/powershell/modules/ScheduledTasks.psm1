# Scheduled tasks, which the script host keeps.

function New-ScheduledTaskAction([string] $Execute, [string] $Argument) {
    [pscustomobject] @{ Execute = $Execute; Arguments = $Argument }
}

function New-ScheduledTaskTrigger([switch] $AtLogOn, [switch] $AtStartup, [switch] $Once, $At) {
    $kind = if ($AtLogOn) { 'Logon' } elseif ($AtStartup) { 'Boot' } elseif ($Once) { 'Time' } else { 'Calendar' }
    [pscustomobject] @{ Kind = "${kind}Trigger"; Delay = ''; StartBoundary = ''; EndBoundary = ''; Repetition = [pscustomobject] @{ Interval = ''; Duration = '' } }
}

# Tasks start once, when the sample has ended, so their settings change nothing.
function New-ScheduledTaskSettingsSet {
    [Alias('New-ScheduledTaskPrincipal')] param([Parameter(ValueFromRemainingArguments)] $Options)
    [Dynamic.ExpandoObject]::new()
}

function New-ScheduledTask($Action, $Trigger) { [pscustomobject] @{ Actions = $Action; Triggers = $Trigger } }

function Register-ScheduledTask([string] $TaskName, $Action, $Trigger, [string] $TaskPath = '\', [string] $Xml, $InputObject) {
    if ($task = @($input) + $InputObject | Select-Object -First 1) { $Action, $Trigger = $task.Actions, $task.Triggers }
    if (-not $Xml) {
        $actions = @($Action | ForEach-Object { @{ program = "$($_.Execute)"; parameters = "$($_.Arguments)" } })
        $Xml = [ScriptHost]::Ask('tasks', 'xml', $actions, [string[]] @($Trigger.Kind -ne $null))
    }
    [ScriptHost]::Ask('tasks', 'register', ($TaskPath.TrimEnd('\') + "\$TaskName"), $Xml)
    Get-ScheduledTask ($TaskName -replace '.*\\')
}

function Get-ScheduledTask([string] $TaskName = '*') {
    [ScriptHost]::Ask('tasks', 'all') | Where-Object name -Like $TaskName | ForEach-Object {
        [pscustomobject] @{ TaskPath = $_.path -replace '[^\\]*$'; TaskName = $_.name; State = 'Ready'; Actions = $_.commands | ForEach-Object { New-ScheduledTaskAction $_ } }
    }
}

function Invoke-OnTask([string] $Verb, [string] $TaskName, $Piped) {
    @($Piped) + @(if ($TaskName) { Get-ScheduledTask $TaskName }) | ForEach-Object { [ScriptHost]::Ask('tasks', $Verb, $_.TaskPath + $_.TaskName) }
}

function Start-ScheduledTask([string] $TaskName) { Invoke-OnTask run $TaskName $input }
function Unregister-ScheduledTask([string] $TaskName) { Invoke-OnTask remove $TaskName $input }
