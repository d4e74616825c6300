package main

import (
	"os"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOneRunWritesSeveralReports(t *testing.T) {
	p := newProject(t)
	assert.Equal(t, []string{inA, inB}, p.ctrlvet(1, "-output=sarif=a.sarif", "-output", "junit=a=b.xml").places())
	assert.Equal(t, p.ctrlvet(1, "-format=sarif").stdout, p.Read("a.sarif"))
	assert.Equal(t, p.ctrlvet(1, "-format=junit").stdout, p.Read("a=b.xml"))

	assert.Contains(t, p.ctrlvet(2, "-output=a.sarif").stderr, "it needs FORMAT=FILE")
	assert.Contains(t, p.ctrlvet(2, "-output=html=a.html").stderr, `unknown format "html"`)
	assert.Contains(t, p.ctrlvet(2, "-output=json=none/a.json").stderr, "-output json: ")
}

func TestFailedRunLeavesNoEarlierReport(t *testing.T) {
	p := newProject(t)
	require.NoError(t, os.Symlink("target.xml", p.Path("link.xml")))
	for _, cause := range []string{"./none/...", "-baseline=none"} {
		p.ctrlvet(0, "-heavyhandler=false", "-output=junit=j.xml", "-output=junit=link.xml")
		p.ctrlvet(2, cause, "-output=junit=j.xml", "-output=junit=link.xml")
		assert.NoFileExists(t, p.Path("j.xml"))
		assert.Empty(t, p.Read("link.xml"))
	}
}

func TestErrorsCannotSteerARunner(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs control characters in a file's name")
	}
	p := newProject(t)
	p.Write("c/c\x1b[2J.go", "package c\n\nvar _ int = `\n::warning::a\n\t::warning::b ##[error]`\n")
	assert.NotRegexp(t, `(?m)\x1b|^\s*::|##\[`, p.ctrlvet(2, "./c").stderr)
}
