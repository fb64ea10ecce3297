#!/bin/sh
# Stands in for bwrap under the Flatpak whose id is this file's name. The portal hands an app a file by its path in the
# session's runtime folder, and Flatpak mounts the app's documents only under /run/user. So they are mounted there too.
documents=${0%/*/*}/doc
[ "$1" = --args ] || exec bwrap "$@"
descriptor=$2
shift 2
exec bwrap --args "$descriptor" --bind-try "$documents/by-app/${0##*/}" "$documents" "$@"
