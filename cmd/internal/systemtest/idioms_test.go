package systemtest

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// A bug has a step that does harm to $v, and a caller that makes it harmful.
// The caller runs the step at $call; its counterpart is correct.
type bug struct {
	rule, valueType, step string
	caller, counterpart   string
}

const (
	readNode  = "$v, err := api.Get(ctx, name, metav1.GetOptions{})\nif err != nil {\nreturn err\n}\n$v.Spec.Unschedulable = true\n"
	writeNode = "_, err = api.Update(ctx, $v, metav1.UpdateOptions{})"
	tryNode   = readNode + "$call\nif !apierrors.IsConflict(err) {\nreturn err\n}\n"
	fromCache = "$v, err := lister.Get(name)\nif err != nil {\nreturn err\n}\n"
	logged    = "var err error\n$call\nutilruntime.HandleError(err)"
)

func onAdd(body string) string {
	return "_, err := informer.AddEventHandler(cache.ResourceEventHandlerFuncs{AddFunc: func(obj any) {\n" + body + "\n}})\nreturn err"
}

var bugs = []bug{
	{
		"staleretry", "*corev1.Node", writeNode,
		readNode + retried("var err error\n$call\nreturn err"),
		retried(readNode + "$call\nreturn err"),
	},
	{
		"unboundedretry", "*corev1.Node", writeNode,
		"for {\n" + tryNode + "}",
		"for range 3 {\n" + tryNode + "}\nreturn errors.New(name)",
	},
	{
		"cachemutation", "*corev1.Node", "$v.Spec.Taints = nil\n" + writeNode,
		fromCache + "$call\nreturn err",
		fromCache + "$v = $v.DeepCopy()\n$call\nreturn err",
	},
	{
		"datapanic", "string", "limit := resource.MustParse($v)\nerr = errors.New(limit.String())",
		onAdd("$v := obj.(*corev1.Node).Labels[name]\n" + logged),
		onAdd("$v := \"2\"\n" + logged),
	},
	{
		"heavyhandler", "*corev1.Node", "err = api.Delete(ctx, $v.Name, metav1.DeleteOptions{})",
		onAdd("$v := obj.(*corev1.Node)\n" + logged),
		onAdd("$v := obj.(*corev1.Node)\ngo func() {\n" + logged + "\n}()"),
	},
	{
		"optionalfield", "*corev1.Node", "err = errors.New($v.Spec.ConfigSource.ConfigMap.String())",
		readNode + "$call\nreturn err",
		readNode + "if $v.Spec.ConfigSource == nil {\nreturn nil\n}\n$call\nreturn err",
	},
	{
		"noopwrite", "*corev1.Node", writeNode,
		readNode + "$v.Status.Phase = corev1.NodeRunning\n$call\nreturn err",
		readNode + "$call\nreturn err",
	},
	{
		"requeue", "string", "time.Sleep(time.Minute)\nerr = errors.New($v)",
		"var _ reconcile.Func = func(ctx context.Context, req reconcile.Request) (_ reconcile.Result, err error) {\n$v := req.Name\n$call\nreturn reconcile.Result{}, err\n}\nreturn nil",
		"$v := name\nvar err error\n$call\nreturn err",
	},
}

// An idiom is a way in which a caller gets to a step. Each package has the step
// as the function step, and a harmless one as idle. Those in lib are in another package.
type idiom struct{ call, decls, lib string }

const wrapped = "(next $func) $func {\nreturn $func {\nreturn next($args)\n}\n}\n"

