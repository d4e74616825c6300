// Package spell finds the name that a user probably meant.
package spell

import "strings"

// Nearest returns the name that is the fewest edits away from word.
func Nearest(word string, names []string) string {
	const longest = 64 // no name comes near, and it bounds the work
	word = strings.ToLower(word[:min(len(word), longest)])
	best, least := "", 0
	for _, name := range names {
		d := Distance(word, name)
		if strings.HasPrefix(name, word) || strings.HasSuffix(name, word) {
			d = min(d, 1) // an abbreviation
		}
		if best == "" || d < least {
			best, least = name, d
		}
	}
	return best
}

// Distance is the Levenshtein distance.
func Distance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
