package check

import (
	"go/ast"
	"go/parser"
	"go/token"
	"slices"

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
	for _, e := range r.Fix.Edits {
		file := c.fset.File(e.Pos)
		i := slices.IndexFunc(fix.Patches, func(p Patch) bool { return p.Path == file.Name() })
		if i < 0 {
			i, fix.Patches = len(fix.Patches), append(fix.Patches, Patch{Site: c.site(analyzers.Place{File: file.Name(), Line: 1, EndLine: 1})})
		}
		fix.Patches[i].Edits = append(fix.Patches[i].Edits, analyzers.Edit{Start: file.Offset(e.Pos), End: file.Offset(max(e.Pos, e.End)), Text: string(e.NewText)})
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
