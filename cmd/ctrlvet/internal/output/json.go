package output

import "github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/check"

type jsonFinding struct {
	Rule string `json:"rule"`
	jsonPlace
	EndLine   int         `json:"endLine"`
	EndColumn int         `json:"endColumn"`
	Package   string      `json:"package"`
	Function  string      `json:"function"`
	Cause     string      `json:"cause"`
	Message   string      `json:"message"`
	Chain     []string    `json:"chain,omitempty"`
	Steps     []jsonStep  `json:"steps,omitempty"`
	Related   []jsonRoute `json:"related,omitempty"`
	Fix       *jsonFix    `json:"fix,omitempty"`
	NoFix     string      `json:"noFix,omitempty"`
}

type jsonPlace struct {
	File   string `json:"file"`
	Line   int    `json:"line"`
	Column int    `json:"column"`
}

type jsonStep struct {
	Name string `json:"name"`
	jsonPlace
}

type jsonRoute struct {
	jsonPlace
	Package  string     `json:"package"`
	Function string     `json:"function"`
	Message  string     `json:"message"`
	Steps    []jsonStep `json:"steps,omitempty"`
}

type jsonFix struct {
	Title  string       `json:"title"`
	Unsafe bool         `json:"unsafe"`
	Check  string       `json:"check,omitempty"`
	Status check.Status `json:"status"`
}

func jsonDocument(r Report) (string, error) {
	list := make([]jsonFinding, len(r.Findings))
	for i, f := range r.Findings {
		list[i] = jsonFinding{
			Rule: f.Rule, jsonPlace: jsonPlaceOf(f.Site), EndLine: f.End.Line, EndColumn: f.End.Column,
			Package: f.Package, Function: f.Function, Cause: f.Cause, Message: f.Message,
			Chain: names(f.Chain), Steps: jsonSteps(f.Chain), NoFix: f.NoFix,
		}
		for _, route := range f.OtherRoutes() {
			list[i].Related = append(list[i].Related, jsonRoute{jsonPlaceOf(route.Site), route.Package, route.Function, route.Message, jsonSteps(route.Chain)})
		}
		if f.Fix != nil {
			list[i].Fix = &jsonFix{f.Fix.Title, f.Fix.Check != "", f.Fix.Check, f.Fix.Status}
		}
	}
	return encodeJSON(map[string][]jsonFinding{"findings": list})
}

func jsonPlaceOf(s check.Site) jsonPlace { return jsonPlace{s.File, s.Start.Line, s.Start.Column} }

func jsonSteps(chain []check.Step) []jsonStep {
	var steps []jsonStep
	for _, step := range chain {
		steps = append(steps, jsonStep{step.Name, jsonPlaceOf(step.Site)})
	}
	return steps
}
