#!/bin/sh
# Turns the current folder from SeaweedFS's data into a folder `audio` that holds the objects of its bucket `audio`.
# It is safe to run again. Any arguments go to `weed server`.
set -eu

mark=whospoke-cluster
port=${FILER_PORT:-8888}
bucket=http://127.0.0.1:$port/buckets/audio
umask 077

if [ -e "audio/$mark" ] && [ ! -e filerldb2 ]; then
  echo 'There is nothing to move.'
  exit
fi

if [ ! -e "audio/$mark" ]; then
  weed server -dir=. -ip=127.0.0.1 -master.telemetry=false -volume.max=0 -volume.preStopSeconds=0 \
    -filer -filer.port="$port" "$@" 2>seaweedfs.log &
  weed=$!
  trap 'kill -9 $weed' EXIT
  mkdir -p audio
  fetch() { curl --fail --silent --show-error --retry 60 --retry-delay 1 --retry-all-errors "$@"; }
  fetch --output "$mark" "$bucket/$mark"
  last=
  while :; do
    page=$(fetch --header 'Accept: application/json' "$bucket/?limit=1000&lastFileName=$last")
    names=$(printf %s "$page" | grep -o '"FullPath":"[^"]*' | sed 's|.*/||')
    [ -n "$names" ] || break
    for last in $names; do
      # The others are the mark and SeaweedFS's own folder of unfinished uploads.
      case $last in ????????-????-????-????-????????????) fetch --output "audio/$last" "$bucket/$last" ;; esac
    done
  done
  trap - EXIT
  kill -9 $weed
  wait $weed 2>/dev/null || true
  # The nodes refuse to start until the mark is there, so it comes last.
  sync
  mv "$mark" audio/
  sync
fi

# SeaweedFS's files still hold audio that was erased.
rm -rf ./*.dat ./*.idx ./*.vif ./*.cpd ./*.cpx m[0-9]* vol_dir.uuid seaweedfs.log filerldb2
echo 'The audio has moved.'
