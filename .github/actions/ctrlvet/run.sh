#!/usr/bin/env bash
# Builds ctrlvet from the commit that this action was taken from, and runs it in
# the current directory. action.yml describes the variables.
set -euo pipefail

# A step that fails must leave no earlier report to be uploaded. Like the
# redirection of a shell, the name is not relative to a -C among the arguments.
if [[ -n $SARIF_FILE ]]; then
	[[ $SARIF_FILE == /* || $SARIF_FILE == ?:* ]] || SARIF_FILE="$PWD/$SARIF_FILE"
	rm -f "$SARIF_FILE"
fi

if ! command -v go >/dev/null; then
	echo "::error::ctrlvet needs Go: put actions/setup-go before this step"
	exit 2
fi

# The job's Go settings are meant for the module under test, whose Go may be
# older than ctrlvet's, and which may be vendored or built for another system.
bin="$RUNNER_TEMP/ctrlvet"
GOTOOLCHAIN=auto GOWORK=off GOFLAGS=-buildvcs=false GOOS='' GOARCH='' \
	go -C "$GITHUB_ACTION_PATH/../../.." build -o "$bin/" ./cmd/ctrlvet || exit 2

# xargs reads quotes as a shell does, but runs and expands nothing. The first
# flag goes through it too, since it would make an empty word of no input.
words="$bin/words"
printf '%s\n' -format=github "$ARGS" "$PACKAGES" | xargs printf '%s\0' >"$words" ||
	{ echo "::error::args or packages has an unmatched quote" >&2; exit 2; }
set --
if [[ -n $BASELINE ]]; then
	set -- "$@" -baseline "$BASELINE"
fi
if [[ -n $SARIF_FILE ]]; then
	set -- "$@" -output "sarif=$SARIF_FILE"
fi
while IFS= read -r -d '' word; do
	set -- "$@" "$word"
done <"$words"
exec "$bin/ctrlvet" "$@"
