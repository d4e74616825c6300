package edit

import (
	"go/token"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"golang.org/x/tools/go/analysis"
)

func TestSetAgreesWithComparingAllPairs(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var set Set
	var want []*Fix
	for range 500 {
		pos := token.Pos(1 + random.IntN(50_000))
		f := &Fix{
			Edits:    []analysis.TextEdit{{Pos: pos, End: pos + token.Pos(random.IntN(3)*random.IntN(700))}},
			declares: []declaration{{name: strconv.Itoa(random.IntN(300))}},
		}
		if !slices.ContainsFunc(want, f.clashes) {
			want = append(want, f)
		}
		set.Add(f)
		set.Add(f)
	}
	assert.Equal(t, want, set.Fixes)
	assert.Less(t, len(want), 400, "the sample must have clashes")
}
