package systemtest

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/types"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/analysis/checker"
	"golang.org/x/tools/go/packages"

	"github.com/ctrlvet/ctrlvet/analyzers"
)

// A growth is a kind of code that can be made as large as one likes.
type growth struct {
	name     string
	size     int // the largest that ctrlvet promises to handle in linear time
	generate func(n int) string
	want     map[string]int // the findings at that size, by rule
}

// throughStep is what must be found in [aroundStep].
var throughStep = map[string]int{"staleretry": 1, "heavyhandler": 1, "cachemutation": 1, "datapanic": 1}

var growths = []growth{
	{"retries", 2000, manyRetries, map[string]int{"staleretry": 500, "unboundedretry": 500, "retryerror": 500, "lostupdate": 500}},
	{"branches", 2000, manyBranches, map[string]int{"staleretry": 1}},
	{"loop", 1000, retriesInOneLoop, map[string]int{"staleretry": 1}},
	{"writes", 1000, manyWrites, map[string]int{"staleretry": 1}},
	{"logged", 1000, manyLoggedWrites, map[string]int{"staleretry": 1}},
	{"decorators", 1000, manyDecorators, throughStep},
	{"chain", 5000, callChain, throughStep},
	{"cycle", 1000, recursionCycle, map[string]int{"unboundedretry": 1}},
	{"closures", 300, nestedClosures, throughStep},
	{"implementations", 1000, manyImplementations, throughStep},
	{"diamond", 60, diamond, throughStep},
	{"visitor", 300, treeVisitor, throughStep},
	{"rotations", 300, treeRotations, throughStep},
	{"rewriter", 800, treeRewriter, throughStep},
	{"maps", 1000, manyMaps, map[string]int{"cachemutation": 1}},
}

const (
	byName   = "(ctx context.Context, api typedcore.NodeInterface, name string) error"
	byObject = "(ctx context.Context, api typedcore.NodeInterface, node *corev1.Node) error"
	get      = "node, err := api.Get(ctx, name, metav1.GetOptions{})\nif err != nil {\nreturn err\n}\n"
	update   = "_, err = api.Update(ctx, node, metav1.UpdateOptions{})\n"
)

// repeat joins the texts for 0 to n-1.
func repeat(n int, text func(i int) string) string {
	var out strings.Builder
	for i := range n {
		out.WriteString(text(i))
	}
	return out.String()
}

func function(name string, i int, signature, body string) string {
	return fmt.Sprintf("\nfunc %s%d%s {\n%s\n}\n", name, i, signature, body)
}

func call(name string, i int) string { return fmt.Sprintf("%s%d(ctx, api, node)", name, i) }

func retried(body string) string {
	return "return retry.RetryOnConflict(retry.DefaultRetry, func() error {\n" + body + "\n})"
}

func manyRetries(n int) string {
	const change = "node.Spec.Unschedulable = true\n"
	bodies := []string{
		get + change + retried(update+"return err"),
		"for {\n" + get + change + update + "if !apierrors.IsConflict(err) {\nreturn err\n}\n}",
		retried(get + change + update + "if err != nil {\nreturn fmt.Errorf(\"cordoning: %v\", err)\n}\nreturn nil"),
		get + change + retried(strings.Replace(get, "node", "live", 1)+"node.ResourceVersion = live.ResourceVersion\n"+update+"return err"),
	}
	return repeat(n, func(i int) string { return function("Cordon", i, byName, bodies[i%len(bodies)]) })
}

func manyBranches(n int) string {
	branches := repeat(n, func(i int) string {
		return fmt.Sprintf("if value%[1]d, ok := node.Annotations[\"a%[1]d\"]; ok {\nnode.Labels[\"l%[1]d\"] = value%[1]d\n}\n", i)
	})
	return function("Label", 0, byName, get+retried(branches+update+"return err"))
}

// attempt reads, changes and writes a node, and then does onError if that fails.
func attempt(i int, onError string) string {
	return fmt.Sprintf("{\n%snode.Labels[\"l%d\"] = name\n%sif err != nil {\n%s\n}\n}\n", get, i, update, onError)
}

