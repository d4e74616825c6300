package edit

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
)

// Lookup returns what name means just before at, or nil.
func (b *Builder) Lookup(at inspector.Cursor, name string) types.Object {
	info := b.editor.pass.TypesInfo
	for c := range at.Enclosing() {
		scope := info.Scopes[c.Node()]
		if fn := funcType(c.Node()); fn != nil && c != at {
			scope = info.Scopes[fn]
		}
		if scope != nil {
			_, obj := scope.LookupParent(name, at.Node().Pos())
			return obj
		}
	}
	return nil
}

func funcType(n ast.Node) *ast.FuncType {
	switch n := n.(type) {
	case *ast.FuncDecl:
		return n.Type
	case *ast.FuncLit:
		return n.Type
	}
	return nil
}

// Qualify returns the text that names a member of a package just before at,
// such as "retry.OnError". It imports the package if the file does not, or if
// a local hides the file's name for it.
func (b *Builder) Qualify(at inspector.Cursor, pkgPath, member string) string {
	if obj := b.Lookup(at, member); obj != nil && obj.Pkg() != nil && obj.Pkg().Path() == pkgPath && obj.Pkg().Scope().Lookup(member) == obj {
		return member
	}
	if !token.IsExported(member) {
		b.Withhold(fmt.Sprintf(noName, path.Base(pkgPath)+"."+member))
	}
	for _, spec := range b.file.syntax.Imports {
		if name := b.file.info.PkgNameOf(spec); name != nil && pathOf(spec) == pkgPath && b.Lookup(at, name.Name()) == name {
			return name.Name() + "." + member
		}
	}
	if !b.importable(pkgPath) {
		b.Withhold(fmt.Sprintf(noName, path.Base(pkgPath)+"."+member))
	}
	return b.addImport(pkgPath) + "." + member
}

// Member is [Builder.Qualify] for a name that the library table gives.
func (b *Builder) Member(at inspector.Cursor, m kube.Member) string {
	return b.Qualify(at, m.Path, m.Name)
}

func (b *Builder) importable(pkgPath string) bool {
	own := b.editor.pass.Pkg.Path()
	if i := strings.LastIndex(pkgPath+"/", "/internal/"); pkgPath == own || i >= 0 && !within(own, pkgPath[:i]) {
		return false
	}
	return b.editor.packages()[pkgPath] != nil || b.file.standard(pkgPath) || b.editor.provides(pkgPath)
}

// addImport returns the name of a new import. The name is free in the whole
// file, so that every fix in the file chooses the same one.
func (b *Builder) addImport(pkgPath string) string {
	for _, spec := range b.imports {
		if spec.path == pkgPath {
			return spec.name
		}
	}
	own := path.Base(pkgPath)
	if pkg := b.editor.packages()[pkgPath]; pkg != nil {
		own = pkg.Name()
	}
	name := firstFree(importNames(pkgPath, own), func(name string) bool {
		return b.file.names()[name] || b.editor.pass.Pkg.Scope().Lookup(name) != nil || b.taken(name)
	})
	b.imports = append(b.imports, importSpec{pkgPath, name, name != own})
	return name
}

var (
	apiVersion = regexp.MustCompile(`^v\d+((alpha|beta)\d+)?$`)
	notInName  = regexp.MustCompile(`[^a-z0-9]`)
)

// importNames returns the names by which a package is usually imported.
func importNames(pkgPath, own string) []string {
	if !strings.Contains(pkgPath, "/") {
		return []string{own, "std" + own}
	}
	long := notInName.ReplaceAllString(path.Base(path.Dir(pkgPath)), "") + own
	switch {
	case !token.IsIdentifier(long):
		return []string{own}
	case apiVersion.MatchString(own), own == "errors", long == "utilruntime":
		return []string{long} // metav1, apierrors
	}
	return []string{own, long}
}

