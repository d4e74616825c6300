package edit

import (
	"go/ast"
	"go/types"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/tools/go/ast/inspector"
)

// qualified matches a name in the output of [types.TypeString] whose package is
// given by number.
var qualified = regexp.MustCompile(`#(\d+)\.([\pL\pN_]+)`)

// Type returns the text of t just before at.
func (b *Builder) Type(at inspector.Cursor, t types.Type) string {
	var pkgs []*types.Package
	text := types.TypeString(types.Default(t), func(p *types.Package) string {
		pkgs = append(pkgs, p)
		return "#" + strconv.Itoa(len(pkgs)-1)
	})
	return qualified.ReplaceAllStringFunc(text, func(match string) string {
		parts := qualified.FindStringSubmatch(match)
		i, _ := strconv.Atoi(parts[1])
		if i >= len(pkgs) { // part of a struct tag
			return match
		}
		if obj, ok := b.Lookup(at, parts[2]).(*types.TypeName); ok && obj.Pkg() == pkgs[i] {
			return parts[2] // perhaps a local type
		}
		return b.Qualify(at, pkgs[i].Path(), parts[2])
	})
}

// Zero returns the text of the zero value of t just before at.
func (b *Builder) Zero(at inspector.Cursor, t types.Type) string {
	if _, ok := types.Unalias(t).(*types.TypeParam); ok {
		return "*new(" + b.Type(at, t) + ")"
	}
	switch u := t.Underlying().(type) {
	case *types.Struct, *types.Array:
		return b.Type(at, t) + "{}"
	case *types.Basic:
		switch {
		case u.Info()&types.IsBoolean != 0:
			return "false"
		case u.Info()&types.IsString != 0:
			return `""`
		case u.Info()&types.IsNumeric != 0:
			return "0"
		}
	}
	return "nil"
}

// Results returns the results of the innermost function around at, or nil.
func Results(info *types.Info, at inspector.Cursor) *types.Tuple {
	for c := range at.Parent().Enclosing((*ast.FuncDecl)(nil), (*ast.FuncLit)(nil)) {
		switch fn := c.Node().(type) {
		case *ast.FuncDecl:
			return info.Defs[fn.Name].(*types.Func).Signature().Results()
		case *ast.FuncLit:
			return info.TypeOf(fn).(*types.Signature).Results()
		}
	}
	return nil
}

// ReturnsError reports whether the last result of the innermost function around at is an error.
func ReturnsError(info *types.Info, at inspector.Cursor) bool {
	results := Results(info, at)
	return results.Len() > 0 && types.Identical(results.At(results.Len()-1).Type(), types.Universe.Lookup("error").Type())
}

// Return returns the statement by which the innermost function around at
// returns the error err, with zero values for its other results. It withholds
// the fix if that function returns no error.
func (b *Builder) Return(at inspector.Cursor, err string) string {
	if !ReturnsError(b.file.info, at) {
		b.Withhold(noErrorResult)
		return ""
	}
	results := Results(b.file.info, at)
	var values []string
	for i := range results.Len() - 1 {
		values = append(values, b.Zero(at, results.At(i).Type()))
	}
	return "return " + strings.Join(append(values, err), ", ")
}
