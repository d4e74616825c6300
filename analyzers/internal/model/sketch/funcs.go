package sketch

import (
	"go/ast"
	"go/token"
	"go/types"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/flow"
)

// A sketcher sketches one function.
type sketcher struct {
	*scope
	f        *callgraph.Func
	out      *Func
	steps    []*Node
	loops    map[ast.Stmt]int
	deferred []*ast.CallExpr
	kept     map[ast.Expr]*Node // the tags and operands that edges refer to
}

func (s *scope) sketch(f *callgraph.Func) {
	k := &sketcher{scope: s, f: f, loops: map[ast.Stmt]int{}, kept: map[ast.Expr]*Node{}, out: &Func{
		ID: s.id(f), Name: f.Name, Package: s.pkg.Types.Name(), Decl: s.id(s.decl), Traits: s.traits.Func(f),
		Method: f.Sig.Recv() != nil, Variadic: f.Sig.Variadic(), Recursive: f.Cycle != 0,
	}}
	k.out.Gives = s.movesCollection(f)
	s.funcs[k.out.ID] = k.out
	for _, v := range f.Operands {
		k.out.Params = append(k.out.Params, k.variable(v))
		k.out.Holds = k.out.Holds || holdsObject(v.Type())
	}
	for v := range f.Sig.Results().Variables() {
		k.out.Gives = k.out.Gives || isFollowed(v.Type())
		if v.Name() != "" {
			k.assign(f.Body, k.variable(v), k.zero(v.Type()))
		}
	}
	for _, call := range f.Calls {
		if call.Defer && k.runsAtReturn(call.Expr) {
			k.deferred = append(k.deferred, call.Expr)
		}
	}
	k.blocks(f.Graph())
	for _, literal := range f.Literals {
		s.sketch(literal)
	}
}

func (k *sketcher) blocks(g *flow.Graph) {
	entered := map[*flow.Block]*ast.RangeStmt{}
	for _, b := range g.Blocks {
		for _, e := range b.Edges {
			if e.Kind == flow.Range && e.Holds {
				entered[e.To] = e.Stmt.(*ast.RangeStmt)
			}
			if e.To.Index <= b.Index {
				k.addLoop(e.To.Stmt)
			}
		}
	}
	for _, b := range g.Blocks {
		if loop := entered[b]; loop != nil {
			k.nextItem(loop)
		}
		var block Block
		nodes := b.Nodes
		if len(b.Edges) == 2 && b.Edges[0].Kind == flow.If {
			nodes = nodes[:len(nodes)-1]
		}
		for _, n := range nodes {
			k.node(n)
		}
		if len(b.Edges) == 2 {
			block.Cond, block.Decides = k.test(b.Edges[0]), k.decides(b.Edges[0].Stmt)
		}
		for _, e := range b.Edges {
			edge := Edge{To: e.To.Index}
			if e.To.Index <= b.Index {
				edge.Loop = k.loops[e.To.Stmt]
			}
			block.Edges = append(block.Edges, edge)
		}
		block.Steps, k.steps = k.steps, nil
		k.out.Blocks = append(k.out.Blocks, block)
	}
}

func (k *sketcher) addLoop(stmt ast.Stmt) {
	if stmt == nil || k.loops[stmt] != 0 {
		return
	}
	loop := k.place(&Node{Op: Loop}, stmt)
	if label, ok := stmt.(*ast.LabeledStmt); ok {
		loop.End = k.offset(k.gotos[k.info.Defs[label.Label]])
	} else if !k.retries[stmt] {
		loop.Flags = Items
	}
	k.out.Loops = append(k.out.Loops, loop)
	k.loops[stmt] = len(k.out.Loops)
}

func (k *sketcher) nextItem(loop *ast.RangeStmt) {
	item := loop.Value
	if _, channel := k.info.TypeOf(loop.X).Underlying().(*types.Chan); !channel && !isBlank(loop.Key) {
		key := typed(Count, k.info.TypeOf(loop.Key), k.target(loop.Key))
		key.Flags = Up
		if !k.retries[loop] {
			key = &Node{Op: Global, Name: "[]"} // any one index, the same for a retry around the loop
		}
		k.assign(loop, k.target(loop.Key), key)
	} else if channel {
		item = loop.Key
	}
	if !isBlank(item) {
		t := k.info.TypeOf(item)
		k.assign(loop, k.target(item), copied(t, typed(Element, t, k.kept[loop.X])))
	}
}

// test sketches what decides between the edge and its twin.
func (k *sketcher) test(e flow.Edge) *Node {
	switch e.Kind {
	case flow.If:
		return k.expr(e.Cond)
	case flow.Case:
		return k.place(&Node{Op: Equal, Sort: Truth, Args: []*Node{k.kept[e.Tag], k.kept[e.Cond]}}, e.Cond)
	case flow.TypeCase:
		return &Node{Op: Compute, Sort: Truth, Args: []*Node{k.kept[e.Tag]}}
	case flow.Range:
		return k.hasNext(e.Stmt.(*ast.RangeStmt))
	}
	var channel *Node
	ast.Inspect(e.Stmt.(*ast.CommClause).Comm, func(n ast.Node) bool {
		if receive, ok := n.(*ast.UnaryExpr); ok && receive.Op == token.ARROW && channel == nil {
			channel = k.expr(receive.X)
		}
		return true
	})
	if channel == nil {
		channel = &Node{Op: Compute}
	}
	return &Node{Op: Signal, Sort: Truth, Args: []*Node{channel}}
}

func (k *sketcher) hasNext(loop *ast.RangeStmt) *Node {
	if channel, ok := k.info.TypeOf(loop.X).Underlying().(*types.Chan); ok && kube.IsTime(channel.Elem()) {
		return &Node{Op: Bool, Sort: Truth, Name: "true"} // nobody closes a ticker's channel
	}
	more := &Node{Op: Compute, Sort: Truth, Loop: k.loops[loop]}
	if more.Loop != 0 {
		more.Flags = Counted
	}
	return more
}

// decides reports whether the test of stmt may end a loop.
func (k *sketcher) decides(stmt ast.Stmt) bool {
	end := stmt.End()
	switch stmt.(type) {
	case *ast.ForStmt:
		return true
	case *ast.RangeStmt:
		return k.retries[stmt]
	case *ast.CaseClause:
		end = k.switchEnd[stmt] // the jump may be in a later clause
	}
	return k.jumpsIn(span{stmt.Pos(), end})
}

func (k *sketcher) offset(pos token.Pos) int { return int(pos - k.decl.Cursor.Node().Pos()) }

// place ties n to its code.
func (k *sketcher) place(n *Node, code ast.Node) *Node {
	n.At, n.End = k.offset(code.Pos()), k.offset(code.End())
	k.syntax[n] = syntax{code, k.f}
	return n
}

func (k *sketcher) emit(step *Node, code ast.Node) *Node {
	k.steps = append(k.steps, k.place(step, code))
	if step.Op == Assign || step.Op == Evaluate || step.Op == Change {
		return step
	}
	for i, loop := range k.out.Loops {
		if !loop.Is(Items) && loop.Holds(step) && (step.Loop == 0 || k.out.Loops[step.Loop-1].Holds(loop)) {
			step.Loop = i + 1
		}
	}
	return step
}

// Holds reports whether the loop n is around m, a node of the same function.
func (n *Node) Holds(m *Node) bool { return n.At <= m.At && m.At < n.End }
