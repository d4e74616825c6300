// Package store does blocking work for other packages.
package store

import "os"

type Store interface{ Save(obj any) }

type files struct{}

func (files) Save(obj any) { Save(obj) }

func New() Store { return files{} }

func Save(any) { _ = os.WriteFile("state", nil, 0o600) }

func Saver() func(any) { return func(obj any) { Save(obj) } }

func Remember(any) {}

func InTransaction(f func()) { f() }

func Flush(now bool) {
	if now {
		Save(nil)
	}
}

func remove(any) { _ = os.Remove("state") }

func Remover() func(any) { return remove }

func compact(any) { _ = os.Remove("log") }

var Steps = []func(any){Remember, compact}

// A Notifier calls what its importer has given it.
type Notifier struct{ notify func() }

func NewNotifier(notify func()) *Notifier { return &Notifier{notify} }

func (n *Notifier) Changed() { n.notify() }

func (n *Notifier) ChangedLater() { go n.notify() }

// A Set holds keys in memory.
type Set struct{ keys map[any]bool }

func (s *Set) Add(key any)    { s.keys[key] = true }
func (s *Set) Remove(key any) { delete(s.keys, key) }
