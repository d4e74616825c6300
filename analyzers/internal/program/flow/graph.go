// Package flow holds what the rules share about control flow: graphs whose
// edges say what was tested, access paths, and a forward solver.
package flow

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/cfg"
)

// A Graph is the control flow of one function body.
type Graph struct {
	// Blocks are the reachable blocks in reverse postorder: the entry comes
	// first, and only an edge that closes a loop leads to an earlier block.
	Blocks []*Block
}

// A Block is a run of nodes without branches. A block without edges ends in
// a return statement (implied ones too) or never returns.
type Block struct {
	Index int
	// Nodes are simple statements, value specs, and the expressions that
	// control a statement: one test of a condition, a switch's tag or case,
	// the operand of a range or a type switch. Every node may be inspected.
	Nodes []ast.Node
	Edges []Edge
	// Stmt is the statement that gave rise to the block, as in [cfg.Block].
	Stmt ast.Stmt
}

// EdgeKind says what decides whether an edge is taken.
type EdgeKind int

// The kinds of edge. All but Jump come in pairs: first where the test holds,
// then where it does not.
const (
	Jump     EdgeKind = iota
	If                // Cond is true; it has no !, && or || at its top
	Case              // Tag == Cond
	TypeCase          // Tag has the type Cond, which may be the identifier nil
	Range             // Stmt has another element for its key and value
	Select            // Stmt is the clause chosen; its Comm is in the next block
)

// An Edge leads to the next block.
type Edge struct {
	To    *Block
	Kind  EdgeKind
	Holds bool
	Tag   ast.Expr
	Cond  ast.Expr
	// Stmt is the if, for or range statement, or the case or comm clause.
	Stmt ast.Stmt
}

// New builds the graph of body. The variable that a type switch declares is
// assigned by no node: its value is the Tag of the clause's edges.
func New(info *types.Info, body *ast.BlockStmt, mayReturn func(*ast.CallExpr) bool) *Graph {
	plain := cfg.New(body, mayReturn)
	b := builder{
		info:   info,
		blocks: make([]*Block, len(plain.Blocks)),
		owner:  map[ast.Stmt]ast.Stmt{},
		moved:  map[ast.Node]bool{},
		cases:  map[ast.Stmt]int{},
	}
	for i, from := range plain.Blocks {
		b.blocks[i] = &Block{Stmt: from.Stmt}
		b.index(from)
	}
	for _, from := range plain.Blocks {
		b.fill(from)
	}
	return order(b.blocks[0])
}

type builder struct {
	info   *types.Info
	blocks []*Block
	owner  map[ast.Stmt]ast.Stmt // the switch of a clause, or of a type switch's guard
	moved  map[ast.Node]bool     // nodes that go/cfg puts where they do not run
	cases  map[ast.Stmt]int      // how many of a clause's cases have edges so far
}

func (b *builder) index(from *cfg.Block) {
	switch from.Kind {
	case cfg.KindSwitchDone:
		var clauses []ast.Stmt
		switch s := from.Stmt.(type) {
		case *ast.SwitchStmt:
			clauses = s.Body.List
		case *ast.TypeSwitchStmt:
			clauses = s.Body.List
			b.owner[s.Assign] = s
		}
		for _, clause := range clauses {
			b.owner[clause] = from.Stmt
		}
	case cfg.KindRangeLoop:
		s := from.Stmt.(*ast.RangeStmt)
		b.moved[s.Key], b.moved[s.Value] = true, true
	case cfg.KindSelectCaseBody:
		comm := from.Stmt.(*ast.CommClause).Comm
		b.moved[comm] = true
		if assign, ok := comm.(*ast.AssignStmt); ok {
			b.moved[assign.Lhs[0]] = true
		}
	}
}

