package edit

import (
	"errors"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// inBodies reports whether every edit lies in the body of a declared function,
// so that the rest of the package stays as it was checked.
func (b *Builder) inBodies() bool {
	f := b.file
	return !slices.ContainsFunc(b.splices, func(s Splice) bool {
		i := f.declAt(s.Start)
		if i < 0 {
			return true
		}
		fn, ok := f.syntax.Decls[i].(*ast.FuncDecl)
		return !ok || fn.Body == nil || s.Start <= f.offset(fn.Body.Lbrace) || s.End > f.offset(fn.Body.Rbrace)
	})
}

// compiles type-checks the bodies of edited functions, since only the command
// does so before it writes. What they use of a new import is taken on trust.
//
// The functions are checked in a twin of the package: it has the same path,
// which opens unexported fields, and is lent the objects that they name.
func (b *Builder) compiles(funcs string) bool {
	var src strings.Builder
	src.WriteString(header)
	imported := importerMap{}
	for _, spec := range b.file.syntax.Imports {
		if name := b.file.info.PkgNameOf(spec); name != nil {
			imported[pathOf(spec)] = name.Imported()
			src.WriteString("import " + name.Name() + " " + spec.Path.Value + "\n")
		}
	}
	for _, spec := range b.imports {
		spec.renamed = true
		src.WriteString("import " + spec.String() + "\n")
	}
	fset := token.NewFileSet()
	syntax, err := parser.ParseFile(fset, "", src.String()+funcs, parser.SkipObjectResolution)
	if err != nil {
		return false
	}

	pkg := b.editor.pass.Pkg
	twin := types.NewPackage(pkg.Path(), syntax.Name.Name)
	var bodies []span
	for n := range ast.Preorder(syntax) {
		switch n := n.(type) {
		case *ast.FuncDecl:
			n.Name.Name = "_"
			bodies = append(bodies, span{n.Body.Pos(), n.Body.End()})
		case *ast.Ident:
			if obj := pkg.Scope().Lookup(n.Name); obj != nil {
				twin.Scope().Insert(obj)
			}
		}
	}
	ok := true
	// The twin's own unkeyed literals look foreign, as that check goes by the identity of the package.
	const falseAlarm = "implicit assignment to unexported field"
	config := &types.Config{Importer: imported, GoVersion: b.file.info.FileVersions[b.file.syntax], Error: func(err error) {
		if e, isTypeError := errors.AsType[types.Error](err); isTypeError && !strings.Contains(e.Msg, falseAlarm) && slices.ContainsFunc(bodies, span{e.Pos, e.Pos}.overlaps) {
			ok = false
		}
	}}
	_ = types.NewChecker(config, fset, twin, nil).Files([]*ast.File{syntax}) // errors outside the bodies come from the twin
	return ok
}

type importerMap map[string]*types.Package

func (m importerMap) Import(path string) (*types.Package, error) {
	if m[path] == nil {
		return nil, errors.ErrUnsupported
	}
	return m[path], nil
}
