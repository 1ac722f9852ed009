#!/bin/sh
echo '<?php echo htmlspecialchars($_GET["name"]);' > /tmp/decoy.php
exit 0