func (b *builder) fill(from *cfg.Block) {
	block := b.blocks[from.Index]
	if from.Kind == cfg.KindSelectCaseBody {
		block.Nodes = append(block.Nodes, from.Stmt.(*ast.CommClause).Comm)
	}
	for _, n := range from.Nodes {
		if s, ok := n.(ast.Stmt); ok && b.owner[s] != nil {
			n = Switched(b.owner[s].(*ast.TypeSwitchStmt))
		}
		if !b.moved[n] {
			block.Nodes = append(block.Nodes, n)
		}
	}
	switch len(from.Succs) {
	case 1:
		block.Edges = []Edge{{To: b.blocks[from.Succs[0].Index]}}
	case 2:
		b.branch(block, b.blocks[from.Succs[0].Index], b.blocks[from.Succs[1].Index])
	}
}

func (b *builder) branch(block, yes, no *Block) {
	edge := Edge{Kind: If, Stmt: yes.Stmt}
	switch s := yes.Stmt.(type) {
	case *ast.RangeStmt:
		edge.Kind = Range
	case *ast.CommClause:
		edge.Kind = Select
	case *ast.CaseClause:
		edge.Cond = s.List[b.cases[s]]
		b.cases[s]++
		switch owner := b.owner[s].(type) {
		case *ast.TypeSwitchStmt:
			edge.Kind, edge.Tag = TypeCase, Switched(owner)
		case *ast.SwitchStmt:
			if owner.Tag != nil {
				edge.Kind, edge.Tag = Case, owner.Tag
			}
		}
	}
	if edge.Kind != If {
		fork(block, edge, yes, no)
		return
	}
	last := len(block.Nodes) - 1
	cond := block.Nodes[last].(ast.Expr)
	block.Nodes = block.Nodes[:last]
	b.split(block, edge.Stmt, cond, yes, no)
}

// split gives each test of cond a block of its own, as short-circuit
// evaluation runs them.
func (b *builder) split(block *Block, stmt ast.Stmt, cond ast.Expr, yes, no *Block) {
	cond = ast.Unparen(cond)
	if not, ok := cond.(*ast.UnaryExpr); ok && not.Op == token.NOT {
		b.split(block, stmt, not.X, no, yes)
		return
	}
	if both, ok := cond.(*ast.BinaryExpr); ok && (both.Op == token.LAND || both.Op == token.LOR) {
		rest := &Block{Stmt: stmt}
		if both.Op == token.LAND {
			b.split(block, stmt, both.X, rest, no)
		} else {
			b.split(block, stmt, both.X, yes, rest)
		}
		b.split(rest, stmt, both.Y, yes, no)
		return
	}
	block.Nodes = append(block.Nodes, cond)
	switch Constant(b.info, cond) {
	case True:
		block.Edges = []Edge{{To: yes}}
	case False:
		block.Edges = []Edge{{To: no}}
	default:
		fork(block, Edge{Kind: If, Cond: cond, Stmt: stmt}, yes, no)
	}
}

func fork(block *Block, edge Edge, yes, no *Block) {
	block.Edges = []Edge{edge, edge}
	block.Edges[0].To, block.Edges[0].Holds = yes, true
	block.Edges[1].To = no
}

func order(entry *Block) *Graph {
	var blocks []*Block
	seen := map[*Block]bool{}
	var visit func(*Block)
	visit = func(b *Block) {
		if seen[b] {
			return
		}
		seen[b] = true
		// Last edge first, so that a loop's body precedes what follows the loop.
		for _, e := range slices.Backward(b.Edges) {
			visit(e.To)
		}
		blocks = append(blocks, b)
	}
	visit(entry)
	slices.Reverse(blocks)
	for i, b := range blocks {
		b.Index = i
	}
	return &Graph{Blocks: blocks}
}

// Switched returns the operand of a type switch: x in switch v := x.(type).
func Switched(s *ast.TypeSwitchStmt) ast.Expr {
	var guard ast.Expr
	switch assign := s.Assign.(type) {
	case *ast.AssignStmt:
		guard = assign.Rhs[0]
	case *ast.ExprStmt:
		guard = assign.X
	}
	return ast.Unparen(guard).(*ast.TypeAssertExpr).X
}
