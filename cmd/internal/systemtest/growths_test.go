package systemtest

import (
	"fmt"
	"strings"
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
	{"forwarders", 1000, manyForwarders, throughStep},
	{"chain", 5000, callChain, throughStep},
	{"cycle", 1000, recursionCycle, map[string]int{"unboundedretry": 1}},
	{"closures", 300, nestedClosures, throughStep},
	{"implementations", 1000, manyImplementations, throughStep},
	{"diamond", 60, diamond, throughStep},
	{"visitor", 300, treeVisitor, throughStep},
	{"rotations", 300, treeRotations, throughStep},
	{"rewriter", 800, treeRewriter, throughStep},
	{"maps", 1000, manyMaps, map[string]int{"cachemutation": 1}},
	{"doubling", 60, doublingStructs, throughStep},
	{"forks", 60, forkingCalls, throughStep},
	{"sums", 60, forkingResults, throughStep},
	{"ranges", 100, nestedRanges, throughStep},
	{"wrappers", 1000, wrapperChain, throughStep},
	{"choices", 100, chosenFuncs, throughStep},
	{"relays", 100, relayedFuncs, map[string]int{"staleretry": 1}},
	{"twice", 100, doubledFuncs, map[string]int{"heavyhandler": 1, "cachemutation": 1, "datapanic": 1}},
	{"mutations", 400, manyMutations, map[string]int{"cachemutation": 400}},
	{"panics", 400, manyPanics, map[string]int{"datapanic": 400}},
	{"fields", 1000, wideStruct, throughStep},
	{"cases", 300, manyCases, throughStep},
	{"literals", 500, manyLiterals, throughStep},
	{"reconcile", 300, longReconcile, map[string]int{"requeue": 1, "noopwrite": 1, "optionalfield": 1}},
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

// manyForwarders has n decorators that hand on an object and an error, around one that writes.
func manyForwarders(n int) string {
	return aroundStep + "\ntype saver interface{ save" + byObject + " }\n\ntype store struct{}\n\nvar Saver saver = store{}\n" +
		"\nfunc (store) save" + byObject + " {\nvar err error\n" + update + "return err\n}\n" +
		function("step", 0, byObject, "if node.Name == \"\" {\nreturn Saver.save(ctx, api, &corev1.Node{})\n}\n"+leaf) +
		repeat(n, func(i int) string {
			return fmt.Sprintf("\ntype filter%[1]d struct{ inner saver }\n\nvar _ saver = filter%[1]d{}\n\n"+
				"func (f filter%[1]d) save%[2]s {\nif node.Name == \"%[1]d\" {\nreturn nil\n}\nreturn f.inner.save(ctx, api, node)\n}\n", i, byObject)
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

// levels declares a tree with 2ⁿ leaves, each of whose levels has a type of its own.
func levels(n int) string {
	return fmt.Sprintf("\ntype level%d struct {\nnode *corev1.Node\nsize string\n}\n", n) +
		repeat(n, func(i int) string { return fmt.Sprintf("\ntype level%d struct{ left, right *level%d }\n", i, i+1) })
}

// lastLeaf spells a tree of n levels that has only its last leaf.
func lastLeaf(n int, fields string) string {
	return repeat(n, func(i int) string { return fmt.Sprintf("&level%d{right: ", i) }) + fmt.Sprintf("&level%d{%s}", n, fields) + strings.Repeat("}", n)
}

// doublingStructs puts an object into every leaf, and takes it out of the last.
func doublingStructs(n int) string {
	signature := func(i int) string { return fmt.Sprintf("(node *corev1.Node) *level%d", i) }
	return aroundStep + levels(n) +
		function("step", 0, byObject, "last := Build0(node)"+strings.Repeat(".right", n)+
			"\nlast.node.Status.Capacity[\"size\"] = resource.MustParse(last.size)\nvar err error\n"+update+"return err") +
		function("Build", n, signature(n), fmt.Sprintf("return &level%d{node, node.Labels[\"size\"]}", n)) +
		repeat(n, func(i int) string {
			return function("Build", i, signature(i), fmt.Sprintf("return &level%d{Build%d(node), Build%[2]d(node)}", i, i+1))
		})
}

// forkingCalls goes to every leaf, and there parses and changes what it holds.
func forkingCalls(n int) string {
	signature := func(i int) string { return fmt.Sprintf("(l *level%d)", i) }
	return aroundStep + levels(n) +
		function("step", 0, byObject, "Visit0("+lastLeaf(n, `node, node.Labels["size"]`)+")\nvar err error\n"+update+"return err") +
		function("Visit", n, signature(n), "size := resource.MustParse(l.size)\nl.node.Labels[\"size\"] = size.String()\nl.size = l.node.Name") +
		repeat(n, func(i int) string {
			return function("Visit", i, signature(i), fmt.Sprintf("if l != nil {\nVisit%d(l.left)\nVisit%[1]d(l.right)\n}", i+1))
		})
}

// forkingResults returns what any of the leaves holds.
func forkingResults(n int) string {
	signature := func(i int) string { return fmt.Sprintf("(l *level%d) (*corev1.Node, string)", i) }
	return aroundStep + levels(n) +
		function("step", 0, byObject, "found, size := Find0("+lastLeaf(n, `node, node.Labels["size"]`)+")\n"+
			"found.Status.Capacity[\"size\"] = resource.MustParse(size)\nvar err error\n"+update+"return err") +
		function("Find", n, signature(n), "return l.node, l.size") +
		repeat(n, func(i int) string {
			return function("Find", i, signature(i), fmt.Sprintf("if l.left != nil {\nreturn Find%d(l.left)\n}\nreturn Find%[1]d(l.right)", i+1))
		})
}

func nestedRanges(n int) string {
	return aroundStep + function("step", 1, byObject, leaf) + function("step", 0, byObject, repeat(n, func(i int) string {
		return fmt.Sprintf("for key%d := range node.Labels {\nnode.Annotations[key%[1]d] = node.Name\n", i)
	})+"utilruntime.HandleError(ctx.Err())\n"+strings.Repeat("}\n", n)+"return step1(ctx, api, node)")
}

// wrapperChain wraps a func in n others, each of which calls the one before.
func wrapperChain(n int) string {
	return aroundStep + "\ntype action func" + byObject + "\n" + function("step", 1, byObject, leaf) +
		function("step", 0, byObject, "h := action(step1)\n"+repeat(n, func(i int) string { return fmt.Sprintf("h = wrap%d(h)\n", i) })+"return h(ctx, api, node)") +
		repeat(n, func(i int) string {
			return function("wrap", i, "(next action) action", "return func"+byObject+" {\nreturn next(ctx, api, node)\n}")
		})
}

// chosenFuncs has n places that store in one variable what they take from it.
func chosenFuncs(n int) string {
	return aroundStep + "\nfunc either[T any](a, b T, first bool) T {\nif first {\nreturn a\n}\nreturn b\n}\n" + function("step", 1, byObject, leaf) +
		function("step", 0, byObject, "done := func() {}\n"+strings.Repeat("done = either(done, done, ctx == nil)\n", n)+"done()\nreturn "+call("step", 1))
}

const withFuncs = "(names []string, first, second func() error) error"

// handsOn gives a write to step0, from a stale retry.
var handsOn = function("Cordon", 0, byName, get+"write := func() error {\n"+update+"return err\n}\n"+retried("return step0(node.Finalizers, write, write)"))

// relayedFuncs hands funcs down through n functions, each of which calls the next in a loop.
func relayedFuncs(n int) string {
	return handsOn + function("step", n, withFuncs, "return first()") + repeat(n, func(i int) string {
		return function("step", i, withFuncs, fmt.Sprintf(
			"for range names {\nif err := step%d(names, first, second); err != nil {\nreturn err\n}\n}\nreturn nil", i+1))
	})
}

// doubledFuncs makes a func that has 2ⁿ paths to step1.
func doubledFuncs(n int) string {
	return aroundStep + "\ntype action func" + byObject + "\n" + function("step", 1, byObject, leaf) +
		function("both", 0, "(first, second action) action",
			"return func"+byObject+" {\nif err := first(ctx, api, node); err != nil {\nreturn err\n}\nreturn second(ctx, api, node)\n}") +
		function("step", 0, byObject, "h := action(step1)\n"+strings.Repeat("h = both0(h, h)\n", n)+"return h(ctx, api, node)")
}

// exchangedFuncs has three functions that hand their funcs to each other, in n loops each.
func exchangedFuncs(n int) string {
	const loop = `for len(names) > 1 {
if err = first(); apierrors.IsConflict(err) {
err = step%d(names, second, first)
}
err = step%d(names, first, func() error { return second() })
}
`
	return handsOn + repeat(3, func(i int) string {
		loops := repeat(n, func(j int) string { return fmt.Sprintf(loop, (i+j+1)%3, (i+j+2)%3) })
		return function("step", i, withFuncs, "var err error\nfor len(names) > 0 {\n"+loops+"}\n"+retried("return second()"))
	}) + function("Seed", 0, byName, get+retried(update+"return err"))
}

// manyMutations has n findings, each with its fix, in one function.
func manyMutations(n int) string {
	return function("Cordon", 0, "(ctx context.Context, api typedcore.NodeInterface, nodes corelisters.NodeLister) error", repeat(n, func(i int) string {
		return fmt.Sprintf("node%d, err := nodes.Get(\"%[1]d\")\nif err != nil {\nreturn err\n}\nnode%[1]d.Spec.Unschedulable = true\n"+
			"if _, err := api.Update(ctx, node%[1]d, metav1.UpdateOptions{}); err != nil {\nreturn err\n}\n", i)
	})+"return nil")
}

func manyPanics(n int) string {
	return function("Resize", 0, "(node *corev1.Node, sizes corev1.ResourceList) error", repeat(n, func(i int) string {
		return fmt.Sprintf("sizes[\"%d\"] = resource.MustParse(node.Annotations[\"%[1]d\"])\n", i)
	})+"return nil")
}

// wideStruct fills n fields, each under a condition, and copies them one by one.
func wideStruct(n int) string {
	return aroundStep + "\ntype record struct {\nnode *corev1.Node\n" + repeat(n, func(i int) string { return fmt.Sprintf("notes%d map[string]string\n", i) }) + "}\n" +
		function("fill", 0, "(r *record, node *corev1.Node)", "r.node = node\n"+repeat(n, func(i int) string {
			return fmt.Sprintf("if node.Labels[\"%d\"] != \"\" {\nr.notes%[1]d = node.Annotations\n}\n", i)
		})) +
		function("clone", 0, "(r *record) *record", "return &record{\nnode: r.node,\n"+repeat(n, func(i int) string { return fmt.Sprintf("notes%d: r.notes%[1]d,\n", i) })+"}") +
		function("step", 0, byObject, "var r record\nfill0(&r, node)\nreturn step1(ctx, api, clone0(&r).node)") + function("step", 1, byObject, leaf)
}

func manyCases(n int) string {
	return aroundStep + function("step", 1, byObject, leaf) + function("step", 0, byObject, "var size string\nswitch node.Name {\n"+repeat(n, func(i int) string {
		return fmt.Sprintf("case \"%d\":\nif size = node.Labels[\"%[1]d\"]; size == \"\" {\nreturn step1(ctx, api, node)\n}\n", i)
	})+"}\nnode.Labels[\"size\"] = size\nreturn nil")
}

// manyLiterals runs a table of n closures, which share two variables.
func manyLiterals(n int) string {
	return aroundStep + function("step", 1, byObject, leaf) + function("step", 0, byObject, "var last string\nsteps := []func() error{\n"+repeat(n, func(i int) string {
		return fmt.Sprintf("func() error {\nnode.Labels[\"%d\"], last = last, node.Name\nreturn step1(ctx, api, node)\n},\n", i)
	})+"}\nfor _, step := range steps {\nif err := step(); err != nil {\nreturn err\n}\n}\nreturn nil")
}

// longReconcile reads, changes and writes n objects, and then has a bug for each of three rules.
func longReconcile(n int) string {
	const read = "var pod corev1.Pod\nif err := r.Get(ctx, req.NamespacedName, &pod); err != nil {\nreturn reconcile.Result{}, client.IgnoreNotFound(err)\n}\n"
	return "\ntype reconciler struct{ client.Client }\n\nfunc (r *reconciler) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {\n" +
		repeat(n, func(i int) string {
			return fmt.Sprintf("if req.Name != \"%d\" {\n%sif pod.Labels == nil {\npod.Labels = map[string]string{}\n}\npod.Labels[\"%[1]d\"] = req.Name\n"+
				"if err := r.Update(ctx, &pod); err != nil {\nreturn reconcile.Result{}, err\n}\n}\n", i, read)
		}) + read + "pod.Annotations[\"seen\"] = req.Name\npod.Status.Message = req.Name\nif err := r.Update(ctx, &pod); err != nil {\n" +
		"return reconcile.Result{RequeueAfter: time.Minute}, err\n}\nreturn reconcile.Result{}, nil\n}\n"
}
