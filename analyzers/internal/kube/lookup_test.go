package kube

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"
	"weak"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// declare type-checks declarations as a package that may import the pinned ones.
func declare(t *testing.T, pkgPath, source string) *types.Package {
	t.Helper()
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, "", "package p\n"+source, 0)
	require.NoError(t, err)
	config := types.Config{Importer: importer(pinned(t)), IgnoreFuncBodies: true}
	pkg, err := config.Check(pkgPath, fset, []*ast.File{file}, nil)
	require.NoError(t, err)
	return pkg
}

type importer map[string]*types.Package

func (i importer) Import(path string) (*types.Package, error) { return i[path], nil }

func lookupPinned(t *testing.T, pkgPath, member string) *Entry {
	t.Helper()
	obj := membersOf(pinned(t)[pkgPath])[member]
	require.NotNil(t, obj, "%s.%s", pkgPath, member)
	return Lookup(obj)
}

func TestLookupOfWhatIsNoCallee(t *testing.T) {
	for _, obj := range []types.Object{nil, (*types.Func)(nil), types.Universe.Lookup("int"), types.NewParam(0, nil, "MustParse", nil)} {
		assert.Equal(t, &Entry{}, Lookup(obj))
	}
}

func TestLookupJoinsItsSources(t *testing.T) {
	errorf := lookupPinned(t, "fmt", "Errorf")
	assert.Equal(t, &Entry{Errors: FormatsError, NewError: true, Data: Wraps, Fails: Independently, Effect: Pure, ReadOnly: true}, errorf)
	assert.Equal(t, Logs, lookupPinned(t, "fmt", "Println").Effect, "an earlier row wins")
	assert.Equal(t, TestsAndSets, lookupPinned(t, "sync/atomic", "Bool.Swap").Effect, "a package wins over its tree")
	assert.Equal(t, Exits, lookupPinned(t, "k8s.io/klog/v2", "Fatalf").Ends, "by convention")
	assert.Equal(t, GetsAndPatches, lookupPinned(t, RuntimeModule, "CreateOrPatch").Object, "a variable")
	assert.Equal(t, Panics, Lookup(types.Universe.Lookup("panic")).Ends)
	assert.Zero(t, lookupPinned(t, "net", "Dialer.MultipathTCP").Work, "Dial* names no method")
}

func TestMajorVersions(t *testing.T) {
	for pkgPath, attempt := range map[string]int{
		"github.com/cenkalti/backoff":    0,
		"github.com/cenkalti/backoff/v4": 0,
		"github.com/cenkalti/backoff/v5": 1,
	} {
		e := Lookup(declare(t, pkgPath, "func Retry() error").Scope().Lookup("Retry"))
		assert.Equal(t, OnAnyError, e.Retry.Kind, pkgPath)
		assert.Equal(t, attempt, e.Retry.Func, pkgPath)
		assert.Equal(t, Retrying, e.Work, pkgPath)
	}
	inner := declare(t, "github.com/rancher/wrangler/v3/pkg/relatedresource", "func Watch()")
	assert.Equal(t, Sync, Lookup(inner.Scope().Lookup("Watch")).Callback)
}

func TestPureOnlyIfAllWritesAreListed(t *testing.T) {
	for name, want := range map[string]Effect{
		"strings Cut":                                  Pure,
		"strings Builder.String":                       Pure,
		"strings Builder.WriteString":                  Confined,
		"fmt Fprintf":                                  Confined,
		"errors As":                                    Confined,
		"sort StringSlice.Swap":                        Confined,
		"time Time.UnmarshalText":                      Confined,
		"k8s.io/apimachinery/pkg/util/sets Set.Insert": Pure,
		"k8s.io/api/core/v1 Pod.Reset":                 Confined,
		"k8s.io/api/core/v1 Pod.DeepCopy":              Pure,
		MetaV1Path + " Object.SetLabels":               Pure,
		controllerutilPath + " AddFinalizer":           Pure,
		controllerutilPath + " CreateOrUpdate":         0,
		ClientPath + " StatusClient.Status":            Pure,
		"os Getenv":                                    0,
	} {
		pkgPath, member, _ := strings.Cut(name, " ")
		assert.Equal(t, want, lookupPinned(t, pkgPath, member).Effect, name)
	}
}

