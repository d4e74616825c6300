package config

import (
	"fmt"
	"go/types"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Idle describes the settings that are valid but match nothing, as after a slip
// of the pen or a renaming. Loaded are the packages of the run that [Module.Mentions].
func (m Module) Idle(loaded []*types.Package) []string {
	if m.Text == nil {
		return nil
	}
	var notes []string
	for _, path := range m.Settings.Modules {
		if !slices.Contains(strings.Fields(string(m.GoMod)), path) {
			notes = append(notes, fmt.Sprintf("%s lists the module %s, which go.mod does not mention", m.File, path))
		}
	}
	for _, e := range m.Settings.Exclude {
		if why := m.whyIdle(e.Path, e.Rules); why != "" {
			notes = append(notes, fmt.Sprintf("%s excludes %q, %s", m.File, e.Path, why))
		}
	}
	// The settings hold each function in all the spellings that it may have.
	spellings := make(map[string][]string)
	for _, name := range m.functions() {
		plain := punctuation.ReplaceAllString(name, "")
		spellings[plain] = append(spellings[plain], name)
	}
	for _, name := range slices.Sorted(maps.Keys(spellings)) {
		if why := m.whyUnknown(name, spellings[name], loaded); why != "" {
			notes = append(notes, fmt.Sprintf("%s lists the function %s, which matches nothing; %s", m.File, name, why))
		}
	}
	return notes
}

func (m Module) functions() []string {
	return slices.Concat(m.Settings.BlockingCalls, m.Settings.HandlerConstructors, m.Settings.RetryWrappers)
}

// Mentions reports whether the settings may mean a function of the package with that path and name.
func (m Module) Mentions(path, name string) bool {
	return slices.ContainsFunc(m.functions(), func(function string) bool {
		function = strings.TrimLeft(function, "(*")
		return strings.HasPrefix(function, path+".") || strings.HasPrefix(function, name+".")
	})
}

// punctuation is what sets (*path.Type[T]).Method apart from path.Type.Method.
var punctuation = regexp.MustCompile(`[(*)]|\[.*\]`)

// whyIdle returns "" if the exclusion matches something that these settings govern.
// Of a nested module they govern only whether it is checked, and only if it has none of its own.
func (m Module) whyIdle(pattern string, rules []string) string {
	why := "which matches nothing; paths start at the module's root"
	_ = doublestar.GlobWalk(os.DirFS(m.Dir), pattern, func(name string, _ fs.DirEntry) error {
		match := filepath.Join(m.Dir, name)
		goMod := findUp(match, "go.mod")
		root := filepath.Dir(goMod)
		if goMod == "" || root == m.Dir || root == match && len(rules) == 0 && !hasSettings(root) {
			why = ""
			return fs.SkipAll
		}
		why = "which matches only in another module; exclude it in " + filepath.Join(filepath.Dir(m.File), strings.TrimPrefix(root, m.Dir), FileName)
		return nil
	}, doublestar.WithNoFollow())
	return why
}

func hasSettings(root string) bool {
	_, err := os.Stat(filepath.Join(root, FileName))
	return err == nil
}

// whyUnknown returns "" if the function exists, or may do so in a package that the run did not load.
func (m Module) whyUnknown(name string, spellings []string, loaded []*types.Package) string {
	why := ""
	for _, pkg := range loaded {
		member, inPkg := strings.CutPrefix(name, pkg.Path()+".")
		if !inPkg {
			member, _ = strings.CutPrefix(name, pkg.Name()+".")
		}
		switch fn := lookUp(pkg, member); {
		case fn != nil && slices.Contains(spellings, fn.FullName()):
			return ""
		case fn != nil && member != name:
			why = "write " + fn.FullName()
		case inPkg && why == "":
			why = pkg.Path() + " has no function or method " + member
		}
	}
	inModule := func(path string) bool { return strings.HasPrefix(name, path+"/") || strings.HasPrefix(name, path+".") }
	host, _, hasSlash := strings.Cut(name, "/")
	if why == "" && hasSlash && strings.Contains(host, ".") && !slices.ContainsFunc(strings.Fields(string(m.GoMod)), inModule) {
		return "go.mod mentions no module that could hold it"
	}
	return why
}

// lookUp finds Function or Type.Method, and returns it as it was declared.
func lookUp(pkg *types.Package, member string) *types.Func {
	first, method, isMethod := strings.Cut(member, ".")
	obj := pkg.Scope().Lookup(first)
	if obj != nil && isMethod {
		obj, _, _ = types.LookupFieldOrMethod(obj.Type(), true, pkg, method)
	}
	if fn, ok := obj.(*types.Func); ok {
		return fn.Origin()
	}
	return nil
}
