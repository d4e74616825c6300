package dataflow

import (
	"iter"
	"math/bits"
)

// A Map is an immutable map from small numbers (see [Numbering]) to values,
// for use as a solver's state. The zero value of V stands for a missing key.
//
// Maps share what they have in common, so a copy is free and a join costs only
// as much as the two differ. That keeps long functions linear.
type Map[V comparable] struct{ root *node[V] }

const (
	fanBits = 3
	fan     = 1 << fanBits
)

// A node holds the key that its path spells, most significant digit first:
// neighbouring keys tend to change together, and so should share their paths.
type node[V comparable] struct {
	// value is nil if the key is missing. Each change copies a path of nodes, so they are kept small.
	value *V
	next  [fan]*node[V]
}

func (n *node[V]) get() (v V) {
	if n != nil && n.value != nil {
		v = *n.value
	}
	return v
}

// boxed returns v as a node holds it.
func boxed[V comparable](v V) *V {
	var missing V
	if v == missing {
		return nil
	}
	return new(v)
}

// Get returns the value of key.
func (m Map[V]) Get(key int) V {
	n := m.root
	for shift := firstDigit(key); n != nil && shift >= 0; shift -= fanBits {
		n = n.next[key>>shift&(fan-1)]
	}
	return n.get()
}

// firstDigit returns the shift that gives the first digit of key. It is negative for 0, which has none.
func firstDigit(key int) int {
	return ((bits.Len(uint(key))+fanBits-1)/fanBits - 1) * fanBits
}

// IsEmpty reports whether m has no entries.
func (m Map[V]) IsEmpty() bool { return m.root == nil }

// Set returns a map in which key has the value v.
func (m Map[V]) Set(key int, v V) Map[V] {
	if m.Get(key) == v {
		return m
	}
	return Map[V]{m.root.set(key, firstDigit(key), boxed(v))}
}

// All yields the entries in an order that depends only on their keys.
func (m Map[V]) All() iter.Seq2[int, V] {
	return func(yield func(int, V) bool) { m.root.all(0, yield) }
}

func (n *node[V]) copy() node[V] {
	if n == nil {
		return node[V]{}
	}
	return *n
}

func (n *node[V]) set(key, shift int, v *V) *node[V] {
	out := n.copy()
	if shift < 0 {
		out.value = v
	} else {
		digit := key >> shift & (fan - 1)
		out.next[digit] = out.next[digit].set(key, shift-fanBits, v)
	}
	if out == (node[V]{}) {
		return nil
	}
	return &out
}

func (n *node[V]) all(key int, yield func(int, V) bool) bool {
	if n == nil {
		return true
	}
	if n.value != nil && !yield(key, *n.value) {
		return false
	}
	for i, child := range n.next {
		if !child.all(key*fan+i, yield) {
			return false
		}
	}
	return true
}

// A Numbering gives keys the numbers 1, 2, 3... in the order it meets them.
// The zero value is ready to use.
type Numbering[K comparable] struct {
	numbers map[K]int
	keys    []K
}

// Of returns the number of key.
func (n *Numbering[K]) Of(key K) int {
	number, ok := n.numbers[key]
	if !ok {
		if n.numbers == nil {
			n.numbers = map[K]int{}
		}
		n.keys = append(n.keys, key)
		number = len(n.keys)
		n.numbers[key] = number
	}
	return number
}

// Key returns the key that has the given number.
func (n *Numbering[K]) Key(number int) K { return n.keys[number-1] }

// Has reports whether key has a number.
func (n *Numbering[K]) Has(key K) bool { return n.numbers[key] != 0 }

// All yields the keys in the order of their numbers, those that are added meanwhile too.
func (n *Numbering[K]) All() iter.Seq[K] {
	return func(yield func(K) bool) {
		i := 0
		for i < len(n.keys) && yield(n.keys[i]) {
			i++
		}
	}
}
