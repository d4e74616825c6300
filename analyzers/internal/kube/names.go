// Package kube is all that ctrlvet knows about libraries: the standard
// library, klog, apimachinery, client-go and controller-runtime. Their code is
// never analysed, since inference would find file writes under logging and
// locks under a queue.
package kube

import (
	"go/types"
	"strings"
)

const (
	clientGoPath  = "k8s.io/client-go"
	runtimePath   = "sigs.k8s.io/controller-runtime"
	crClientPath  = runtimePath + "/pkg/client"
	apiErrorsPath = "k8s.io/apimachinery/pkg/api/errors"
	waitPath      = "k8s.io/apimachinery/pkg/util/wait"
)

// Name returns the key that the tables use for a function, method or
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

// IsLibrary reports whether the tables describe all that matters about pkg,
// so that a function they leave out is harmless rather than unknown.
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
	clientGoPath, runtimePath,
	"k8s.io/api", "k8s.io/apimachinery", "k8s.io/klog", "k8s.io/utils",
	"github.com/go-logr/logr", "github.com/golang/glog", "github.com/sirupsen/logrus", "go.uber.org/zap",
	"github.com/pkg/errors", "github.com/google/go-cmp", "golang.org/x/exp",
}

func within(path, root string) bool {
	rest, ok := strings.CutPrefix(path, root)
	return ok && (rest == "" || rest[0] == '/')
}

// IsObject reports whether t is, or points to, an API object: a type with a
// resourceVersion, or runtime.Object. Lists count; ObjectMeta alone does not.
func IsObject(t types.Type) bool {
	if t == nil {
		return false
	}
	if p, ok := types.Unalias(t).(*types.Pointer); ok {
		t = p.Elem()
	}
	switch u := t.Underlying().(type) {
	case *types.Struct:
		// Looking up a method is slow, and most structs plainly have both or cannot have either.
		metas, others := embeddedMetas(u)
		return metas == 2 || (others > 0 || declares(t, "GetObjectKind") || declares(t, "GetResourceVersion")) &&
			hasMethod(t, "GetObjectKind") && hasMethod(t, "GetResourceVersion")
	case *types.Interface:
		return hasMethod(t, "DeepCopyObject") || hasMethod(t, "SetResourceVersion")
	}
	return false
}

// embeddedMetas counts the embedded fields that are TypeMeta, ObjectMeta or ListMeta, and the others.
func embeddedMetas(s *types.Struct) (metas, others int) {
	for field := range s.Fields() {
		if !field.Embedded() {
			continue
		}
		named, ok := field.Type().(*types.Named)
		if name := field.Name(); ok && (name == "TypeMeta" || name == "ObjectMeta" || name == "ListMeta") && named.Obj().Pkg().Path() == metav1Path {
			metas++
		} else {
			others++
		}
	}
	return metas, others
}

func declares(t types.Type, name string) bool {
	if named, ok := types.Unalias(t).(*types.Named); ok {
		for m := range named.Origin().Methods() {
			if m.Name() == name {
				return true
			}
		}
	}
	return false
}

// IsError reports whether t is the type error.
func IsError(t types.Type) bool {
	return types.Unalias(t) == errorType
}

var errorType = types.Universe.Lookup("error").Type()

// IsContext reports whether t is context.Context.
func IsContext(t types.Type) bool {
	named, ok := types.Unalias(t).(*types.Named)
	return ok && named.Obj().Name() == "Context" && named.Obj().Pkg().Path() == "context"
}

func hasMethod(t types.Type, name string) bool { return method(t, name) != nil }

func method(t types.Type, name string) *types.Func {
	obj, _, _ := types.LookupFieldOrMethod(t, true, nil, name)
	fn, _ := obj.(*types.Func)
	return fn
}