func retriesInOneLoop(n int) string {
	retries := repeat(n, func(i int) string {
		return "if err := func() error {\n" + retried(attempt(i, "return err")+"return nil") + "\n}(); err != nil {\nreturn err\n}\n"
	})
	return function("Seed", 0, byName, "for ctx.Err() == nil {\n"+retries+"}\n"+get+retried(update+"return err"))
}

func manyWrites(n int) string {
	return function("Seed", 0, byName, get+retried(repeat(n, func(i int) string { return attempt(i, "return err") })+update+"return err"))
}

func manyLoggedWrites(n int) string {
	writes := repeat(n, func(i int) string { return attempt(i, "utilruntime.HandleError(err)") })
	return function("Seed", 0, byName, writes+get+retried(update+"return err"))
}

func manyDecorators(n int) string {
	return aroundStep + "\ntype auditor interface{ audit(name string) }\n\nvar Auditor auditor\n" +
		function("step", 0, byObject, "Auditor.audit(node.Name)\n"+leaf) +
		repeat(n, func(i int) string {
			return fmt.Sprintf("\ntype filter%[1]d struct{ inner auditor }\n\nvar _ auditor = filter%[1]d{}\n\n"+
				"func (f filter%[1]d) audit(name string) {\nif name != \"%[1]d\" {\nf.inner.audit(name)\n}\n}\n", i)
		})
}

func recursionCycle(n int) string {
	last := get + update + "if apierrors.IsConflict(err) {\nreturn Try0(ctx, api, name)\n}\nreturn err"
	return function("Try", n-1, byName, last) + repeat(n-1, func(i int) string {
		return function("Try", i, byName, fmt.Sprintf("return Try%d(ctx, api, name)", i+1))
	})
}

// leaf parses cluster data, changes its argument and writes it.
const leaf = `spare := resource.MustParse(node.Annotations["spare"])
node.Labels["spare"] = spare.String()
_, err := api.Update(ctx, node, metav1.UpdateOptions{})
return err`

// aroundStep calls step0 from a stale retry and from a handler, so that each
// kind of effect must travel all the way from the leaf.
const aroundStep = `
func Retry` + byName + ` {
` + get + `return retry.RetryOnConflict(retry.DefaultRetry, func() error { return step0(ctx, api, node) })
}

func Handler(ctx context.Context, api typedcore.NodeInterface) cache.ResourceEventHandler {
return cache.ResourceEventHandlerFuncs{AddFunc: func(obj any) {
node := obj.(*corev1.Node)
utilruntime.HandleError(step0(ctx, api, node))
}}
}
`

func callChain(n int) string {
	return aroundStep + function("step", n, byObject, leaf) + repeat(n, func(i int) string {
		return function("step", i, byObject, "return "+call("step", i+1))
	})
}

func nestedClosures(n int) string {
	return aroundStep + function("step", 0, byObject, strings.Repeat("return func() error {\n", n)+leaf+strings.Repeat("\n}()", n))
}

func manyImplementations(n int) string {
	return aroundStep + "\ntype writer interface{ write" + byObject + " }\n" +
		"\nvar writers = map[string]writer{\n" + repeat(n, func(i int) string { return fmt.Sprintf("\"%[1]d\": writer%[1]d{},\n", i) }) + "}\n" +
		function("step", 0, byObject, "return writers[node.Name].write(ctx, api, node)") +
		function("step", 1, byObject, leaf) +
		repeat(n, func(i int) string {
			return fmt.Sprintf("\ntype writer%[1]d struct{}\n\nfunc (writer%[1]d) write%[2]s {\nreturn %[3]s\n}\n", i, byObject, call("step", 1))
		})
}

