<?php
// Can this server run the shop software?
function report(string $what, bool $ok): int
{
    printf("[%s] %s\n", $ok ? ' ok ' : 'FAIL', $what);
    return $ok ? 0 : 1;
}

if (PHP_SAPI !== 'cli') {
    header('Content-Type: text/plain');
}
$failed = report('PHP 8.1 or later', version_compare(PHP_VERSION, '8.1', '>='));
foreach (['json', 'openssl', 'mbstring', 'pdo_mysql', 'gd'] as $ext) {
    $failed += report("extension $ext", extension_loaded($ext));
}
$probe = tempnam(sys_get_temp_dir(), 'req');
$failed += report('temporary folder is writable', $probe !== false);
if ($probe) {
    unlink($probe);
}
$failed += report('200 MB free', disk_free_space('.') > 200e6);
echo $failed ? "$failed item(s) need attention.\n" : "Ready to install.\n";
