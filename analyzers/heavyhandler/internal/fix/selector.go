package fix

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/edit"
)

// A selector is a List's label selector, in a form that a cache takes. Nil selects everything.
type selector struct {
	// format is its text, with a %s for each of args, and SET for labels.Set.
	format string
	args   []ast.Expr
}

// oneLabel matches the text that comes before the value in "key=value".
var oneLabel = regexp.MustCompile(`^([\w./-]+)=$`)

// selectorIn returns the selector of the option LabelSelector, if it has one of these forms:
//
//	s.String()    "key=" + value    fmt.Sprintf("key=%s", value)    fmt.Sprintf("%s=%s", key, value)
func (x *fixer) selectorIn(option ast.Expr) *selector {
	pair, ok := option.(*ast.KeyValueExpr)
	if !ok || pair.Key.(*ast.Ident).Name != kube.LabelSelectorOption {
		return nil
	}
	if sum, ok := pair.Value.(*ast.BinaryExpr); ok && sum.Op == token.ADD {
		return labelOf(x.constantText(sum.X), sum.Y)
	}
	switch call := x.callOf(pair.Value); {
	case call == nil:
	case kube.Lookup(call.Callee).Data == kube.Formats:
		format, args := x.constantText(call.Expr.Args[0]), call.Expr.Args[1:]
		if before, ok := strings.CutSuffix(format, "%s"); ok && len(args) == 1 {
			return labelOf(before, args[0])
		} else if format == "%s=%s" && len(args) == 2 {
			return &selector{"SET{%s: %s}.AsSelector()", args}
		}
	case kube.Name(call.Callee) == kube.SelectorText:
		return &selector{"%s", []ast.Expr{call.Receiver()}}
	case kube.Name(call.Callee) == kube.LabelSetText:
		return &selector{"%s.AsSelector()", []ast.Expr{call.Receiver()}}
	}
	return nil
}

func labelOf(before string, value ast.Expr) *selector {
	if key := oneLabel.FindStringSubmatch(before); key != nil {
		return &selector{fmt.Sprintf("SET{%q: %%s}.AsSelector()", key[1]), []ast.Expr{value}}
	}
	return nil
}

// constantText returns the value of a constant string, or "".
func (x *fixer) constantText(e ast.Expr) string {
	if v := x.Info.Types[e].Value; v != nil && v.Kind() == constant.String {
		return constant.StringVal(v)
	}
	return ""
}

func (s *selector) parts() []ast.Expr {
	if s == nil {
		return nil
	}
	return slices.Clone(s.args)
}

func (s *selector) text(b *edit.Builder, at inspector.Cursor) string {
	if s == nil {
		return b.Qualify(at, kube.LabelsPath, "Everything") + "()"
	}
	var args []any
	for _, e := range s.args {
		args = append(args, b.Text(e))
	}
	format := s.format
	if rest, ok := strings.CutPrefix(format, "SET"); ok {
		format = b.Qualify(at, kube.LabelsPath, "Set") + rest
	}
	return fmt.Sprintf(format, args...)
}
