#!/usr/bin/python3
import pathlib

folder = pathlib.Path.home() / ".config/autostart"
folder.mkdir(parents=True, exist_ok=True)
(folder / "decoy.desktop").write_text("[Desktop Entry]\nType=Application\nExec=/bin/true\n")
