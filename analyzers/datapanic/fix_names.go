package datapanic

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// A local is a variable that the fix declares in a block.
type local struct {
	name  string
	block inspector.Cursor
}

// local returns a name to declare at from, which is statement or a test of its
// condition. Unlike [edit.Builder.Name] it uses a name again in a block of its
// own, as people do.
func (r *rewrite) local(statement, from inspector.Cursor, wishes ...string) string {
	block := blockOf(statement, from)
	for _, name := range wishes {
		if r.Lookup(from, name) == nil && !r.declares(block, name) && len(r.mentions(block, from, name)) == 0 {
			r.locals = append(r.locals, local{name, block})
			return name
		}
	}
	for {
		if name := r.Name(from, wishes...); !r.declares(block, name) { // the builder gives each name once, but knows nothing of locals
			return name
		}
	}
}

func blockOf(statement, from inspector.Cursor) inspector.Cursor {
	if statement == from {
		return statement.Parent()
	}
	return statement
}

func (r *rewrite) declares(block inspector.Cursor, name string) bool {
	return slices.ContainsFunc(r.locals, func(l local) bool {
		return l.name == name && (l.block.Contains(block) || block.Contains(l.block))
	})
}

// mentions returns the identifiers of that name in block, starting at from.
func (r *rewrite) mentions(block, from inspector.Cursor, name string) []inspector.Cursor {
	var found []inspector.Cursor
	for at := range block.Preorder((*ast.Ident)(nil)) {
		if id := at.Node().(*ast.Ident); id.Name == name && id.Pos() >= from.Node().Pos() && at.ParentEdgeKind() != edge.SelectorExpr_Sel {
			found = append(found, at)
		}
	}
	return found
}

// flag returns the name for an err or an ok that is declared together with a new
// variable. It is the usual one unless that would change what another line means.
func (r *rewrite) flag(statement, from inspector.Cursor, wishes []string) string {
	name, block := wishes[0], blockOf(statement, from)
	existing := r.Lookup(from, name)
	if (existing == nil || r.mayHide(block, from, existing)) && r.allowsDeclaring(block, from, name) || existing != nil && statement == from && r.spent(statement, existing) {
		return name
	}
	for _, l := range r.locals { // this fix has no further use for its own
		if l.block == block && slices.Contains(wishes[1:], l.name) {
			return l.name
		}
	}
	return r.local(statement, from, wishes[1:]...)
}

// mayHide reports whether v is a variable from outside block, for which the rest of that has no use.
func (r *rewrite) mayHide(block, from inspector.Cursor, obj types.Object) bool {
	v, ok := obj.(*types.Var)
	return ok && v.Kind() == types.LocalVar && !stmt.Declares(v, block) &&
		!slices.ContainsFunc(r.mentions(block, from, v.Name()), func(at inspector.Cursor) bool { return r.info.Uses[at.Node().(*ast.Ident)] == v })
}

// allowsDeclaring reports whether the later declarations of name in block can share it.
func (r *rewrite) allowsDeclaring(block, from inspector.Cursor, name string) bool {
	return !slices.ContainsFunc(r.mentions(block, from, name), func(at inspector.Cursor) bool {
		v, ok := r.info.Defs[at.Node().(*ast.Ident)].(*types.Var)
		if !ok || v.Parent() == nil || v.Parent().Pos() >= from.Node().Pos() {
			return false
		}
		assign, ok := at.Parent().Node().(*ast.AssignStmt)
		return !ok || !isFlag(v) || !slices.ContainsFunc(assign.Lhs, func(e ast.Expr) bool {
			id := e.(*ast.Ident)
			return id != at.Node() && id.Name != "_" && r.info.Defs[id] != nil
		})
	})
}

func isFlag(v types.Object) bool {
	return v.Name() == "err" && kube.IsError(v.Type()) || v.Name() == "ok" && types.Identical(v.Type(), types.Typ[types.Bool])
}

// spent reports whether v is a variable of the block of statement whose value nothing reads from there on.
func (r *rewrite) spent(statement inspector.Cursor, obj types.Object) bool {
	v, ok := obj.(*types.Var)
	block := statement.Parent()
	if !ok || v.Kind() != types.LocalVar || !isFlag(v) || v.Pos() < block.Node().Pos() {
		return false
	}
	f := r.pkg.Enclosing(statement)
	first := true
	for _, at := range r.mentions(block, block, v.Name()) {
		if r.info.Uses[at.Node().(*ast.Ident)] != v {
			continue
		}
		if r.pkg.Enclosing(at) != f || at.ParentEdgeKind() == edge.UnaryExpr_X && at.Parent().Node().(*ast.UnaryExpr).Op == token.AND {
			return false
		}
		if first && at.Node().Pos() >= statement.Node().Pos() {
			if at.ParentEdgeKind() != edge.AssignStmt_Lhs || at.Parent().Parent() != block || len(r.mentions(at.Parent(), at.Parent(), v.Name())) > 1 {
				return false
			}
			first = false
		}
	}
	return true
}

