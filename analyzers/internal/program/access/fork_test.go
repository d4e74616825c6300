package access

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestFold(t *testing.T) {
	leaves := []Steps{".text"}
	for range 6 {
		var above []Steps
		for _, leaf := range leaves {
			above = append(above, ".left*"+leaf, ".right*"+leaf)
		}
		leaves = above
	}
	fold := func(paths []Steps, key func(Steps) bool) []Steps {
		return Fold(paths, func(s *Steps) *Steps { return s }, key)
	}
	alike := func(Steps) bool { return true }
	const five = ".|left|right*.|left|right*.|left|right*.|left|right*.|left|right*"

	assert.Equal(t, []Steps{".|left|right*" + five + ".text", ".name", ".size"}, fold(append(leaves, ".name", ".size"), alike))
	assert.Equal(t, []Steps{".left*" + five + ".text", ".right*" + five + ".text"}, fold(leaves, func(s Steps) bool { return s.Within(".left") }))
	assert.Equal(t, leaves[:Few], fold(leaves[:Few], alike))
	assert.Equal(t, []Steps{".|left|right*" + five + ".text", ".left*.name", ".right*.name"},
		fold([]Steps{".left*" + five + ".text", ".left*.name", ".right*" + five + ".text", ".right*.name"}, alike), "a fork does not wait for more")

	var spelled func(Steps) []Steps
	spelled = func(s Steps) (paths []Steps) {
		first, rest := s.Cut()
		if first == "" {
			return []Steps{""}
		}
		for _, field := range first.Branches() {
			for _, path := range spelled(rest) {
				paths = append(paths, field+path)
			}
		}
		return paths
	}
	var all []Steps
	for _, path := range fold(leaves[1:], alike) {
		all = append(all, spelled(path)...)
	}
	assert.ElementsMatch(t, leaves[1:], all, "a path that is missing stays so")
}
