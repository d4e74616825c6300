package reread

import (
	"go/ast"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/model/retry"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// literal returns the literal that is sent without a resourceVersion, or nil.
func (r *rewrite) literal() *ast.CompositeLit {
	if r.bug.Kind != retry.NoVersion || !r.origin.at.Valid() {
		return nil
	}
	for _, literal := range stmt.Own[*ast.CompositeLit](r.origin.at) {
		if r.object.sameKind(r.info.TypeOf(literal)) {
			return literal
		}
	}
	return nil
}

// literalFields returns statements that give the literal's fields to the object
// that was read. The read then takes the name from where the literal did.
func (r *rewrite) literalFields(own *read) (text string) {
	if r.literal() == nil {
		return ""
	}
	r.unsafe(literalFields, r.object.text)
	var assign func(*ast.CompositeLit)
	assign = func(literal *ast.CompositeLit) {
		for _, element := range literal.Elts {
			pair, ok := element.(*ast.KeyValueExpr)
			if !ok {
				r.withhold(entangled, r.object.text)
				return
			}
			field, value := r.b.Text(pair.Key), r.b.Text(pair.Value)
			switch inner, nested := pair.Value.(*ast.CompositeLit); {
			case nested && kube.IsObjectMeta(r.info.TypeOf(inner)):
				assign(inner)
			case kube.IsIdentityField(field) && r.heir != nil && !r.usesOldAfterFailure(own):
				for _, sel := range stmt.Own[*ast.SelectorExpr](own.call) {
					if r.b.Text(sel) == r.object.text+"."+field {
						r.b.Replace(sel, value)
					}
				}
			case !kube.IsIdentityField(field) && field != "TypeMeta":
				text += r.current().text + "." + field + " = " + value + "\n"
			}
		}
	}
	assign(r.literal())
	if what := r.Pkg.Of(r.origin.at).Beyond(0); what != "" {
		r.unsafe(repeated, what)
	}
	return text
}
