# Runs when a session starts. Installs this plugin's release into the Tenter home, unless that
# holds the same release or a newer one.

$tenterHome = $env:TENTER_HOME
if (-not $tenterHome) { $tenterHome = '~\.tenter' }
if ($tenterHome -match '^~($|[\\/])') { $tenterHome = $env:USERPROFILE + $tenterHome.Substring(1) }
$bin = Join-Path $tenterHome 'bin'
$tenter = Join-Path $bin 'tenter.exe'

# The host would take any output for the hook's reply.
if (-not ((Test-Path -LiteralPath $tenter) -and (& $tenter run-hook --at-least '@VERSION@' 2>$null))) {
    # A plugin that carries no archive gets it from the release, and still knows its checksum.
    $source = if ($env:TENTER_SOURCE) { $env:TENTER_SOURCE } else { '@SOURCE@' }
    if (Get-ChildItem -LiteralPath $PSScriptRoot -Filter '*.zip') { $source = $PSScriptRoot }
    $env:TENTER_SHA256SUMS = Join-Path $PSScriptRoot 'SHA256SUMS'
    & (Join-Path $PSScriptRoot 'install.ps1') $source '--no-hosts' *>&1 | Out-Null
}

# Claude Code starts the other hooks through this junction, with no shell.
if ($env:CLAUDE_PLUGIN_DATA) {
    $link = Join-Path $env:CLAUDE_PLUGIN_DATA 'bin'
    $present = Get-Item -LiteralPath $link -Force -ErrorAction Ignore
    if (-not $present -or $present.Target -ne $bin) {
        # This removes the junction alone, where Remove-Item would follow it.
        if ($present) { $present.Delete() }
        New-Item -ItemType Junction -Path $link -Value $bin -Force | Out-Null
    }
}
