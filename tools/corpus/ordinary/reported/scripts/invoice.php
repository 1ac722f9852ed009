<?php
// Write an HTML invoice.
$opts = getopt('', ['number:', 'vat:']);
$number = $opts['number'] ?? date('Y') . '-001';
$vat = (float) ($opts['vat'] ?? 20);
$items = [['Design work', 6, 70.0], ['Hosting, one year', 1, 96.0]];

function row(string $label, float $amount): string
{
    return sprintf("<tr><td>%s<td>%s\n", htmlspecialchars($label), number_format($amount, 2));
}

$net = 0;
$html = "<!doctype html><h1>Invoice $number</h1><table>\n";
foreach ($items as [$label, $qty, $price]) {
    $html .= row("$qty x $label", $qty * $price);
    $net += $qty * $price;
}
$html .= row("VAT $vat%", $net * $vat / 100) . row('Total', $net * (1 + $vat / 100)) . "</table>\n";
if (file_put_contents("invoice-$number.html", $html) === false) {
    fwrite(STDERR, "Could not write the invoice.\n");
    exit(1);
}
echo "Wrote invoice-$number.html\n";
