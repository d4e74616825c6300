package cachemutation

import (
	"go/ast"
	"go/constant"
	"go/types"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/effects"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// A delivery is the proof that each change goes to the API server. Otherwise only the cache has
// remembered it so far. A way on from a change must lead to a request with the object, unless
//
//   - it returns an error, which is the bug;
//   - a setter says that it has changed nothing, or a comparison with a DeepCopy does;
//   - a flag that is set with the change rules it out.
type delivery struct {
	*declaration
	holders []*ir.Var
	// uses are those of the holders.
	uses map[ir.Instr][]*use
	// each is the variable that has another object in each round of a loop around it, or nil.
	each *types.Var
	// reports says that the function may leave a change to its caller, by returning true.
	reports bool
	// walks has what is known of each function, which is the worst while it is under way.
	walks map[walk]bool
}

// A walk is a run through a function, which an unsent change may enter.
type walk struct {
	f               *ir.Func
	holder          *ir.Var
	unsent, reports bool
}

// mayStayUnsent reports whether a change may be left to the cache alone, or a worker be told of it too early.
func (p *plan) mayStayUnsent() bool {
	d := p.deliveryOf(p.variable, map[walk]bool{})
	d.each = p.variable.Obj
	return d.leavesUnsent(p.pkg.Around(p.before), false)
}

func (d *declaration) deliveryOf(v *ir.Var, walks map[walk]bool) delivery {
	made := delivery{declaration: d, holders: d.reach([]*ir.Var{v}, nil), uses: map[ir.Instr][]*use{}, walks: walks}
	for _, holder := range made.holders {
		for _, u := range d.uses[holder] {
			made.uses[u.instr] = append(made.uses[u.instr], u)
		}
	}
	return made
}

// leavesUnsent reports whether f may succeed with a change that is not sent.
func (d delivery) leavesUnsent(f *ir.Func, unsent bool) bool {
	key := walk{f, d.holders[0], unsent, d.reports}
	if _, known := d.walks[key]; !known {
		d.walks[key] = true
		d.walks[key] = d.search(f, unsent)
	}
	return d.walks[key]
}

func (d delivery) search(f *ir.Func, unsent bool) bool {
	type state struct {
		*ir.Block
		unsent bool
		// flag is a variable that is known to be true, or nil.
		flag *ir.Var
	}
	seen := map[state]bool{}
	for todo := []state{{f.Blocks[0], unsent, nil}}; len(todo) > 0; todo = todo[1:] {
		b, unsent, flag := todo[0].Block, todo[0].unsent, todo[0].flag
		isTrue := func(v ir.Value) bool {
			use, ok := v.(*ir.Local)
			return ok && use.Var == flag || f.Constant(v) == constant.MakeBool(true)
		}
		for _, instr := range b.Instrs {
			switch instr := instr.(type) {
			case *ir.Return:
				unsent = unsent && (!d.reports || f.Source != d.Source || !isTrue(instr.Results[0]))
			case *ir.Assign:
				if to, ok := instr.To.(*ir.Local); ok && isTrue(instr.From) && to.Var.Obj != nil && !to.Var.Captured && !to.Var.Addressed {
					flag = to.Var
				} else if ok && to.Var == flag {
					flag = nil
				}
			}
			if unsent && d.givesUp(f, instr) {
				return true
			}
			unsent = d.after(f, instr, unsent)
		}
		for e := range f.Edges(b) {
			if loop := e.Closes(); unsent && loop != nil && d.each != nil && loop.Syntax.Pos() <= d.each.Pos() {
				return true
			}
			if next := (state{e.To, unsent && !d.excuses(f, e), flag}); !seen[next] && !denies(e, flag) {
				seen[next], todo = true, append(todo, next)
			}
		}
	}
	return false
}

// denies reports whether an edge is taken only if flag, which may be nil, is false.
func denies(e ir.Edge, flag *ir.Var) bool {
	if e.Branch != nil {
		for cond, holds := range ir.Implied(e.Branch.Cond, e.Holds) {
			if use, ok := cond.(*ir.Local); ok && use.Var == flag && !holds {
				return true
			}
		}
	}
	return false
}

// givesUp reports whether an instruction returns without a failure, drops the object, or hands the work to a worker.
func (d delivery) givesUp(f *ir.Func, instr ir.Instr) bool {
	switch instr := instr.(type) {
	case *ir.Return:
		return !d.fails(instr)
	case *ir.Assign:
		return variable(instr.To) == d.holders[0] && d.uses[instr] == nil
	case *ir.Call:
		return d.pkg.OfInstr(f, instr).Has(effects.Enqueue) && d.after(f, instr, true)
	}
	return false
}

// after reports whether a change may be unsent once an instruction has run.
func (d delivery) after(f *ir.Func, instr ir.Instr, unsent bool) bool {
	call, ok := instr.(*ir.Call)
	if !ok {
		_, assigns := instr.(*ir.Assign)
		return unsent || assigns && d.changes(f, instr)
	}
	targets := call.List
	if kube.Lookup(call.Callee).Retries() {
		targets = f.Targets(call.Args[len(call.Args)-1]).List
	}
	if len(targets) == 1 && targets[0].Func != nil && targets[0].Func.Parent != nil && targets[0].Func.Outermost() == d.Source {
		return d.leavesUnsent(d.pkg.Lower(targets[0].Func), unsent)
	}
	for _, u := range d.uses[instr] {
		switch {
		case u.variable != d.holders[0] && d.isSetTwice(u.variable): // it may have another object
		case !slices.ContainsFunc(call.Operands, u.isRootOf): // another object is made of its parts
		case u.does&sends != 0:
			return unsent && !carriesChanges(call)
		case d.roleOf(u)&sends != 0:
			return slices.ContainsFunc(u.callees, func(t callgraph.Target) bool {
				callee := d.declarationOf(t.Func)
				param := callee.Var(u.param(t))
				return param == nil || callee.deliveryOf(param, d.walks).leavesUnsent(d.pkg.Lower(t.Func), unsent)
			})
		}
	}
	return unsent || !kube.Lookup(call.Callee).IsRequest() && d.changes(f, instr)
}

func (u *use) isRootOf(v ir.Value) bool {
	root, _ := ir.PathOf(v)
	return variable(v) == u.variable || variable(root) == u.variable
}

func (d delivery) isSetTwice(v *ir.Var) bool {
	return v.Obj != nil && len(slices.DeleteFunc(slices.Clone(d.pkg.Stores(v.Obj)), func(s callgraph.Store) bool { return s.Value == nil })) > 1
}

// changes reports whether an instruction may store through one of the holders.
func (d delivery) changes(f *ir.Func, instr ir.Instr) bool {
	return d.uses[instr] != nil && slices.ContainsFunc(d.pkg.OfInstr(f, instr).Stores, func(p access.Path) bool {
		return p.Var != nil && p.Steps.Indirect() && slices.Contains(d.holders, d.Var(p.Var))
	})
}

// carriesChanges reports whether a write is made of its object, which a raw patch is not.
func carriesChanges(write *ir.Call) bool {
	return kube.Lookup(write.Callee).Request.Verb != kube.Patch || slices.ContainsFunc(write.Args, func(v ir.Value) bool {
		if whole, ok := v.(*ir.Global); ok {
			return kube.Lookup(whole.Var).Object == kube.PatchesWhole
		}
		made, _ := ir.Result(v)
		return made != nil && kube.Lookup(made.Callee).Object == kube.PatchesFrom
	})
}

// excuses reports whether an edge is taken only if there is no change.
func (d delivery) excuses(f *ir.Func, e ir.Edge) bool {
	if e.Branch == nil {
		return false
	}
	for cond, holds := range ir.Implied(e.Branch.Cond, e.Holds) {
		test, _ := ir.Result(cond)
		if test == nil || d.uses[test] == nil {
			continue
		}
		isOld := func(v ir.Value) bool {
			root, _ := ir.PathOf(v)
			made, _ := ir.Result(root)
			return made != nil && kube.Lookup(made.Callee).Copy == kube.Deep && d.isUnchangedAt(f, made)
		}
		entry := kube.Lookup(test.Callee)
		if holds && entry.Data == kube.Compares && slices.ContainsFunc(test.Args, isOld) || !holds && (len(entry.Mutates) > 0 || d.reportsChanges(test)) && d.isUnchangedAt(f, test) {
			return true
		}
	}
	return false
}

// reportsChanges reports whether a call is of a helper that returns true if it has changed the object.
func (d delivery) reportsChanges(call *ir.Call) bool {
	helper := call.Site.Only()
	return helper != nil && len(call.Results) == 1 && !slices.ContainsFunc(d.uses[call], func(u *use) bool {
		callee := d.declarationOf(helper)
		if len(u.callees) != 1 || callee.Var(u.param(u.callees[0])) == nil {
			return true
		}
		inner := callee.deliveryOf(callee.Var(u.param(u.callees[0])), d.walks)
		inner.reports = true
		return inner.leavesUnsent(d.pkg.Lower(helper), false)
	})
}

// isUnchangedAt reports whether nothing may have changed the object before a call.
func (d delivery) isUnchangedAt(f *ir.Func, call *ir.Call) bool {
	for instr := range f.Instrs() {
		if instr == call {
			return true
		}
		if d.after(f, instr, false) {
			break
		}
	}
	return false
}

// fails reports whether a return has an error for certain.
func (d delivery) fails(ret *ir.Return) bool {
	if len(ret.Results) == 0 {
		return false
	}
	if made, _ := ir.Result(ret.Results[len(ret.Results)-1]); made != nil && kube.Lookup(made.Callee).NewError {
		return true
	}
	written, ok := ret.Syntax().(*ast.ReturnStmt)
	if !ok || len(written.Results) == 0 {
		return false
	}
	err := stmt.Var(d.pkg.Info, written.Results[len(written.Results)-1])
	return err != nil && err == stmt.Failed(d.pkg.Info, d.cursor(written))
}
