#!/usr/bin/env bash
# Builds ctrlvet from the commit that this action was taken from, and runs it in
# the current directory. action.yml describes the variables.
set -euo pipefail

if ! command -v go >/dev/null; then
	echo "::error::ctrlvet needs Go: put actions/setup-go before this step"
	exit 2
fi

# The job's Go settings are meant for the module under test, whose Go may be
# older than ctrlvet's, and which may be vendored or built for another system.
bin="$RUNNER_TEMP/ctrlvet"
GOTOOLCHAIN=auto GOWORK=off GOFLAGS=-buildvcs=false GOOS='' GOARCH='' \
	go -C "$GITHUB_ACTION_PATH/../../.." build -o "$bin/" ./cmd/ctrlvet || exit 2

# The lists are split at white space, but are not file patterns.
set -o noglob
# shellcheck disable=SC2086
set -- $ARGS $PACKAGES
if [[ -n $BASELINE ]]; then
	set -- -baseline "$BASELINE" "$@"
fi

if [[ -n $SARIF_FILE ]]; then
	exec "$bin/ctrlvet" -format=sarif "$@" >"$SARIF_FILE"
fi
exec "$bin/ctrlvet" -format=github "$@"
