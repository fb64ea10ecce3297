#!/usr/bin/env bash
# Writes a note in a text editor and saves it, by the names of things on screen.
set -euo pipefail
export AQUARIUM_SESSION=demo
folder=$(mktemp -d)
# A new profile, or the editor would offer to restore the note of a demo that was interrupted.
export XDG_DATA_HOME=$folder

step() {
  printf '\n$ aquarium %s\n' "$*"
  aquarium --output text "$@"
}

step start --width 1024 --height 640
trap 'aquarium stop >/dev/null' EXIT
step open --observe none -- mousepad
step type $'Hello from the aquarium.\nGrüße, 你好, привет 🐠' --intent "Write a note"
step menu "File > Save As" --observe none --intent "Save the note"
step set 'dialog > textbox "Name"' "$folder/note.txt" --intent "Name the file"
step click 'button "Save"' --intent "Save the note"
step wait --window note.txt
step screenshot "$folder/screenshot.png"
printf '\n$ cat %s\n%s\n' "$folder/note.txt" "$(cat "$folder/note.txt")"
if [ -t 0 ]; then
  read -rp $'\nPress Enter to stop the session. '
fi
