<?php
// Working days in each month of a year.
$year = (int) ($argv[1] ?? date('Y'));
$holidays = ['01-01', '05-01', '12-25', '12-26'];

function isWorkingDay(DateTimeInterface $day, array $holidays): bool
{
    return $day->format('N') < 6 && !in_array($day->format('m-d'), $holidays, true);
}

$start = new DateTimeImmutable("$year-01-01");
$months = [];
foreach (new DatePeriod($start, new DateInterval('P1D'), $start->modify('+1 year')) as $day) {
    $name = $day->format('F');
    $months[$name] = ($months[$name] ?? 0) + (int) isWorkingDay($day, $holidays);
}
foreach ($months as $name => $days) {
    printf("%-10s %2d\n", $name, $days);
}
printf("%d: %d working days\n", $year, array_sum($months));
