package systemtest

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

var randomPackages = flag.Int("random", 150, "how many packages of random code to analyse")

// Random code feeds variables, funcs and calls back into themselves, as no fixture's author would.
func TestRandomCodeIsAnalysedToTheEnd(t *testing.T) {
	t.Parallel()
	files := tree{}
	for seed := range *randomPackages {
		files[fmt.Sprintf("seed%d/code.go", seed)] = randomPackage(uint64(seed))
	}
	spoke := map[string]bool{}
	for _, f := range newModule(t, withImports(t, files, randomImports)).findings(t, "-unsafe-fixes", "-datapanic.strict", "-requeue.strict") {
		spoke[f.Rule] = true
	}
	assert.Subset(t, slices.Collect(maps.Keys(spoke)), []string{"staleretry", "cachemutation", "datapanic", "heavyhandler", "optionalfield"})
}

// In a template, $name is an expression of that sort, and #name is its variable.
// BODY is some statements, and EXIT leaves the function.
var placeholder = regexp.MustCompile(`[$#][a-z]+|BODY|EXIT`)

// A sort is a type, and the ways to compute it.
type sort struct {
	typ       string
	templates []string
}

var sorts = map[string]sort{
	"pod": {"*corev1.Pod", []string{"$pod.DeepCopy()", "$obj.(*corev1.Pod)", "$pods[0]", "(&corev1.Pod{ObjectMeta: $pod.ObjectMeta})", "$list.pod", "same($pod)"}},
	"err": {"error", []string{
		"errors.Join($err, $err)", `fmt.Errorf("%w", $err)`, `fmt.Errorf("%v", $err)`, "client.IgnoreNotFound($err)", "$run()", "errors.Join($errs...)",
		"c.Update(ctx, $pod)", "c.Status().Update(ctx, $pod)", "c.Get(ctx, client.ObjectKeyFromObject($pod), $pod)", "c.Patch(ctx, $pod, client.MergeFrom($pod))",
		"retry.RetryOnConflict(retry.DefaultRetry, $run)", "c.sync(ctx, $pod, $err)",
	}},
	"errs":   {"[]error", []string{"append($errs, $err)", "slices.Compact($errs)"}},
	"text":   {"string", []string{"$pod.Name", "$labels[$text]", "$obj.(string)", "$err.Error()", "metav1.GetControllerOf($pod).Kind"}},
	"obj":    {"any", []string{"any($pod)", "any($list)", "$obj.(cache.DeletedFinalStateUnknown).Obj", "$obj.(map[string]any)[$text]"}},
	"labels": {"map[string]string", []string{"$pod.Labels", "maps.Clone($labels)"}},
	"pods":   {"[]*corev1.Pod", []string{"append($pods, $pod)", "$pods[1:]", "slices.DeleteFunc($pods, func(*corev1.Pod) bool { return $ok })"}},
	"ok":     {"bool", []string{"!$ok", "($ok && $ok)", "($err == nil)", "apierrors.IsConflict($err)", "(len($errs) > 0)", "($pod == nil)"}},
	"run":    {"func() error", []string{"(func() error {\nBODY\nreturn $err\n})", "wrap($run)", "same($run)", "$list.run"}},
	"list":   {"*node", []string{"$list.next", "(&node{$list, $pod, $run})"}},
}

var randomStatements = []string{
	"if $ok {\nBODY\n}", "if $ok {\nEXIT\n}", "if $err != nil {\nEXIT\n}", "if $ok {\npanic($obj)\n}",
	"for $ok {\nBODY\n}", "for {\nBODY\nif $ok {\nbreak\n}\n}", "for _, #pod = range $pods {\nBODY\n}",
	"defer func() {\nBODY\n}()", "go func() {\nBODY\n}()", "switch {\ncase $ok:\nBODY\nfallthrough\ndefault:\nBODY\n}",
	"#pod, #err = c.lister.Get($text)", "#pod, #ok = $obj.(*corev1.Pod)", "#err = $err", "#err = $err", "#run = $run", "#pod = $pod",
	"#errs = $errs", "#obj = $obj", "#list = $list", "#pods = $pods", "#labels = $labels", "*#pod = *$pod",
	"$pod.Spec.NodeName = $text", "$pod.Status.Message = $text", "$pod.ResourceVersion = $text", "$labels[$text] = $text",
	"$list.next = $list", "_ = resource.MustParse($text)", "time.Sleep(time.Second)",
	"#err = c.Update(ctx, $pod)", "if c.Update(ctx, $pod) == nil {\nEXIT\n}", "#err = c.sync(ctx, $pod, $err)",
	"#err = retry.RetryOnConflict(retry.DefaultRetry, func() error {\nBODY\nreturn c.Update(ctx, $pod)\n})",
}

