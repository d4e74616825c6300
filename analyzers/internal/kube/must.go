package kube

import (
	"go/types"
	"strings"
)

// IsMust reports whether a dependency's function says by its name that it
// panics instead of returning an error, and its operands' content can make it.
func IsMust(callee types.Object) bool {
	if callee == nil || callee.Pkg() == nil || checkedName(callee.Name()) == callee.Name() {
		return false
	}
	if sig, ok := callee.Type().(*types.Signature); !ok || sig.Results().Len() > 0 && IsError(sig.Results().At(sig.Results().Len()-1).Type()) {
		return false
	}
	// A metric's constructor rejects only a wrong number of labels, or text
	// that is not UTF-8 and so cannot have come through the API server.
	return !within(callee.Pkg().Path(), "github.com/prometheus/client_golang")
}

// checkedName is name without its Must or OrDie.
func checkedName(name string) string {
	if rest, ok := strings.CutPrefix(name, "Must"); ok && (rest == "" || rest[0] < 'a') {
		return rest
	}
	return strings.TrimSuffix(name, "OrDie")
}

var irregularTwins = map[string]string{
	resourcePath + ".MustParse":                  "ParseQuantity",
	"github.com/Masterminds/semver.MustParse":    "NewVersion",
	"github.com/Masterminds/semver/v3.MustParse": "NewVersion",
}

// Twin returns the function that does what must does but adds an error to its
// results, or nil: ParseQuantity for resource.MustParse.
func Twin(must *types.Func) *types.Func {
	name, ok := irregularTwins[Name(must)]
	if !ok {
		name = checkedName(must.Name())
	}
	sig := must.Signature()
	var twin *types.Func
	if sig.Recv() != nil {
		twin = method(sig.Recv().Type(), name)
	} else {
		twin, _ = must.Pkg().Scope().Lookup(name).(*types.Func)
	}
	if twin == nil || !twin.Exported() || twin.Signature().Variadic() != sig.Variadic() ||
		!types.Identical(twin.Signature().Params(), sig.Params()) {
		return nil
	}
	results := twin.Signature().Results()
	if results.Len() != sig.Results().Len()+1 || !IsError(results.At(results.Len()-1).Type()) {
		return nil
	}
	return twin
}

// ConfigFields returns the fields of t on which building a client can fail,
// or nil unless t is a rest.Config.
func ConfigFields(t types.Type) []string {
	if TypeName(t) != clientGoPath+"/rest.Config" {
		return nil
	}
	return []string{"Host", "TLSClientConfig", "AuthProvider", "ExecProvider"}
}

// AcceptsNames reports whether an object's name is valid in the text that
// callee parses: in a pattern, a key or a selector.
func AcceptsNames(callee types.Object) bool {
	return listsMember("regexp.* "+toolsCachePath+".SplitMetaNamespaceKey "+toolsCachePath+".ParseObjectName "+
		"k8s.io/apimachinery/pkg/labels.* k8s.io/apimachinery/pkg/fields.*", Name(callee))
}
