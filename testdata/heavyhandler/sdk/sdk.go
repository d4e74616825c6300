// Package sdk stands for a library whose behaviour only the settings can tell.
package sdk

type Client interface {
	Upload(name string) error
	Name() string
}

func Subscribe(filter func(any) bool, changed func(any)) {}

func Schedule(task func(any)) {}
