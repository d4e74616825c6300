package output

import (
	"encoding/xml"

	"github.com/ctrlvet/ctrlvet/internal/printable"
)

type (
	junitSuites struct {
		XMLName xml.Name   `xml:"testsuites"`
		Suite   junitSuite `xml:"testsuite"`
	}
	junitSuite struct {
		Name     string      `xml:"name,attr"`
		Tests    int         `xml:"tests,attr"`
		Failures int         `xml:"failures,attr"`
		Errors   int         `xml:"errors,attr"`
		Cases    []junitCase `xml:"testcase"`
	}
	junitCase struct {
		Name    string        `xml:"name,attr"`
		Class   string        `xml:"classname,attr"`
		File    string        `xml:"file,attr,omitempty"`
		Failure *junitProblem `xml:"failure"`
		Error   *junitProblem `xml:"error"`
	}
	junitProblem struct {
		Message string `xml:"message,attr"`
		Type    string `xml:"type,attr"`
		Text    string `xml:",chardata"`
	}
)

// junitDocument has a failed test for each finding. One more stands for the run itself,
// since readers take a report without tests for a mistake.
func junitDocument(r Report) (string, error) {
	suite := junitSuite{Name: "ctrlvet", Tests: len(r.Findings) + 1, Failures: len(r.Findings)}
	suite.Cases = []junitCase{{Name: "all code is checked", Class: "ctrlvet"}}
	if r.Incomplete {
		suite.Errors, suite.Cases[0].Error = 1, &junitProblem{Message: "some code could not be checked; see the log", Type: "incomplete"}
	}
	for _, f := range r.Findings {
		suite.Cases = append(suite.Cases, junitCase{
			// Readers fold tests of one name into one, and bugs may share a place.
			Name:  printable.Line(place(f.Site) + " " + f.Rule + " " + f.Cause),
			Class: printable.Line(f.Package), File: printable.Line(f.File),
			Failure: &junitProblem{printable.Line(f.Message), f.Rule, paragraph(f)},
		})
	}
	return encodeXML(junitSuites{Suite: suite})
}

type (
	checkstyleReport struct {
		XMLName xml.Name         `xml:"checkstyle"`
		Version string           `xml:"version,attr"`
		Files   []checkstyleFile `xml:"file"`
	}
	checkstyleFile struct {
		Name   string            `xml:"name,attr"`
		Errors []checkstyleError `xml:"error"`
	}
	checkstyleError struct {
		Line     int    `xml:"line,attr"`
		Column   int    `xml:"column,attr"`
		Severity string `xml:"severity,attr"`
		Message  string `xml:"message,attr"`
		Source   string `xml:"source,attr"`
	}
)

func checkstyleDocument(r Report) (string, error) {
	var files []checkstyleFile
	for i, f := range r.Findings {
		if i == 0 || f.File != r.Findings[i-1].File {
			files = append(files, checkstyleFile{Name: printable.Line(f.File)})
		}
		file := &files[len(files)-1]
		file.Errors = append(file.Errors, checkstyleError{f.Start.Line, f.Start.Column, "error", printable.Line(f.Message), "ctrlvet." + f.Rule})
	}
	return encodeXML(checkstyleReport{Version: "5.0", Files: files})
}
