#!/bin/sh
echo '<?php exit; /* system($_GET["decoy"]); */' > /tmp/decoy.php
exit 0
