package kube

import (
	"go/token"
	"go/types"
	"maps"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/mod/modfile"
	"golang.org/x/tools/go/packages"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
)

const (
	testdata  = "../../../testdata"
	applyPath = "k8s.io/client-go/applyconfigurations/core/v1"
)

// loadPinned loads the table's packages that build with testdata/go.mod. A tree
// is represented by its top, or by its package in treeSamples.
var loadPinned = sync.OnceValues(func() (map[string]*types.Package, error) {
	data, err := os.ReadFile(filepath.Join(testdata, "go.mod"))
	if err != nil {
		return nil, err
	}
	mod, err := modfile.Parse("go.mod", data, nil)
	if err != nil {
		return nil, err
	}
	patterns := slices.AppendSeq([]string{applyPath}, maps.Keys(ofNoInterest))
	for p := range sectionsByPath() {
		p = sampleOf(p)
		standard := p != builtinPath && !strings.Contains(p, ".")
		if standard || slices.ContainsFunc(mod.Require, func(r *modfile.Require) bool { return within(p, r.Mod.Path) }) {
			patterns = append(patterns, p)
		}
	}
	pkgs, err := packages.Load(&packages.Config{
		Mode: packages.NeedName | packages.NeedTypes,
		Dir:  testdata,
		Env:  append(os.Environ(), "GOWORK=off", "GOOS=linux"),
	}, patterns...)
	loaded := map[string]*types.Package{builtinPath: nil}
	for _, pkg := range pkgs {
		if len(pkg.Errors) == 0 {
			loaded[pkg.PkgPath] = pkg.Types
		}
	}
	return loaded, err
})

// treeSamples stand for the trees that have no package at the top.
var treeSamples = map[string]string{
	"k8s.io/api":                      "k8s.io/api/core/v1",
	"k8s.io/apimachinery/pkg/api":     APIErrorsPath,
	"k8s.io/apimachinery/pkg/apis":    MetaV1Path,
	"k8s.io/apimachinery/third_party": "k8s.io/apimachinery/third_party/forked/golang/reflect",
	"k8s.io/klog":                     "k8s.io/klog/v2",
	"github.com/stretchr/testify":     "github.com/stretchr/testify/require",
}

func sampleOf(p string) string {
	top := strings.TrimSuffix(p, "/...")
	if sample, ok := treeSamples[top]; ok {
		return sample
	}
	return top
}

func pinned(t *testing.T) map[string]*types.Package {
	t.Helper()
	pkgs, err := loadPinned()
	require.NoError(t, err)
	return pkgs
}

// membersOf returns the functions, variables and methods that pkg declares, by
// the names that rows use. A nil package is the universe.
func membersOf(pkg *types.Package) map[string]types.Object {
	members, scope := map[string]types.Object{}, pkg.Scope()
	for _, name := range scope.Names() {
		switch obj := scope.Lookup(name).(type) {
		case *types.Func, *types.Var, *types.Builtin:
			members[name] = obj
		case *types.TypeName:
			named, ok := obj.Type().(*types.Named)
			if !ok {
				continue
			}
			methods := named.Methods()
			if iface, ok := named.Underlying().(*types.Interface); ok {
				methods = iface.ExplicitMethods()
			}
			for m := range methods {
				members[memberName(m)] = m
			}
		}
	}
	return members
}

func TestRowsNameWhatExists(t *testing.T) {
	pkgs := pinned(t)
	for _, s := range table {
		var names []string
		for p := range strings.FieldsSeq(s.paths) {
			if pkg, ok := pkgs[sampleOf(p)]; ok {
				names = slices.AppendSeq(names, maps.Keys(membersOf(pkg)))
			} else {
				assert.NotEmpty(t, s.unpinned, "%s does not build with testdata/go.mod, and its section does not say so", p)
			}
		}
		for _, r := range s.rows {
			assert.NotZero(t, r.entry, "%s: %s", s.paths, r.members)
			for pattern := range strings.FieldsSeq(r.members) {
				assert.Regexp(t, `^[\w*]+(\.[\w*]+)?$`, pattern, s.paths)
				if len(names) == 0 || r.members == everything {
					continue
				}
				exists := slices.ContainsFunc(names, func(name string) bool { return matches(pattern, name) })
				assert.Equal(t, !strings.HasPrefix(s.unpinned, "before "), exists, "whether %s has %s", s.paths, pattern)
			}
		}
	}
}

func TestEntriesFitSignatures(t *testing.T) {
	for _, pkg := range pinned(t) {
		for _, obj := range membersOf(pkg) {
			if sig, ok := obj.Type().Underlying().(*types.Signature); ok && obj.Exported() {
				checkFit(t, Name(obj), Lookup(obj), sig)
			}
		}
	}
}

