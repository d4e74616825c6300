package noopwrite

import (
	"fmt"
	"go/ast"
	"slices"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/model/unsent"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/edit"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/effects"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// A rewrite is the fix of one drop.
type rewrite struct {
	unsent.Drop
	*edit.Builder
	pkg   *effects.Package
	write inspector.Cursor
}

func fix(pkg *effects.Package, editor *edit.Editor, d unsent.Drop) (*edit.Fix, string) {
	if d.Write.Site == nil { // a range over an iterator
		return nil, otherWriter
	}
	write := d.Write.Site.Cursor
	r := rewrite{d, editor.Fix(write), pkg, write}
	var title string
	switch {
	case d.Reason == unsent.BaseIsObject, d.Reason == unsent.BaseHasChange:
		title = "Copy the base of the patch before the change"
		r.copyFirst()
	case d.Reason == unsent.OutsideMutate:
		title = "Set the desired state in the mutate func"
		r.moveIntoMutate()
	case d.Changes[0].TooLate != nil:
		title = "Make the change after the first write"
		r.moveAfterWrite()
	default:
		title = "Send the change by the write that stores it"
		r.sendRight()
	}
	done := r.Done(title)
	return done, r.Withheld()
}

func (r rewrite) cursor(n ast.Node) inspector.Cursor {
	at, _ := r.pkg.Root.FindNode(n)
	return at
}

// statements returns the statements before anchor, in its own list, that make the changes.
// It withholds the fix if there is a change elsewhere.
func (r rewrite) statements(changes []*unsent.Change, anchor inspector.Cursor) (found []inspector.Cursor) {
	left := len(changes)
	for _, s := range stmt.Before(anchor) {
		before := left
		for _, c := range changes {
			if effects.In(c.Instr, s) {
				left--
			}
		}
		if left < before {
			found = append(found, s)
		}
	}
	if left > 0 {
		r.Withhold(otherBlock)
	}
	return found
}

// cut removes the statements that do nothing but make the dropped changes, and returns their text for another place.
func (r rewrite) cut(statements []inspector.Cursor, to inspector.Cursor) (lines string) {
	for _, s := range statements {
		for _, v := range stmt.Vars(r.pkg.Info, s) {
			if found := r.Lookup(to, v.Name()); found != nil && found != v && !stmt.Declares(v, s) && v.Pkg() == r.pkg.Types {
				r.Withhold(fmt.Sprintf(hidden, v.Name()))
			}
		}
		makes := func(c *unsent.Change) bool { return effects.In(c.Instr, s) }
		if r.pkg.Of(s).Beyond(effects.Log) != "" || len(stmt.Exits(r.pkg.Info, s)) > 0 || slices.ContainsFunc(r.Stored, makes) || r.keepsResult(s) {
			r.Withhold(doesMore)
		}
		if lines != "" {
			lines += "\n"
		}
		lines += r.CutLines(s, s)
	}
	return lines
}

// keepsResult reports whether a statement leaves a variable for the code after it, as err = SetControllerReference(...) does.
func (r rewrite) keepsResult(s inspector.Cursor) bool {
	return slices.ContainsFunc(slices.Collect(stmt.Targets(s)), func(target ast.Expr) bool {
		v := stmt.Var(r.pkg.Info, target)
		return v != nil && stmt.Mentions(r.pkg.Info, v, stmt.After(s)...)
	})
}

// passedOver returns the other statements from the first of these up to, but without, last.
func passedOver(these []inspector.Cursor, last inspector.Cursor) []inspector.Cursor {
	return slices.DeleteFunc(stmt.Before(last)[these[0].ParentEdgeIndex():], func(s inspector.Cursor) bool { return slices.Contains(these, s) })
}

// moveAfterWrite makes the changes once the reply is in.
func (r rewrite) moveAfterWrite() {
	late := stmt.Holding(r.cursor(r.Changes[0].TooLate.Syntax()))
	var anchor inspector.Cursor
	for c := range r.write.Enclosing() {
		if stmt.Listed(c) && c.Parent() == late.Parent() && c.Index() < late.Index() {
			anchor = c
		}
	}
	if !anchor.Valid() {
		r.Withhold(writesApart)
		return
	}
	statements := r.statements(r.Changes, anchor)
	if len(statements) == 0 {
		return
	}
	passed := append(passedOver(statements, anchor), anchor)
	if next := stmt.After(anchor)[0]; next != late && stmt.Guards(r.pkg.Info, next.Node(), stmt.ErrorOf(r.pkg.Info, anchor.Node())) {
		passed = append(passed, next)
	}
	f, moved := r.pkg.Around(r.write), r.pkg.Of(statements...)
	if p, ok := effects.Overlap(moved.Loads, r.pkg.Of(passed...).Stores); ok {
		r.Unsafe(fmt.Sprintf(computedLater, effects.Describe(p)))
	}
	others := r.pkg.OfInstrs(f, func(instr ir.Instr) bool { return instr != r.Write && effects.In(instr, passed...) })
	if _, overtakes := effects.Overlap(moved.Stores, others.Stores); overtakes && others.Beyond(effects.Log) == "" {
		r.Withhold(setAgain)
	}
	_, seen := effects.Overlap(moved.Stores, others.Loads)
	if seen || others.Beyond(effects.Log) != "" || len(moved.Outside(r.leftBy(passed))) > 0 || !r.isPrivate(moved, anchor) || stmt.Has[*ast.DeferStmt](f.Source.Cursor.Child(f.Source.Body)) {
		r.Unsafe(neededEarlier)
	}
	r.InsertAfter(passed[len(passed)-1], r.cut(statements, late))
}

// isPrivate reports whether the moved code stores into nothing but the object, and no other code has
// that by a statement: it has only been read into, sent, logged, copied deeply, or used for its plain parts.
func (r rewrite) isPrivate(moved effects.Effect, at inspector.Cursor) bool {
	f, names, leading := r.pkg.Around(at), r.names(at), r.pkg.Leading(at)
	since := effects.Since(names)
	for instr := range f.Instrs() {
		if instr.Syntax().End() <= since || !leading[instr] {
			continue
		}
		e := r.pkg.OfInstr(f, instr)
		if _, reaches := effects.Overlap(e.Loads, moved.Stores); reaches && mayKeep(instr, e, names) {
			return false
		}
	}
	return isWithin(moved.Stores, names)
}

// mayKeep reports whether an instruction that can reach an object may leave it to other code.
func mayKeep(instr ir.Instr, e effects.Effect, names []access.Path) bool {
	switch instr := instr.(type) {
	case *ir.Branch:
		return false
	case *ir.Assign:
		return effects.HasPointers(instr.From.Type()) && !isWithin(e.Stores, names)
	case *ir.Call:
		return e.Has(effects.Unknown) || !isWithin(e.Stores, names)
	}
	return true
}

func isWithin(stores, names []access.Path) bool {
	return !slices.ContainsFunc(stores, func(p access.Path) bool { return !slices.ContainsFunc(names, p.Overlaps) })
}

// leftBy returns the code that the statements may leave early: a loop, or else the function.
func (r rewrite) leftBy(statements []inspector.Cursor) inspector.Cursor {
	for _, s := range statements {
		for _, exit := range stmt.Exits(r.pkg.Info, s) {
			if _, jumps := exit.Node().(*ast.BranchStmt); jumps {
				return stmt.Target(r.pkg.Info, exit)
			}
		}
	}
	return r.pkg.Around(r.write).Source.Cursor
}

func unaddressed(e ast.Expr) ast.Expr {
	if address, ok := e.(*ast.UnaryExpr); ok {
		return address.X
	}
	return e
}

// sendRight sends the status through its subresource, and the rest by a plain write.
func (r rewrite) sendRight() {
	request := kube.Lookup(r.Write.Callee).Request
	call := r.write.Node().(*ast.CallExpr)
	method, ok := call.Fun.(*ast.SelectorExpr)
	if request.Verb == 0 || !ok {
		r.Withhold(otherWriter)
		return
	}
	plain, status := r.Text(method), r.Text(method)
	switch {
	case request.Client != kube.Runtime:
		plain, status = r.Text(method.X)+".Update", r.Text(method.X)+".UpdateStatus"
	case r.Reason == unsent.StatusIgnored:
		status = r.Text(method.X) + ".Status()." + method.Sel.Name
	default:
		writer, _ := ir.Result(r.Write.Operands[0])
		plain = r.Text(clientOf(writer)) + "." + method.Sel.Name
	}
	r.Unsafe(roleAllows)
	switch {
	case len(r.Stored) > 0:
		r.writeBoth(call, plain)
		r.Replace(method, status)
	case r.Reason == unsent.StatusIgnored:
		r.Unsafe(otherChanges)
		r.Replace(method, status)
	default:
		r.Unsafe(statusChanges)
		r.Replace(method, plain)
	}
}

// clientOf returns c for the call c.Status().
func clientOf(writer *ir.Call) ast.Expr {
	fun := writer.Syntax().(*ast.CallExpr).Fun
	if method, ok := fun.(*ast.SelectorExpr); ok {
		return method.X
	}
	return fun
}

// writeBoth puts a plain Update before the changes of the status, which its reply would overwrite.
func (r rewrite) writeBoth(call *ast.CallExpr, plain string) {
	ofStatus, others := r.Changes, r.Stored
	if r.Reason == unsent.OnlyStatusSent {
		ofStatus, others = others, ofStatus
	}
	request, anchor := kube.Lookup(r.Write.Callee).Request, stmt.Holding(r.write)
	first, last := r.statements(ofStatus, anchor), r.statements(others, anchor)
	if request.Client != kube.Runtime || request.Verb != kube.Update || !edit.ReturnsError(r.pkg.Info, anchor) ||
		len(first) == 0 || len(last) == 0 || last[len(last)-1].Index() >= first[0].Index() {
		r.Withhold(twoWrites)
		return
	}
	err := r.ErrorName(first[0], "updateErr")
	r.InsertBefore(first[0], "if "+err+" := "+plain+"("+r.Text(call.Args[0])+", "+r.Text(call.Args[1])+"); "+err+" != nil {\n"+r.Return(first[0], err)+"\n}")
}
