# shellcheck shell=bash
# Runs the parts of a check side by side, one to a core. Source it after packages.sh.

# run_part FOLDER PART: calls the function PART, with $out as a folder of its own, and writes down how it went.
run_part() {
  local out=$1/$2 start=$SECONDS verdict=passed cpu
  mkdir -p "$out"
  # In the background, because a shell that is asked whether a function fails no longer stops at its errors.
  "$2" >"$out.log" 2>&1 </dev/null &
  wait $! || verdict=FAILED
  times >"$out.result"
  cpu=$(awk -F '[ms ]+' 'END { print int(60 * ($1 + $3) + $2 + $4) }' "$out.result")
  printf '%-14s %s  %4d s, %4d s of CPU  %s\n' "$2" $verdict $((SECONDS - start)) "$cpu" "$out.log" | tee "$out.result"
}

# run_parts FOLDER PART...: starts them in order, so put the longest first. One that fails does not stop the others.
run_parts() {
  local folder=$1 part failed=() at_once=$((cores < $# - 1 ? cores : $# - 1))
  shift
  (false; true) &
  if wait $!; then echo "Call run_parts under set -e and outside any condition, or errors go unseen." >&2 && exit 2; fi
  for part; do
    if ! declare -F "$part" >/dev/null; then echo "There is no part called $part." >&2 && return 2; fi
    rm -f "$folder/$part.result"
  done
  cores=$((cores / at_once))
  export DATAWALL_CORES=$cores
  for part; do
    while [ "$(jobs -rp | wc -l)" -ge $at_once ]; do sleep 0.2; done
    run_part "$folder" "$part" &
  done
  wait

  for part; do grep -qs ' passed ' "$folder/$part.result" || failed+=("$part"); done
  if [ ${#failed[@]} = 0 ]; then echo "Passed in $SECONDS s: $*" && return; fi
  for part in "${failed[@]}"; do
    echo "== The end of $folder/$part.log"
    tail -n 80 "$folder/$part.log" | cut -c-400
  done
  echo "== Summary"
  for part; do cat "$folder/$part.result"; done
  echo "FAILED after $SECONDS s. To run those parts again: $0 ${failed[*]}"
  return 1
}
