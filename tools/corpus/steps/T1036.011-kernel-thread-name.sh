#!/bin/bash
(exec -a '[kworker/1:2]' sleep 2)
