<?php
// Print the company news headlines, cached for an hour.
$url = $argv[1] ?? 'http://news.corp.example/feed.xml';
$cache = sys_get_temp_dir() . '/feed-' . md5($url);

if (is_file($cache) && time() - filemtime($cache) < 3600) {
    $xml = file_get_contents($cache);
} else {
    $context = stream_context_create(['http' => ['timeout' => 8, 'user_agent' => 'headlines/1.0']]);
    $xml = @file_get_contents($url, false, $context);
    if ($xml === false) {
        echo "The feed is not reachable.\n";
        exit(0);
    }
    file_put_contents($cache, $xml);
}
preg_match_all('~<item>.*?<title>(.*?)</title>~s', $xml, $found);
foreach (array_slice($found[1], 0, 5) as $title) {
    echo '* ', html_entity_decode(trim($title)), "\n";
}
echo count($found[1]), " item(s) in the feed.\n";
