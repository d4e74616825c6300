package check

import (
	"fmt"
	"go/types"
	"reflect"
	"slices"

	"golang.org/x/tools/go/analysis"
)

// A factTable holds the facts that one package has exported. It is written
// only while that package is analysed, which is before any importer is.
type factTable struct {
	pkg   *types.Package
	facts map[factKey]analysis.Fact
	order []factKey // as exported
	// local and travelling list the facts about objects by kind; see [travels].
	local, travelling map[reflect.Type][]analysis.ObjectFact
}

// A factKey has no object if the fact is about the package.
type factKey struct {
	object types.Object
	kind   reflect.Type
}

func newFactTable(pkg *types.Package) *factTable {
	return &factTable{
		pkg:        pkg,
		facts:      make(map[factKey]analysis.Fact),
		local:      make(map[reflect.Type][]analysis.ObjectFact),
		travelling: make(map[reflect.Type][]analysis.ObjectFact),
	}
}

func (t *factTable) put(obj types.Object, fact analysis.Fact) {
	if obj != nil && obj.Pkg() != t.pkg {
		panic(fmt.Sprintf("fact %T exported on %s, which belongs to another package", fact, obj))
	}
	key := factKey{obj, reflect.TypeOf(fact)}
	if t.facts[key] == nil {
		t.order = append(t.order, key)
	}
	if obj != nil {
		lists := t.local
		if travels(obj) {
			lists = t.travelling
		}
		if t.facts[key] != nil {
			lists[key.kind] = slices.DeleteFunc(lists[key.kind], func(old analysis.ObjectFact) bool { return old.Object == obj })
		}
		lists[key.kind] = append(lists[key.kind], analysis.ObjectFact{Object: obj, Fact: fact})
	}
	t.facts[key] = fact
}

// A factView shows one package the facts that it would see under go vet.
type factView struct {
	own *factTable
	// tables are those of the packages below, and own.
	tables    []*factTable
	byPackage map[*types.Package]*factTable
	direct    map[*types.Package]bool
}

func newFactView(pkg *types.Package, below []*factTable) *factView {
	own := newFactTable(pkg)
	v := &factView{own: own, tables: append(below, own), byPackage: make(map[*types.Package]*factTable), direct: map[*types.Package]bool{pkg: true}}
	for _, table := range v.tables {
		v.byPackage[table.pkg] = table
	}
	for _, imported := range pkg.Imports() {
		v.direct[imported] = true
	}
	return v
}

func (v *factView) connect(pass *analysis.Pass) {
	pass.ImportObjectFact = func(obj types.Object, fact analysis.Fact) bool { return v.get(obj.Pkg(), obj, fact) }
	pass.ImportPackageFact = func(pkg *types.Package, fact analysis.Fact) bool { return v.get(pkg, nil, fact) }
	pass.ExportPackageFact = func(fact analysis.Fact) { v.own.put(nil, fact) }
	pass.ExportObjectFact = v.own.put
	pass.AllObjectFacts = func() []analysis.ObjectFact { return v.objectFacts(pass.Analyzer) }
	pass.AllPackageFacts = func() []analysis.PackageFact { return v.packageFacts(pass.Analyzer) }
}

func (v *factView) get(pkg *types.Package, obj types.Object, into analysis.Fact) bool {
	table := v.byPackage[pkg]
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
		for _, table := range v.tables {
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
		for _, table := range v.tables {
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
