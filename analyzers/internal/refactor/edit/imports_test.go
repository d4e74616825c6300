package edit

import (
	"fmt"
	"go/format"
	"go/types"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/mod/modfile"
)

func TestImports(t *testing.T) {
	const retry, queue = "k8s.io/client-go/util/retry", "k8s.io/client-go/util/queue"
	// Each swap is a fix of its own: it replaces a statement by a use of a package's member.
	type swap struct{ old, path, member string }
	for name, c := range map[string]struct {
		imports, body         string
		swaps                 []swap
		wantImports, wantBody string
	}{
		"reuses a name": {
			`(|r "` + retry + `"|)`, "r.Do()|print(1)", []swap{{"print(1)", retry, "Do"}},
			`(|r "` + retry + `"|)`, "r.Do()|_ = r.Do",
		},
		"reuses a dot import, and drops another": {
			`(|. "` + retry + `"|. "time"|)`, "Do()|Sleep(1)", []swap{{"Sleep(1)", retry, "Do"}},
			`(|. "` + retry + `"|)`, "Do()|_ = Do",
		},
		"avoids a local": {
			`(|"` + retry + `"|)`, "retry.Do()|retry := 1|print(retry)|print(1)", []swap{{"print(1)", retry, "Do"}},
			`(|"` + retry + `"|utilretry "` + retry + `"|)`, "retry.Do()|retry := 1|print(retry)|_ = utilretry.Do",
		},
		"picks the group, and sorts at one spot": {
			`(|"fmt"||"k8s.io/klog/v2" // logs||"example.com/m/own"|)`, "fmt.Print(klog.Info, own.F)|print(1)|print(2)|print(3)|print(4)",
			[]swap{{"print(1)", retry, "Do"}, {"print(2)", queue, "Do"}, {"print(3)", retry, "Do"}, {"print(4)", "time", "Sleep"}},
			`(|"fmt"|"time"||"` + queue + `"|"` + retry + `"|"k8s.io/klog/v2" // logs||"example.com/m/own"|)`,
			"fmt.Print(klog.Info, own.F)|_ = retry.Do|_ = queue.Do|_ = retry.Do|_ = time.Sleep",
		},
		"opens a last group": {
			`(|"fmt"|)`, "fmt.Print()|print(1)|print(2)|print(3)", []swap{{"print(1)", retry, "Do"}, {"print(2)", "time", "Sleep"}, {"print(3)", retry, "Do"}},
			`(|"fmt"||"` + retry + `"|)`, "fmt.Print()|_ = retry.Do|print(2)|_ = retry.Do",
		},
		"opens a first group": {
			`(|"` + retry + `"|)`, "retry.Do()|print(1)|print(2)", []swap{{"print(1)", "time", "Sleep"}, {"print(2)", "fmt", "Print"}},
			`(|"time"||"` + retry + `"|)`, "retry.Do()|_ = time.Sleep|print(2)",
		},
		"the last of the fixes that orphan an import waits": {
			`(|"time"||"` + retry + `"|)`, "time.Sleep(1)|time.Sleep(2)|retry.Do()", []swap{{"time.Sleep(1)", retry, "Do"}, {"time.Sleep(2)", retry, "Do"}},
			`(|"time"||"` + retry + `"|)`, "_ = retry.Do|time.Sleep(2)|retry.Do()",
		},
		"a fix that needs what another orphans waits": {
			`(|"fmt"|"time"|)`, "time.Sleep(1)|print(1)|fmt.Print()", []swap{{"time.Sleep(1)", "fmt", "Print"}, {"print(1)", "time", "Sleep"}},
			`(|"fmt"|)`, "_ = fmt.Print|print(1)|fmt.Print()",
		},
		"a fix orphans a group": {
			`(|"time"||"` + retry + `"|)`, "time.Sleep(1)|retry.Do()", []swap{{"time.Sleep(1)", retry, "Do"}},
			`(|"` + retry + `"|)`, "_ = retry.Do|retry.Do()",
		},
		"a local of the same name keeps no import": {
			`(|"fmt"|"time"|)`, "time.Sleep(1)|var time struct{ x int }|fmt.Print(time.x)", []swap{{"time.Sleep(1)", "fmt", "Print"}},
			`(|"fmt"|)`, "_ = fmt.Print|var time struct{ x int }|fmt.Print(time.x)",
		},
		"a lone import becomes a block": {
			`"fmt" // prints`, "fmt.Print()|print(1)|print(2)|print(3)", []swap{{"print(1)", retry, "Do"}, {"print(2)", "time", "Sleep"}, {"print(3)", retry, "Do"}},
			`(|"fmt" // prints||"` + retry + `"|)`, "fmt.Print()|_ = retry.Do|print(2)|_ = retry.Do",
		},
		"the first import": {"", "print(1)", []swap{{"print(1)", "time", "Sleep"}}, `(|"time"|)`, "_ = time.Sleep"},
		"the only import is replaced": {
			`(|"fmt"|)`, "fmt.Print()", []swap{{"fmt.Print()", "time", "Sleep"}}, `(|"time"|)`, "_ = time.Sleep",
		},
	} {
		t.Run(name, func(t *testing.T) {
			check(t, source(c.imports, c.body), source(c.wantImports, c.wantBody), func(s subject) []*Fix {
				var set Set
				for _, w := range c.swaps {
					b := s.Fix(s.at(w.old))
					b.Replace(s.at(w.old).Node(), "_ = "+b.Qualify(s.at(w.old), w.path, w.member))
					fix := b.Done("Swap")
					load(t, s.apply(fix))
					set.Add(fix)
				}
				s.checkEveryChoice(set.Fixes)
				return set.Fixes
			})
		})
	}
}

