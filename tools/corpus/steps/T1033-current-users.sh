#!/bin/sh
whoami; id; who; w