func TestShapes(t *testing.T) {
	members := membersOf(declare(t, "example.com/widgets", `
import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	applyv1 "k8s.io/client-go/applyconfigurations/core/v1"
)

type Narrow interface {
	Update(context.Context, *corev1.Pod, metav1.UpdateOptions) (*corev1.Pod, error)
	Apply(context.Context, *applyv1.PodApplyConfiguration, metav1.ApplyOptions) (*corev1.Pod, error)
	OnChange(ctx context.Context, name string, sync func(string, *corev1.Pod) (*corev1.Pod, error))
	OnRemove(ctx context.Context, name string, done func())
}

type own struct{}

func (own) Update(context.Context, *corev1.Pod, metav1.UpdateOptions) (*corev1.Pod, error)
`))
	assert.Equal(t, Request{Verb: Update, Client: Clientset, Object: 1}, Lookup(members["Narrow.Update"]).Request)
	assert.Equal(t, Request{Verb: Apply, Client: Clientset, Object: 1}, Lookup(members["Narrow.Apply"]).Request)
	assert.False(t, Lookup(members["own.Update"]).IsRequest(), "its body says what it does")
	assert.Equal(t, Sync, Lookup(members["Narrow.OnChange"]).Callback)
	assert.Zero(t, Lookup(members["Narrow.OnRemove"]).Callback)
	assert.Equal(t, SetsVersion, lookupPinned(t, applyPath, "PodApplyConfiguration.WithResourceVersion").Step)
	assert.Equal(t, Enqueues, lookupPinned(t, WorkqueuePath, "TypedRateLimitingInterface.AddRateLimited").Queue)
}

func TestUpdateWithoutVersion(t *testing.T) {
	const object = `
import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

type %s struct { metav1.TypeMeta; metav1.ObjectMeta }`
	for name, want := range map[string]Tolerance{
		"k8s.io/api/core/v1 ConfigMap":             Accepted,
		"k8s.io/api/coordination/v1 Lease":         Rejected,
		"k8s.io/api/policy/v1 PodDisruptionBudget": Rejected,
		"k8s.io/api/storage/v1 StorageClass":       Accepted,
		"k8s.io/api/storage/v1 CSINode":            Rejected,
		"k8s.io/api/future/v1 Thing":               0,
		"example.com/api/v1 Widget":                Rejected,
	} {
		pkgPath, kind, _ := strings.Cut(name, " ")
		typ := declare(t, pkgPath, fmt.Sprintf(object, kind)).Scope().Lookup(kind).Type()
		assert.Equal(t, want, UpdateWithoutVersion(types.NewPointer(typ)), name)
	}
	assert.Zero(t, UpdateWithoutVersion(pinned(t)[ClientPath].Scope().Lookup("Object").Type()))
	assert.Zero(t, UpdateWithoutVersion(pinned(t)[unstructuredPath].Scope().Lookup("Unstructured").Type()))
}

func TestLookupSharesOneEntry(t *testing.T) {
	fn := declare(t, "example.com/p", "func MustParse(string) int").Scope().Lookup("MustParse")
	found := make([]*Entry, 8)
	var wg sync.WaitGroup
	for i := range found {
		wg.Go(func() { found[i] = Lookup(fn) })
	}
	wg.Wait()
	for _, e := range found {
		assert.Same(t, found[0], e)
	}
	assert.True(t, found[0].Must)
}

func TestLookupKeepsNothingAlive(t *testing.T) {
	fn := declare(t, "example.com/p", "func F()").Scope().Lookup("F").(*types.Func)
	pkg, entry := weak.Make(fn.Pkg()), weak.Make(Lookup(fn))
	assert.Eventually(t, func() bool {
		runtime.GC()
		return pkg.Value() == nil && entry.Value() == nil
	}, time.Minute, 10*time.Millisecond)
}
