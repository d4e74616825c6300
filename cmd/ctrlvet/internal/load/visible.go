package load

import (
	"go/ast"
	"go/token"
	"slices"
)

// dropHidden removes the declarations that importers cannot reach: those that
// are not exported, and that no declaration which stays mentions by name.
func dropHidden(files []*ast.File) {
	v := visibility{mentioned: make(map[string]bool), waiting: make(map[string][]ast.Node), kept: make(map[ast.Node]bool)}
	for _, file := range files {
		for _, decl := range file.Decls {
			if group, ok := decl.(*ast.GenDecl); ok && group.Tok != token.CONST {
				for _, spec := range group.Specs {
					v.consider(spec)
				}
			} else {
				v.consider(decl)
			}
		}
	}
	for _, file := range files {
		file.Decls = slices.DeleteFunc(file.Decls, func(decl ast.Decl) bool {
			if group, ok := decl.(*ast.GenDecl); ok && group.Tok != token.CONST {
				return deleteSpecs(group, group.Tok, func(spec ast.Spec) bool { return !v.kept[spec] })
			}
			return !v.kept[decl]
		})
	}
}

// A visibility finds the declarations that stay.
type visibility struct {
	mentioned map[string]bool
	// waiting holds the declarations to consider again once a name is mentioned.
	waiting map[string][]ast.Node
	kept    map[ast.Node]bool
}

func (v *visibility) consider(decl ast.Node) {
	if v.kept[decl] {
		return
	}
	for _, name := range namesToReach(decl) {
		if !token.IsExported(name) && !v.mentioned[name] {
			v.waiting[name] = append(v.waiting[name], decl)
			return
		}
	}
	v.kept[decl] = true
	ast.Inspect(decl, func(n ast.Node) bool {
		if id, ok := n.(*ast.Ident); ok && !id.IsExported() && !v.mentioned[id.Name] {
			v.mentioned[id.Name] = true
			for _, waiting := range v.waiting[id.Name] {
				v.consider(waiting)
			}
		}
		return true
	})
}

// namesToReach returns the names that must all be known for a declaration to matter.
// Constants always matter: rules take them for the values that their type allows.
func namesToReach(decl ast.Node) []string {
	switch decl := decl.(type) {
	case *ast.TypeSpec:
		if !decl.Assign.IsValid() { // an alias may be the receiver of another type's method
			return []string{decl.Name.Name}
		}
	case *ast.ValueSpec:
		if len(decl.Names) == 1 {
			return []string{decl.Names[0].Name}
		}
	case *ast.FuncDecl:
		if decl.Recv != nil && len(decl.Recv.List) == 1 {
			for n := range ast.Preorder(decl.Recv.List[0].Type) {
				if receiver, ok := n.(*ast.Ident); ok {
					return []string{receiver.Name, decl.Name.Name}
				}
			}
		}
		return []string{decl.Name.Name}
	}
	return nil
}
