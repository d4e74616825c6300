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
	// format is its text, with a %s for each of args.
	format string
	args   []ast.Expr
	// isSet says that the text is only the entries of a map of labels.
	isSet bool
}

// oneLabel matches "key=value", also without the value.
var oneLabel = regexp.MustCompile(`^([\w./-]+)=([\w.-]*)$`)

// selectorIn returns the selector of the option LabelSelector, if it has one of these forms:
//
//	s.String()    "a=b,c=d"    "key=" + value    fmt.Sprintf("key=%s", value)    fmt.Sprintf("%s=%s", key, value)
func (x *fixer) selectorIn(option ast.Expr) *selector {
	pair, ok := option.(*ast.KeyValueExpr)
	if !ok || pair.Key.(*ast.Ident).Name != kube.LabelSelectorOption {
		return nil
	}
	value := x.held(pair.Value)
	if text := x.constantText(value); text != "" {
		return labelsIn(text)
	}
	if sum, ok := value.(*ast.BinaryExpr); ok && sum.Op == token.ADD {
		return labelOf(x.constantText(sum.X), sum.Y)
	}
	switch call := x.callOf(value); {
	case call == nil:
	case kube.Lookup(call.Callee).Data == kube.Formats:
		format, args := x.constantText(call.Expr.Args[0]), call.Expr.Args[1:]
		if before, ok := strings.CutSuffix(format, "%s"); ok && len(args) == 1 {
			return labelOf(before, args[0])
		} else if format == "%s=%s" && len(args) == 2 {
			return &selector{format: "%s: %s", args: args, isSet: true}
		}
	case kube.Name(call.Callee) == kube.SelectorText:
		return &selector{format: "%s", args: []ast.Expr{call.Receiver()}}
	case kube.Name(call.Callee) == kube.LabelSetText:
		return &selector{format: "%s.AsSelector()", args: []ast.Expr{call.Receiver()}}
	}
	return nil
}

func labelOf(before string, value ast.Expr) *selector {
	if key := oneLabel.FindStringSubmatch(before); key != nil && key[2] == "" {
		return &selector{format: fmt.Sprintf("%q: %%s", key[1]), args: []ast.Expr{value}, isSet: true}
	}
	return nil
}

// labelsIn returns the selector for a text that only asks for labels to have values, or nil.
func labelsIn(text string) *selector {
	var entries []string
	for term := range strings.SplitSeq(text, ",") {
		label := oneLabel.FindStringSubmatch(term)
		if label == nil {
			return nil
		}
		entries = append(entries, fmt.Sprintf("%q: %q", label[1], label[2]))
	}
	return &selector{format: strings.Join(entries, ", "), isSet: true}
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
	if s.isSet {
		return b.Qualify(at, kube.LabelsPath, "Set") + "{" + s.filled(b) + "}.AsSelector()"
	}
	return s.filled(b)
}

// option returns the selector as an option of controller-runtime's List.
func (s *selector) option(b *edit.Builder, at inspector.Cursor) string {
	if s.isSet {
		return b.Qualify(at, kube.ClientPath, "MatchingLabels") + "{" + s.filled(b) + "}"
	}
	return b.Qualify(at, kube.ClientPath, "MatchingLabelsSelector") + "{Selector: " + s.filled(b) + "}"
}

func (s *selector) filled(b *edit.Builder) string {
	var args []any
	for _, e := range s.args {
		args = append(args, b.Text(e))
	}
	return fmt.Sprintf(s.format, args...)
}