// checkEveryChoice compiles each subset of the fixes, applied as golangci-lint
// does: it merges equal edits only where they follow each other, and formats.
func (s subject) checkEveryChoice(fixes []*Fix) {
	for choice := range 1 << len(fixes) {
		var chosen []*Fix
		for i, fix := range fixes {
			if choice&(1<<i) != 0 {
				chosen = append(chosen, fix)
			}
		}
		splices := s.splices(chosen)
		slices.SortStableFunc(splices, compareSplices)
		out, err := splice([]byte(s.src), 0, len(s.src), slices.Compact(splices))
		require.NoError(s.t, err)
		out, err = format.Source(out)
		require.NoError(s.t, err)
		load(s.t, string(out))
	}
}

// source returns a file of one function; a bar stands for a line break.
func source(imports, body string) string {
	lines := strings.NewReplacer("||", "\n\n\t", "|)", "\n)", "|", "\n\t")
	if imports != "" {
		imports = "import " + lines.Replace(imports) + "\n\n"
	}
	return "package p\n\n" + imports + "func f() {\n\t" + lines.Replace(body) + "\n}\n"
}

func TestTypesAndNames(t *testing.T) {
	s := load(t, `package p

import "k8s.io/client-go/kubernetes"

type count int

var pods, secret = kubernetes.Pods(), kubernetes.Secret()

func f[T any](uid int) (count, T, [2]bool, *int, string, error) {
	print(uid)
	var fresh int
	panic(fresh)
}
`)
	at := s.at("print(uid)")
	typeOf := func(name string) types.Type { return s.pass.Pkg.Scope().Lookup(name).Type() }
	b := s.Fix(at)
	assert.Equal(t, "map[string][]corev1.Pod", b.Type(at, typeOf("pods")))
	assert.Equal(t, `return 0, *new(T), [2]bool{}, nil, "", err`, b.Return(at, "err"))
	assert.Equal(t, "latest", b.Name(at, "fresh", "pods", "len", "latest"))
	assert.Equal(t, []string{"uid2", "uid3"}, []string{b.Name(at, "uid"), b.Name(at, "uid")})
	assert.Equal(t, "kubernetes2", b.PackageName("kubernetes"))
	b.InsertBefore(at, "print()")
	require.NotNil(t, b.Done("Add"))

	b = s.Fix(at)
	assert.Equal(t, "uid4", b.Name(at, "uid"), "an earlier fix keeps its names")
	b.InsertBefore(at, "var _ "+b.Type(at, typeOf("secret")))
	assert.Nil(t, b.Done("Add"), "the type is not exported")
	assert.Equal(t, fmt.Sprintf(noName, "kubernetes.secret"), b.Withheld())
}

func TestVersion(t *testing.T) {
	const lib = "k8s.io/client-go"
	for text, want := range map[string]Version{
		"":                            "",
		"require " + lib + " v0.31.2": "v0.31.2",
		"require " + lib + " v12.0.0+incompatible":                                  "",
		"require " + lib + " v0.0.0-20191016111102-bec269661e48":                    "",
		"require " + lib + " v0.0.0\nreplace " + lib + " => " + lib + " v0.34.1":    "v0.34.1",
		"require " + lib + " v0.30.0\nreplace " + lib + " => ./staging":             "",
		"require " + lib + " v0.30.0\nreplace " + lib + " v0.29.0 => x.io/y v0.1.0": "v0.30.0",

		"require " + lib + " v0.0.0\nreplace " + lib + " => x.io/k3s/staging v1.34.1-k3s1": "v0.34.1",
		"require " + lib + " v0.30.0\nreplace " + lib + " => x.io/fork v0.31.0-patched":    "v0.31.0",
		"require " + lib + " v0.30.0\nreplace " + lib + " => x.io/fork v1.2.0":             "",
		"require " + lib + " v0.30.0\nreplace " + lib + " => x.io/fork/v2 v2.31.0":         "",
	} {
		mod, err := modfile.Parse("go.mod", []byte(text), nil)
		require.NoError(t, err)
		assert.Equal(t, want, versionIn(mod, lib), text)
	}
	assert.True(t, Version("v0.31.0").AtLeast("v0.31"))
	assert.True(t, Version("v0.30.9").Below("v0.31"))
	assert.False(t, Version("").AtLeast("v0.1") || Version("").Below("v9"))
}
