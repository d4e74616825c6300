package output

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/check"
)

// GitHub writes one workflow annotation for each finding.
func GitHub(w io.Writer, findings []check.Finding) error {
	data := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
	var out strings.Builder
	for _, f := range findings {
		fmt.Fprintf(&out, "::error file=%s,line=%d,col=%d", property.Replace(f.File), f.Start.Line, f.Start.Column)
		if f.End.Line == f.Start.Line { // GitHub refuses columns on several lines
			fmt.Fprintf(&out, ",endColumn=%d", f.End.Column)
		}
		fmt.Fprintf(&out, ",title=ctrlvet %s::%s\n", f.Rule, data.Replace(f.Message))
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// InWorkspace names files from the root of the checkout, if this is a GitHub
// workflow. GitHub places a finding in no other way, wherever the module lies.
func InWorkspace(findings []check.Finding) []check.Finding {
	root := os.Getenv("GITHUB_WORKSPACE")
	findings = slices.Clone(findings)
	for i, f := range findings {
		if name := check.Relative(root, f.Path); root != "" && filepath.IsLocal(name) {
			findings[i].File = name
		}
	}
	return findings
}
