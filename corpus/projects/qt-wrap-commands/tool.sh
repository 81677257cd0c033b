#!/bin/sh
# Stands in for moc and uic: copies the last argument to the file after -o.
while [ "$1" != -o ]; do shift; done
cp "$3" "$2"
