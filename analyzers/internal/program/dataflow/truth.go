package dataflow

// Truth is the set of values that a condition may have.
type Truth uint8

// The values of a condition.
const (
	True Truth = 1 << iota
	False
	Unknown = True | False
)

// TruthOf returns True or False.
func TruthOf(b bool) Truth {
	if b {
		return True
	}
	return False
}

// May reports whether the condition may have the value b.
func (t Truth) May(b bool) bool { return t&TruthOf(b) != 0 }

// Not returns the truth of !t.
func (t Truth) Not() Truth { return t&True<<1 | t&False>>1 }

// And returns the truth of t && u.
func (t Truth) And(u Truth) Truth {
	if t.May(true) {
		return t&False | u
	}
	return t
}

// Or returns the truth of t || u.
func (t Truth) Or(u Truth) Truth { return t.Not().And(u.Not()).Not() }
