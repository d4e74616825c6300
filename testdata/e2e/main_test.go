//go:build e2e

// Package e2e runs the faulty code in fixtures against a real API server, as it
// is and as ctrlvet fixes it. See package harness.
package e2e

import (
	"os"
	"testing"

	"example.com/testdata/e2e/harness"
)

func TestMain(m *testing.M) { os.Exit(harness.Main(m)) }
