package dataflow

import (
	"maps"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A Joiner's memory must not change a result, however the maps drift.
func TestJoinerAgreesWithPlainMaps(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	joiner := Joiner[int]{Values: func(_, a, b int) int { return max(a, b) }}
	var all [2]Map[int]
	plain := [2]map[int]int{{}, {}}
	for range 300 {
		for i := range 40 {
			key, v := random.IntN(2000), 1+random.IntN(9)
			all[i%2], plain[i%2][key] = all[i%2].Set(key, v), v
		}
		before := maps.Clone(plain[0])
		for key, v := range plain[1] {
			plain[0][key] = max(plain[0][key], v)
		}
		var changed bool
		all[0], changed = joiner.Join(all[0], all[1])
		require.Equal(t, plain[0], maps.Collect(all[0].All()))
		require.Equal(t, !maps.Equal(before, plain[0]), changed)
	}
	require.NotEmpty(t, joiner.covers)
}

func TestJoinAllJoinsInPairs(t *testing.T) {
	p := Problem[string]{Join: func(old, next string) (string, bool) { return "(" + old + next + ")", true }}
	assert.Equal(t, "((ab)(c(de)))", p.JoinAll([]string{"a", "b", "c", "d", "e"}))
}

func TestAnEqualCopyIsNoChange(t *testing.T) {
	build := func() (m Map[int]) {
		for key := range 10 * worthKeeping {
			m = m.Set(key, 1)
		}
		return m
	}
	j := Joiner[int]{Values: func(_, a, b int) int { return max(a, b) }}
	old, twin := build(), build()
	for range 2 { // the first join makes it remember
		_, changed := j.Join(twin, old)
		assert.False(t, changed)
	}
	_, changed := j.Join(old, twin)
	assert.False(t, changed)
}
