package callback_test

import (
	"fmt"
	"testing"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube/callback"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/ruletest"
)

// listing reports each callback and root where its function is written.
var listing = &analysis.Analyzer{
	Name:     "callback",
	Doc:      "list callbacks and roots",
	Requires: []*analysis.Analyzer{callback.Analyzer},
	Run: func(pass *analysis.Pass) (any, error) {
		result := callback.Of(pass)
		for _, c := range result.Callbacks {
			at, text := c.Site, fmt.Sprint(c.Kind, c.Objects)
			if c.Func != nil {
				at = c.Func.Cursor
			}
			if c.Tombstone {
				text += " tombstone"
			}
			pass.Reportf(at.Node().Pos(), "%s.", text)
		}
		for _, root := range result.Roots {
			if root.Kind != kube.RootCallback {
				pass.Reportf(root.Func.Cursor.Node().Pos(), "%s, recovered %t", root.Kind, root.Recovered)
			}
		}
		return nil, nil
	},
}

func TestCallbacksAndRoots(t *testing.T) {
	ruletest.Suite{Rule: listing}.Run(t)
}
