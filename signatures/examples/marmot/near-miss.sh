#!/bin/sh
echo "MARMOT1: a rodent"
