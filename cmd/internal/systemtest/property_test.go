package systemtest

import (
	"flag"
	"fmt"
	"go/ast"
	"math/rand/v2"
	"slices"
	"testing"
)

var seeds = flag.Uint64("seeds", 4, "how many seeds the property tests try")

// misleading are names that a rule or a fix might wrongly take at their word.
var misleading = []string{"backoff", "conflict", "current", "errors", "fresh", "latest", "mustParse", "ok", "queue", "uid"}

// shuffledNames swaps the names in the files among themselves and with misleading ones.
func shuffledNames(t *testing.T, files tree, random *rand.Rand) tree {
	names := append(freeNames(t, files), misleading...)
	slices.Sort(names)
	names = slices.Compact(names)
	swaps := map[string]string{}
	for from, to := range random.Perm(len(names)) {
		swaps[names[from]] = names[to]
	}
	return renamed(t, files, swaps)
}

// shuffledDeclarations reorders the functions and types of each file.
func shuffledDeclarations(t *testing.T, files tree, random *rand.Rand) tree {
	return rewrite(t, files, func(s *source) {
		var decls []ast.Decl
		if len(s.Imports) > 0 {
			decls = s.Decls[1:]
		}
		for to, from := range random.Perm(len(decls)) {
			s.replace(decls[to], s.slice(decls[from].Pos(), decls[from].End()))
		}
	})
}

// TestRefactoringKeepsVerdicts also holds every fix of every variant to
// compiling, clearing its finding and being idempotent.
func TestRefactoringKeepsVerdicts(t *testing.T) {
	shapes := fixture(t, "shapes")
	pkg := newModule(t, shapes).load(t, ".")

	variants := map[string]tree{}
	for seed := range *seeds {
		random := rand.New(rand.NewPCG(seed, 0))
		oneInThree := func() bool { return random.IntN(3) == 0 }
		dir := func(kind string) string { return fmt.Sprint(kind, seed) }
		moved := func(kind string) tree {
			return extracted(t, pkg, shapes, fixtureModule+"/"+dir(kind)+"/helpers", oneInThree)
		}
		variants[dir("renamed")] = shuffledNames(t, shapes, random)
		variants[dir("reordered")] = shuffledDeclarations(t, shapes, random)
		variants[dir("helper")] = extracted(t, pkg, shapes, "", oneInThree)
		variants[dir("package")] = moved("package")
		variants[dir("everything")] = shuffledNames(t, shuffledDeclarations(t, moved("everything"), random), random)
	}
	for name, tr := range try(t, variants) {
		t.Run(name, func(t *testing.T) {
			eachShape(t, func(t *testing.T, shape string) {
				tr.assertVerdict(t, shape)
				tr.assertFixed(t, shape)
			})
		})
	}
}
