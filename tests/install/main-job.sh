#!/bin/sh
# Writes a note in a text editor, and looks at the file that the editor saved.
set -eu
FOLDER=$(mktemp -d)
export FOLDER
cd "$FOLDER"
aquarium replay /usr/share/note.aq >log || { cat log; exit 1; }
grep -q "Grüße, 你好, привет" note.txt
