// Package version1 is a program whose findings were recorded, in the file
// baseline, by the last release that wrote format version 1. Neither is ever
// made again: later releases must excuse the same findings.
//
// A line on which that release reported has the comment "recorded RULE". A
// second cause, which it did not report, has "hidden RULE".
package version1