func firstFree(names []string, taken func(string) bool) string {
	for _, name := range names {
		if !taken(name) && !token.IsKeyword(name) {
			return name
		}
	}
	for n := 2; ; n++ {
		if name := names[0] + strconv.Itoa(n); !taken(name) {
			return name
		}
	}
}

// taken reports whether this fix has given the name out.
func (b *Builder) taken(name string) bool {
	return slices.ContainsFunc(b.declares, func(d declaration) bool { return d.name == name }) ||
		slices.ContainsFunc(b.imports, func(s importSpec) bool { return s.name == name })
}

// Name returns a name for a new local near at: the first of the wishes, or one
// with a number, that hides nothing and that nothing in the function hides.
func (b *Builder) Name(at inspector.Cursor, wishes ...string) string {
	decl := at
	for decl.ParentEdgeKind() != edge.File_Decls {
		decl = decl.Parent()
	}
	used := map[string]bool{}
	for c := range decl.Preorder((*ast.Ident)(nil)) {
		if c.ParentEdgeKind() != edge.SelectorExpr_Sel {
			used[c.Node().(*ast.Ident).Name] = true
		}
	}
	// Fixes in different literals may choose the same name.
	within := decl.Node().Pos()
	for literal := range at.Parent().Enclosing((*ast.FuncLit)(nil)) {
		within = literal.Node().Pos()
		break
	}
	return b.declare(within, wishes, func(name string) bool { return used[name] || b.Lookup(at, name) != nil })
}

// ErrorName returns "err" for a new error just before at, unless that would hide something.
func (b *Builder) ErrorName(at inspector.Cursor, otherwise string) string {
	if b.Lookup(at, "err") == nil {
		return "err"
	}
	return b.Name(at, otherwise)
}

// PackageName returns a name for a new function, type or variable of the package.
func (b *Builder) PackageName(wishes ...string) string {
	return b.declare(token.NoPos, wishes, b.usedInPackage)
}

// MemberName returns a name for a new field or method of t.
func (b *Builder) MemberName(t types.Type, wishes ...string) string {
	if p, ok := types.Unalias(t).(*types.Pointer); ok {
		t = p.Elem()
	}
	within := token.NoPos
	if named, ok := types.Unalias(t).(*types.Named); ok {
		within = named.Obj().Pos()
	}
	return b.declare(within, wishes, func(name string) bool {
		obj, index, _ := types.LookupFieldOrMethod(t, true, b.editor.pass.Pkg, name)
		return obj != nil || index != nil
	})
}

func (b *Builder) usedInPackage(name string) bool {
	pkg := b.editor.pass.Pkg.Scope()
	for fileScope := range pkg.Children() {
		if fileScope.Lookup(name) != nil {
			return true
		}
	}
	return pkg.Lookup(name) != nil || types.Universe.Lookup(name) != nil || b.file.names()[name]
}

func (b *Builder) declare(within token.Pos, wishes []string, used func(string) bool) string {
	name := firstFree(wishes, func(name string) bool {
		d := declaration{name, within}
		return used(name) || b.editor.declared[d] || slices.Contains(b.declares, d) ||
			slices.ContainsFunc(b.imports, func(s importSpec) bool { return s.name == name })
	})
	b.declares = append(b.declares, declaration{name, within})
	return name
}

func (f *file) declaredNames() map[string]bool {
	names := map[string]bool{}
	var visit func(*types.Scope)
	visit = func(s *types.Scope) {
		for _, name := range s.Names() {
			names[name] = true
		}
		for child := range s.Children() {
			visit(child)
		}
	}
	visit(f.info.Scopes[f.syntax])
	return names
}

// importedBy returns the packages that pkg imports, directly or not, as far as the driver knows them.
func importedBy(pkg *types.Package) map[string]*types.Package {
	all := map[string]*types.Package{}
	for todo := slices.Clone(pkg.Imports()); len(todo) > 0; todo = todo[1:] {
		if p := todo[0]; all[p.Path()] == nil {
			all[p.Path()] = p
			todo = append(todo, p.Imports()...)
		}
	}
	return all
}