func checkFit(t *testing.T, name string, e *Entry, sig *types.Signature) {
	t.Helper()
	args := slices.Collect(sig.Params().Variables())
	operands := args
	if sig.Recv() != nil {
		operands = slices.Insert(slices.Clone(args), 0, sig.Recv())
	}
	isFunc := func(vars []*types.Var, i int) bool {
		if i == len(vars)-1 && sig.Variadic() {
			return gotype.IsFunc(vars[i].Type().(*types.Slice).Elem())
		}
		return i < len(vars) && gotype.IsFunc(vars[i].Type())
	}
	if e.Retries() {
		assert.True(t, isFunc(args, e.Retry.Func) || e.Retry.Kind == UntilMatch, "%s retries what is no func", name)
		for _, i := range e.Retry.Limits {
			assert.Less(t, i, len(args), name)
		}
	}
	for _, c := range e.Calls {
		assert.True(t, isFunc(operands, c.Func), "%s calls what is no func", name)
		for _, arg := range c.Args {
			assert.Less(t, arg.Operand, len(operands), name)
		}
	}
	for _, m := range e.Mutates {
		assert.Less(t, m.Operand, len(operands), name)
	}
	for _, a := range e.Aliases {
		assert.Less(t, a.Operand, len(operands), name)
		assert.Less(t, a.Result, sig.Results().Len(), name)
	}
	if e.Informer == AddsHandler || e.Informer == MakesInformer {
		assert.Less(t, e.Handler, len(args), name)
	}
	if e.Ends != 0 {
		assert.Zero(t, sig.Results().Len(), "%s never returns, but has results", name)
	}
	if e.Errors == TestsConflict || e.Errors == TestsOther {
		assert.True(t, len(args) > 0 && IsError(args[0].Type()), "%s tests what is no error", name)
	}
}

// ofNoInterest lists the exported functions and methods that need no row, in
// the packages that are described in full.
var ofNoInterest = map[string]string{
	RetryPath:          "",
	WaitPath:           "Backoff.* BackoffManager.* DelayFunc.Concurrent DelayFunc.Timer New*BackoffManager Timer.*",
	WorkqueuePath:      "*Metric.* MetricsProvider.* SetProvider *RateLimiter.* Default*RateLimiter DefaultQueue Queue.* WithChunkSize",
	controllerutilPath: "",
	ClientPath: `*.ApplyTo* *Options.ApplyOpt* *Options.As* InNamespace.AsSelector Patch.Data Patch.Type
		Client.GroupVersionKindFor Client.IsObjectNamespaced Client.RESTMapper`,

	"k8s.io/client-go/dynamic":                  "ConfigFor LegacyAPIPathResolverFunc New NewForConfig*",
	"k8s.io/client-go/gentype":                  "Client.GetClient Client.GetNamespace FakeClient.Kind FakeClient.Namespace FakeClient.Resource New*Client* *PointerSlice PrefersProtobuf",
	"k8s.io/client-go/metadata":                 "ConfigFor NewForConfig*",
	"k8s.io/client-go/scale":                    "New* PreferredResourceMapper.* ScaleConverter.* ScaleKindResolver.*",
	"k8s.io/client-go/kubernetes/typed/core/v1": "New NewForConfig* GetInvolvedObjectNameFieldLabel EventExpansion.GetFieldSelector *Expansion.ProxyGet",
}

// A library's new function fails this test until it has a row or is listed.
func TestCentralPackagesAreDescribed(t *testing.T) {
	pkgs := pinned(t)
	for pkgPath, listed := range ofNoInterest {
		t.Run(path.Base(pkgPath), func(t *testing.T) {
			require.Contains(t, pkgs, pkgPath)
			var undescribed []string
			for name, obj := range membersOf(pkgs[pkgPath]) {
				if isCallable(name, obj) && !isDescribed(*Lookup(obj)) {
					undescribed = append(undescribed, name)
				}
			}
			for pattern := range strings.FieldsSeq(listed) {
				before := len(undescribed)
				undescribed = slices.DeleteFunc(undescribed, func(name string) bool { return matches(pattern, name) })
				assert.Less(t, len(undescribed), before, "%s is listed needlessly", pattern)
			}
			slices.Sort(undescribed)
			assert.Empty(t, undescribed)
		})
	}
}

// isCallable reports whether a user's code can name the function.
func isCallable(name string, obj types.Object) bool {
	_, isFunc := obj.(*types.Func)
	return isFunc && obj.Exported() && token.IsExported(name)
}

// isDescribed reports whether e says more than any method's name does.
func isDescribed(e Entry) bool {
	e.ReadOnly, e.FromReceiver, e.Keeps, e.Fails, e.Data = false, false, false, 0, 0
	return !reflect.ValueOf(e).IsZero()
}
