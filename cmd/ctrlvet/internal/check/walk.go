package check

import (
	"errors"
	"go/token"
	"go/types"
	"maps"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/ctrlvet/ctrlvet/analyzers"
	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/cache"
	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/load"
)

// A walk is one pass over the import graph. It does two things for a package:
//
//   - To settle it is to find its result, in the cache or by analysing it. Every
//     package that the roots reach is settled, after its imports.
//   - To declare it is to give it types. That is done only when an importer has
//     to be analysed, and they are dropped after the last importer.
type walk struct {
	*Checker
	fset  *token.FileSet
	nodes map[*load.Package]*node
	// workers holds a token for each goroutine that computes, as opposed to waits.
	workers     chan struct{}
	done, total atomic.Int32
}

// A node is a package during one walk.
type node struct {
	*load.Package
	imports []*node // in the order of their paths
	root    bool
	// shared says that another package needs its facts.
	shared bool
	// users counts the importers that are not finished, and the settling itself.
	users atomic.Int32

	settling task
	// result is nil for a library, and if the package could not be analysed.
	result *result
	// surface digests all that an importer's result can depend on.
	surface cache.Digest
	err     error
	// tainted says that something that the package imports, however indirectly, failed.
	tainted bool

	declaring  task
	types      *types.Package // nil if the declarations are broken too
	declareErr error
	// facts are the package's own, last, and those of all that its types refer to.
	facts []*factTable
}

// A task is work that runs once, for all who wait for it.
type task struct {
	once sync.Once
	done chan struct{}
}

func (t *task) start(work func()) {
	t.once.Do(func() {
		t.done = make(chan struct{})
		go func() {
			defer close(t.done)
			work()
		}()
	})
}

func (c *Checker) newWalk(roots []*load.Package) *walk {
	w := &walk{Checker: c, fset: token.NewFileSet(), nodes: make(map[*load.Package]*node), workers: make(chan struct{}, runtime.GOMAXPROCS(0))}
	for _, pkg := range roots {
		w.add(pkg).root = true
	}
	return w
}

func (w *walk) add(pkg *load.Package) *node {
	if n := w.nodes[pkg]; n != nil {
		return n
	}
	n := &node{Package: pkg}
	w.nodes[pkg] = n
	n.users.Add(1)
	for _, path := range slices.Sorted(maps.Keys(pkg.Imports)) {
		imported := w.add(pkg.Imports[path])
		imported.users.Add(1)
		imported.shared = true
		n.imports = append(n.imports, imported)
	}
	if pkg.Original != nil {
		w.add(pkg.Original).shared = true
	}
	if pkg.Full {
		w.total.Add(1)
	}
	return n
}

// settleRoots takes a few roots at a time. Neighbours tend to share their
// imports, so fewer types are alive at once than if all were started together.
func (w *walk) settleRoots(roots []*load.Package) {
	window := make(chan struct{}, 2*cap(w.workers))
	var all sync.WaitGroup
	for _, pkg := range roots {
		window <- struct{}{}
		all.Go(func() {
			w.settleAll([]*node{w.nodes[pkg]})
			<-window
		})
	}
	all.Wait()
}

func (w *walk) settleAll(nodes []*node) {
	for _, n := range nodes {
		n.settling.start(func() { w.settle(n) })
	}
	for _, n := range nodes {
		<-n.settling.done
	}
}

// declareAll reports whether all the nodes now have types.
func (w *walk) declareAll(nodes []*node) bool {
	for _, n := range nodes {
		n.declaring.start(func() { n.declareErr = w.declare(n) })
	}
	for _, n := range nodes {
		<-n.declaring.done
	}
	return !slices.ContainsFunc(nodes, func(n *node) bool { return n.types == nil })
}

func (w *walk) compute(work func()) {
	w.workers <- struct{}{}
	defer func() { <-w.workers }()
	work()
}

