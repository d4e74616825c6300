package check

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"

	"github.com/ctrlvet/ctrlvet/analyzers"
	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/load"
)

// A converter turns the reports of one package into findings.
type converter struct {
	fset *token.FileSet
	unit *load.Unit
	dir  string
	// texts holds the files that have been read so far.
	texts map[string]*Text
}

func newConverter(fset *token.FileSet, unit *load.Unit, dir string) *converter {
	return &converter{fset: fset, unit: unit, dir: dir, texts: map[string]*Text{}}
}

func (c *converter) finding(rule string, r analyzers.Report) Finding {
	f := Finding{
		Rule: rule, Site: c.siteIn(r.Function, r.Place),
		Bug: r.Bug, Fix: c.fix(r), NoFix: r.NoFix,
	}
	f.Origin = c.origin(r.Bug.Origin, f.Site)
	if why := c.harmToLeftOut(f); why != "" {
		f.Fix, f.NoFix = nil, why
	}
	var routes []Route
	for _, route := range r.Routes {
		var steps []Step
		for _, step := range route.Chain {
			steps = append(steps, Step{step.Name, c.site(step.Place), step.AfterGap})
		}
		routes = append(routes, Route{c.siteIn(route.Function, route.Place), route.Cause, route.Message, steps})
	}
	return f.withRoutes(routes)
}

// origin returns the site of p, or shown if that is the same or cannot be changed.
func (c *converter) origin(p analyzers.Place, shown Site) Site {
	site := c.site(p)
	if site.Same(shown) {
		return shown
	}
	// It lies in another package, whose syntax is gone.
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, site.Path, site.Text.Bytes, parser.ParseComments|parser.SkipObjectResolution)
	lines := fset.File(file.FileStart)
	if err != nil || ast.IsGenerated(file) || p.Line > lines.LineCount() {
		return shown
	}
	site.Function = analyzers.Function(file, lines.LineStart(p.Line)+token.Pos(p.Column-1))
	return site
}

func (c *converter) siteIn(function string, p analyzers.Place) Site {
	site := c.site(p)
	site.Package, site.Function = c.unit.Subject, function
	return site
}

func (c *converter) site(p analyzers.Place) Site {
	if c.texts[p.File] == nil {
		content, _ := c.unit.ReadFile(p.File) // a place is of use without its text
		c.texts[p.File] = NewText(content)
	}
	return Site{
		Path: p.File, File: Relative(c.dir, p.File), Text: c.texts[p.File],
		Start: Position{p.Line, p.Column}, End: Position{p.EndLine, p.EndColumn},
	}
}

func (c *converter) fix(r analyzers.Report) *Fix {
	if r.Fix == nil {
		return nil
	}
	fix := &Fix{Title: r.Fix.Title, Check: r.Fix.Check, Status: Offered}
	file := c.fset.File(r.Pos)
	for _, e := range r.Fix.Edits {
		fix.Edits = append(fix.Edits, analyzers.Edit{Start: file.Offset(e.Pos), End: file.Offset(max(e.Pos, e.End)), Text: string(e.NewText)})
	}
	switch {
	case !c.unit.Own:
		fix.Status = InDependency
	case r.Fix.Withheld:
		fix.Status = NeedsUnsafe
	case len(r.SuggestedFixes) == 0:
		fix.Status = Deferred
	}
	return fix
}

// harmToLeftOut says how the finding's fix would break another build configuration, if it would.
func (c *converter) harmToLeftOut(f Finding) string {
	if f.Fix == nil || len(c.unit.Ignored) == 0 {
		return ""
	}
	fixed, err := analyzers.Apply(f.Text.Bytes, f.Fix.Edits)
	for _, file := range c.unit.Ignored {
		if text, _ := c.unit.ReadFile(file); err == nil && filepath.Ext(file) == ".go" { // -fix reports the error
			if name := clash(f.Text.Bytes, fixed, text); name != "" {
				return fmt.Sprintf("the fix would change `%s` for %s too, which this build leaves out; change both by hand", name, filepath.Base(file))
			}
		}
	}
	return ""
}
