package chain

import (
	"go/parser"
	"go/token"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestLineDirectivesCountOnlyInCgoCopies(t *testing.T) {
	for name, want := range map[string]Place{
		"/src/parser.go":   {"/src/parser.go", 3, 1, 4, 2},
		"/build/a.cgo1.go": {"/src/a.go", 7, 1, 8, 2},
		"/cache/5be1-d":    {"/src/a.go", 7, 1, 8, 2},
	} {
		fset := token.NewFileSet()
		file, err := parser.ParseFile(fset, name, "package p\n//line /src/a.go:7:1\nfunc f() {\n}\n", 0)
		require.NoError(t, err)
		assert.Equal(t, Chain{{Name: "f", Place: want}}, Of(fset, "f", file.Decls[0]), name)
	}
}

func TestLongChainKeepsBothEnds(t *testing.T) {
	var c Chain
	for i := 1000; i > 0; i-- {
		c = Chain{{Name: strconv.Itoa(i)}}.Then(c)
	}
	assert.Len(t, c, 32)
	assert.Equal(t, []string{"16", "…", "985"}, c.Names()[15:18])
	assert.Equal(t, "`1 → 2 → 3 → 4 → … → 997 → 998 → 999 → 1000`", c.String())
	assert.Equal(t, "`1 → 2`", c[:2].String(), "shortening leaves the chain as it was")
}
