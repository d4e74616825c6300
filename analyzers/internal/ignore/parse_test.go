package ignore

import (
	"go/parser"
	"go/token"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzIgnoreComment(f *testing.F) {
	for _, seed := range []string{"ctrlvet:ignore a,b why", "ctrlvet:ignore , ,", "ctrlvet:ignore: a: — é", "nolint:all,", "nolint: //", "line a.go:9"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, comment string) {
		fset := token.NewFileSet()
		file, err := parser.ParseFile(fset, "a.go", "package m\n//"+comment+"\nvar _ = 0 //"+comment+"\n", parser.ParseComments)
		if err != nil {
			t.Skip()
		}
		for _, c := range parseFile(fset.File(file.Pos()), file) {
			require.LessOrEqual(t, c.First, c.Last)
			for _, rule := range c.Rules {
				require.NotEmpty(t, rule)
				require.NotContains(t, rule, ",")
				require.Contains(t, c.Node.Text, rule)
			}
		}
	})
}
