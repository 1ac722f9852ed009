<?php
system("echo hello");
