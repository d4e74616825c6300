package check

import (
	"fmt"
	"go/types"
	"reflect"
	"slices"
	"sync"

	"golang.org/x/tools/go/analysis"
)

// A factStore holds the facts that each package has exported. A table is
// written only while its package is analysed, which is before any importer is.
type factStore struct {
	tables   sync.Map // *types.Package to *factTable
	closures sync.Map // *types.Package to the result of below
}

type factTable struct {
	pkg   *types.Package
	facts map[factKey]analysis.Fact
	// local and travelling list the facts about objects by kind; see [travels].
	local, travelling map[reflect.Type][]analysis.ObjectFact
}

// A factKey has no object if the fact is about the package.
type factKey struct {
	object types.Object
	kind   reflect.Type
}

// A factView shows one package the facts that it would see under go vet.
type factView struct {
	store  *factStore
	own    *factTable
	direct map[*types.Package]bool
}

func (s *factStore) open(pkg *types.Package) *factView {
	own := &factTable{
		pkg:        pkg,
		facts:      make(map[factKey]analysis.Fact),
		local:      make(map[reflect.Type][]analysis.ObjectFact),
		travelling: make(map[reflect.Type][]analysis.ObjectFact),
	}
	s.tables.Store(pkg, own)
	v := &factView{store: s, own: own, direct: map[*types.Package]bool{pkg: true}}
	for _, imported := range pkg.Imports() {
		v.direct[imported] = true
	}
	return v
}

// below returns the tables of the package and of all that it imports, directly or not.
func (s *factStore) below(pkg *types.Package) []*factTable {
	if known, ok := s.closures.Load(pkg); ok {
		return known.([]*factTable)
	}
	var tables []*factTable
	seen := make(map[*factTable]bool)
	for _, imported := range pkg.Imports() {
		for _, table := range s.below(imported) {
			if !seen[table] {
				tables, seen[table] = append(tables, table), true
			}
		}
	}
	if table := s.table(pkg); table != nil {
		tables = append(tables, table)
	}
	s.closures.Store(pkg, tables)
	return tables
}

// table returns nil for a library.
func (s *factStore) table(pkg *types.Package) *factTable {
	if table, ok := s.tables.Load(pkg); ok {
		return table.(*factTable)
	}
	return nil
}

func (v *factView) connect(pass *analysis.Pass) {
	pass.ImportObjectFact = func(obj types.Object, fact analysis.Fact) bool { return v.get(obj.Pkg(), obj, fact) }
	pass.ImportPackageFact = func(pkg *types.Package, fact analysis.Fact) bool { return v.get(pkg, nil, fact) }
	pass.ExportPackageFact = func(fact analysis.Fact) { v.put(nil, fact) }
	pass.ExportObjectFact = v.put
	pass.AllObjectFacts = func() []analysis.ObjectFact { return v.objectFacts(pass.Analyzer) }
	pass.AllPackageFacts = func() []analysis.PackageFact { return v.packageFacts(pass.Analyzer) }
}

func (v *factView) put(obj types.Object, fact analysis.Fact) {
	if obj != nil && obj.Pkg() != v.own.pkg {
		panic(fmt.Sprintf("fact %T exported on %s, which belongs to another package", fact, obj))
	}
	key := factKey{obj, reflect.TypeOf(fact)}
	if obj != nil {
		lists := v.own.local
		if travels(obj) {
			lists = v.own.travelling
		}
		if v.own.facts[key] != nil {
			lists[key.kind] = slices.DeleteFunc(lists[key.kind], func(old analysis.ObjectFact) bool { return old.Object == obj })
		}
		lists[key.kind] = append(lists[key.kind], analysis.ObjectFact{Object: obj, Fact: fact})
	}
	v.own.facts[key] = fact
}

func (v *factView) get(pkg *types.Package, obj types.Object, into analysis.Fact) bool {
	table := v.store.table(pkg)
	if table == nil || !v.direct[pkg] && !travels(obj) {
		return false
	}
	fact := table.facts[factKey{obj, reflect.TypeOf(into)}]
	if fact != nil {
		reflect.ValueOf(into).Elem().Set(reflect.ValueOf(fact).Elem())
	}
	return fact != nil
}

func (v *factView) objectFacts(a *analysis.Analyzer) []analysis.ObjectFact {
	var lists [][]analysis.ObjectFact
	for _, declared := range a.FactTypes {
		kind := reflect.TypeOf(declared)
		for _, table := range v.store.below(v.own.pkg) {
			lists = append(lists, table.travelling[kind])
			if v.direct[table.pkg] {
				lists = append(lists, table.local[kind])
			}
		}
	}
	return slices.Concat(lists...)
}

func (v *factView) packageFacts(a *analysis.Analyzer) (all []analysis.PackageFact) {
	for _, declared := range a.FactTypes {
		for _, table := range v.store.below(v.own.pkg) {
			if fact := table.facts[factKey{nil, reflect.TypeOf(declared)}]; fact != nil && v.direct[table.pkg] {
				all = append(all, analysis.PackageFact{Package: table.pkg, Fact: fact})
			}
		}
	}
	return all
}

// travels reports whether go vet hands a fact about obj to indirect importers,
// as it does for types, fields and methods.
func travels(obj types.Object) bool {
	_, isType := obj.(*types.TypeName)
	return isType || obj != nil && obj.Parent() == nil
}
