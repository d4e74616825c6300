package kube

import (
	"go/types"
	"regexp"
	"slices"
	"strings"
)

// The modules whose versions decide what a fix may use.
const (
	ClientGoModule     = "k8s.io/client-go"
	RuntimeModule      = "sigs.k8s.io/controller-runtime"
	APIMachineryModule = "k8s.io/apimachinery"
)

// The packages whose members the fixes name.
const (
	APIErrorsPath   = APIMachineryModule + "/pkg/api/errors"
	MetaV1Path      = APIMachineryModule + "/pkg/apis/meta/v1"
	UtilErrorsPath  = APIMachineryModule + "/pkg/util/errors"
	UtilRuntimePath = APIMachineryModule + "/pkg/util/runtime"
	WaitPath        = APIMachineryModule + "/pkg/util/wait"
	CachePath       = ClientGoModule + "/tools/cache"
	RetryPath       = ClientGoModule + "/util/retry"
	WorkqueuePath   = ClientGoModule + "/util/workqueue"
	ClientPath      = crPkgPath + "client"
	AdmissionPath   = crPkgPath + "webhook/admission"
)

const (
	builtinPath        = "builtin"
	resourcePath       = APIMachineryModule + "/pkg/api/resource"
	unstructuredPath   = MetaV1Path + "/unstructured"
	watchPath          = APIMachineryModule + "/pkg/watch"
	crPkgPath          = RuntimeModule + "/pkg/"
	controllerutilPath = crPkgPath + "controller/controllerutil"
)

// Name returns the full name of a function, method or
// package-level name: "net/http.Get", "net/http.Client.Do". It is empty for
// nil and for anything local, and just the name for a builtin.
func Name(obj types.Object) string {
	switch {
	case obj == nil:
		return ""
	case obj.Pkg() == nil:
		return obj.Name()
	}
	if fn, ok := obj.(*types.Func); ok {
		if fn == nil {
			return ""
		}
		return fn.Pkg().Path() + "." + memberName(fn)
	}
	if obj.Parent() != obj.Pkg().Scope() {
		return ""
	}
	return obj.Pkg().Path() + "." + obj.Name()
}

// memberName returns "Type.Method" for a method and the name of anything else.
func memberName(obj types.Object) string {
	fn, ok := obj.(*types.Func)
	if !ok || fn.Signature().Recv() == nil {
		return obj.Name()
	}
	t := types.Unalias(fn.Origin().Signature().Recv().Type())
	if pointer, ok := t.(*types.Pointer); ok {
		t = types.Unalias(pointer.Elem())
	}
	if named, ok := t.(*types.Named); ok {
		return named.Obj().Name() + "." + fn.Name()
	}
	return "." + fn.Name()
}

// TypeName returns the [Name] of the named type that t is or points to,
// without type arguments, or "" if there is none.
func TypeName(t types.Type) string {
	if p, ok := types.Unalias(t).(*types.Pointer); ok {
		t = p.Elem()
	}
	if named, ok := types.Unalias(t).(*types.Named); ok {
		return Name(named.Obj())
	}
	return ""
}

// untypedName returns "path.Name" for a named type or a pointer to one. The
// libraries made their types generic by putting Typed before the old name,
// so that prefix is left out.
func untypedName(t types.Type) string {
	return strings.Replace(TypeName(t), ".Typed", ".", 1)
}

// IsLibrary reports whether the table describes all that matters about pkg,
// so that a function it leaves out is harmless rather than unknown.
func IsLibrary(pkg *types.Package) bool {
	if pkg == nil {
		return true
	}
	first, _, _ := strings.Cut(pkg.Path(), "/")
	if !strings.Contains(first, ".") {
		return true
	}
	for _, root := range libraries {
		if within(pkg.Path(), root) {
			return true
		}
	}
	return false
}

var libraries = []string{
	ClientGoModule, RuntimeModule,
	"k8s.io/api", "k8s.io/apimachinery", "k8s.io/klog", "k8s.io/utils",
	"github.com/go-logr/logr", "github.com/golang/glog", "github.com/sirupsen/logrus", "go.uber.org/zap",
	"github.com/pkg/errors", "github.com/google/go-cmp", "golang.org/x/exp",
}

// IsTestFramework reports whether only tests and their helpers import path.
func IsTestFramework(path string) bool {
	return slices.ContainsFunc([]string{
		"testing", "github.com/onsi", "github.com/stretchr/testify", "sigs.k8s.io/e2e-framework",
		"k8s.io/kubernetes/test", crPkgPath + "envtest",
	}, func(root string) bool { return within(path, root) })
}

// IsAside reports whether a package's path in its module is one that projects
// keep for what they do not ship: examples, scripts, and the helpers of tests.
func IsAside(path string) bool {
	return slices.ContainsFunc(strings.Split(path, "/"), func(dir string) bool {
		return matches("test tests testing* testutil* testhelper* e2e fake fakes mock mocks examples hack", dir)
	})
}

// IsTestDouble reports whether the name of a file, a type or a function says that it stands in for another in tests.
func IsTestDouble(name string) bool { return testDouble.MatchString(name) }

var testDouble = regexp.MustCompile(`(^|_)(fake|mock|stub)s?($|[_.A-Z])|Fake|Mock|Stub|^test_?(util|help)|^testing`)

// StartsWork reports whether the name of a function says that a process calls it once, as it starts.
func StartsWork(name string) bool {
	return matches("Run Run[A-Z]* Start* Init* Setup* SetUp* Bootstrap* Main Serve Complete Configure* PreStart* PostStart*", name)
}

// HandlesItem reports whether the name of a function says that it is called for each key or object.
func HandlesItem(name string) bool {
	return matches("Reconcile* Sync* Handle* Process* On[A-Z]*", name)
}

func within(path, root string) bool {
	rest, ok := strings.CutPrefix(path, root)
	return ok && (rest == "" || rest[0] == '/')
}

// declaredIn reports whether t is, or points to, a type from one of these trees of packages.
func declaredIn(t types.Type, roots ...string) bool {
	name := TypeName(t)
	pkgPath := name[:max(strings.LastIndex(name, "."), 0)]
	return slices.ContainsFunc(roots, func(root string) bool { return within(pkgPath, root) })
}
