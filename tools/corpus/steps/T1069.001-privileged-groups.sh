#!/bin/sh
getent group sudo adm root
groups