func (w *walk) settle(n *node) {
	defer n.release()
	w.settleAll(n.imports)
	var surfaces []cache.Digest
	for _, imported := range n.imports {
		surfaces = append(surfaces, imported.surface)
		n.tainted = n.tainted || imported.tainted || imported.err != nil
	}
	below := cache.Combine(surfaces...)
	w.compute(func() { n.surface = cache.Combine(w.program.Digest(n.Package), below) })
	if n.err = w.program.ListError(n.Package); !n.Full {
		return
	}
	if n.err == nil {
		n.result, n.err = w.resultOf(n, n.surface)
	}
	if n.result != nil {
		n.surface = cache.Combine(cache.DigestOf(n.Path), n.result.Declarations, cache.DigestOf(n.result.Facts), below)
	}
	if w.Progress != nil {
		w.Progress(int(w.done.Add(1)), int(w.total.Load()))
	}
}

// resultOf returns neither a result nor an error if an import is to blame.
func (w *walk) resultOf(n *node, input cache.Digest) (r *result, err error) {
	// The same source gives the same facts. In the standard library, two thirds of all source is such copies.
	if original := w.nodes[n.Original]; original != nil && !n.root {
		if w.settleAll([]*node{original}); original.result != nil {
			return original.result, nil
		}
	}
	if !n.shared {
		input = cache.Combine(input, cache.DigestOf("unimported"))
	}
	if w.compute(func() { r = w.recall(input, n.root) }); r != nil || !w.declareAll(n.imports) {
		return r, nil
	}
	w.compute(func() { r, err = w.read(n) })
	if _, broken := errors.AsType[*load.CodeError](err); broken && n.tainted {
		return nil, nil // what it misses may be what the import failed to declare
	}
	if err == nil {
		w.remember(input, n.root, r)
	}
	return r, err
}

// read analyses a package, and declares it on the way.
func (w *walk) read(n *node) (*result, error) {
	unit, err := w.program.Read(n.Package, w.fset, w.typesOf)
	if err != nil {
		return nil, err
	}
	defer unit.Close()
	facts := newFactView(unit.Types, factsOf(n.imports))
	if !n.shared {
		facts.own.put(nil, new(analyzers.Unimported))
		return w.analyse(unit, n.root, facts)
	}
	r, err := w.analyse(unit, n.root, facts)
	if err != nil {
		return nil, err
	}
	if r.Facts, err = w.codec.encode(facts.own); err != nil {
		return nil, err
	}
	n.types, n.facts = unit.Types, facts.tables
	n.declaring.start(func() {})
	return r, nil
}

// declare type-checks a package's declarations. To its importers, a package
// that could not be analysed is a library.
func (w *walk) declare(n *node) (err error) {
	if n.Path == "unsafe" {
		n.types = types.Unsafe
		return nil
	}
	var outline *load.Outline
	imports := n.imports
	w.compute(func() {
		// One that came from the cache must look as it did when it was analysed.
		if outline, err = w.program.Outline(n.Package, w.fset); err == nil && n.result == nil {
			imports = nil
			for _, pkg := range outline.DropUnusedImports() {
				imports = append(imports, w.nodes[pkg])
			}
		}
	})
	if err != nil || !w.declareAll(imports) {
		return err
	}
	w.compute(func() { err = w.checkOutline(n, outline, factsOf(imports)) })
	return err
}

func (w *walk) checkOutline(n *node, outline *load.Outline, facts []*factTable) error {
	checked, err := outline.Check(w.typesOf)
	if err != nil {
		return err
	}
	if n.result != nil {
		own, err := w.codec.decode(checked, n.result.Facts)
		if err != nil {
			return err
		}
		facts = append(facts, own)
	}
	n.types, n.facts = checked, facts
	return nil
}

func (w *walk) typesOf(pkg *load.Package) *types.Package { return w.nodes[pkg].types }

// factsOf returns the fact tables that the nodes see, each once.
func factsOf(nodes []*node) []*factTable {
	var tables []*factTable
	seen := make(map[*factTable]bool)
	for _, n := range nodes {
		for _, table := range n.facts {
			if !seen[table] {
				tables, seen[table] = append(tables, table), true
			}
		}
	}
	return tables
}

// release lets go of the types of a package that nothing will ask for again.
func (n *node) release() {
	if n.users.Add(-1) > 0 {
		return
	}
	n.types, n.facts = nil, nil
	for _, imported := range n.imports {
		imported.release()
	}
}
