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
