package command

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/check"
	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/config"
	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/output"
)

const usage = `ctrlvet finds bugs in Kubernetes controllers, and fixes them.

Usage:  ctrlvet [flags] [packages]      by default, every module from here down
        ctrlvet explain [rule]          list the rules, or describe one
        ctrlvet [flags] lsp             serve an editor
        go vet -vettool=$(command -v ctrlvet) [packages]

  -fix [-diff]          apply the fixes, or print them; report what is left
  -unsafe-fixes         also offer fixes that need a person's judgement
  -RULE, -RULE=false    run only the rules named, or all but those
  -RULE.strict          also report the weaker forms that its page lists
  -format FORMAT        text, json, sarif, github, gitlab, junit or checkstyle
  -output FORMAT=FILE   also write a report to FILE; may be repeated
  -baseline FILE        report only the findings that FILE does not list
  -update-baseline      write today's findings to FILE
  -prune-baseline       drop the fixed ones from FILE, and add none
  -new-from-rev REV     report only the findings that the git revision lacked
  -C DIR                run in DIR
  -tags LIST            build tags, separated by commas
  -test=false           leave out test files
  -version              print the version

Flags win over the settings in .ctrlvet.yaml, at the module's root.
To silence one finding:  //ctrlvet:ignore RULE reason
Exit status: 0 clean, 1 findings, 2 not everything was checked.
`

// options are what the command line says.
type options struct {
	dir            string // absolute
	patterns       []string
	tags           string
	tests          bool
	format         output.Format
	outputs        []reportFile
	fix, diff      bool
	baseline       string
	updateBaseline bool
	pruneBaseline  bool
	newFromRev     string
	version        bool
	cpuProfile     string
	overrides      *config.Flags
}

func parseFlags(args []string) (*options, error) {
	set := flag.NewFlagSet("ctrlvet", flag.ContinueOnError)
	set.SetOutput(io.Discard)
	o := &options{format: output.Text, overrides: config.NewFlags(set)}
	set.StringVar(&o.dir, "C", ".", "")
	set.StringVar(&o.tags, "tags", "", "")
	set.BoolVar(&o.tests, "test", true, "")
	set.Var(&o.format, "format", "")
	set.Func("output", "", o.addOutput)
	set.BoolVar(&o.fix, "fix", false, "")
	set.BoolVar(&o.diff, "diff", false, "")
	set.StringVar(&o.baseline, "baseline", "", "")
	set.BoolVar(&o.updateBaseline, "update-baseline", false, "")
	set.BoolVar(&o.pruneBaseline, "prune-baseline", false, "")
	set.StringVar(&o.newFromRev, "new-from-rev", "", "")
	set.BoolVar(&o.version, "version", false, "")
	set.StringVar(&o.cpuProfile, "cpuprofile", "", "")
	// Flags may follow packages. The go command would take them for its own.
	for {
		if err := set.Parse(args); err != nil {
			return nil, fmt.Errorf("%w; run \"ctrlvet -h\" for the flags", err)
		}
		if set.NArg() == 0 {
			break
		}
		o.patterns, args = append(o.patterns, set.Arg(0)), set.Args()[1:]
	}
	given := make(map[string]bool)
	set.Visit(func(f *flag.Flag) { given[f.Name] = true })
	// With its name forgotten, -baseline takes the next flag or pattern for it.
	if given["baseline"] && (o.baseline == "" || o.baseline[0] == '-' || strings.HasSuffix(o.baseline, "...")) {
		return nil, errors.New("-baseline needs a file name")
	}
	if given["new-from-rev"] && o.newFromRev == "" {
		return nil, errors.New("-new-from-rev needs a revision")
	}
	return o, errors.Join(o.validate(), o.resolveDir())
}

func (o *options) validate() error {
	switch {
	case o.diff && !o.fix:
		return errors.New("-diff needs -fix")
	case o.diff && o.format.String() != output.Text.String():
		return fmt.Errorf("-diff prints a patch, so it cannot go with -format=%s", o.format)
	case len(o.outputs) > 0 && (o.diff || o.updateBaseline || o.pruneBaseline):
		return errors.New("-output cannot go with -diff, -update-baseline or -prune-baseline, which print no report")
	case o.newFromRev != "" && (o.updateBaseline || o.pruneBaseline):
		return errors.New("-new-from-rev cannot go with -update-baseline or -prune-baseline, which need all findings")
	case o.updateBaseline && o.pruneBaseline:
		return errors.New("-update-baseline adds entries and -prune-baseline does not; give one of them")
	case o.pruneBaseline && o.fix:
		return errors.New("-prune-baseline cannot go with -fix; fix first")
	case o.updateBaseline && o.fix:
		return errors.New("-update-baseline cannot go with -fix; fix first")
	}
	return nil
}

// chooseBaseline falls back on the file that the settings name.
func (o *options) chooseBaseline(home config.Module) error {
	if name := home.Baseline(); o.baseline == "" && name != "" {
		o.baseline = check.Relative(o.dir, name)
	}
	switch {
	case o.baseline != "":
	case o.updateBaseline:
		return errors.New(`-update-baseline needs -baseline FILE, or "baseline: FILE" in the settings`)
	case o.pruneBaseline:
		return errors.New(`-prune-baseline needs -baseline FILE, or "baseline: FILE" in the settings`)
	}
	return nil
}

func (o *options) resolveDir() error {
	dir, err := filepath.Abs(o.dir)
	if err != nil {
		return err
	}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return fmt.Errorf("-C %s: no such directory", o.dir)
	}
	o.dir = dir
	return nil
}

// path resolves a file name from the command line, which -C applies to.
func (o *options) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(o.dir, name)
}
