package effects

import (
	"go/types"
	"regexp"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
)

var (
	loggerName = regexp.MustCompile(`(?i)^(.?log|logs|logutils?|\w*logger|\w*logging)$`)
	level      = regexp.MustCompile(`(Trace|Debug|Info|Notice|Warn|Warning|Error|Print|Log)(f|ln|w|S)?$`)
)

// looksLikeLogger reports whether callee is a logger's by its name and signature,
// which must do where its code leads out of sight. It returns nothing, and
//
//	log.NamespacedDebug(ns, ...)    has a level in its name, in a logger's package
//	c.logger.Infof("...")           or of a logger's type
//	framework.Logf("...")           or is called Logf.
func looksLikeLogger(callee types.Object) bool {
	fn, ok := callee.(*types.Func)
	if !ok || fn.Pkg() == nil || fn.Signature().Results().Len() > 0 || !level.MatchString(fn.Name()) {
		return false
	}
	owner := fn.Pkg().Name()
	if recv := fn.Signature().Recv(); recv != nil {
		if named, ok := types.Unalias(gotype.Deref(recv.Type())).(*types.Named); ok && !loggerName.MatchString(owner) {
			owner = named.Obj().Name()
		}
	}
	takesObject := slices.ContainsFunc(slices.Collect(fn.Signature().Params().Variables()), func(v *types.Var) bool { return kube.IsObject(v.Type()) })
	return !takesObject && (fn.Name() == "Logf" || loggerName.MatchString(owner))
}
