package kube

import (
	"go/types"
)

// IsError reports whether t is the type error.
func IsError(t types.Type) bool {
	return types.Unalias(t) == errorType
}

var errorType = types.Universe.Lookup("error").Type()

// ImplementsError reports whether a value of type t is an error.
func ImplementsError(t types.Type) bool {
	return types.Implements(t, errorType.Underlying().(*types.Interface))
}

// IsContext reports whether t is context.Context.
func IsContext(t types.Type) bool {
	named, ok := types.Unalias(t).(*types.Named)
	return ok && named.Obj().Name() == "Context" && named.Obj().Pkg().Path() == "context"
}

// IsTestHandle reports whether t is *testing.T or its like.
func IsTestHandle(t types.Type) bool { return declaredIn(t, "testing") }

// IsTime reports whether t is time.Time.
func IsTime(t types.Type) bool { return TypeName(t) == "time.Time" }

// IsDuration reports whether t is time.Duration.
func IsDuration(t types.Type) bool { return TypeName(t) == "time.Duration" }

// IsTimerChannel reports whether t is the channel of a timer or a ticker.
func IsTimerChannel(t types.Type) bool {
	channel, ok := t.Underlying().(*types.Chan)
	return ok && channel.Dir() == types.RecvOnly && IsTime(channel.Elem())
}

// IsSignalChannel reports whether t is a channel of the operating system's signals.
func IsSignalChannel(t types.Type) bool {
	channel, ok := t.Underlying().(*types.Chan)
	return ok && TypeName(channel.Elem()) == "os.Signal"
}

// IsParsed reports whether t is the parsed form of some text, and prints as
// text that is well formed.
func IsParsed(t types.Type) bool {
	name := TypeName(t)
	return matches(`time.Time net.IP net.IPNet net/netip.* regexp.Regexp github.com/google/uuid.UUID `+
		resourcePath+".Quantity "+MetaV1Path+".Time "+MetaV1Path+".Duration "+
		`k8s.io/apimachinery/pkg/util/version.Version k8s.io/apimachinery/pkg/version.Info `+
		`k8s.io/apimachinery/pkg/labels.Selector k8s.io/apimachinery/pkg/fields.Selector`, name) ||
		declaredIn(t, "github.com/blang/semver", "github.com/Masterminds/semver")
}

// IsPlumbing reports whether a value of type t holds no data that code reads back.
func IsPlumbing(t types.Type) bool {
	return matches("context.Context github.com/go-logr/logr.Logger go.uber.org/zap.*", TypeName(t)) || declaredIn(t, "k8s.io/klog")
}

// IsWiringParam reports whether only start-up code or a command-line tool
// is given a value of type t.
func IsWiringParam(t types.Type) bool {
	return matches(crPkgPath+"manager.Manager github.com/spf13/cobra.Command github.com/spf13/pflag.FlagSet flag.FlagSet", TypeName(t)) ||
		declaredIn(t, "github.com/urfave/cli")
}

// ConfigFields returns the fields of t on which building a client can fail,
// or nil unless t is a rest.Config.
func ConfigFields(t types.Type) []string {
	if TypeName(t) != ClientGoModule+"/rest.Config" {
		return nil
	}
	return []string{"Host", "TLSClientConfig", "AuthProvider", "ExecProvider"}
}

func isEmptyInterface(t types.Type) bool {
	iface, ok := types.Unalias(t).(*types.Interface)
	return ok && iface.Empty()
}

func hasMethod(t types.Type, name string) bool { return method(t, name) != nil }

func method(t types.Type, name string) *types.Func {
	obj, _, _ := types.LookupFieldOrMethod(t, true, nil, name)
	fn, _ := obj.(*types.Func)
	return fn
}

// methodSignature returns the signature of an exported method of t or *t, or nil.
func methodSignature(t types.Type, name string) *types.Signature {
	if fn := method(t, name); fn != nil {
		return fn.Signature()
	}
	return nil
}
