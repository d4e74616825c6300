package reread

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/edit"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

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
	r := j.rewriteAt(j.firstWith(j.needsFresh))
	root, read := j.root.Name(), r.readAgain()
	prelude := r.taken()
	lines := "if " + r.laterRound() + " {\n" + read + "\n}"
	if r.laterRound() == "" {
		flag := r.b.Name(j.anchor, "retrying", root+"Sent")
		prelude += "\n" + flag + " := false"
		lines = "if " + flag + " {\n" + read + "\n}\n" + flag + " = true"
	}
	if j.changesCache() { // cachemutation's fix would overlap this one
		prelude = root + " = " + root + ".DeepCopy()\n" + prelude
	}
	r.b.InsertBefore(j.anchor, prelude)
	return r.done(lines+"\n"+r.relocate(j.moved), "Get "+root+" again before each further attempt")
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

// take has a value computed before the retry, and returns its name.
func (r *rewrite) take(name, value string) string {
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
func (r *rewrite) meta(object, field string) string {
	if found, _, _ := types.LookupFieldOrMethod(r.root.Type(), true, nil, field); found != nil && found.Pkg().Path() == kube.MetaV1Path {
		return object + "." + field
	}
	return object + ".Get" + field + "()"
}

// readAgain returns the statements that read the object, make sure that it is
// the same one and still wants the change, and put it in the root's place.
func (r *rewrite) readAgain() string {
	b, root := r.b, r.root.Name()
	if b.Lookup(r.point, root) != r.root {
		b.Refuse()
	}
	latest := b.Name(r.anchor, "latest", "fresh", "current")
	get, into := r.get()
	err := b.ErrorName(r.point, "readErr", "getErr")
	fail := err + " != nil {\n" + r.afterFailedRead(err) + "\n}\n"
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
	read += r.sameObject(latest, r.take("uid", r.meta(root, "UID")), "")
	return strings.TrimSpace(read+adopt) + r.replay()
}

// sameObject returns the lines that refuse to go on with a namesake, if the condition that ends in && holds.
func (r *rewrite) sameObject(latest, uid, provided string) string {
	return fmt.Sprintf("if %s%s != %s {\n%s\n}\n", provided, r.meta(latest, "UID"), uid, r.giveUp(r.errorAbout(latest, "was deleted and created again")))
}

// adopt returns the statement that puts the object at the pointer latest in the root's place.
func (r *rewrite) adopt(latest string, into bool) string {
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
func (r *rewrite) taken() string {
	return strings.Join(r.names, ", ") + " := " + strings.Join(r.values, ", ")
}

// empty declares a new object for controller-runtime to read into.
func (r *rewrite) empty(name string) string {
	text := name + " := &" + r.b.Type(r.point, gotype.Deref(r.root.Type())) + "{}"
	if kind := kube.TypeName(r.root.Type()); strings.HasSuffix(kind, ".Unstructured") || strings.HasSuffix(kind, ".PartialObjectMetadata") {
		text += "\n" + name + ".SetGroupVersionKind(" + r.root.Name() + ".GroupVersionKind())"
	}
	return text
}

func (r *rewrite) errorAbout(object, what string) string {
	return fmt.Sprintf(`%s("%%s %s", %s)`, r.b.Qualify(r.point, "fmt", "Errorf"), what, r.meta(object, "Name"))
}
