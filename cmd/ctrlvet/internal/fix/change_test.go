package fix

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestDiffOfManyChangesLeavesTheRestAlone(t *testing.T) {
	const functions = 300
	var before, after strings.Builder
	for i := range functions {
		fmt.Fprintf(&before, "func f%d() {\n\told()\n}\n\n", i)
		fmt.Fprintf(&after, "func f%d() {\n\tcheck()\n\tnew()\n}\n\n", i)
	}
	change := Change{File: "a.go", Old: []byte(before.String()), New: []byte(after.String())}

	assert.NotContains(t, change.Diff(), "\n-func")
	newLine := change.newLine()
	for i := range functions {
		assert.Equal(t, 5*i+1, newLine(4*i+1), "the line of f%d", i)
	}
}
