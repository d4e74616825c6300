package reread

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/edit"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/flow"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/stmt"
)

// A refresher writes the read that later attempts begin with.
type refresher struct {
	*job
	b     *edit.Builder
	point inspector.Cursor
	// names and values are what is taken from the object before the retry.
	names, values []string
}

// refresh returns the fix that lets the first attempt use the object at hand:
//
//	name, uid := obj.Name, obj.UID
//	retrying := false
//	retry.RetryOnConflict(backoff, func() error {
//		if retrying {
//			latest, err := api.Get(ctx, name, ...)
//			...
//			obj = latest
//		}
//		retrying = true
//		change(obj)
func (j *job) refresh() *edit.Fix {
	r := &refresher{job: j, b: j.editor.Fix(j.anchor), point: j.firstWith(j.needsFresh)}
	b := r.b
	read := r.readAgain()
	prelude := r.taken()
	lines := "if " + r.laterRound() + " {\n" + read + "\n}"
	if r.laterRound() == "" {
		flag := b.Name(j.anchor, "retrying", j.root.Name()+"Sent")
		prelude += "\n" + flag + " := false"
		lines = "if " + flag + " {\n" + read + "\n}\n" + flag + " = true"
	}
	lines = strings.TrimSpace(lines + "\n" + j.relocate(b, j.moved, r.point))
	if j.changesCache() { // cachemutation's fix would overlap this one
		prelude = j.root.Name() + " = " + j.root.Name() + ".DeepCopy()\n" + prelude
	}
	b.InsertBefore(j.anchor, prelude)
	j.insert(b, r.point, lines)
	return j.done(b, "Get "+j.root.Name()+" again before each further attempt")
}

// changesCache reports whether the moved statements change an object that a
// lister returned or a handler was given.
func (j *job) changesCache() bool {
	if !j.source.Valid() || j.read != nil || slices.ContainsFunc(j.between, j.copiesItself) {
		return false
	}
	return (j.callOf(j.source) != nil || stmt.Has[*ast.TypeAssertExpr](j.source)) &&
		slices.ContainsFunc(j.moved, func(c inspector.Cursor) bool { return j.effectsOf(c).changes(j.root) })
}

// laterRound returns the test for a round after the first, if the loop counts upwards.
func (r *refresher) laterRound() string {
	var counter *types.Var
	first := "0"
	switch loop := r.retry.Node().(type) {
	case *ast.RangeStmt:
		if t, ok := r.info.TypeOf(loop.X).Underlying().(*types.Basic); ok && t.Info()&types.IsInteger != 0 && loop.Key != nil {
			counter = stmt.Var(r.info, loop.Key)
		}
	case *ast.ForStmt:
		init, _ := loop.Init.(*ast.AssignStmt)
		post, _ := loop.Post.(*ast.IncDecStmt)
		if init != nil && post != nil && post.Tok == token.INC && r.info.Types[init.Rhs[0]].Value != nil &&
			stmt.Var(r.info, init.Lhs[0]) == stmt.Var(r.info, post.X) {
			counter, first = stmt.Var(r.info, post.X), r.b.Text(init.Rhs[0])
		}
	}
	if counter == nil || stmt.Assigns(r.info, counter, r.attempt...) || r.b.Lookup(r.point, counter.Name()) != counter {
		return ""
	}
	return counter.Name() + " > " + first
}

// take has a value computed before the retry, and returns its name.
func (r *refresher) take(name, value string) string {
	r.names = append(r.names, r.b.Name(r.anchor, name, r.root.Name()+exported(name)))
	r.values = append(r.values, value)
	return r.names[len(r.names)-1]
}

func exported(name string) string {
	if name == "uid" {
		return "UID"
	}
	return strings.ToUpper(name[:1]) + name[1:]
}

// meta returns the text of a field of ObjectMeta in an object like the root.
func (r *refresher) meta(object, field string) string {
	if found, _, _ := types.LookupFieldOrMethod(r.root.Type(), true, nil, field); found != nil && found.Pkg().Path() == kube.MetaV1Path {
		return object + "." + field
	}
	return object + ".Get" + field + "()"
}