// diamond has 2ⁿ paths to its leaf.
func diamond(n int) string {
	return aroundStep + function("step", n, byObject, leaf) + repeat(n, func(i int) string {
		fork := fmt.Sprintf("if node.Labels[\"l%d\"] == \"\" {\nreturn %s\n}\nreturn %s", i, call("left", i), call("right", i))
		join := "return " + call("step", i+1)
		return function("step", i, byObject, fork) + function("left", i, byObject, join) + function("right", i, byObject, join)
	})
}

// treeVisitor has a visitor that hands itself to the walk again, which calls it on n parts.
func treeVisitor(n int) string {
	return aroundStep + "\ntype Schema struct {\n" + repeat(n, func(i int) string { return fmt.Sprintf("Part%d *Schema\n", i) }) + "}\n" +
		function("walk", 0, "(s *Schema, visit func(*Schema))", repeat(n, func(i int) string { return fmt.Sprintf("visit(s.Part%d)\n", i) })) +
		function("Prune", 0, "(root *Schema)", "var visit func(*Schema)\nvisit = func(s *Schema) {\ns.Part0 = nil\nwalk0(s, visit)\n}\nwalk0(root, visit)") +
		function("step", 0, byObject, leaf)
}

// treeRotations rewires a tree n times, between storing an object beside it and changing that.
func treeRotations(n int) string {
	const tree = `
type branch struct {
left, right, parent *branch
node *corev1.Node
}

type index struct {
root *branch
last *corev1.Node
}

func (x *index) rotate(b *branch) {
for ; b != nil; b = b.parent {
up := b.right
b.right, up.left.parent = up.left, b
up.parent, b.parent.left = b.parent, up
up.left, b.parent, x.root = b, up, up
}
}

func (x *index) add(node *corev1.Node) {
x.root.left = &branch{node: node, parent: x.root}
x.rotate(x.root.left)
x.last = node
}

var nodes index
`
	return aroundStep + tree + function("step", 1, byObject, leaf) +
		function("step", 0, byObject, "x := &nodes\n"+strings.Repeat("x.add(node)\n", n)+"return step1(ctx, api, x.last)")
}

// treeRewriter has a recursion with n cases, each of which stores into other fields.
func treeRewriter(n int) string {
	return aroundStep + "\ntype term interface{ isTerm() }\n" +
		repeat(n, func(i int) string {
			return fmt.Sprintf("\ntype term%[1]d struct {\nleft%[1]d term\nrest%[1]d []term\nnotes map[string]string\n}\n\nfunc (*term%[1]d) isTerm() {}\n", i)
		}) +
		function("Rewrite", 0, "(t term) term", "switch t := t.(type) {\n"+repeat(n, func(i int) string {
			return fmt.Sprintf("case *term%[1]d:\nt.left%[1]d = Rewrite0(t.left%[1]d)\nfor i := range t.rest%[1]d {\nt.rest%[1]d[i] = Rewrite0(t.rest%[1]d[i])\n}\nclear(t.notes)\n", i)
		})+"}\nreturn t") +
		function("step", 0, byObject, leaf)
}

// manyMaps has a helper that changes n maps of its caller's, of which the last is a cached object's.
func manyMaps(n int) string {
	return "\ntype tally struct {\n" + repeat(n, func(i int) string { return fmt.Sprintf("group%d map[string]string\n", i) }) + "}\n" +
		function("mark", 0, "(t *tally)", repeat(n, func(i int) string { return fmt.Sprintf("clear(t.group%d)\n", i) })) +
		function("Handler", 0, "() cache.ResourceEventHandler", fmt.Sprintf(
			"return cache.ResourceEventHandlerFuncs{AddFunc: func(obj any) {\nmark0(&tally{group%d: obj.(*corev1.Node).Labels})\n}}", n-1))
}

// at returns the package of size n, in the directory named for the growth.
func (g growth) at(t testing.TB, n int) tree {
	files := tree{g.name + "/code.go": "package " + g.name + "\n" + g.generate(n)}
	return withImports(t, files, importsOf(t, fixture(t, "shapes")))
}

func (g growth) sourceSize(t testing.TB, n int) float64 {
	return float64(len(g.at(t, n)[g.name+"/code.go"]))
}

