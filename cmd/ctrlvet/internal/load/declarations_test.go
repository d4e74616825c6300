package load

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const awkward = `package p // {

var a = 1 / 2 /* } */ / 3
func plain(a int) { _ = '{'; _ = "}\"" + ` + "`\\`+`\n}\n`" + ` /* }
*/ }
func result() struct{ a int } { return struct{ a int }{} }
func (r T[K]) method(f func(interface{ m() }),
) (x [len([1]int{})]int) {
	// }
}
func external()
var literal = func() int { return 1 }
func bodiless(); var list = []int{1}
func commented() interface /* */ { m() } { return nil }
`

func TestDeclarationsEmptiesBodies(t *testing.T) {
	assert.Equal(t, "package p \n\nvar a = 1 / 2 /* } */ / 3\nfunc plain(a int) {\n\n\n}\n"+`func result() struct{ a int } {}
func (r T[K]) method(f func(interface{ m() }),
) (x [len([1]int{})]int) {

}
func external()
var literal = func() int { return 1 }
func bodiless(); var list = []int{1}
func commented() interface /* */ { m() } {}
`, string(declarations([]byte(awkward))))
}

// outline lists the nodes outside function bodies, with their lines.
func outline(src []byte) ([]string, error) {
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, "p.go", src, parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	var nodes []string
	ast.Inspect(file, func(n ast.Node) bool {
		text := ""
		switch n := n.(type) {
		case nil:
			return false
		case *ast.FuncDecl:
			n.Body = nil
		case *ast.FuncLit:
			n.Body = &ast.BlockStmt{Lbrace: n.Body.Lbrace}
		case *ast.Ident:
			text = n.Name
		case *ast.BasicLit:
			text = n.Value
		}
		nodes = append(nodes, fmt.Sprintf("%d %T %s", fset.PositionFor(n.Pos(), false).Line, n, text))
		return true
	})
	return nodes, nil
}

func FuzzDeclarations(f *testing.F) {
	f.Add([]byte(awkward))
	for _, pkg := range []string{"go/scanner", "text/template/parse", "sync/atomic"} {
		names, err := filepath.Glob(filepath.Join(build.Default.GOROOT, "src", pkg, "*.go"))
		require.NoError(f, err)
		for _, name := range names {
			src, err := os.ReadFile(name)
			require.NoError(f, err)
			f.Add(src)
		}
	}
	f.Fuzz(func(t *testing.T, src []byte) {
		stripped := declarations(bytes.Clone(src))
		want, err := outline(src)
		if err != nil {
			t.Skip()
		}
		got, err := outline(stripped)
		require.NoError(t, err)
		require.Equal(t, want, got)
	})
}
