package check

import (
	"fmt"
	"go/types"
	"reflect"
	"slices"
	"sync"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/load"
)

// A factStore holds the facts that each package has exported. A table is
// written only while its package is analysed, which is before any importer is.
type factStore struct {
	tables sync.Map // *types.Package to *factTable
}

type factTable struct {
	facts map[factKey]analysis.Fact
	order []factKey
}

// A factKey has no object if the fact is about the package.
type factKey struct {
	object types.Object
	kind   reflect.Type
}

// A factView shows one package the facts that it would see under go vet.
type factView struct {
	store *factStore
	pkg   *load.Package
}

func (s *factStore) open(pkg *load.Package) *factView {
	s.tables.Store(pkg.Types, &factTable{facts: make(map[factKey]analysis.Fact)})
	return &factView{s, pkg}
}

func (s *factStore) table(pkg *types.Package) *factTable {
	if table, ok := s.tables.Load(pkg); ok {
		return table.(*factTable)
	}
	return new(factTable)
}

func (v *factView) connect(pass *analysis.Pass) {
	pass.ImportObjectFact = func(obj types.Object, fact analysis.Fact) bool { return v.get(obj.Pkg(), obj, fact) }
	pass.ImportPackageFact = func(pkg *types.Package, fact analysis.Fact) bool { return v.get(pkg, nil, fact) }
	pass.ExportPackageFact = func(fact analysis.Fact) { v.put(nil, fact) }
	pass.ExportObjectFact = v.put
	pass.AllObjectFacts = func() (all []analysis.ObjectFact) {
		v.each(pass.Analyzer, func(_ *types.Package, obj types.Object, fact analysis.Fact) {
			if obj != nil {
				all = append(all, analysis.ObjectFact{Object: obj, Fact: fact})
			}
		})
		return all
	}
	pass.AllPackageFacts = func() (all []analysis.PackageFact) {
		v.each(pass.Analyzer, func(pkg *types.Package, obj types.Object, fact analysis.Fact) {
			if obj == nil {
				all = append(all, analysis.PackageFact{Package: pkg, Fact: fact})
			}
		})
		return all
	}
}

func (v *factView) put(obj types.Object, fact analysis.Fact) {
	if obj != nil && obj.Pkg() != v.pkg.Types {
		panic(fmt.Sprintf("fact %T exported on %s, which belongs to another package", fact, obj))
	}
	table, key := v.store.table(v.pkg.Types), factKey{obj, reflect.TypeOf(fact)}
	if table.facts[key] == nil {
		table.order = append(table.order, key)
	}
	table.facts[key] = fact
}

func (v *factView) get(pkg *types.Package, obj types.Object, into analysis.Fact) bool {
	fact := v.store.table(pkg).facts[factKey{obj, reflect.TypeOf(into)}]
	if fact == nil || !v.sees(pkg, obj) {
		return false
	}
	reflect.ValueOf(into).Elem().Set(reflect.ValueOf(fact).Elem())
	return true
}

// sees mirrors go vet, where facts about a package or its functions and
// variables reach only direct importers.
func (v *factView) sees(pkg *types.Package, obj types.Object) bool {
	if _, isType := obj.(*types.TypeName); isType || obj != nil && obj.Parent() == nil {
		return true // a type, field or method
	}
	return pkg == v.pkg.Types || slices.Contains(v.pkg.Types.Imports(), pkg)
}

// each yields the analyzer's facts that the package sees, imports first.
func (v *factView) each(a *analysis.Analyzer, yield func(*types.Package, types.Object, analysis.Fact)) {
	seen := make(map[*types.Package]bool)
	var visit func(*types.Package)
	visit = func(pkg *types.Package) {
		if seen[pkg] {
			return
		}
		seen[pkg] = true
		for _, imported := range pkg.Imports() {
			visit(imported)
		}
		table := v.store.table(pkg)
		for _, key := range table.order {
			declared := slices.ContainsFunc(a.FactTypes, func(f analysis.Fact) bool { return reflect.TypeOf(f) == key.kind })
			if declared && v.sees(pkg, key.object) {
				yield(pkg, key.object, table.facts[key])
			}
		}
	}
	visit(v.pkg.Types)
}
