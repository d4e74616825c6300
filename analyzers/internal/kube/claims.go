package kube

import (
	"go/types"
	"strings"
)

// A Claim is what a function says about a value, where a test checks that. The
// plain claim is that the value is not zero: true, an error, a delay.
type Claim struct {
	// Asserts says that the test fails if the claim is false.
	Asserts bool
	// Equates claims that the value is equal to another argument, and Matches
	// that the matcher in its argument accepts it.
	Equates, Matches bool
	// Panics claims that the value is a func which panics.
	Panics bool
	// Negates turns the claim round.
	Negates bool
}

// ClaimOf returns the claim of an assertion, a matcher or a comparison.
func ClaimOf(callee types.Object) Claim {
	entry, name := Lookup(callee), callee.Name()
	if entry.Effect != Asserts {
		is := Name(callee) == "errors.Is"
		return Claim{Equates: entry.Data == Compares || is, Negates: entry.Data == Compares && name == "Diff" || TestsZero(callee)}
	}
	plain := strings.TrimPrefix(name, "Not")
	return Claim{
		Asserts: !matches("Expect* Ω With* By It", name),
		Equates: matches("*Equal* Exactly ErrorIs* ErrorContains* Contains* BeEquivalentTo BeComparableTo MatchError", plain),
		Matches: matches("To* Should*", plain) || name == "Not",
		Panics:  matches("Panic*", plain),
		Negates: (plain != name) != matches("*[a-z]Not NoError* Nil* False* Zero* Empty* BeNil BeFalse BeZero BeEmpty Succeed", plain),
	}
}

// FailsTest reports whether a call of callee, which may be nil, fails a test for certain.
func FailsTest(callee types.Object) bool {
	return callee != nil && callee.Pkg() != nil && IsTestFramework(callee.Pkg().Path()) &&
		(matches("Fail* Fatal*", callee.Name()) || callee.Pkg().Path() == "testing" && matches("Error*", callee.Name()))
}