// valueNames returns wishes for the name of the value of e, which has the type t.
func (r *rewrite) valueNames(e ast.Expr, t types.Type) []string {
	kind := noun(t)
	var wishes []string
	switch e := e.(type) {
	case *ast.TypeAssertExpr:
		wishes = r.keyNames(e.X, kind)
	case *ast.CallExpr:
		if name := calleeName(e); name != nil && r.info.Uses[name].Pkg() == r.pkg.Types {
			base := helperAffixes.ReplaceAllString(name.Name, "$1")
			last := identifier(lastWord.FindString(base))
			wishes = []string{identifier(base), cmp.Or(plainNames[last], last), "result"}
		} else if len(e.Args) > 0 {
			wishes = r.keyNames(e.Args[0], kind)
		}
	}
	plain := cmp.Or(plainNames[kind], kind)
	wishes = append(wishes, plain, strings.TrimSuffix(identifier(r.describe(e)), upper(plain))+upper(plain))
	return slices.DeleteFunc(wishes, func(name string) bool { return !token.IsIdentifier(name) })
}

var (
	helperAffixes = regexp.MustCompile(`^(?:must|is|get)([A-Z])|(?:Of|OrDie)$`)
	lastWord      = regexp.MustCompile(`[A-Z]*[^A-Z]*$`)
	// plainNames stand in for the nouns that are reserved or name a package.
	plainNames = map[string]string{"string": "text", "map": "fields", "bool": "value", "regexp": "re", "url": "u", "interface": "client"}
)

// keyNames returns names for a value that is found under a constant key.
func (r *rewrite) keyNames(e ast.Expr, kind string) []string {
	if key, ok := r.key(e); ok {
		if kind == "number" { // "replicasNumber" would read as a count of them
			return []string{identifier(key), "value"}
		}
		return []string{identifier(key), identifier(key) + upper(kind)}
	}
	return nil
}

// key returns the constant key that e, or the local variable that e is, was looked up by.
func (r *rewrite) key(e ast.Expr) (string, bool) {
	if name, ok := e.(*ast.Ident); ok {
		if v, ok := r.info.Uses[name].(*types.Var); ok && v.Kind() == types.LocalVar && len(r.pkg.Stores(v)) == 1 {
			e = r.pkg.Stores(v)[0].Value
		}
	}
	switch e := e.(type) {
	case *ast.IndexExpr:
		return r.constant(e.Index)
	case *ast.CallExpr:
		if r.pkg.Entry(e).Data == kube.Navigates && len(e.Args) > 1 {
			return r.constant(e.Args[len(e.Args)-1])
		}
	}
	return "", false
}

// noun returns a word for a value of type t.
func noun(t types.Type) string {
	switch t := types.Unalias(gotype.Deref(t)).(type) {
	case *types.Named:
		if t.Obj().Name() == "Error" {
			return t.Obj().Pkg().Name() + "Err"
		}
		return identifier(strings.Replace(t.Obj().Name(), "Error", "Err", 1))
	case *types.Map:
		return "map"
	case *types.Slice:
		return "list"
	case *types.Basic:
		if t.Info()&types.IsNumeric != 0 {
			return "number"
		}
		return t.Name()
	}
	return "value"
}

// describe returns the words for e in an error: its last key, or its own text.
func (r *rewrite) describe(e ast.Expr) string {
	e = access.Bare(r.info, e)
	if key, ok := r.key(e); ok {
		return key
	}
	switch e := e.(type) {
	case *ast.IndexExpr:
		if _, isMap := gotype.Core(r.info.TypeOf(e.X)).(*types.Map); !isMap {
			return r.describe(e.X) + "[" + types.ExprString(e.Index) + "]"
		}
		return r.describe(e.X) + " entry"
	case *ast.BinaryExpr:
		if r.info.Types[e.Y].Value != nil {
			return r.describe(e.X)
		}
		return r.describe(e.Y)
	case *ast.CallExpr:
		for _, arg := range e.Args {
			if r.info.Types[arg].Value == nil {
				return r.describe(arg)
			}
		}
		if sel, ok := e.Fun.(*ast.SelectorExpr); ok {
			return r.describe(sel.X)
		}
	case *ast.SelectorExpr:
		return r.describe(e.X) + "." + e.Sel.Name
	case *ast.Ident:
		return e.Name
	}
	return "value"
}

// identifier returns the last name in text in lower camel case, as in
// "example.com/extra-cores" to "extraCores" and "APIStatus" to "apiStatus".
func identifier(text string) string {
	text = path.Base(strings.ReplaceAll(text, ".", "/"))
	var name []rune
	for _, word := range strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		name = append(name, []rune(upper(word))...)
	}
	for i := 0; i < len(name) && unicode.IsUpper(name[i]); i++ {
		if i > 0 && i+1 < len(name) && unicode.IsLower(name[i+1]) {
			break
		}
		name[i] = unicode.ToLower(name[i])
	}
	return string(name)
}

func upper(word string) string {
	letters := []rune(word)
	if len(letters) > 0 {
		letters[0] = unicode.ToUpper(letters[0])
	}
	return string(letters)
}
