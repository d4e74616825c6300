package edit

import (
	"cmp"
	"errors"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// inBodies reports whether every edit lies in the body of a function, so that
// the rest of the package stays as it was checked.
func (b *Builder) inBodies() bool {
	f := b.file
	return !slices.ContainsFunc(b.splices, func(s Splice) bool {
		i := f.declAt(s.Start)
		return i < 0 || !slices.ContainsFunc(bodiesIn(f.syntax.Decls[i]), func(body span) bool {
			return f.offset(body.pos) < s.Start && s.End < f.offset(body.end)
		})
	})
}

// bodiesIn returns the outermost function bodies. A Ginkgo suite has its own in a variable's value.
func bodiesIn(root ast.Node) (bodies []span) {
	ast.Inspect(root, func(n ast.Node) bool {
		body, ok := n.(*ast.BlockStmt)
		if ok {
			bodies = append(bodies, span{body.Pos(), body.End()})
		}
		return !ok
	})
	return bodies
}

// typeError returns the first error in the bodies of the edited declarations, or "".
// Of the drivers, only the command checks before it writes. What the bodies use of
// a new import is taken on trust, and so is a fix that edits anything else.
//
// The functions are checked in a stand-in for the package: it has the same path,
// which opens unexported fields, and is lent the objects that they name.
func (b *Builder) typeError(decls string) (problem string) {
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
	syntax, err := parser.ParseFile(fset, "", src.String()+decls, parser.SkipObjectResolution)
	if err != nil {
		return err.Error()
	}

	pkg := b.editor.pass.Pkg
	standIn := types.NewPackage(pkg.Path(), syntax.Name.Name)
	bodies := bodiesIn(syntax)
	for n := range ast.Preorder(syntax) {
		switch n := n.(type) {
		case *ast.FuncDecl:
			n.Name.Name = "_"
		case *ast.Ident:
			if obj := pkg.Scope().Lookup(n.Name); obj != nil {
				standIn.Scope().Insert(obj)
			}
		}
	}
	for _, decl := range syntax.Decls {
		if vars, ok := decl.(*ast.GenDecl); ok && vars.Tok == token.VAR {
			for _, spec := range vars.Specs {
				for _, name := range spec.(*ast.ValueSpec).Names {
					name.Name = "_"
				}
			}
		}
	}
	// The stand-in's own unkeyed literals look foreign, as that check goes by the identity of the package.
	const falseAlarm = "implicit assignment to unexported field"
	config := &types.Config{Importer: imported, GoVersion: b.file.info.FileVersions[b.file.syntax], Error: func(err error) {
		if e, isTypeError := errors.AsType[types.Error](err); isTypeError && !strings.Contains(e.Msg, falseAlarm) && slices.ContainsFunc(bodies, span{e.Pos, e.Pos}.overlaps) {
			problem = cmp.Or(problem, e.Msg)
		}
	}}
	_ = types.NewChecker(config, fset, standIn, nil).Files([]*ast.File{syntax}) // errors outside the bodies come from the stand-in
	return problem
}

type importerMap map[string]*types.Package

func (m importerMap) Import(path string) (*types.Package, error) {
	if m[path] == nil {
		return nil, errors.ErrUnsupported
	}
	return m[path], nil
}
