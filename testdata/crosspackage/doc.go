// Package crosspackage has one fault of each rule, in the file named for it. None
// can be seen without facts about packages store and service.
package crosspackage
