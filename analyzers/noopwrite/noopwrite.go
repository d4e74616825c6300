package noopwrite

import (
	_ "embed"
	"fmt"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube/index"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/model/unsent"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/chain"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/edit"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/effects"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/report"
)

const name = "noopwrite"

//go:embed doc.go
var doc string

// Analyzer reports writes that succeed and drop the change.
var Analyzer = report.Rule{
	Name:     name,
	Doc:      doc,
	Requires: []*analysis.Analyzer{index.Analyzer, unsent.Analyzer, effects.Analyzer},
	Find:     find,
}.Analyzer()

func find(pass *analysis.Pass) (findings []report.Finding) {
	pkg, editor := effects.Of(pass), edit.New(pass)
	for _, f := range pkg.Funcs {
		if f.Test || f.Generated || slices.ContainsFunc(f.Outermost().Operands, isTestHandle) {
			continue
		}
		f.Do(func() {
			for _, d := range unsent.Of(pass).Drops(f) {
				if !narrow(&d, pkg.Settings.Strict[name]) {
					continue
				}
				finding := report.Finding{At: d.Write.Syntax(), Cause: cause(d), Message: message(d)}
				if len(d.Changes) > 0 {
					finding.Before = chain.Of(pass.Fset, changed(d), d.Changes[0].Instr.Syntax())
				}
				finding.Fix, finding.NoFix = fix(pkg, editor, d)
				findings = append(findings, finding)
			}
		})
	}
	return findings
}

// isTestHandle reports whether v is a *testing.T or the like, so that its function may well write to a fake.
func isTestHandle(v *types.Var) bool { return kube.IsTestHandle(v.Type()) }

// narrow leaves out the changes that need the strict setting, and reports whether d is still a bug.
// Metadata outside a mutate func is often meant for the new object alone.
func narrow(d *unsent.Drop, strict bool) bool {
	if d.Reason == unsent.OutsideMutate && !strict {
		d.Changes = slices.DeleteFunc(d.Changes, func(c *unsent.Change) bool { return c.Part.Within(access.Field(kube.MetadataField)) })
		return len(d.Changes) > 0
	}
	return true
}

func cause(d unsent.Drop) string {
	kind := kube.TypeName(d.Object.Type())
	return map[unsent.Reason]string{
		unsent.StatusIgnored:  "status",
		unsent.OnlyStatusSent: "not-status",
		unsent.BaseIsObject:   "empty-patch",
		unsent.BaseHasChange:  "late-base",
		unsent.OutsideMutate:  "outside-mutate",
	}[d.Reason] + " " + kind[strings.LastIndex(kind, ".")+1:]
}

func message(d unsent.Drop) string {
	write := d.Write.Callee
	verb := "the call"
	if write != nil {
		verb = "`" + write.Name() + "`"
	}
	switch {
	case d.Reason == unsent.BaseIsObject:
		return fmt.Sprintf("the patch compares `%s` with itself, so it is empty; give MergeFrom a copy that is taken before the change", objectName(d.Object))
	case d.Reason == unsent.BaseHasChange:
		return fmt.Sprintf("the base of the patch is copied after the change to `%s`, so the patch leaves that out; take the copy first", changed(d))
	case d.Reason == unsent.OutsideMutate:
		return fmt.Sprintf("`%s` is set outside the mutate func, so %s applies it only when it creates the object; set it inside", changed(d), verb)
	case d.Changes[0].TooLate != nil:
		return fmt.Sprintf("the reply to %s overwrites the change to `%s` before the write that would store it; make the change after this call", verb, changed(d))
	case d.Reason == unsent.StatusIgnored:
		return fmt.Sprintf("%s ignores the status of this kind, so the change to `%s` is dropped; send it through the status subresource", verb, changed(d))
	}
	return fmt.Sprintf("%s writes only the status, so the change to `%s` is dropped; send it with a plain Update or Patch", verb, changed(d))
}

// changed names the first change: "db.Status.Phase".
func changed(d unsent.Drop) string {
	fields, _, _ := strings.Cut(string(d.Changes[0].Part), string(access.Element))
	return objectName(d.Object) + strings.TrimPrefix(fields, string(access.Field(kube.MetadataField)))
}

// objectName returns "db" for db and &db.
func objectName(object ir.Value) string {
	if object.Syntax() != nil {
		return strings.TrimPrefix(types.ExprString(object.Syntax()), "&")
	}
	if captured, ok := object.(*ir.Local); ok && captured.Var.Obj != nil {
		return captured.Var.Obj.Name()
	}
	return "object"
}