var randomImports = map[string]string{
	"context": "context", "errors": "errors", "fmt": "fmt", "maps": "maps", "slices": "slices", "time": "time",
	"corev1": "k8s.io/api/core/v1", "apierrors": "k8s.io/apimachinery/pkg/api/errors", "resource": "k8s.io/apimachinery/pkg/api/resource",
	"metav1": "k8s.io/apimachinery/pkg/apis/meta/v1", "listers": "k8s.io/client-go/listers/core/v1", "cache": "k8s.io/client-go/tools/cache",
	"retry": "k8s.io/client-go/util/retry", "client": "sigs.k8s.io/controller-runtime/pkg/client", "reconcile": "sigs.k8s.io/controller-runtime/pkg/reconcile",
}

const randomPrelude = `package random

type node struct {
	next *node
	pod  *corev1.Pod
	run  func() error
}

type controller struct {
	client.Client
	lister listers.PodNamespaceLister
}

func same[T any](v T) T { return v }

func wrap(run func() error) func() error { return func() error { return run() } }

func (c *controller) handler() cache.ResourceEventHandler { return cache.ResourceEventHandlerFuncs{DeleteFunc: c.deleted} }
`

func randomPackage(seed uint64) string {
	r := randomCode{rand.New(rand.NewPCG(seed, 0)), nil}
	// A few kinds of statement, used often, meet each other more than many would.
	for range 10 {
		r.statements = append(r.statements, r.pick(randomStatements))
	}
	return randomPrelude +
		r.function("sync(ctx context.Context, given *corev1.Pod, cause error) error", "pod, err = given, cause", "return $err") +
		r.function("deleted(event any)", "ctx := context.TODO()\n_, obj = ctx, event", "return") +
		r.function("Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error)",
			"pod = new(corev1.Pod)\nerr = c.Get(ctx, req.NamespacedName, pod)", "return reconcile.Result{}, $err")
}

type randomCode struct {
	*rand.Rand
	statements []string
}

func (r randomCode) pick(list []string) string { return list[r.IntN(len(list))] }

func (r randomCode) function(signature, start, exit string) string {
	var variables strings.Builder
	for _, name := range slices.Sorted(maps.Keys(sorts)) {
		fmt.Fprintf(&variables, "var %[1]s %s\n_ = %[1]s\n", name, sorts[name].typ)
	}
	return fmt.Sprintf("\nfunc (c *controller) %s {\n%s%s\n%s\n}\n", signature, &variables, start, r.fill("BODY\nBODY\nBODY\nBODY\nEXIT", exit, 0))
}

func (r randomCode) fill(template, exit string, depth int) string {
	const deepest = 4
	if strings.Contains(template, "func(") {
		exit = ""
	}
	return placeholder.ReplaceAllStringFunc(template, func(hole string) string {
		switch {
		case hole == "EXIT":
			return r.fill(exit, "", depth+1)
		case hole == "BODY" && depth >= deepest:
			return ""
		case hole == "BODY":
			return r.fill(r.pick(r.statements), exit, depth+1) + "\n" + r.fill(r.pick(r.statements), exit, depth+1)
		case hole[0] == '#' || depth >= deepest || r.IntN(2) == 0:
			return hole[1:]
		}
		return r.fill(r.pick(sorts[hole[1:]].templates), "", depth+1)
	})
}