func TestLargeCodeIsAnalysedInFull(t *testing.T) {
	var trees []tree
	for _, g := range growths {
		trees = append(trees, g.at(t, g.size))
	}
	findings := newModule(t, merged(trees...)).findings(t, "./...")
	for _, g := range growths {
		got := map[string]int{}
		for _, f := range within(g.name, findings) {
			got[f.Rule]++
		}
		assert.Equal(t, g.want, got, g.name)
	}
}

// BenchmarkScaling runs all rules, fixes included, on each growth at a tenth of
// its size and at the whole. The second line of a pair also gives the ratios,
// which should stay below 15 unless that of the source's bytes is higher still.
func BenchmarkScaling(b *testing.B) {
	shapes := newModule(b, fixture(b, "shapes")).load(b, ".")
	for _, g := range growths {
		b.Run(g.name, func(b *testing.B) {
			var small cost
			b.Run("1x", func(b *testing.B) { small = analyse(b, g.typeCheck(b, g.size/10, shapes)) })
			b.Run("10x", func(b *testing.B) {
				if large := analyse(b, g.typeCheck(b, g.size, shapes)); small != (cost{}) {
					b.ReportMetric(large.seconds/small.seconds, "x-time")
					b.ReportMetric(large.bytes/small.bytes, "x-bytes")
					b.ReportMetric(g.sourceSize(b, g.size)/g.sourceSize(b, g.size/10), "x-source")
				}
			})
		})
	}
}

// typeCheck returns the package of size n, on the imports of another. go/packages
// would compile it too, which takes the compiler minutes.
func (g growth) typeCheck(b *testing.B, n int, like *packages.Package) *packages.Package {
	name := filepath.Join(newModule(b, g.at(b, n)).path, g.name, "code.go")
	file, err := parser.ParseFile(like.Fset, name, nil, parser.ParseComments|parser.SkipObjectResolution)
	require.NoError(b, err)
	info := &types.Info{
		Types:        map[ast.Expr]types.TypeAndValue{},
		Instances:    map[*ast.Ident]types.Instance{},
		Defs:         map[*ast.Ident]types.Object{},
		Uses:         map[*ast.Ident]types.Object{},
		Implicits:    map[ast.Node]types.Object{},
		Selections:   map[*ast.SelectorExpr]*types.Selection{},
		Scopes:       map[ast.Node]*types.Scope{},
		FileVersions: map[*ast.File]string{},
	}
	path := fixtureModule + "/" + g.name
	checked, err := (&types.Config{Importer: importer(like.Imports)}).Check(path, like.Fset, []*ast.File{file}, info)
	require.NoError(b, err)
	pkg := *like
	pkg.ID, pkg.PkgPath, pkg.Name, pkg.CompiledGoFiles = path, path, g.name, []string{name}
	pkg.Syntax, pkg.Types, pkg.TypesInfo = []*ast.File{file}, checked, info
	pkg.Imports = nil // the libraries are known by table, and have no facts to give
	return &pkg
}

type importer map[string]*packages.Package

func (i importer) Import(path string) (*types.Package, error) { return i[path].Types, nil }

// A cost is what one analysis takes and allocates.
type cost struct{ seconds, bytes float64 }

func analyse(b *testing.B, pkg *packages.Package) cost {
	b.ReportAllocs()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for b.Loop() {
		graph, err := checker.Analyze(analyzers.All(), []*packages.Package{pkg}, &checker.Options{Sequential: true})
		require.NoError(b, err)
		for _, action := range graph.Roots {
			require.NoError(b, action.Err)
		}
		require.True(b, slices.ContainsFunc(graph.Roots, func(a *checker.Action) bool { return len(a.Diagnostics) > 0 }))
	}
	runtime.ReadMemStats(&after)
	return cost{b.Elapsed().Seconds() / float64(b.N), float64(after.TotalAlloc-before.TotalAlloc) / float64(b.N)}
}
