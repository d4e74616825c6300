package enqueue

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
)

// An outcome turns work into the body of a function that returns an error.
type outcome struct {
	*writer
	fn   *callgraph.Func
	last inspector.Cursor
	// errs names the list of failures so far, which is kept from the statement
	// collects on. It is empty if every failure ends the work.
	errs     string
	collects inspector.Cursor
	edited   map[ast.Node]bool
}

// function returns the body of j's function in the worker, and whether that logs its own failures.
func (w *writer) function(j *job) (body string, logged bool) {
	open := 0
	if j.item == nil {
		body, open = w.repeatLead(j)
	}
	work, logged := w.returning(j.fn, j.first, j.last, open > 0)
	body += work
	if open > 0 {
		body += strings.Repeat("\n}", open) + "\nreturn nil"
	}
	return body, logged
}

// giveResult makes a helper return its failures, and reports whether it logs them too.
func (w *writer) giveResult(f *callgraph.Func) bool {
	logged, done := w.logging[f]
	if !done {
		first, _ := f.Cursor.Child(f.Body).FirstChild()
		last, _ := first.Parent().LastChild()
		var body string
		body, logged = w.returning(f, first, last, false)
		w.Replace(w.Lines(first, last), body)
		w.Insert(f.Cursor.Node().(*ast.FuncDecl).Type.End(), " error")
		w.logging[f] = logged
	}
	return logged
}

// returning gives the text of f's statements from first to last, made to return
// their failures. If they are nested, a "return nil" follows them.
func (w *writer) returning(f *callgraph.Func, first, last inspector.Cursor, nested bool) (body string, logged bool) {
	failures := w.failures(f, w.helpers)
	if len(failures) == 0 {
		w.Refuse()
	}
	o := &outcome{writer: w, fn: f, last: last, edited: map[ast.Node]bool{}}
	if i := slices.IndexFunc(failures, func(f failure) bool { return f.goesOn }); i >= 0 {
		o.errs, o.collects = w.Name(first, "errs", "failures"), failures[i].stmt
		for o.collects.Parent() != first.Parent() {
			o.collects = o.collects.Parent()
		}
		if declaration := "var " + o.errs + " []error"; o.collects == first {
			body = declaration + "\n"
		} else {
			w.InsertBefore(o.collects, declaration)
		}
	}
	logged = true
	for _, f := range failures {
		logged = o.report(f) && logged
	}
	for _, ret := range f.Returns {
		if ret.Pos() >= first.Node().Pos() && ret.End() <= last.Node().End() && !o.edited[ret] {
			w.Replace(ret, o.success(ret))
		}
	}
	body += w.Text(w.Lines(first, last))
	if _, returns := last.Node().(*ast.ReturnStmt); !returns && !o.edited[last.Node()] && (!nested || o.errs != "") {
		body += "\n" + o.success(last.Node())
	}
	return body, logged
}

func (o *outcome) isCollecting(n ast.Node) bool {
	return o.errs != "" && n.Pos() >= o.collects.Node().Pos()
}

// success returns what stands for a bare return at n.
func (o *outcome) success(n ast.Node) string {
	if !o.isCollecting(n) {
		return "return nil"
	}
	const path = kube.UtilErrorsPath
	all := []string{o.Qualify(o.collects, path, "NewAggregate") + "(" + o.errs + ")"}
	for _, test := range o.finalErrors(o.fn) { // the worker cannot see them in an aggregate
		all = append(all, o.Qualify(o.collects, errorsPath, test))
	}
	if len(all) == 1 {
		return "return " + all[0]
	}
	return "return " + o.Qualify(o.collects, path, "FilterOut") + "(" + strings.Join(all, ", ") + ")"
}

// report makes a failure reach the worker, and returns whether it is logged on the way.
func (o *outcome) report(f failure) (logged bool) {
	collecting := o.isCollecting(f.stmt.Node())
	pass := func(err string) string {
		if collecting {
			return fmt.Sprintf("%[1]s = append(%[1]s, %[2]s)", o.errs, err)
		}
		return "return " + err
	}
	text := pass(o.Text(f.value))
	if results, ok := o.info.TypeOf(f.value).(*types.Tuple); ok && results.Len() > 1 {
		err, blanks := o.ErrorName(f.stmt, "callErr"), strings.Repeat("_, ", results.Len()-1)
		o.Replace(f.stmt.Node(), fmt.Sprintf("if %s%s := %s; %[2]s != nil {\n%[4]s\n}", blanks, err, o.Text(f.value), pass(err)))
		return false
	}
	branch, ok := f.stmt.Node().(*ast.IfStmt)
	if !ok {
		if next, more := f.stmt.NextSibling(); more && !collecting && f.stmt != o.last {
			o.Delete(next) // a bare return
			o.edited[next.Node()] = true
		}
		o.Replace(f.stmt.Node(), text)
		o.edited[f.stmt.Node()] = !collecting
		return f.helper != nil && o.giveResult(f.helper)
	}
	if list := branch.Body.List; !jumps(branch.Body) {
		o.Append(branch.Body.Rbrace, text)
	} else if jump := list[len(list)-1]; !collecting {
		o.Replace(jump, text)
		o.edited[jump] = true
	} else {
		o.Insert(jump.Pos(), text+"\n")
	}
	return slices.ContainsFunc(branch.Body.List, func(s ast.Stmt) bool { return o.callOf(s) != nil })
}
