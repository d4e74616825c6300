package check

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/ctrlvet/ctrlvet/analyzers"
)

func TestClashWithALeftOutFile(t *testing.T) {
	const before = "package p; func mustSize(s string) int { return 0 }; func load() {}; func Run() {}; type T struct{}"
	const after = `package p; import "k8s.io/client-go/util/retry"
		func size(s string) (int, error) { return 0, nil }; func load() error { return nil }; func Run(int) {}; type T struct{ queue int }`
	for leftOut, want := range map[string]string{
		`package p; var n = mustSize("1")`:               "mustSize",
		`package p; var f func() = load`:                 "load",
		`package p; const size = 1`:                      "size",
		`package p; func retry() {}`:                     "retry",
		`package p; func f(t T) { size := 1; _ = size }`: "",
		`package p; import "example.com/retry"`:          "",
		`package main; func load() {}`:                   "",
		`package p_test; var f func() = p.Run`:           "Run",
		`package p_test; func load() {}; const size = 1`: "",
		`not Go`: "",
	} {
		assert.Equal(t, want, clash([]byte(before), []byte(after), []byte(leftOut)), leftOut)
	}
}

func TestOnlyEditsOutsideBodiesCount(t *testing.T) {
	const text = "package p; func f() { a() }; func g() { b() }"
	replace := func(old string) analyzers.Edit {
		start := strings.Index(text, old)
		return analyzers.Edit{Start: start, End: start + len(old), Text: old}
	}
	outside := []analyzers.Edit{replace("p;"), replace("g()"), replace("}; func")}
	p := Patch{Site{Text: NewText([]byte(text))}, append([]analyzers.Edit{replace("a()"), replace(" b() ")}, outside...)}
	assert.Equal(t, outside, newLeftOut(nil).outsideBodies(p))
}
