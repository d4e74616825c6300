package check

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ctrlvet/ctrlvet/analyzers"
)

func TestJoin(t *testing.T) {
	site := func(pkg string) Site { return Site{Package: pkg, Path: "/" + pkg + ".go", File: pkg + ".go"} }
	// from returns a package's finding of the one bug, which lies in package helper.
	from := func(pkg string) Finding {
		f := Finding{Site: site(pkg), Origin: site("helper"), Bug: analyzers.Bug{Cause: "panic"}}
		return f.withRoutes([]Route{{Site: site(pkg), Message: "from " + pkg}})
	}
	asked := map[string]string{"/a.go": "a", "/b.go": "b", "/helper.go": "helper"}

	joined := Join([]Finding{from("b"), from("a")}, asked)
	require.Len(t, joined, 1)
	assert.Equal(t, site("helper"), joined[0].Site)
	assert.Equal(t, append(from("a").Routes, from("b").Routes...), joined[0].OtherRoutes())

	own := from("helper")
	own.Fix = &Fix{}
	joined = Join([]Finding{from("a"), own}, asked)
	require.Len(t, joined, 1)
	assert.Equal(t, "from helper", joined[0].Message)
	assert.Same(t, own.Fix, joined[0].Fix)

	second := from("a")
	second.Bug.Harm.Line = 2
	assert.Len(t, Join([]Finding{from("a"), second}, asked), 2)

	joined = Join([]Finding{from("a"), from("b"), own}, map[string]string{"/b.go": "b"})
	require.Len(t, joined, 1)
	assert.Equal(t, site("b"), joined[0].Site, "the origin is not asked for")
	assert.Equal(t, from("b").Routes, joined[0].Routes)
	assert.Nil(t, joined[0].Fix)
}
