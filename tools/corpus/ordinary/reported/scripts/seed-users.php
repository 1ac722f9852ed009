<?php
// SQL to fill a development database with made-up users.
$count = (int) ($argv[1] ?? 20);
if ($count < 1) {
    fwrite(STDERR, "usage: php seed-users.php [count]\n");
    exit(2);
}
mt_srand(42);
$first = ['Ada', 'Bo', 'Cleo', 'Dev', 'Eli'];
$last = ['Marsh', 'Ito', 'Silva', 'Berg'];
$hash = password_hash('changeme', PASSWORD_BCRYPT, ['cost' => 5]);

$out = fopen('seed.sql', 'w') or exit(1);
fwrite($out, "BEGIN;\n");
for ($i = 1; $i <= $count; $i++) {
    $name = $first[array_rand($first)] . ' ' . $last[array_rand($last)];
    fprintf($out, "INSERT INTO users VALUES (%d, '%s', 'user%d@shop.test', '%s');\n", $i, $name, $i, $hash);
}
fwrite($out, "COMMIT;\n");
fclose($out);
echo "$count users in seed.sql\n";
