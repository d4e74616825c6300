package analyzers_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/packages"
)

const (
	module   = "github.com/ctrlvet/ctrlvet/"
	internal = module + "analyzers/internal/"
)

// layers are the folders of analyzers/internal, from the bottom up. The rules lie above them all.
var layers = []string{"settings", "program", "ignore", "kube", "model", "refactor", "report", "ruletest"}

// layerOf returns the height of a package, and the folder that it lies in.
func layerOf(t *testing.T, path string) (height int, folder string) {
	rest, shared := strings.CutPrefix(path, internal)
	if !shared {
		rest = strings.TrimPrefix(path, module+"analyzers/")
	}
	folder, _, _ = strings.Cut(rest, "/")
	if !shared {
		return len(layers), folder
	}
	height = slices.Index(layers, folder)
	require.NotEqual(t, -1, height, "%s is in no layer", path)
	return height, folder
}

func TestImportsRunDownwards(t *testing.T) {
	all, err := packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedImports}, "./...")
	require.NoError(t, err)
	require.Greater(t, len(all), len(layers))
	for _, pkg := range all {
		if pkg.PkgPath == module+"analyzers" || pkg.PkgPath == module+"analyzers/golangci" {
			continue // they gather the rules
		}
		from, own := layerOf(t, pkg.PkgPath)
		for path := range pkg.Imports {
			if !strings.HasPrefix(path, module+"analyzers/") {
				assert.False(t, strings.HasPrefix(path, module+"cmd/"), "%s imports the driver's %s", pkg.PkgPath, path)
				continue
			}
			to, other := layerOf(t, path)
			assert.True(t, to < from || own == other, "%s imports %s, which is not below it", pkg.PkgPath, path)
		}
	}
}
