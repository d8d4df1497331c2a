# Runs one side's tests in the current checkout, and leaves what they reported in results/.
# It succeeds whether or not they pass. What to run is in <side>/steps.sh, which calls the functions here.
set -mu
side=$1
work=$(cd "$(dirname "$0")" && pwd)
results=$work/results
export TESTPLAN_CACHE=${TESTPLAN_CACHE:-$work/cache} TESTPLAN_REPORT=$work/report
mkdir -p "$results" "$TESTPLAN_CACHE"

running=() kept=()
stop() { kill -KILL -- "$@" 2>/dev/null; }
trap 'stop ${running[@]+"${running[@]}"} ${kept[@]+"${kept[@]}"}' EXIT
trap 'exit 143' INT TERM

# lay CONTENT PATH puts a file in the checkout, in place of whatever is there.
lay() {
  { mkdir -p -- "$(dirname -- "$2")" && rm -f -- "$2" && cp "$work/$1" "./$2"; } || exit 1
}

# splice CONTENT PATH ABOVE BELOW replaces all of a file but its first and last so many lines.
splice() {
  { head -n "$3" "./$2" && cat "$work/$1" && tail -n "$4" "./$2"; } >"$work/spliced" || exit 1
  lay spliced "$2"
}

# keep FILE HALF prints a file, or only its start and its end if it is longer than both.
keep() {
  if (($(wc -c <"$1") <= 2 * $2)); then
    cat "$1"
  else
    head -c "$2" "$1"
    printf '\n[...]\n'
    tail -c "$2" "$1"
  fi
}

# step NAME STEP SCRIPT SECONDS runs a script in a process group of its own, and records how it went.
step() {
  local start=$SECONDS script alarm code timed_out=false
  rm -f "$TESTPLAN_REPORT" "$work/late"
  sh "$work/$3" </dev/null >"$work/output" 2>&1 &
  script=$!
  { sleep "$4" && : >"$work/late" && stop "-$script"; } >/dev/null 2>&1 &
  alarm=$!
  running=("-$script" "-$alarm")
  wait "$script" 2>/dev/null
  code=$?
  # What a set-up step started stays for the tests.
  if [[ $2 == test ]]; then stop "-$script"; else kept+=("-$script"); fi
  stop "-$alarm"
  wait "$alarm" 2>/dev/null
  running=()
  if [[ -e $work/late ]]; then timed_out=true; fi

  echo "$2 $code $timed_out $((SECONDS - start))" >"$results/$1.status"
  keep "$work/output" 65536 >"$results/$1.output"
  rm -f "$results/$1.report"
  # A report that is cut is over the size that the App reads, so it is never taken for a whole one.
  if [[ -f $TESTPLAN_REPORT ]]; then head -c 4194305 "$TESTPLAN_REPORT" >"$results/$1.report"; fi
  # The prefix keeps a test's own lines from being taken for commands to the runner.
  echo "The $2 step of run $1 exited with $code."
  tail -n 100 "$results/$1.output" | sed 's/^/| /'
  return "$code"
}

# prepare TEST STEP SCRIPT runs a script unless it has succeeded before. A failure is the test's first run.
prepare() {
  [[ -e $work/$3.done ]] || { step "$1.1" "$2" "$3" 1800 && : >"$work/$3.done" && rm -f "$results/$1.1".*; }
}

# repeat TEST SCRIPT SECONDS TIMES runs a test.
repeat() {
  local n
  for ((n = 1; n <= $4; n++)); do step "$1.$n" test "$2" "$3"; done
}

git rev-parse HEAD >"$results/commit" 2>/dev/null || rm "$results/commit"
. "$work/$side/steps.sh"
exit 0