var idioms = map[string]idiom{
	"method_value":  {"run := T{}.run\nerr = run($args)", "type T struct{}\nfunc (T) run$body", ""},
	"method_expr":   {"run := T.run\nerr = run(T{}, $args)", "type T struct{}\nfunc (T) run$body", ""},
	"field":         {"err = t.run($args)", "var t = struct{ run $func }{step}", ""},
	"slice":         {"for _, run := range all {\nif err = run($args); err != nil {\nbreak\n}\n}", "var all = []$func{idle, step}", ""},
	"keyed":         {"err = all[name]($args)", `var all = map[string]$func{"a": idle, "b": step}`, ""},
	"rows":          {"for _, row := range all {\nif err = row.run($args); err != nil {\nbreak\n}\n}", "var all = []struct{ run $func }{{idle}, {step}}", ""},
	"variadic":      {"err = all($args, idle, step)", "func all($params, runs ...$func) error {\nfor _, run := range runs {\nif err := run($args); err != nil {\nreturn err\n}\n}\nreturn nil\n}", ""},
	"embedded":      {"err = t.run($args)", "type I interface{ run($params) error }\ntype T struct{}\nfunc (T) run$body\nvar t = struct{ I }{T{}}", ""},
	"func_type":     {"err = t.run($args)", "type F $func\nfunc (f F) run($params) error { return f($args) }\nvar t interface{ run($params) error } = F(step)", ""},
	"option":        {"err = build(with(step)).run($args)", "type T struct{ run $func }\nfunc with(f $func) func(*T) { return func(t *T) { t.run = f } }\nfunc build(options ...func(*T)) *T {\nt := &T{}\nfor _, o := range options {\no(t)\n}\nreturn t\n}", ""},
	"middleware":    {"err = wrap(wrap(step))($args)", "func wrap" + wrapped, ""},
	"factory":       {"err = bind($args)()", "func bind($params) func() error { return func() error { return step($args) } }", ""},
	"deferred":      {"err = later($args)", "func later($params) (err error) {\ndefer finish($args, &err)\nreturn nil\n}\nfunc finish($params, out *error) { *out = step($args) }", ""},
	"library":       {"_ = slices.ContainsFunc([]$type{$v}, func($v $type) bool {\n$step\nreturn err != nil\n})", "", ""},
	"values":        {"for $v := range slices.Values([]$type{$v}) {\n$step\n}", "", ""},
	"wait_group":    {"var group sync.WaitGroup\ngroup.Go(func() {\n$step\n})\ngroup.Wait()", "", ""},
	"joined":        {"done := make(chan error)\ngo func() { done <- step($args) }()\nerr = <-done", "", ""},
	"channel":       {"c := make(chan $type, 1)\nc <- $v\nerr = step(ctx, api, <-c)", "", ""},
	"constructor":   {"err = newJob($v).run(ctx, api)", "type job struct{ v $type }\nfunc newJob(v $type) *job { return &job{v} }\nfunc (j *job) run(ctx context.Context, api typedcore.NodeInterface) error { return step(ctx, api, j.v) }", ""},
	"once_value":    {"err = sync.OnceValue(func() error { return step($args) })()", "", ""},
	"handed_over":   {"err = with(func(run $func) error { return run($args) })", "func with(use func($func) error) error { return use(step) }", ""},
	"chosen":        {"run := idle\nif name != \"\" {\nrun = step\n}\nerr = run($args)", "", ""},
	"reassigned":    {"run := step\nrun = wrap(run)\nrun = wrap(run)\nerr = run($args)", "func wrap" + wrapped, ""},
	"backward":      {"for _, run := range slices.Backward(all) {\nif err = run($args); err != nil {\nbreak\n}\n}", "var all = []$func{step, idle}", ""},
	"pulled":        {"next, stop := iter.Pull(slices.Values([]$type{$v}))\nif $v, ok := next(); ok {\n$step\n}\nstop()", "", ""},
	"constraint":    {"err = do[T]($args)", "type T struct{}\nfunc (T) run$body\nfunc do[R interface{ run($params) error }]($params) error {\nvar r R\nreturn r.run($args)\n}", ""},
	"recursive":     {"var walk func(int, $type) error\nwalk = func(depth int, $v $type) error {\nif depth > 0 {\nreturn walk(depth-1, $v)\n}\nreturn step($args)\n}\nerr = walk(len(name), $v)", "", ""},
	"registered":    {"for _, run := range all {\nif err = run($args); err != nil {\nbreak\n}\n}", "var all []$func\nfunc register(f $func) { all = append(all, f) }\nfunc init() { register(step) }", ""},
	"factories":     {"err = all[name]().run($args)", "type I interface{ run($params) error }\ntype T struct{}\nfunc (T) run$body\nvar all = map[string]func() I{\"a\": func() I { return T{} }}", ""},
	"overridden":    {"err = build().sync($args)", "type base struct{ self interface{ run($params) error } }\nfunc (b *base) sync($params) error { return b.self.run($args) }\ntype T struct{ base }\nfunc (*T) run$body\nfunc build() *T {\nt := &T{}\nt.self = t\nreturn t\n}", ""},
	"defaulted":     {"err = with($args, nil)", "func with($params, run $func) error {\nif run == nil {\nrun = step\n}\nreturn run($args)\n}", ""},
	"lib_method":    {"err = lib.Handler()($args)", "", "type t struct{}\nfunc (t) run$body\nfunc Handler() $func { return t{}.run }"},
	"lib_interface": {"err = lib.New().Run($args)", "", "type I interface{ Run($params) error }\ntype t struct{}\nfunc (t) Run$body\nfunc New() I { return t{} }\ntype fake struct{}\nfunc (fake) Run($params) error { return nil }\nfunc Fake() I { return fake{} }"},
	"lib_step":      {"err = lib.Step($args)", "", "func Step$body"},
	"lib_callback":  {"err = lib.Do($args, step)", "", "func Do($params, f $func) error { return f($args) }"},
	"lib_wrapper":   {"err = lib.Wrap(step)($args)", "", "func Wrap" + wrapped},
	"lib_iterator":  {"for $v := range lib.Once($v) {\n$step\n}", "", "func Once(v $type) iter.Seq[$type] { return func(yield func($type) bool) { yield(v) } }"},
	"flag":          {"err = pick($args, $on)", "func pick($params, on bool) error {\nif on {\nreturn step($args)\n}\nreturn nil\n}", ""},
	"flag_in_field": {"err = pick($args, T{on: $on})", "type T struct{ on bool }\nfunc pick($params, t T) error {\nif !t.on {\nreturn nil\n}\nreturn step($args)\n}", ""},
	"flag_in_lib":   {"err = lib.Pick($args, \"$on\")", "", "func Pick($params, mode string) (err error) {\nif mode == \"true\" {\n$step\n}\nreturn err\n}"},
}

