package config

import (
	"flag"
	"strconv"

	"github.com/ctrlvet/ctrlvet/analyzers"
)

// Flags are the flags that override the settings file, under go vet too.
type Flags struct {
	rules, strict map[string]*choice
	unsafeFixes   choice
}

// NewFlags defines the flags in set.
func NewFlags(set *flag.FlagSet) *Flags {
	f := &Flags{rules: make(map[string]*choice), strict: make(map[string]*choice)}
	for _, rule := range analyzers.Rules() {
		f.rules[rule.Name] = new(choice)
		set.Var(f.rules[rule.Name], rule.Name, "run only the rules named; with =false, leave "+rule.Name+" out")
	}
	set.Var(&f.unsafeFixes, "unsafe-fixes", "also offer the fixes that need a person's judgement")
	for _, rule := range analyzers.StrictRules() {
		f.strict[rule] = new(choice)
		set.Var(f.strict[rule], rule+".strict", "also report the weaker forms of "+rule)
	}
	return f
}

// Override lays the flags that were given over the settings of every module.
// As in go vet, naming a rule turns off those that are not named.
func (f *Flags) Override(c Config) {
	only := false
	for _, rule := range f.rules {
		only = only || rule.on
	}
	for _, m := range c {
		s := m.Settings
		on := make(map[string]bool)
		for name, rule := range f.rules {
			on[name] = rule.or(!only && s.Enabled(name))
		}
		s.Rules = on
		s.UnsafeFixes = f.unsafeFixes.or(s.UnsafeFixes)
		strict := make(map[string]bool)
		for name, given := range f.strict {
			strict[name] = given.or(s.Strict[name])
		}
		s.Strict = strict
	}
}

// A choice is a boolean flag that knows whether it was given.
type choice struct{ given, on bool }

func (c *choice) or(otherwise bool) bool {
	if c.given {
		return c.on
	}
	return otherwise
}

func (c *choice) Set(text string) error {
	on, err := strconv.ParseBool(text)
	*c = choice{given: true, on: on}
	return err
}

func (c *choice) String() string { return strconv.FormatBool(c.on) }
func (*choice) IsBoolFlag() bool { return true }
