package load

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestDropHiddenKeepsWhatImportersReach(t *testing.T) {
	const library = `package lib

type Sealed interface{ seal() }

type Client struct {
	base[int]
	state *state
}

type base[T any] struct{}

func (*base[T]) Promoted() {}
func (base[T]) seal()      {}
func (Client) helper(unused) {}

type short = Client

func (short) ThroughAlias() {}

type (
	state  struct{}
	unused struct{}
)

func (unused) Exported(scratch) {}

type scratch int

var (
	Default     = newClient()
	first, Last = pair()
	table       []unused
)

func newClient() *Client { return nil }
func pair() (int, int)   { return 0, 0 }
func private()           {}

const (
	low = iota
	High
)
`
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, "lib.go", library, 0)
	require.NoError(t, err)
	dropHidden([]*ast.File{file})
	pkg, err := new(types.Config).Check("lib", fset, []*ast.File{file}, nil)
	require.NoError(t, err)

	assert.Equal(t, []string{"Client", "Default", "High", "Last", "Sealed", "base", "first", "low", "newClient", "pair", "short", "state"}, pkg.Scope().Names())
	var methods []string
	for m := range types.NewMethodSet(pkg.Scope().Lookup("Default").Type()).Methods() {
		methods = append(methods, m.Obj().Name())
	}
	assert.ElementsMatch(t, []string{"Promoted", "ThroughAlias", "seal"}, methods)
}
