<#
.SYNOPSIS
Installs Tenter from a release archive, on Windows.

.DESCRIPTION
install.ps1 [SOURCE] [OPTION]...

SOURCE is a release's address, a folder that holds a release, or one archive.
SHA256SUMS must be beside the archive. Options go to `tenter install`.
#>

# One block, so that under `iex` its settings stay out of the user's session.
& {
    $ErrorActionPreference = 'Stop'
    # Windows PowerShell downloads many times slower while it draws progress.
    $ProgressPreference = 'SilentlyContinue'
    Set-StrictMode -Version 3

    [string] $source = '' # the release address
    [string[]] $options = $args
    if ($options.Count -gt 0 -and -not $options[0].StartsWith('-')) {
        $source = $options[0]
        $options = @($options | Select-Object -Skip 1)
    }
    if (-not $source) { throw "Name a release's address, folder or archive." }

    function Get-Target {
        # A 32-bit shell finds the machine's own processor in the first of these.
        [string] $processor = $env:PROCESSOR_ARCHITEW6432
        if (-not $processor) { $processor = $env:PROCESSOR_ARCHITECTURE }
        switch ($processor) {
            'AMD64' { 'x86_64-pc-windows-msvc' }
            'ARM64' { 'aarch64-pc-windows-msvc' }
            default { throw "There is no Windows release for the processor '$processor'." }
        }
    }

    function Copy-ReleaseFile([string] $Folder, [string] $Name, [string] $Scratch) {
        [string] $copy = Join-Path $Scratch $Name
        try {
            if ($Folder -match '^https?://') {
                [Net.ServicePointManager]::SecurityProtocol = [Net.ServicePointManager]::SecurityProtocol -bor 'Tls12'
                (New-Object Net.WebClient).DownloadFile("$Folder/$Name", $copy)
            } else {
                [IO.File]::Copy((Convert-Path -LiteralPath "$Folder/$Name"), $copy)
            }
        } catch {
            throw "Cannot get $Folder/${Name}: $($_.Exception.GetBaseException().Message)"
        }
        $copy
    }

    # The one line of SHA256SUMS for this machine, and for the archive if the user named one.
    function Select-Archive([string] $Sums, [string] $Named) {
        [string] $target = Get-Target
        [object[]] $listed = @(Get-Content -LiteralPath $Sums | ForEach-Object {
            if ($_ -match "^\s*([0-9a-f]{64})[ *]+(tenter-[^/\\ ]+-$target\.zip)\s*$") {
                [pscustomobject] @{ Sum = $Matches[1]; Name = $Matches[2] }
            }
        } | Where-Object { -not $Named -or $_.Name -eq $Named } | Sort-Object Sum, Name -Unique)
        if (-not $Named) { $Named = 'archive' }
        if ($listed.Count -eq 0) { throw "SHA256SUMS lists no $Named for this machine ($target)." }
        if ($listed.Count -gt 1) { throw "SHA256SUMS lists several archives for ${target}: name the one to install." }
        $listed[0]
    }

    [string] $folder = $source.TrimEnd('/', '\')
    [string] $named = ''
    if ($source -match '^(?:(.*)[/\\])?([^/\\]+\.zip)$') {
        $folder = if ($Matches.ContainsKey(1)) { $Matches[1] } else { '.' }
        $named = $Matches[2]
    }

    [string] $scratch = Join-Path ([IO.Path]::GetTempPath()) "tenter-$([guid]::NewGuid())"
    $null = [IO.Directory]::CreateDirectory($scratch)
    try {
        [string] $sums = $env:TENTER_SHA256SUMS
        if (-not $sums) { $sums = Copy-ReleaseFile $folder 'SHA256SUMS' $scratch }
        $archive = Select-Archive $sums $named
        [string] $zip = Copy-ReleaseFile $folder $archive.Name $scratch
        if ((Get-FileHash -LiteralPath $zip -Algorithm SHA256).Hash -ne $archive.Sum) {
            throw "$($archive.Name) does not match its checksum, so nothing was installed."
        }
        Add-Type -AssemblyName System.IO.Compression.FileSystem
        [IO.Compression.ZipFile]::ExtractToDirectory($zip, $scratch)
        # Windows PowerShell would take a warning on a redirected error stream for a failure.
        $ErrorActionPreference = 'Continue'
        $global:LASTEXITCODE = 1
        & (Join-Path ($zip -replace '\.zip$') 'tenter.exe') install @options
        if ($LASTEXITCODE -ne 0) { throw "tenter install failed (exit $LASTEXITCODE)." }
    } finally {
        Remove-Item -LiteralPath $scratch -Recurse -Force -ErrorAction SilentlyContinue
    }
} @args
