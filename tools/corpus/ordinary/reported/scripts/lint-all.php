<?php
// Syntax-check every PHP file under a folder.
$root = $argv[1] ?? '.';
if (!is_dir($root)) {
    fwrite(STDERR, "$root is not a folder\n");
    exit(2);
}
$checked = $bad = 0;
$files = new RecursiveIteratorIterator(new RecursiveDirectoryIterator($root, FilesystemIterator::SKIP_DOTS));
foreach ($files as $file) {
    if ($file->getExtension() !== 'php' || str_contains((string) $file, '/vendor/')) {
        continue;
    }
    $output = [];
    exec(escapeshellarg(PHP_BINARY) . ' -l ' . escapeshellarg((string) $file) . ' 2>&1', $output, $status);
    $checked++;
    if ($status !== 0) {
        $bad++;
        echo implode("\n", $output), "\n";
    }
}
echo "$checked checked, $bad with errors\n";
exit($bad ? 1 : 0);