// unfollowed lists the idioms that put the object in a collection or a struct, for
// the rules that follow only the objects which variables and parameters name.
var unfollowed = map[string][]string{
	"noopwrite":     {"channel", "constructor", "lib_iterator", "library", "pulled", "values"},
	"optionalfield": {"channel", "constructor", "lib_iterator"},
}

// program returns the packages of one bug in one idiom, or of its correct counterpart.
// An idiom with $on keeps the caller, and switches the step off instead.
func (i idiom) program(dir string, b bug, correct bool) (main, lib string) {
	caller, on := b.caller, "true"
	if switched := strings.Contains(i.call, "$on"); correct && switched {
		on = "false"
	} else if correct {
		caller = b.counterpart
	}
	expand := func(text string) string {
		for _, pair := range [][2]string{
			{"$call", i.call}, {"$body", "($params) (err error) {\n$step\nreturn err\n}\n"}, {"$step", b.step}, {"$func", "func($params) error"},
			{"$params", "ctx context.Context, api typedcore.NodeInterface, $v $type"}, {"$args", "ctx, api, $v"},
			{"$type", b.valueType}, {"$on", on}, {"$v", "value"},
		} {
			text = strings.ReplaceAll(text, pair[0], pair[1])
		}
		return text
	}
	main = "package " + dir + "\nfunc Run(ctx context.Context, api typedcore.NodeInterface, lister corelisters.NodeLister, informer cache.SharedInformer, name string) error {\n" +
		caller + "\n}\nfunc step$body\nfunc idle($params) error { return nil }\n" + i.decls + "\n"
	return expand(main), expand("package lib\n" + i.lib + "\n")
}

func TestEveryRuleFollowsEveryIdiom(t *testing.T) {
	var trees []tree
	want := map[string]string{}
	known := importsOf(t, fixture(t, "shapes"))
	maps.Copy(known, map[string]string{
		"errors": "errors", "iter": "iter", "slices": "slices", "sync": "sync", "time": "time",
		"reconcile": "sigs.k8s.io/controller-runtime/pkg/reconcile", "corelisters": "k8s.io/client-go/listers/core/v1",
	})
	for name, i := range idioms {
		for _, b := range bugs {
			for form, rule := range map[string]string{"wrong": b.rule, "right": ""} {
				if slices.Contains(unfollowed[rule], name) {
					continue
				}
				dir := name + "_" + b.rule + "_" + form
				main, lib := i.program(dir, b, rule == "")
				known["lib"], want[dir] = fixtureModule+"/"+dir+"/lib", rule
				files := tree{dir + "/main.go": main}
				if i.lib != "" {
					files[dir+"/lib/lib.go"] = lib
				}
				trees = append(trees, withImports(t, files, known))
			}
		}
	}
	got := map[string][]string{}
	for _, f := range newModule(t, merged(trees...)).findings(t, "./...") {
		dir, _, _ := strings.Cut(f.File, "/")
		got[dir] = append(got[dir], f.Rule)
	}
	for dir, rule := range want {
		if rule == "" {
			assert.Empty(t, got[dir], dir)
		} else {
			assert.True(t, slices.Contains(got[dir], rule), "%s has no finding", dir)
		}
	}
}