// readAgain returns the statements that read the object, make sure that it is
// the same one and still wants the change, and put it in the root's place.
func (r *refresher) readAgain() string {
	b, root := r.b, r.root.Name()
	if b.Lookup(r.point, root) != r.root {
		b.Refuse()
	}
	latest := b.Name(r.anchor, "latest", "fresh", "current")
	get, into := r.get()
	err := b.ErrorName(r.point, "readErr", "getErr")
	fail := err + " != nil {\n" + r.giveUp(b, r.point, err) + "\n}\n"
	read, adopt := latest+", "+err+" := "+get(latest)+"\nif "+fail, r.adopt(latest, into)
	switch {
	case into && types.IsInterface(r.root.Type()): // there is no type to make a new one of
		if len(r.copies) > 1 {
			b.Refuse()
		}
		latest, read, adopt = root, "if "+err+" := "+get(root)+"; "+fail, ""
	case into:
		read = r.empty(latest) + "\nif " + err + " := " + get(latest) + "; " + fail
	}
	read += r.sameObject(latest, r.take("uid", r.meta(root, "UID")))
	return strings.TrimSpace(read + adopt + r.rechecks())
}

// sameObject returns the lines that refuse to go on with a namesake.
func (r *refresher) sameObject(latest, uid string) string {
	return fmt.Sprintf("if %s != %s {\n%s\n}\n", r.meta(latest, "UID"), uid, r.giveUp(r.b, r.point, r.errorAbout(latest, "was deleted and created again")))
}

// adopt returns the statement that puts the object at the pointer latest in the root's place.
func (r *refresher) adopt(latest string, into bool) string {
	switch root := r.root.Name(); {
	case !shared(r.root.Type()):
		return root + " = *" + latest
	case into && len(r.copies) == 1:
		// controller-runtime leaves the result in the object that it is given, and the caller may count on that.
		return "*" + root + " = *" + latest
	default:
		return root + " = " + latest
	}
}

// taken returns the declaration of what is taken before the retry.
func (r *refresher) taken() string {
	return strings.Join(r.names, ", ") + " := " + strings.Join(r.values, ", ")
}

// empty declares a new object for controller-runtime to read into.
func (r *refresher) empty(name string) string {
	text := name + " := &" + r.b.Type(r.point, flow.Deref(r.root.Type())) + "{}"
	if kind := kube.TypeName(r.root.Type()); strings.HasSuffix(kind, ".Unstructured") || strings.HasSuffix(kind, ".PartialObjectMetadata") {
		text += "\n" + name + ".SetGroupVersionKind(" + r.root.Name() + ".GroupVersionKind())"
	}
	return text
}

func (r *refresher) errorAbout(object, what string) string {
	return fmt.Sprintf(`%s("%%s %s", %s)`, r.b.Qualify(r.point, "fmt", "Errorf"), what, r.meta(object, "Name"))
}

// rechecks puts the tests that led to the retry to the fresh object. If one
// fails, the retry ends as the function would have, or else with an error.
func (r *refresher) rechecks() string {
	var text strings.Builder
	for _, c := range r.rechecked {
		test, around := c, c.ParentEdgeKind() == edge.IfStmt_Cond
		if !around {
			test = c.ChildAt(edge.IfStmt_Cond, -1)
		}
		if !r.meansTheSame(r.b, test, nil, r.point) {
			r.b.Refuse()
		}
		cond := r.b.Text(test.Node())
		if around && c.Parent().ChildAt(edge.IfStmt_Body, -1).Contains(r.anchor) {
			cond = negate(r.b, test.Node().(ast.Expr))
		}
		leave, ok := r.leaveLike(c)
		if !ok {
			leave = r.giveUp(r.b, r.point, r.errorAbout(r.root.Name(), "has changed, and the update no longer applies"))
		}
		text.WriteString("\nif " + cond + " {\n" + leave + "\n}")
	}
	return text.String()
}

// leaveLike returns the statement that ends the closure as if the rechecked c had failed at first.
func (r *refresher) leaveLike(c inspector.Cursor) (string, bool) {
	if !r.closure {
		return "", false
	}
	if guard, ok := c.Node().(*ast.IfStmt); ok {
		last := c.ChildAt(edge.IfStmt_Body, -1).Child(stmt.Last(guard.Body))
		if len(guard.Body.List) > 1 {
			return "", false
		}
		return r.translate(r.b, last)
	}
	success, _ := r.outcomes()
	way, err := r.exitAfter(stmt.Holding(c))
	return r.finish("true", "nil"), c.Parent().Node().(*ast.IfStmt).Else == nil && way != "" && way == success && (err == nil || stmt.IsNil(r.info, err))
}

func negate(b *edit.Builder, e ast.Expr) string {
	switch e := ast.Unparen(e).(type) {
	case *ast.UnaryExpr:
		if e.Op == token.NOT {
			return b.Text(ast.Unparen(e.X))
		}
	case *ast.BinaryExpr:
		switch e.Op {
		case token.EQL:
			return b.Text(e.X) + " != " + b.Text(e.Y)
		case token.NEQ:
			return b.Text(e.X) + " == " + b.Text(e.Y)
		}
		return "!(" + b.Text(e) + ")"
	}
	return "!" + b.Text(e)
}
