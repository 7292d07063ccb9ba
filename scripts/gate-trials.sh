#!/usr/bin/env bash
# Measures the gate itself: runs a build against itself many times, and counts the alarms.
#
#   scripts/gate-trials.sh EXE TRIALS [ARGUMENTS OF portbench gate]
#
# With --inject-fault slow=1.1 among the arguments, the alarms are slowdowns that were caught.
set -euo pipefail

if (($# < 2)) || [[ ! $2 =~ ^[1-9][0-9]*$ ]]; then
  echo "usage: $0 EXE TRIALS [ARGUMENTS OF portbench gate]" >&2
  exit 2
fi
executable=$1 trials=$2
shift 2

for ((trial = 0; trial < trials; ++trial)); do
  started=$(date +%s%N)
  "$executable" gate --baseline "$executable" --format json "$@" || (($? == 1))
  echo "\"milliseconds\": $((($(date +%s%N) - started) / 1000000))"
done | awk -F'"' '
  $2 == "passed" { alarms += $3 ~ /false/ }
  $2 == "id" { id = $4; if (!(id in seen)) { seen[id]; order[++cases] = id } }
  $2 == "verdict" { count[id, $4]++ }
  $2 == "milliseconds" { time = substr($3, 2) / 1000; total += time; gates++; if (time > most) most = time }
  END {
    if (gates == 0) exit 1
    printf "%d alarms in %d gates; %.1f s a gate, %.1f s at most\n", alarms, gates, total / gates, most
    for (k = 1; k <= cases; ++k) {
      id = order[k]
      printf "%s: %d slower, %d same, %d faster, %d inconclusive\n", id, count[id, "slower"],
        count[id, "same"], count[id, "faster"], count[id, "inconclusive"]
    }
  }'
