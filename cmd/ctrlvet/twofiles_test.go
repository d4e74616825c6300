package main

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The helper has a datapanic finding on line 8, whose fix must change the caller too.
const (
	helperFile = `package c

import "strconv"

func mustSize(pod *Pod) int {
	size, err := strconv.Atoi(pod.Size)
	if err != nil {
		panic(err)
	}
	return size
}
`
	callerFile = `package c

import (
	"log"

	"k8s.io/client-go/tools/cache"
)

func Sizes() cache.ResourceEventHandlerFuncs {
	return cache.ResourceEventHandlerFuncs{AddFunc: func(obj any) {
		if err := count(obj.(*Pod)); err != nil {
			log.Print(err)
		}
	}}
}

var total int

func count(pod *Pod) error {
	size := mustSize(pod)
	total += size
	return nil
}
`
)

func newFixableInTwoFiles(t *testing.T) project {
	p := newProject(t)
	p.Write("c/pod.go", podType)
	p.Write("c/helper.go", helperFile)
	p.Write("c/caller.go", callerFile)
	return p
}

func TestEveryDriverMakesTheSameFixInTwoFiles(t *testing.T) {
	p := newFixableInTwoFiles(t)
	p.ctrlvet(1, "-unsafe-fixes", "./c") // the fix then comes from the cache
	assert.Equal(t, "ctrlvet: fixed 1 finding in 2 files\n", p.ctrlvet(0, "-fix", "-unsafe-fixes", "./c").stderr)
	helper, caller := p.Read("c/helper.go"), p.Read("c/caller.go")
	assert.NotContains(t, helper+caller, "mustSize")

	p.Write("c/helper.go", helperFile)
	p.Write("c/caller.go", callerFile)
	p.vet(0, "-fix", "-unsafe-fixes", "./c")
	assert.Equal(t, helper+caller, p.Read("c/helper.go")+p.Read("c/caller.go"))
}

func TestSARIFHasEachFileOfAFix(t *testing.T) {
	p := newFixableInTwoFiles(t)
	var report struct {
		Runs []struct {
			Results []struct {
				Fixes []struct {
					ArtifactChanges []struct{ ArtifactLocation struct{ URI string } }
				}
			}
		}
	}
	require.NoError(t, json.Unmarshal([]byte(p.ctrlvet(1, "-format=sarif", "-unsafe-fixes", "./c").stdout), &report))
	var files []string
	for _, change := range report.Runs[0].Results[0].Fixes[0].ArtifactChanges {
		files = append(files, change.ArtifactLocation.URI)
	}
	assert.ElementsMatch(t, []string{"c/helper.go", "c/caller.go"}, files)
}

func TestEditorFixesTwoFilesOnlyAsTheyWereChecked(t *testing.T) {
	p := newFixableInTwoFiles(t)
	e := p.startEditor()
	e.open("c/helper.go")
	actions := e.actions("c/helper.go", 8)
	require.Len(t, actions, 2)
	assert.Len(t, actions[0].Edit.DocumentChanges, 2)

	p.Write("c/caller.go", "// Changed.\n"+callerFile)
	assert.Len(t, e.actions("c/helper.go", 8), 1, "only the ignore comment is left")
}
