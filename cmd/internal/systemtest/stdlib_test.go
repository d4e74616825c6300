//go:build e2e

package systemtest

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

// The standard library has what fixtures lack: parsers, trees and visitors.
func TestE2EStandardLibrary(t *testing.T) {
	t.Parallel()
	assert.Empty(t, workdir{path: t.TempDir()}.findings(t, "-test=false", "std"))
}
