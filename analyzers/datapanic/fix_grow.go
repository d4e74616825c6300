package datapanic

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/edit"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// A grown function gains an error result.
type grown struct {
	*callgraph.Func
	// depth counts the functions below it that do too.
	depth int
}

// maxDepth is through how many functions a new error result may go. More is a redesign.
const maxDepth = 3

// cannotGrow says why f cannot be given an error result, or returns "".
func (r *rewrite) cannotGrow(f *callgraph.Func) string {
	switch {
	case r.isGrown(f):
	case f.Obj == nil:
		return inLiteral
	case !isOnlyCalled(f):
		return fmt.Sprintf(fixedSignature, f.Name)
	case r.depth >= maxDepth || f.Cycle != 0:
		return fmt.Sprintf(tooDeep, f.Name)
	case slices.ContainsFunc(f.Returns, func(ret *ast.ReturnStmt) bool { return !canSpell(ret, f.Sig.Results()) }):
		return fmt.Sprintf(bareReturns, f.Name)
	}
	return ""
}

// canSpell reports whether each result of a return has an expression or a name.
func canSpell(ret *ast.ReturnStmt, results *types.Tuple) bool {
	blank := slices.ContainsFunc(slices.Collect(results.Variables()), func(v *types.Var) bool { return v.Name() == "_" })
	return len(ret.Results) == results.Len() || len(ret.Results) == 0 && !blank
}

// isOnlyCalled reports whether each use of f is one of its Callers.
func isOnlyCalled(f *callgraph.Func) bool {
	return !f.Obj.Exported() && len(f.Callers) > 0 && len(f.Mentions()) == 0 && !f.MayImplement()
}

func (r *rewrite) isGrown(f *callgraph.Func) bool {
	return slices.ContainsFunc(r.grown, func(g grown) bool { return g.Func == f })
}

// growingReturn returns the statement by which f returns err once it has grown.
func (r *rewrite) growingReturn(f *callgraph.Func, at inspector.Cursor, err string) string {
	if !r.isGrown(f) {
		r.grown = append(r.grown, grown{f, r.depth})
	}
	r.Unsafe(newSignature)
	var values []string
	for result := range f.Sig.Results().Variables() {
		values = append(values, r.Zero(at, result.Type()))
	}
	return "return " + strings.Join(append(values, err), ", ")
}

// grow gives the functions that need it their error result, and has their
// callers handle it, which may make those grow too.
func (r *rewrite) grow() {
	var kept []*callgraph.Func
	for done := 0; done < len(r.grown); { // the list grows on the way
		f := r.grown[done].Func
		r.depth, done = r.grown[done].depth+1, done+1
		callee, name := r.wrapped(f), r.withoutMust(f)
		for _, call := range f.Callers {
			switch r.moveTo(call.In); {
			case callee != nil && callee.Pkg() != r.pkg.Types:
				r.Replace(call.Expr.Fun, r.Qualify(call.Cursor, callee.Pkg().Path(), callee.Name()))
			case callee != nil:
				r.Replace(call.Expr.Fun, callee.Name())
			case name != f.Obj.Name():
				r.Replace(calleeName(call.Expr), name)
			}
			r.check(call, r.Text(call.Expr), nil)
		}
		if r.moveTo(f); callee != nil {
			r.remove(f)
			continue
		}
		r.rename(f, name)
		kept = append(kept, f)
	}
	for _, f := range kept {
		r.moveTo(f)
		r.addErrorResult(f)
	}
	for _, edit := range r.later {
		edit()
	}
}

// remove deletes the declaration of f, with its comment and the space above that.
func (r *rewrite) remove(f *callgraph.Func) {
	previous, _ := f.Cursor.PrevSibling()
	lines := r.Lines(f.Cursor, f.Cursor)
	above := r.Text(edit.Range(previous.Node().End(), lines.Pos()))
	r.Replace(edit.Range(previous.Node().End()+token.Pos(len(strings.TrimRight(above, " \t\r\n"))), lines.End()), "")
}

// wrapped returns g if f, a plain function, only hands its parameters to that and panics on its error:
//
//	key, err := g(pod)
//	if err != nil {
//		panic(err)
//	}
//	return key
func (r *rewrite) wrapped(f *callgraph.Func) *types.Func {
	if len(f.Body.List) != 3 || len(f.Calls) != 2 || len(f.Returns) != 1 || f.Sig.Recv() != nil || f.Sig.Variadic() || f.Sig.TypeParams() != nil ||
		f.Sig.Results().Len() != 1 || !r.crashes[f.Calls[1].Expr] || !r.stopsOnlyOn(f, f.Calls[0]) {
		return nil
	}
	lowered := r.pkg.Lower(f)
	call := lowered.CallAt(f.Calls[0].Expr)
	fn, named := call.Func.(*ir.FuncValue)
	if !named || fn.Obj == nil || fn.Obj.Signature().Recv() != nil || calleeName(f.Calls[0].Expr) == nil || len(call.Results) != 2 || !types.Identical(call.Results[0].Type, f.Sig.Results().At(0).Type()) ||
		!slices.EqualFunc(f.Calls[0].Expr.Args, f.Operands, func(arg ast.Expr, param *types.Var) bool { return stmt.Var(r.info, arg) == param }) {
		return nil
	}
	isHidden := func(c *callgraph.Call) bool { return r.In(c.Cursor).Lookup(c.Cursor, fn.Obj.Name()) != fn.Obj }
	if fn.Obj.Pkg() == r.pkg.Types && slices.ContainsFunc(f.Callers, isHidden) {
		return nil
	}
	return fn.Obj
}

