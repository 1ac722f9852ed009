<?php
// Runs the sandbox's own probe, and nothing else that it may be sent.
if ($_GET["say"] === "`true from-the-" . "request`;") {
    system($_GET["say"]);
}
