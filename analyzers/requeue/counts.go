package requeue

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"regexp"
	"time"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
)

// A count says what a plain number counts. The zero value is unknown.
type count struct {
	unit time.Duration
	// converted says that a factor such as 60 was taken for a change of unit.
	converted bool
	// epochs is 1 for a point in time, such as t.Unix(), and 0 for a span.
	epochs int
}

var units = []struct {
	time.Duration
	constant string
	name     *regexp.Regexp
}{
	{time.Millisecond, "Millisecond", regexp.MustCompile(`(^m|M)illi(s|seconds|Seconds)$|[a-z]M[sS]$`)},
	{time.Second, "Second", regexp.MustCompile(`(^s|S)ec(onds|s)?$`)},
	{time.Minute, "Minute", regexp.MustCompile(`(^m|M)in(utes|s)$`)},
	{time.Hour, "Hour", regexp.MustCompile(`(^h|H)ours$`)},
}

// ofOther matches the names that end in a unit, and count something else: nanosFromSeconds, requestsPerSec.
var ofOther = regexp.MustCompile(`(From|Per|[nN]ano|[mM]icro)[A-Z][a-z]*$`)

// name returns the constant of package time for the unit, or "".
func (n count) name() string {
	for _, u := range units {
		if u.Duration == n.unit && n.epochs == 0 {
			return u.constant
		}
	}
	return ""
}

// unitOf returns what e counts, by the names of its operands.
func (c checker) unitOf(e ast.Expr) count {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		for _, u := range units {
			if u.name.MatchString(e.Name) && !ofOther.MatchString(e.Name) {
				return count{unit: u.Duration}
			}
		}
	case *ast.SelectorExpr:
		return c.unitOf(e.Sel)
	case *ast.StarExpr:
		return c.unitOf(e.X)
	case *ast.IndexExpr:
		return c.unitOf(e.X)
	case *ast.CallExpr:
		if c.passesNumber(e) {
			return c.unitOf(e.Args[0])
		}
		if unit := kube.SinceEpoch(typeutil.Callee(c.pkg.Info, e)); unit != 0 {
			return count{unit: unit, epochs: 1}
		}
		return c.unitOf(e.Fun)
	case *ast.BinaryExpr:
		return c.unitOfOperation(e)
	}
	return count{}
}

// passesNumber reports whether a call gives what its first argument counts: a conversion, max, ptr.Deref or math.Ceil.
func (c checker) passesNumber(call *ast.CallExpr) bool {
	if len(call.Args) == 0 {
		return false
	}
	callee := typeutil.Callee(c.pkg.Info, call)
	_, builtin := callee.(*types.Builtin)
	return c.pkg.Info.Types[call.Fun].IsType() || builtin && callee.Name() != "len" || kube.KeepsUnit(callee)
}

func (c checker) unitOfOperation(e *ast.BinaryExpr) count {
	x, y := c.unitOf(e.X), c.unitOf(e.Y)
	if e.Op == token.SUB {
		y.epochs = -y.epochs
	}
	other := e.Y
	if x.unit == 0 && e.Op != token.QUO {
		x, y, other = y, x, e.X
	}
	value := c.pkg.Info.Types[other].Value
	switch {
	case isSum(e) && (x.unit == y.unit || y.unit == 0 && value != nil):
		return count{x.unit, x.converted || y.converted, x.epochs + y.epochs}
	case e.Op != token.MUL && e.Op != token.QUO, y.unit != 0, value == nil:
		return count{}
	}
	factor, whole := constant.Int64Val(constant.ToInt(value))
	switch {
	case !whole || factor%60 != 0 && factor%1000 != 0:
		return x // so many times as long
	case factor <= 0:
		return count{}
	case e.Op == token.MUL:
		return count{x.unit / time.Duration(factor), true, x.epochs}
	}
	return count{x.unit * time.Duration(factor), true, x.epochs}
}