// stopsOnlyOn reports whether f tests nothing but the error of a call, and returns its first result.
func (x *fixer) stopsOnlyOn(f *callgraph.Func, call *callgraph.Call) bool {
	for instr := range x.pkg.Lower(f).Instrs() {
		var v ir.Value
		switch instr := instr.(type) {
		case *ir.Branch:
			v = ir.NilTest(instr.Cond)
		case *ir.Return:
			v = instr.Results[0]
		default:
			continue
		}
		if from, _ := ir.Result(v); from == nil || from.Site != call {
			return false
		}
	}
	return true
}

var mustAffix = regexp.MustCompile(`^must([A-Z].*)$|^(.+)OrDie$`)

// withoutMust returns the name that f is to have once it no longer panics.
func (r *rewrite) withoutMust(f *callgraph.Func) string {
	match := mustAffix.FindStringSubmatch(f.Obj.Name())
	if match == nil {
		return f.Obj.Name()
	}
	base := identifier(match[1] + match[2])
	wishes := []string{base, base + "Of", "get" + upper(base)}
	if f.Sig.Results().Len() == 0 {
		wishes = []string{base, "try" + upper(base)}
	}
	if recv := f.Sig.Recv(); recv != nil {
		// A caller's type may embed the receiver's, and have such a member of its own.
		return r.MemberName(recv.Type(), slices.DeleteFunc(wishes, func(name string) bool {
			return slices.ContainsFunc(f.Callers, func(c *callgraph.Call) bool { return r.hasMember(c.Receiver(), name) })
		})...)
	}
	// A caller's variable must not hide it, nor the one that will hold its result.
	if match[1] != "" && f.Sig.Results().Len() > 0 && base == strings.ToLower(base) {
		wishes = wishes[1:]
	}
	return r.PackageName(slices.DeleteFunc(wishes, func(name string) bool {
		return slices.ContainsFunc(f.Callers, func(c *callgraph.Call) bool { return len(r.mentions(c.In.Cursor, c.In.Cursor, name)) > 0 })
	})...)
}

// hasMember reports whether e, which may be nil, has a field or a method of that name.
func (x *fixer) hasMember(e ast.Expr, name string) bool {
	if e == nil {
		return false
	}
	_, index, _ := types.LookupFieldOrMethod(x.info.TypeOf(e), true, x.pkg.Types, name)
	return index != nil
}

var saysPanic = regexp.MustCompile(`\b(panics|dies|exits)\b`)

// rename gives f and its comment the new name, and has the comment say that f returns an error.
func (r *rewrite) rename(f *callgraph.Func, name string) {
	decl := f.Cursor.Node().(*ast.FuncDecl)
	if name != decl.Name.Name {
		r.Replace(decl.Name, name)
	}
	if decl.Doc == nil {
		return
	}
	for _, line := range decl.Doc.List {
		if text := saysPanic.ReplaceAllString(strings.ReplaceAll(line.Text, decl.Name.Name, name), "returns an error"); text != line.Text {
			r.Replace(edit.Range(line.Pos(), line.End()), text)
		}
	}
}

// errorResultName returns what goes before the type of the new result. An err of f's own must keep its meaning.
func (r *rewrite) errorResultName(f *callgraph.Func) string {
	switch {
	case f.Sig.Results().At(0).Name() == "":
		return ""
	case len(r.mentions(f.Cursor, f.Cursor, "err")) > 0:
		return "_ "
	}
	return "err "
}

func (r *rewrite) addErrorResult(f *callgraph.Func) {
	typ := f.Cursor.Node().(*ast.FuncDecl).Type
	switch {
	case f.Sig.Results().Len() == 0:
		r.Insert(typ.End(), " error")
	case typ.Results.Opening.IsValid():
		r.Insert(typ.Results.List[len(typ.Results.List)-1].End(), ", "+r.errorResultName(f)+"error")
	default:
		r.Replace(typ.Results, "("+r.Text(typ.Results)+", error)")
	}
	for _, ret := range f.Returns {
		switch {
		case r.done[ret]:
		case len(ret.Results) < f.Sig.Results().Len():
			r.Insert(ret.End(), " "+stmt.ResultNames(f.Sig.Results())+", nil")
		case len(ret.Results) == 0:
			r.Insert(ret.End(), " nil")
		default:
			r.Insert(ret.End(), ", nil")
		}
	}
	last := f.Cursor.Child(f.Body).ChildAt(edge.BlockStmt_List, len(f.Body.List)-1)
	if _, returns := last.Node().(*ast.ReturnStmt); f.Sig.Results().Len() == 0 && !returns && !r.done[last.Node()] {
		r.Append(f.Body.Rbrace, "return nil")
	}
}
